pkg_check_modules(GLTF IMPORTED_TARGET tinygltf RapidJSON)
if(NOT GLTF_FOUND)
  return()
endif()
weft_model_reader(weft-gltf PkgConfig::GLTF)

pkg_check_modules(DRACO IMPORTED_TARGET draco)
find_package(meshoptimizer QUIET)
target_link_libraries(weft-gltf PRIVATE
  $<TARGET_NAME_IF_EXISTS:PkgConfig::DRACO> $<TARGET_NAME_IF_EXISTS:meshoptimizer::meshoptimizer>)
target_compile_definitions(weft-gltf PRIVATE
  HAS_DRACO=$<TARGET_EXISTS:PkgConfig::DRACO> HAS_MESHOPT=$<TARGET_EXISTS:meshoptimizer::meshoptimizer>
  HAS_WEBP=$<TARGET_EXISTS:weft_webp> HAS_AVIF=$<TARGET_EXISTS:weft_heif>)
