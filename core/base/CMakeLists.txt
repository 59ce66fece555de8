pkg_check_modules(BASE REQUIRED IMPORTED_TARGET GLOBAL libuv libxxhash)
weft_room(base PkgConfig::BASE m ${CMAKE_DL_LIBS})
