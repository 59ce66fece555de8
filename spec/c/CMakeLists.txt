# ROOM_test.c and ROOM_TOPIC_test.c link that room, and may reach inside it.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
if(NOT TARGET weft_copier)
  list(FILTER tests EXCLUDE REGEX gpu_copier_test)
endif()
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" room ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE weft_${room})
  # Beside libweft, so that the shader compiler is found by the same relative path.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

if(TARGET weft_copier)
  target_link_libraries(gpu_copier_test PRIVATE PkgConfig::AVUTIL)
  add_dependencies(gpu_copier_test weft_copier)
  set(copier_test gpu_copier_test)
endif()

target_sources(plan_allocation_test PRIVATE allocations.c)
target_sources(run_steady_test PRIVATE allocations.c)
foreach(name plan_allocation_test run_steady_test)
  target_link_options(${name} PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup)
endforeach()
target_link_options(plan_allocation_test PRIVATE -Wl,--wrap=arena_alloc,--wrap=arena_copy,--wrap=arena_grow)
target_link_options(run_deadline_test PRIVATE -Wl,--wrap=weft_picture_read_layers,--wrap=weft_picture_write_as,--wrap=file_read)

add_library(fault_shim MODULE fault_shim.c)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_shim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_library(figures_shim MODULE figures_shim.c)
target_include_directories(figures_shim PRIVATE $<TARGET_PROPERTY:weft_gpu,INCLUDE_DIRECTORIES>)
target_link_libraries(figures_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(figures_shim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# release_spec.lua builds this with the first release's headers. It must compile with today's too.
add_library(release_host OBJECT release_host.c)
target_link_libraries(release_host PRIVATE weft)

add_library(keep_loaded SHARED keep_loaded.c)

# A sanitizer's runtime must be a program's first library, so the build gets a copy of Lua that loads it.
if(WEFT_SANITIZE)
  string(REGEX MATCH "^[at]" initial ${WEFT_SANITIZE})
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(lua ${PROJECT_BINARY_DIR}/bin/lua5.4)
  add_custom_command(TARGET keep_loaded POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${WEFT_LUA} ${lua}
    COMMAND patchelf --add-needed libstdc++.so.6 ${lua}
    COMMAND patchelf --add-needed $<TARGET_FILE:keep_loaded> ${lua}
    COMMAND patchelf --add-needed ${runtime} ${lua})
  foreach(name run_steady_test run_deadline_test c_host ${copier_test})
    target_link_libraries(${name} PRIVATE -Wl,--no-as-needed keep_loaded)
  endforeach()
endif()
