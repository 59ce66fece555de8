# weft.ocio is a module of its own, so that only a graph with `fx.ocio` loads OpenColorIO.
pkg_check_modules(OCIO IMPORTED_TARGET OpenColorIO>=2.1)
if(NOT OCIO_FOUND OR NOT WEFT_OCIO)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_ocio MODULE ${sources})
target_include_directories(weft_ocio SYSTEM PRIVATE ${LUA_INCLUDE_DIRS})
target_link_libraries(weft_ocio PRIVATE PkgConfig::OCIO)
target_link_options(weft_ocio PRIVATE -Wl,-z,nodelete)
set_target_properties(weft_ocio PROPERTIES
  PREFIX "" OUTPUT_NAME ocio CXX_VISIBILITY_PRESET hidden CXX_STANDARD 17 CXX_EXTENSIONS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/weft)
install(TARGETS weft_ocio LIBRARY DESTINATION lib/lua/5.4/weft)
