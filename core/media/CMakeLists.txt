pkg_check_modules(MEDIA REQUIRED IMPORTED_TARGET GLOBAL libpng libjpeg stb OpenEXR libdeflate libisal libexif)
weft_room(media weft_io PkgConfig::MEDIA)

file(GLOB codecs CONFIGURE_DEPENDS containers/*.c exr/*.c exr/*.cpp jpeg/*.c png/*.c)
target_sources(weft_media PRIVATE ${codecs})
set_target_properties(weft_media PROPERTIES
  CXX_STANDARD 17 CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# Their loops touch every byte of a picture, and GCC makes vector code of such loops only at this level.
set_source_files_properties(exr/zip.c exr/lines.c png/filters.c PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(scene)
add_subdirectory(ffmpeg)

# Types of still, and profiles, that few runs need. Each is a module, made if its library is there.
function(weft_still_module name)
  pkg_check_modules(STILLS_${name} IMPORTED_TARGET ${ARGN})
  if(NOT STILLS_${name}_FOUND OR NOT WEFT_STILLS)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp)
  add_library(weft_${name} MODULE ${sources} codec.c module_limit.c)
  target_link_libraries(weft_${name} PRIVATE weft_base PkgConfig::STILLS_${name} m)
  set_target_properties(weft_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft
    CXX_STANDARD 17 CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  install(TARGETS weft_${name} LIBRARY DESTINATION lib/weft)
endfunction()
weft_still_module(imageio OpenImageIO>=2.4)
weft_still_module(webp libwebp libwebpdemux libwebpmux)
weft_still_module(heif libheif>=1.13)
weft_still_module(icc lcms2)
