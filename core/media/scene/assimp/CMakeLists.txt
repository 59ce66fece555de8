pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
if(ASSIMP_FOUND)
  weft_model_reader(weft-scene PkgConfig::ASSIMP)
endif()
