weft_room(pace weft_base ${CMAKE_DL_LIBS})
