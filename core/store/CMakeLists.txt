weft_room(store weft_gpu)
