weft_room(plan weft_graph)
