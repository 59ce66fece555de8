pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL liblz4 libzstd zlib liblzma)
weft_room(io weft_base PkgConfig::CODECS)
