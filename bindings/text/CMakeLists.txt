# weft.text is a module of its own, so that only a graph with fx.text loads the font libraries.
pkg_check_modules(TEXT IMPORTED_TARGET freetype2 harfbuzz fontconfig fribidi>=1.0)
if(NOT TEXT_FOUND OR NOT WEFT_TEXT)
  return()
endif()

add_library(weft_text MODULE block.c fonts.c line.c module.c)
target_include_directories(weft_text SYSTEM PRIVATE ${LUA_INCLUDE_DIRS})
target_link_libraries(weft_text PRIVATE PkgConfig::TEXT m)
# The libraries keep tables for the life of the process, which unloading them would leak.
target_link_options(weft_text PRIVATE -Wl,-z,nodelete)
set_target_properties(weft_text PROPERTIES
  PREFIX "" OUTPUT_NAME text LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/weft)
install(TARGETS weft_text LIBRARY DESTINATION lib/lua/5.4/weft)
