pkg_check_modules(VULKAN REQUIRED IMPORTED_TARGET GLOBAL vulkan)
weft_room(gpu weft_plan PkgConfig::VULKAN)
add_subdirectory(ffmpeg)
