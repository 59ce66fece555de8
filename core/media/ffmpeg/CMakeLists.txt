# A module, since FFmpeg's libraries take longer to load than a still takes to render.
pkg_check_modules(FFMPEG IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale libswresample)
if(NOT FFMPEG_FOUND OR NOT WEFT_VIDEO)
  return()
endif()
# Headers alone: the driver's library is loaded if it is there. Without them NVDEC's frames go through the host.
pkg_check_modules(NVCODEC QUIET ffnvcodec)

file(GLOB sources CONFIGURE_DEPENDS *.c write/*.c)
add_library(weft_video MODULE ${sources})
target_compile_definitions(weft_video PRIVATE WEFT_HAS_CUDA=$<BOOL:${NVCODEC_FOUND}>)
target_include_directories(weft_video SYSTEM PRIVATE ${NVCODEC_INCLUDE_DIRS})
target_link_libraries(weft_video PRIVATE weft_base PkgConfig::FFMPEG ${CMAKE_DL_LIBS})
set_target_properties(weft_video PROPERTIES PREFIX "" OUTPUT_NAME video LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
install(TARGETS weft_video LIBRARY DESTINATION lib/weft)
