pkg_check_modules(BENCH REQUIRED IMPORTED_TARGET libplacebo vulkan)
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

add_executable(weft-bench main.c race.c pixels.c device.c by_hand.c by_placebo.c by_weft.c)
target_include_directories(weft-bench PRIVATE .)
target_link_libraries(weft-bench PRIVATE weft PkgConfig::BENCH m)
set_target_properties(weft-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Every contender runs the same shader: Weft and libplacebo from its text, the rest from its SPIR-V.
foreach(name stream overhead)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.comp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} glsl)
  string(REPLACE "\n" "\\n" glsl "${glsl}")
  configure_file(shader.c.in ${name}_shader.c @ONLY)
  add_custom_command(OUTPUT ${name}.spv.inc DEPENDS ${source}
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V -x -o ${name}.spv.inc ${source})
  target_sources(weft-bench PRIVATE ${name}_shader.c ${name}.spv.inc)
endforeach()

foreach(name planning loading)
  add_executable(weft-bench-${name} ${name}.c)
  target_link_libraries(weft-bench-${name} PRIVATE weft)
  set_target_properties(weft-bench-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()

add_executable(weft-bench-blur placebo_blur.c)
target_link_libraries(weft-bench-blur PRIVATE PkgConfig::BENCH m)
set_target_properties(weft-bench-blur PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(weft-bench-pictures pictures.c)
target_link_libraries(weft-bench-pictures PRIVATE PkgConfig::MEDIA)
set_target_properties(weft-bench-pictures PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

pkg_check_modules(BENCH_FFMPEG REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil)
add_executable(weft-bench-decoding decoding.c)
target_link_libraries(weft-bench-decoding PRIVATE PkgConfig::BENCH_FFMPEG)
set_target_properties(weft-bench-decoding PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(weft-bench-codecs codecs.c)
target_link_libraries(weft-bench-codecs PRIVATE weft PkgConfig::BENCH_FFMPEG)
set_target_properties(weft-bench-codecs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(TARGET weft-gltf)
  add_executable(weft-bench-parsing parsing.cpp)
  target_link_libraries(weft-bench-parsing PRIVATE tinygltf)
  set_target_properties(weft-bench-parsing PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
