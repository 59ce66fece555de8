# A copy and not a link: the launcher takes the prefix from its own real path.
configure_file(${CMAKE_CURRENT_LIST_DIR}/weft ${PROJECT_BINARY_DIR}/bin/weft COPYONLY)
install(PROGRAMS ${CMAKE_CURRENT_LIST_DIR}/weft DESTINATION bin)
