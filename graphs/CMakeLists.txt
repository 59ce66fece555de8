add_executable(c_host c-host/main.c)
target_link_libraries(c_host PRIVATE weft)
if(WEFT_TESTS)
  enable_testing()
  add_test(NAME c_host COMMAND c_host)
endif()

install(DIRECTORY ./ DESTINATION share/weft/graphs PATTERN CMakeLists.txt EXCLUDE)
