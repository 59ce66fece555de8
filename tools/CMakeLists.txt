include(launcher/launcher.cmake OPTIONAL)

if(WEFT_BENCHMARKS)
  add_subdirectory(bench)
endif()
