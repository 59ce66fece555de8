weft_room(run weft_store weft_feed weft_pace)
