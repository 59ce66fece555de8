-- The compiler's preprocessor is the only one, and what it makes is what Weft acts on.
local compilers = require "weft.shader.compilers"
local kit = require "spec.kit"
local weft = require "weft"

local function filter(text, options)
  return function(g)
    options = options or {}
    options.shader = type(text) == "string" and weft.glsl(text) or text()
    g:output("out", g:filter("f", options))
  end
end

local function red(...)
  return (kit.result(filter(...)):at(0, 0))
end

local function first_problem(...)
  return weft.check(kit.graph(filter(...)))[1]
end

describe("a condition", function()
  for condition, holds in pairs {
    ["0xFFFFFFFF == -1"] = true,
    ["(1 << 31) < 0"] = true,
    ["TWICE(2) == 4"] = true,
    ["defined(GL_KHR_shader_subgroup_basic) && VULKAN >= 100"] = true,
    ["defined(GL_FRAGMENT_SHADER)"] = false,
    ["__LINE__ < 0"] = false,
  } do
    it("takes one branch, with its defaults: " .. condition, function()
      local text =
        "#define TWICE(x) (2 * x)\n#if %s\nuniform float k = 1.0;\n#else\nuniform int k = 2;\n#endif\n"
      assert.equal(holds and 1 or 2, red(text:format(condition) .. "vec4 shade(vec2 uv) { return vec4(k); }"))
    end)
  end
end)

describe("a macro", function()
  local KNOB = "#define KNOB(name, value) uniform float name ## _knob = value;\nKNOB(gain, 0.5)\n"
    .. "vec4 shade(vec2 uv) { return vec4(gain_knob); }"

  it("may declare a uniform, which keeps its default and can be bound or specialized", function()
    assert.equal(0.5, red(KNOB))
    assert.equal(3, red(KNOB, { bind = { gain_knob = 3 } }))
    assert.equal(4, red(KNOB, { bind = { gain_knob = 4 }, specialize = { "gain_knob" } }))
  end)

  it("may declare the filter itself, a storage image, or a workgroup's size", function()
    assert.equal(7, red "#define FILTER(name) vec4 name(vec2 uv)\nFILTER(shade) { return vec4(7); }")
    local pixels = kit.result(function(g)
      local image = g:image("image", { format = "rg16f", clear = 2 })
      local shader = weft.glsl [[
        #define TARGET uniform image2D
        #define SIDE(axis) local_size_ ## axis = 4
        TARGET target;
        layout(SIDE(x), SIDE(y)) in;
        void main() {
          ivec2 at = ivec2(gl_GlobalInvocationID);
          imageStore(target, at, imageLoad(target, at) * gl_WorkGroupSize.y);
        }]]
      g:compute("c", { shader = shader, bind = { target = image } })
      g:output("out", image)
    end)
    kit.assert_pixel({ 8, 8 }, pixels, 7, 3)
  end)
end)

describe("a declaration", function()
  it("may have an include in the middle, and lines stay right after it", function()
    local folder <close> = kit.folder()
    folder:write("weights.glsl", "#pragma once\n1.0, 2.0,\n3.0")
    local text =
      'uniform float w[] = float[](\n#include "weights.glsl"\n);\nvec4 shade(vec2 uv) { return vec4(%s); }'
    local function file(expression)
      return function()
        return folder:write("main.glsl", text:format(expression))
      end
    end
    assert.equal(3, red(file "w[2]"))
    assert.equal(6, red(file "w[2]", { bind = { w = { 4, 5, 6 } } }))
    local problem = first_problem(file "oops")
    assert.same({ folder:file "main.glsl", 4 }, { problem.file, problem.line })
  end)
end)

describe("a mistake", function()
  it("in a directive is shown at its own line, after branches that were skipped", function()
    local folder <close> = kit.folder()
    folder:write("once.glsl", "#pragma once\n")
    for text, words in pairs {
      ["#error it's low, e.g. 5"] = "it's low, e%.g%. 5",
      ["#if 1 +\n#endif"] = "expression",
      ["#define\n"] = "macro name",
    } do
      local path = folder:write("main.glsl", '#if 0\n#include "once.glsl"\n#endif\n' .. text)
      local problem = first_problem(function()
        return path
      end)
      assert.same({ "shader", path, 4 }, { problem.code, problem.file, problem.line })
      assert.matches(words, problem.message)
    end
  end)

  for _, call in ipairs { "dFdx(uv.x)", "dFdyFine(uv.x)", "fwidth(uv.x)", "textureQueryLod(s, uv).x" } do
    it("that needs a derivative says so, with the remedy: " .. call, function()
      local problem =
        first_problem(("uniform sampler2D s; vec4 shade(vec2 uv) { return vec4(%s); }"):format(call))
      assert.equal("shader", problem.code)
      assert.matches(call:match "%a+" .. ".*no derivatives.*g:render", problem.message)
    end)
  end

  it("is none in a function that the filter never calls", function()
    local library = "float edge(float x) { return fwidth(x); }\nfloat soft(float x) { return edge(x); }\n"
      .. "void cut() { if (gl_FragCoord.x > 1.0) discard; }\nfloat two() { return 2.0; }\nfloat four = 2.0 * two();\n"
    assert.equal(4, red(library .. "vec4 shade(vec2 uv) { return vec4(four); }"))
    local folder <close> = kit.folder()
    local problem = first_problem(function()
      return folder:write("main.glsl", "\n" .. library .. "vec4 shade(vec2 uv) { return vec4(soft(uv.x)); }")
    end)
    assert.equal(2, problem.line)
    assert.matches("fwidth.*no derivatives", problem.message)
  end)

  it("of giving a filter a shader with a main says where that belongs", function()
    assert.matches("shade.*main to g:render", first_problem("void main() {}").message)
  end)

  it("that discards in a filter says so too", function()
    assert.matches("discard.*g:render", first_problem("vec4 shade(vec2 uv) { discard; }").message)
  end)
end)

describe("gl_FragCoord in a filter", function()
  for _, blend in ipairs { "none", "add" } do
    it("is the centre of its pixel, with the blend " .. blend, function()
      local place = { signature = "vec4 place()", weft.glsl "vec4 place() { return gl_FragCoord; }" }
      local text = "vec4 shade(vec2 uv) { return weft_pixel.x < 2 ? gl_FragCoord : place(0); }"
      local pixels = kit.result(filter(text, { blend = blend, functions = { place = place } }))
      kit.assert_pixel({ 1.5, 3.5, 0, 1 }, pixels, 1, 3)
      kit.assert_pixel({ 5.5, 0.5, 0, 1 }, pixels, 5, 0)
    end)
  end
end)

describe("a timeout", function()
  it("raises the compiler's limit, and never lowers it", function()
    local core = require "weft.core"
    local spied = spy.on(core, "compiler")
    finally(function()
      spied:revert()
    end)
    weft.plan(kit.graph(filter "vec4 shade(vec2 uv) { return vec4(1); }"), { timeout = 77 })
    assert.spy(spied).called_with("normal", 77)
    assert.equal(compilers.at "normal", compilers.at("normal", 2))
  end)
end)
