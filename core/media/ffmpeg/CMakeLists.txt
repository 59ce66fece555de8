# A module, since FFmpeg's libraries take longer to load than a still takes to render.
pkg_check_modules(FFMPEG IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale)
if(NOT FFMPEG_FOUND OR NOT WEFT_VIDEO)
  return()
endif()
add_library(weft_video MODULE decode.c encode.c formats.c index.c module.c sound.c tags.c)
target_link_libraries(weft_video PRIVATE weft_base PkgConfig::FFMPEG)
set_target_properties(weft_video PROPERTIES PREFIX "" OUTPUT_NAME video LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
install(TARGETS weft_video LIBRARY DESTINATION lib/weft)
