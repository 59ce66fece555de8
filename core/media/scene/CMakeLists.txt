# A program of its own, so that assimp is loaded only for a model, and a bad one cannot bring Weft down.
pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
if(NOT ASSIMP_FOUND OR NOT WEFT_SCENES)
  return()
endif()

add_executable(weft-scene main.c files.c geometry.c materials.c)
target_link_libraries(weft-scene PRIVATE weft_base PkgConfig::ASSIMP)
set_target_properties(weft-scene PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
install(TARGETS weft-scene RUNTIME DESTINATION lib/weft)
