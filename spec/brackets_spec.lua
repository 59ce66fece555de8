-- Shaders that a `]]` of their own has cut short.
local kit = require "spec.kit"
local weft = require "weft"

-- Each is cut on its second line.
local CUT = {
  ["in an expression"] = "local s = weft.glsl [[\n  float f() { return a[i[0]] * 2.0; }\n]]",
  ["at a statement's end"] = "local s = weft.glsl [[\n  void f() { x = a[i[0]];\n  }\n]]",
  ["on the left"] = "local t = { shader = weft.glsl [[\n  void f() { a[i[0]] = 1.0; }\n]] }",
  ["before a member"] = "local t = { weft.glsl [[\n  vec2 v = vec2(a[i[0]].x, b\n  );\n]] }",
  ["three deep"] = "local s = weft.glsl([[\n  float x = a[b[c[0]]];\n]])",
  ["in a comment"] = "local s = weft.glsl [[\n  // as a[i[0]] is\n  void main() {}\n]]",
  ["in a block comment"] = "local s = weft.glsl [[\n  /* a[i[0]]--; */ void main() {} ]]",
  ["after a half-open range"] = "local s = weft.glsl [[ // in [0, 1)\n  float x = a[i[0]]; // in [0, 1) too\n]]",
  ["in a string of its own"] = "local text = [[\n  float x = a[i[0]] + 1.0;\n]]",
  ["in a template"] = "local s = weft.glsl(([[\n  float x = a[i[%d]] + 1.0;\n]]):format(1))",
  ["at an attribute"] = "local s = weft.hlsl [[\n  [[vk::binding(0)]] Texture2D a;\n  [[vk::binding(1)]] Texture2D b;\n]]",
  ["at a loop's attribute"] = "local s = weft.glsl [[\n  void f() { [[unroll]] for (;;) {} }\n]]",
  ["where the string ends too"] = "local s = weft.glsl [[\n  #define LAST a[2]]]",
  ["after another that is whole"] = 'local a, b = weft.glsl [=[ a[i[0]] ]=], "[[" --[[ [[ ]] local s = weft.glsl [[\n a[i[0]]; ]]',
  ["where the rest is Lua"] = "local s = weft.glsl [[\n  void main() { a[i[0]]--; } ]]",
  ["where the rest is Lua, in a string of its own"] = "local text = [[\n  void main() { a[i[0]]--; } ]]\nweft.glsl(text)",
}

local function script(text)
  return 'local weft = require "weft" ' .. text .. "\nreturn weft.graph { build = function() end }\n"
end

local function assert_explained(problem, file)
  assert.same({ "script", file, 2 }, { problem.code, problem.file, problem.line }, problem.message)
  assert.matches("[=[", problem.message, 1, true)
end

describe("a shader that ]] cuts short", function()
  for name, text in pairs(CUT) do
    it("is explained at the cut: " .. name, function()
      local folder <close> = kit.folder()
      for _, form in ipairs { script(text), "\239\187\191" .. script(text):gsub("\n", "\r\n") } do
        local file = folder:write("graph.lua", form)
        assert_explained(kit.problem(weft.load, file), file)
      end
    end)
  end

  it("is explained in a module", function()
    local folder <close> = kit.folder()
    local module = folder:write("look.lua", script(CUT["on the left"]))
    assert_explained(kit.problem(weft.load, folder:write("graph.lua", 'require "look"')), module)
  end)

  it("is explained in a module on the Lua path", function()
    local folder <close> = kit.folder()
    folder:write("installed.lua", script(CUT["on the left"]))
    folder:write("shot/graph.lua", 'require "installed"')
    local _, output, errors = folder:shell "weft check shot"
    assert.matches("installed.lua:2:.*%[=%[", output .. errors)
  end)

  it("is explained in a spec, and in a spec's module", function()
    local folder <close> = kit.folder()
    folder:write("one_spec.lua", script(CUT["on the left"]))
    folder:write("two_spec.lua", 'require "helper"')
    folder:write("helper.lua", script(CUT["three deep"]))
    local status, output = folder:shell "weft test"
    assert.equal(1, status)
    assert.matches("one_spec.lua:2:[^\n]*%[=%[", output)
    assert.matches("helper.lua:2:[^\n]*%[=%[", output)
  end)

  it("runs once it is written as the message says", function()
    local pixels = kit.result(function(g)
      local shader = weft.glsl [=[
        const float a[2] = float[](3, 4); const int i[1] = int[](1);
        vec4 shade(vec2 uv) { return vec4(a[i[0]]); }
      ]=]
      g:output("out", g:filter("f", { shader = shader }))
    end)
    kit.assert_pixel({ 4 }, pixels, 0, 0)
  end)
end)

describe("brackets that cut nothing", function()
  local WHOLE = {
    "local s = weft.glsl [[ void main() {} // uv is in [0, 1) x [0, 1) ]]",
    "local s = weft.glsl [[ float x = a[i[0] ]; ]]",
    "local pattern, other = [[%[]], [[ [[ ]]",
  }

  it("are no error, and take no blame for one", function()
    local folder <close> = kit.folder()
    for _, text in ipairs(WHOLE) do
      weft.load(folder:write("graph.lua", script(text)))
      local problem = kit.problem(weft.load, folder:write("graph.lua", script(text .. "\n\nx = = [[ ]]")))
      assert.same({ "script", 3 }, { problem.code, problem.line }, text)
    end
  end)

  it("leave an earlier mistake to be reported first", function()
    local folder <close> = kit.folder()
    local file = folder:write("graph.lua", script("x = = 1\n" .. CUT["on the left"]))
    assert.equal(1, kit.problem(weft.load, file).line)
  end)
end)
