# A Lua module takes Lua's headers and never its library: the interpreter supplies the symbols.
pkg_search_module(LUA REQUIRED lua5.4 lua-5.4 lua54 lua>=5.4)

set(WEFT_LUA_RPATH "" CACHE PATH "Where else weft.core looks for libweft, if it is to be moved away from it")
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weft_lua MODULE ${sources})
target_include_directories(weft_lua SYSTEM PRIVATE ${LUA_INCLUDE_DIRS})
target_link_libraries(weft_lua PRIVATE weft PkgConfig::BASE m)
# An abandoned device may leave threads behind, so closing a Lua state must not unmap their code.
target_link_options(weft_lua PRIVATE -Wl,-z,nodelete)
set_target_properties(weft_lua PROPERTIES
  PREFIX "" OUTPUT_NAME core INSTALL_RPATH "$ORIGIN/../../..;${WEFT_LUA_RPATH}"
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/weft)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/lua/5.4)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/weft ${PROJECT_BINARY_DIR}/share/lua/5.4/weft SYMBOLIC)

install(TARGETS weft_lua LIBRARY DESTINATION lib/lua/5.4/weft)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/weft DESTINATION share/lua/5.4)

add_subdirectory(ocio)
add_subdirectory(text)
add_subdirectory(window)

# The layout library that `weft inspect` puts in its pages.
find_file(WEFT_DAGRE dagre.min.js PATHS ${PROJECT_BINARY_DIR}/downloads /usr/share/nodejs/dagre/dist NO_DEFAULT_PATH)
if(WEFT_DAGRE)
  configure_file(${WEFT_DAGRE} ${PROJECT_BINARY_DIR}/share/weft/dagre.min.js COPYONLY)
  install(FILES ${WEFT_DAGRE} DESTINATION share/weft RENAME dagre.min.js)
else()
  message(WARNING "dagre.min.js was not found, so `weft inspect` will not work; set WEFT_DAGRE to its path")
endif()
