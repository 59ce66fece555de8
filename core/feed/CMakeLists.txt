weft_room(feed weft_gpu weft_media)
