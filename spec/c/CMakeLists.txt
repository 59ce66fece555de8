# ROOM_test.c and ROOM_TOPIC_test.c link that room, and may reach inside it.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" room ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE weft_${room})
  # Beside libweft, so that the shader compiler is found by the same relative path.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
