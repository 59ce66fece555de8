weft_room(shader weft_base ${CMAKE_DL_LIBS})
add_subdirectory(worker)
add_dependencies(weft_shader weft-compile)
