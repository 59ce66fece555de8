add_library(weft SHARED)
set_target_properties(weft PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
# It stays loaded, since the threads of an abandoned device outlive their host's use of it.
target_link_options(weft PRIVATE -Wl,--no-undefined -Wl,-z,nodelete -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# weft_room(NAME [LIBRARY...]) makes weft_NAME from the C files of the current folder. A room is a static
# library so that a C test can link one room and reach inside it; libweft takes every room whole.
function(weft_room name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(weft_${name} STATIC ${sources})
  target_include_directories(weft_${name} PUBLIC ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/core/include)
  target_link_libraries(weft_${name} PUBLIC ${ARGN})
  target_sources(weft PRIVATE $<TARGET_OBJECTS:weft_${name}>)
  target_link_libraries(weft PRIVATE weft_${name})
endfunction()

foreach(room base shader graph plan pace io media gpu store feed run)
  add_subdirectory(${room})
endforeach()

install(TARGETS weft EXPORT weft LIBRARY DESTINATION lib)
install(DIRECTORY include/weft DESTINATION include)
