-- How dxc and slangc are called, and how their answers are read. A stand-in plays both.
local json = require "dkjson"
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

local GRAPH = [[
  local weft = require "weft"
  return weft.graph {
    size = { 4, 4 },
    params = { flag = false },
    build = function(g, p)
      g:output("color", g:filter("pass", { shader = %q, defines = { FLAG = p.flag, TEXT = %q } }))
    end,
  }
]]

local MESH_GRAPH = [[
  return require("weft").graph {
    size = { 4, 4 },
    build = function(g)
      local color = g:image "color"
      g:render("pass", { %smesh_shader = "a.hlsl", color = color, draws = { groups = 1 } })
      g:output("color", color)
    end,
  }
]]

local PLAIN = "float4 shade(float2 uv) { return 0.25; }\n"

-- A folder with a graph of one filter, and these programs in its bin/.
local function project(shader, text, ...)
  local folder = kit.folder()
  folder:write("graph.lua", GRAPH:format(shader, "a; b > c && d | e * (f)"))
  folder:write(shader, text)
  for _, name in ipairs { ... } do
    folder:write("bin/" .. name, "#!/usr/bin/env lua5.4\n" .. kit.read "spec/data/stand_in_compiler.lua")
  end
  folder:shell "mkdir -p bin tmp && chmod -R +x bin"
  return folder
end

