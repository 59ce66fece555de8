-- Each way to install Weft runs a graph with no help from the checkout. Those that build it anew take
-- minutes, and need WEFT_THOROUGH=1.
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

local build = os.getenv "WEFT_BUILD" or lfs.currentdir() .. "/build"
local built = lfs.attributes(build .. "/CMakeCache.txt") and it or pending
local thorough = kit.thorough and it or pending

local GRAPH = [[
  local fx, weft = require "weft.fx", require "weft"
  return weft.graph { size = { 8, 8 }, build = function(g)
    g:output("out", fx.blur(g, g:filter("flat", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(0.25); }" })))
  end }
]]

local TEXT = [[
  return require("weft").graph { size = { 32, 32 }, build = function(g)
    g:output("out", require("weft.fx").text(g, g:image("plate", { clear = 0 }), { text = "a" }))
  end }
]]

local OCIO_GRAPH = [[return require("weft").graph { build = function(g)
  g:output("color", require("weft.fx").ocio(g, g:image("black", { clear = 0 }), { file = "same.spimtx" }))
end }]]

describe("an install #plain", function()
  local folder
  before_each(function()
    folder = kit.folder()
    folder:write("graph.lua", GRAPH)
    folder:write("text.lua", TEXT)
  end)
  after_each(function()
    folder:__close()
  end)

  local function shell(command)
    local clean = "unset LUA_PATH LUA_CPATH WEFT_BUILD; export XDG_CACHE_HOME=$PWD/cache PATH=/usr/bin:/bin"
    return folder:shell(
      ("build=%s checkout=%s; %s; set -e; %s"):format(
        kit.quote(build),
        kit.quote(lfs.currentdir()),
        clean,
        command
      )
    )
  end

  local function succeed(command)
    local status, output, errors = shell(command)
    assert.equal(0, status, command .. "\n" .. output .. errors)
    return output
  end

  local function assert_renders(command)
    succeed(command .. " run graph.lua -o out.exr")
    assert.near(0.25, weft.pixels(folder:file "out.exr"):at(4, 4), 1e-3)
  end

  local function copy_checkout()
    succeed 'mkdir source; (cd "$checkout" && git ls-files -z | xargs -0 tar c) | tar x -C source'
  end

  built("in a prefix can be moved and linked to, and has its manual", function()
    succeed 'cmake --install "$build" --prefix first && mv first second && ln -s second/bin/weft link'
    assert_renders "./link"
    local links = succeed "cd second/share/doc/weft/docs; grep -oh '](\\.\\./[^)#]*' *.md"
    for target in links:gmatch "%]%(([^\n]*)" do
      assert.truthy(lfs.attributes(folder:file("second/share/doc/weft/docs/" .. target)), target)
    end
    if package.searchpath("weft.ocio", package.cpath) then
      folder:write("same.spimtx", "1 0 0 0\n0 1 0 0\n0 0 1 0\n")
      folder:write("ocio.lua", OCIO_GRAPH)
      succeed "./link check ocio.lua"
    end
    assert.equal(
      ("weft %s\n"):format(kit.read("CMakeLists.txt"):match "project%(weft VERSION (%S+)"),
      succeed "./link --version"
    )
    assert.not_matches(build, succeed "find second -type f -name '*.so*' -exec ldd {} +", 1, true)
    assert.matches("%-%-frames", succeed "man -l second/share/man/man1/weft.1")
    local complete = "COMP_WORDS=(weft insp) COMP_CWORD=1; _weft; echo $COMPREPLY"
    assert.equal(
      "inspect\n",
      succeed(("bash -c '. second/share/bash-completion/completions/weft; %s'"):format(complete))
    )
  end)

  built("serves a C program through CMake and through pkg-config", function()
    succeed 'cmake --install "$build" --prefix first && mv first second && cp second/share/weft/graphs/c-host/main.c .'
    folder:write(
      "CMakeLists.txt",
      [[
      cmake_minimum_required(VERSION 3.22)
      project(host C)
      find_package(weft 0.1 REQUIRED)
      add_executable(host main.c)
      target_link_libraries(host weft::weft)
    ]]
    )
    for _, command in ipairs {
      'cmake -G Ninja -B made -DCMAKE_PREFIX_PATH="$PWD/second" && cmake --build made && made/host',
      "cc main.c $(PKG_CONFIG_PATH=second/lib/pkgconfig pkg-config --cflags --libs weft) && LD_LIBRARY_PATH=second/lib ./a.out",
    } do
      assert.matches("(%d+) of %1 frames came back inverted", succeed(command))
    end
  end)

  built("from the .deb runs, and the package names what it links and requires", function()
    succeed 'cpack --config "$build/CPackConfig.cmake" -B "$build/package" && dpkg-deb -x "$build"/package/*.deb root'
    assert_renders "root/usr/bin/weft"
    succeed "root/usr/bin/weft check text.lua"
    local depends = succeed 'dpkg-deb -f "$build"/package/*.deb Depends'
    for _, name in ipairs {
      "lua5.4",
      "lua-lpeg",
      "libvulkan1",
      "libuv1",
      "libzstd1",
      "libharfbuzz0b",
      "vulkan-icd",
    } do
      assert.matches(name, depends, 1, true)
    end
  end)

  thorough("by LuaRocks gives the command and the module", function()
    copy_checkout()
    local tree = os.tmpname()
    os.remove(tree)
    finally(function()
      os.execute("rm -rf " .. tree)
    end)
    succeed(
      ("cd source; luarocks --lua-version 5.4 --tree %s make --deps-mode none; cd ..; rm -r source"):format(
        tree
      )
    )
    assert_renders(tree .. "/bin/weft")
    local script = [[require("weft").run("graph.lua"):step()]]
    succeed(
      ('eval "$(luarocks --lua-version 5.4 --tree %s path)"; lua5.4 -e %s'):format(tree, kit.quote(script))
    )
  end)

  thorough("without FFmpeg, assimp, GLFW and glslang's HLSL runs, and says which is missing", function()
    copy_checkout()
    succeed [[
      cmake -S source -B made -G Ninja -DCMAKE_BUILD_TYPE=None -DWEFT_TESTS=OFF -DWEFT_VIDEO=OFF -DWEFT_SCENES=OFF -DWEFT_WINDOW=OFF \
        -DWEFT_HLSL=OFF -DWEFT_OCIO=OFF -DWEFT_TEXT=OFF
      cmake --build made; cmake --install made --prefix small; rm -r source made]]
    assert_renders "small/bin/weft"
    folder:write("model.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    folder:write(
      "model.lua",
      'return require("weft").graph { build = function(g) g:mesh("model", { file = "model.obj" }) end }'
    )
    folder:write("a.hlsl", "float4 shade(float2 uv) { return 1; }")
    folder:write(
      "hlsl.lua",
      'return require("weft").graph { build = function(g) g:output("color", g:filter("a", { shader = "a.hlsl" })) end }'
    )
    folder:write("ocio.lua", OCIO_GRAPH)
    for arguments, missing in pairs {
      ["run ocio.lua"] = "OpenColorIO",
      ["run hlsl.lua"] = shell "command -v dxc || command -v slangc" ~= 0 and "dxc" or nil,
      ["run graph.lua -o a.mp4"] = "FFmpeg",
      ["run text.lua"] = "FreeType",
      ["run model.lua"] = "assimp",
      ["view graph.lua"] = "GLFW",
    } do
      local status, _, errors = shell("small/bin/weft " .. arguments)
      assert.not_equal(0, status)
      assert.matches(missing, errors)
    end
  end)
end)
