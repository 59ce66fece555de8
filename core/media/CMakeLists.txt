pkg_check_modules(MEDIA REQUIRED IMPORTED_TARGET GLOBAL libpng libjpeg stb OpenEXR libdeflate libisal)
weft_room(media weft_io PkgConfig::MEDIA)

file(GLOB codecs CONFIGURE_DEPENDS exr/*.c exr/*.cpp jpeg/*.c png/*.c)
target_sources(weft_media PRIVATE ${codecs})
set_target_properties(weft_media PROPERTIES
  CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# Their loops touch every byte of a picture, and GCC makes vector code of such loops only at this level.
set_source_files_properties(exr/zip.c exr/lines.c png/filters.c PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(scene)
add_subdirectory(ffmpeg)