-- The folders of PATH that have no real compiler.
local function other_folders()
  local folders = {}
  for folder in os.getenv("PATH"):gmatch "[^:]+" do
    local has_one = lfs.attributes(folder .. "/dxc") or lfs.attributes(folder .. "/slangc")
    folders[#folders + 1] = not has_one and folder or nil
  end
  return kit.quote(table.concat(folders, ":"))
end

-- What else is needed may be in a folder that is left out.
local function weft_in(folder, arguments)
  folder:shell 'for name in glslangValidator realpath; do ln -s "$(command -v $name)" bin/; done'
  local command = 'PATH="$PWD/bin":%s TMPDIR="$PWD/tmp" XDG_CACHE_HOME="$PWD/cache" weft %s'
  return folder:shell(command:format(other_folders(), arguments))
end

local function problem_in(folder)
  local _, output, errors = weft_in(folder, "check graph.lua --json")
  return assert(json.decode(output), errors).diagnostics[1]
end

local function level_in(folder)
  local status, _, errors = weft_in(folder, "run graph.lua --out out.exr")
  assert.equal(0, status, errors)
  return (weft.pixels(folder:file "out.exr"):at(1, 1))
end

local function calls_in(folder)
  local calls = {}
  for line in io.lines(folder:file "bin/calls") do
    calls[#calls + 1] = line
  end
  return calls
end

describe("an outside compiler", function()
  it("is dxc for HLSL, then slangc; and gets each define as it is, with no shell", function()
    for chosen, programs in pairs { dxc = { "dxc", "slangc" }, slangc = { "slangc" } } do
      local folder <close> = project("a.hlsl", PLAIN, table.unpack(programs))
      assert.equal(0.25, level_in(folder))
      local call = calls_in(folder)[1]
      assert.equal(chosen, call:match "%S+")
      assert.truthy(call:find("-DTEXT=a; b > c && d | e * (f)", 1, true))
      assert.same({}, folder:list "tmp")
    end
  end)

  it("must be slangc for Slang", function()
    local folder <close> = project("a.slang", PLAIN, "dxc")
    local problem = problem_in(folder)
    assert.same({ "unsupported", 6 }, { problem.code, problem.line })
  end)

  it("runs again only when it, the shader or an import has changed", function()
    local text = "import lib.tone_map;\nfloat4 shade(float2 uv) { return level(); }"
    local folder <close> = project("a.slang", text, "slangc")
    folder:write("lib/tone-map.slang", "float level() { return 0.5; }")
    assert.equal(0, (weft_in(folder, "precompile graph.lua")))
    assert.equal(2, #calls_in(folder))
    assert.equal(0.5, level_in(folder))
    assert.equal(2, #calls_in(folder))
    folder:write("lib/tone-map.slang", "float level() { return 0.75; }")
    assert.equal(0.75, level_in(folder))
    folder:shell "echo >> bin/slangc"
    assert.equal(0.75, level_in(folder))
    assert.equal(4, #calls_in(folder))
  end)

  it("gets 16-bit types only when it asks for them", function()
    local folder <close> = project("a.hlsl", PLAIN, "dxc")
    folder:write("bin/answer", "@1:2:1: error: unknown type name 'float16_t'\n")
    assert.is_nil(problem_in(folder))
    local calls = calls_in(folder)
    assert.falsy(calls[1]:find "16bit")
    assert.truthy(calls[2]:find "16bit")
  end)

  it("is given the stages that glslang lacks, each by its marked function", function()
    local text = [[
      [shader("amplification")] [numthreads(1, 1, 1)] void Cull() {}
      [shader("mesh")] [numthreads(1, 1, 1)] void Expand() {}
    ]]
    local cases = {
      { "dxc", "task_shader = 'a.hlsl', ", "-T as_6_6 -E Cull" },
      { "dxc", "", "-T ms_6_6 -E Expand" },
      { "slangc", "task_shader = 'a.hlsl', ", "-entry Cull -stage amplification" },
    }
    for _, case in ipairs(cases) do
      local folder <close> = project("a.hlsl", text, case[1])
      folder:write("bin/answer", "error: enough\n")
      folder:write("graph.lua", MESH_GRAPH:format(case[2]))
      assert.equal("shader", problem_in(folder).code)
      assert.truthy(calls_in(folder)[1]:find(case[3], 1, true))
    end
  end)

  -- The first file has one line of Weft's before its own.
  local ANSWERS = {
    {
      "dxc",
      "@1:2:9: warning: implicit truncation of vector type [-Wconversion]\n"
        .. "In file included from @1:2:\n./@2:3:12: error: use of undeclared identifier 'x'\n  return x;\n         ^\n",
      { "shader", "b.h", 3, "use of undeclared identifier 'x'" },
    },
    { "dxc", "@1:3:10: fatal error: 'gone.h' file not found\n", { "missing-file", "a.hlsl", 2, "gone.h" } },
    { "dxc", "error: missing entry point definition\n", { "shader", "graph.lua", 6, "missing entry point" } },
    {
      "slangc",
      "@1(2): warning 30081: implicit conversion\n@2(3): error 30015: undefined identifier 'x'.\n  return x;\n",
      { "shader", "b.h", 3, "undefined identifier 'x'" },
    },
    {
      "slangc",
      "error[E30015]: undefined identifier\n --> /tmp/a b/@2:3:12\n  |\n3 |   return 1 ^ x;\n"
        .. "  |              ^ undefined identifier 'x'.\n--'\n",
      { "shader", "b.h", 3, "undefined identifier 'x'" },
    },
    {
      "slangc",
      'error[E15300]: include file not found\n --> @1:3:10\n  |\n3 | #include "gone.h"\n'
        .. "  |          ^^^^^^^^ failed to find include file 'gone.h'\n--'\n",
      { "missing-file", "a.hlsl", 2, "gone.h" },
    },
  }

  it("has its first error at the user's line", function()
    for _, case in ipairs(ANSWERS) do
      local folder <close> = project("a.hlsl", '#include "b.h"\n\n' .. PLAIN, case[1])
      folder:write("b.h", "\n\n\n")
      folder:write("bin/answer", case[2])
      local problem, expected = problem_in(folder), case[3]
      assert.same(
        { table.unpack(expected, 1, 3) },
        { problem.code, problem.file:match "[^/]*$", problem.line }
      )
      assert.truthy(problem.message:find(expected[4], 1, true), problem.message)
    end
  end)

  it("is an error, never a crash, if it is broken", function()
    for code, script in pairs {
      shader = "#!/bin/sh\nkill -SEGV $$\n",
      io = "#!/bin/sh\nexit 0\n",
      ["bad-file"] = "#!/bin/sh\necho 'this is text, and no SPIR-V' > .out.spv\n",
    } do
      local folder <close> = project("a.hlsl", PLAIN, "dxc")
      folder:write("bin/dxc", script)
      assert.equal(code, problem_in(folder).code)
      assert.same({}, folder:list "tmp")
    end
  end)
end)
