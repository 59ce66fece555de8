# A module, like the one for video that it serves.
pkg_check_modules(AVUTIL QUIET IMPORTED_TARGET GLOBAL libavutil>=57)
if(NOT AVUTIL_FOUND OR NOT WEFT_VIDEO)
  return()
endif()
add_library(weft_copier MODULE copier.c)
target_link_libraries(weft_copier PRIVATE weft_base PkgConfig::AVUTIL PkgConfig::VULKAN)
set_target_properties(weft_copier PROPERTIES
  PREFIX "" OUTPUT_NAME video-copier LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
install(TARGETS weft_copier LIBRARY DESTINATION lib/weft)
