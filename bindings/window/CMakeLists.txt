# weft.window is a module of its own, so that only `weft view` loads a window system.
pkg_check_modules(WINDOW IMPORTED_TARGET glfw3 imgui)
if(NOT WINDOW_FOUND OR NOT WEFT_WINDOW)
  return()
endif()

add_library(weft_window MODULE window.c panel.cpp)
target_include_directories(weft_window SYSTEM PRIVATE ${LUA_INCLUDE_DIRS})
target_link_libraries(weft_window PRIVATE PkgConfig::WINDOW)
target_link_options(weft_window PRIVATE -Wl,-z,nodelete -Wl,--exclude-libs,ALL)
set_target_properties(weft_window PROPERTIES
  PREFIX "" OUTPUT_NAME window CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/weft)
install(TARGETS weft_window LIBRARY DESTINATION lib/lua/5.4/weft)
