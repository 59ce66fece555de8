weft_room(graph weft_shader)
