-- `luarocks --lua-version 5.4 make`, in a checkout that has the libraries which tools/setup installs.
rockspec_format = "3.0"
package = "weft"
version = "0.1.0-1"
source = { url = "git+file://." }
description = { summary = "A frame-graph runtime on Vulkan", license = "MIT" }
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5", "lpeg", "argparse", "dkjson", "luafilesystem" }
build = {
  type = "command",
  build_command = 'cmake -S . -B build/rock -G Ninja -DCMAKE_BUILD_TYPE=Release -DWEFT_TESTS=OFF && cmake --build build/rock',
  install_command = 'tools/package/install-rock build/rock "$(PREFIX)" "$(LUADIR)" "$(LIBDIR)" "$(BINDIR)"',
}
