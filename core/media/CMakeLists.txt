pkg_check_modules(MEDIA REQUIRED IMPORTED_TARGET GLOBAL libpng libjpeg stb OpenEXR)
weft_room(media weft_io PkgConfig::MEDIA)

# OpenEXR's C interfaces lack either DWA and luminance/chroma, or 32-bit floats.
target_sources(weft_media PRIVATE exr.cpp)
set_target_properties(weft_media PROPERTIES
  CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_subdirectory(scene)
add_subdirectory(ffmpeg)
