# The programs that read models: a front end each, made if its library is there, on one back end.
if(NOT WEFT_SCENES)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weft_scene STATIC ${sources} ../bands.c)
target_link_libraries(weft_scene PUBLIC weft_base m)
# Its loops touch every vertex, and GCC makes vector code of such loops only so.
target_compile_options(weft_scene PRIVATE -O3 -fno-math-errno)

# weft_model_reader(NAME [LIBRARY...]) makes the program NAME from the sources of the current folder.
function(weft_model_reader name)
  file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE weft_scene ${ARGN})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  install(TARGETS ${name} RUNTIME DESTINATION lib/weft)
endfunction()

add_subdirectory(assimp)
add_subdirectory(gltf)
