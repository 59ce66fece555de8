include(launcher/launcher.cmake)
include(package/package.cmake)

if(WEFT_BENCHMARKS)
  add_subdirectory(bench)
endif()
