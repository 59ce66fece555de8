local glsl = require "weft.shader"

local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local folder

local function write(name, text)
  local path = folder .. "/" .. name
  assert(os.execute("mkdir -p " .. quote(path:match "^.*/")))
  local file <close> = assert(io.open(path, "wb"))
  file:write(text)
  return path
end

local function inline(text, context)
  return glsl.expand({ text = text, file = folder .. "/graph.lua", line = 10 }, context or { includes = {} })
end

local function failure(action, ...)
  local ok, problem = pcall(action, ...)
  assert.is_false(ok)
  assert.is_table(problem, problem)
  return problem
end

local function names(unit)
  local list = {}
  for i, declaration in ipairs(unit.declarations) do
    list[i] = declaration.name
  end
  return table.concat(list, " ")
end

-- What the real compiler makes of a program, as the C test's listing mode prints it.
local function compile(request)
  local program = glsl.program(request)
  local command = quote((os.getenv "WEFT_BUILD" or "build") .. "/lib/shader_test")
  for _, stage in ipairs { "compute", "vertex", "fragment" } do
    if program[stage] then
      command = ("%s %s %s"):format(command, stage, quote(write("stages/" .. stage, program[stage])))
    end
  end
  local pipe <close> = assert(io.popen(command))
  local listing = pipe:read "a"
  local result = { slots = {}, uniforms = {}, program = program }
  result.code, result.file, result.line, result.message = listing:match "^error\t(.-)\t(.-)\t(.-)\t(.-)\n"
  result.line = tonumber(result.line)
  result.free_shape, result.outputs =
    listing:find "^program\t1" ~= nil, tonumber(listing:match "^program\t.\t(.)")
  assert(result.code or result.outputs, "the compiler gave no answer")
  for name, stages, format in listing:gmatch "slot\t(.-)\t(%d)\t(.-)\n" do
    result.slots[name] = { used = stages ~= "0", format = format }
  end
  for name, elements in listing:gmatch "uniform\t(.-)\t(%d+)\n" do
    result.uniforms[name] = tonumber(elements)
  end
  return result
end

local function compiled(request)
  local result = compile(request)
  assert.is_nil(result.message)
  return result
end

local function compute(text, request)
  request = request or {}
  request.kind = "compute"
  request.compute = { source = { text = text, file = folder .. "/graph.lua", line = 10 } }
  return request
end

describe("the shader dialect", function()
  setup(function()
    local pipe <close> = assert(io.popen "mktemp -d")
    folder = pipe:read "l"
  end)

  teardown(function()
    os.execute("rm -r " .. quote(folder))
  end)

  describe("reading", function()
    it("lists declarations in order, at their own lines", function()
      local unit = inline [[
        uniform sampler2D a, /* uniform float hidden; */
          b[2];
        layout(std430) readonly buffer Points { vec4 at[]; } points;
        writeonly uniform uimage2D out_image; // uniform float gone;
        uniform vec2 shift = vec2(1, 2), plain;
        flat in int id;
        float helper(in vec2 p, in float q);
      ]]
      assert.equal("a b Points points out_image shift plain id", names(unit))
      local file = folder .. "/graph.lua"
      assert.same(
        { name = "b", file = file, line = 11, kind = "sampler", default = false },
        unit.declarations[2]
      )
      local kinds = {}
      for i, each in ipairs(unit.declarations) do
        kinds[i] = each.kind .. (each.default and "=" or "")
      end
      assert.equal("sampler sampler block block image value= value input", table.concat(kinds, " "))
    end)

    it("sees only what the preprocessor leaves on", function()
      local unit = inline [[
        #define LEVEL (1 + 1)
        #if 0
          it's "prose
          #include "absent.glsl"
          layout(local_size_x = 4) in;
        #elif LEVEL * 2 >= 4 && !defined(OTHER)
          uniform float chosen;
        #else
          uniform int chosen;
        #endif
        // #include "absent.glsl"
        void main() {}
      ]]
      assert.equal("chosen", names(unit))
      assert.is_false(unit.has_local_size)
      assert.equal(1, compiled({ kind = "compute", compute = unit }).uniforms.chosen)
    end)

    it("lets defines choose the branches and the includes", function()
      local path = write("fancy.glsl", "layout(local_size_x = SIZE) in;\nuniform float fancy;")
      local text = '#if FANCY\n#include "fancy.glsl"\n#else\n#include "absent.glsl"\n#endif\nvoid main() {}'
      local result = compiled(compute(text, { defines = { FANCY = true, SIZE = 4 } }))
      assert.is_false(result.free_shape)
      assert.equal("fancy", names(result.program))
      assert.same({ path }, result.program.files)
      assert.equal("missing-file", failure(glsl.program, compute(text, { defines = { FANCY = false } })).code)
      assert.equal("bad-value", failure(glsl.program, compute(text, { defines = { X = "1\n2" } })).code)
    end)

    it("leaves to the compiler a condition that only it can decide", function()
      write("shared.glsl", "#pragma once\nuniform float gain = 2.0;")
      local result = compile(compute [[
        #define IS(x) x
        #if IS(0)
        #include "shared.glsl"
        #include "absent.glsl"
        #endif
        #include "shared.glsl"
        #include "shared.glsl"
        void main() { gain; oops; }
      ]])
      assert.matches('"oops"', result.message)
      assert.equal(17, result.line)
    end)

    it("includes beside the includer, then from the search folders, and reads each file once", function()
      local a = write("lib/a.glsl", '#pragma once\n#include "../lib/b.glsl"\nuniform float a;')
      local b = write("lib/b.glsl", '#ifndef B\n#define B\n#include "./a.glsl"\nuniform float b;\n#endif')
      local c = write("far/c.glsl", "uniform float c;")
      local context = { includes = {}, search = { folder .. "/far" } }
      local text = '#include "lib/a.glsl"\n#include "lib/b.glsl"\n#include <c.glsl>\nvoid main() {}'
      local unit = inline(text, context)
      assert.equal("b a c", names(unit))
      assert.same({ a, b, c }, unit.files)
      compiled { kind = "compute", compute = unit }
      write("far/c.glsl", "uniform float edited;")
      assert.equal("b a c", names(inline(text, context)))
      assert.equal("b a edited", names(inline(text, { includes = {}, search = context.search })))
    end)

    it("takes a line continuation after a macro's name, and within a word", function()
      local text = "#define N\\\n(x) x\n#define L 2\nflo\\\nat a[L\\\n], b[N(L)];\nvoid main() { oops; }"
      local result = compile { kind = "compute", compute = inline(text) }
      assert.same({ "shader", 16 }, { result.code, result.line })
    end)

    it("gets through long runs of unfinished text, without a search to the end for each", function()
      local runs = {
        "flat ",
        "layout ",
        "uniform float a = ",
        "uniform B {",
        "{",
        "float sin(",
        "; float a ]",
        "out float a,",
      }
      for _, run in ipairs(runs) do
        local unit =
          inline("#pragma webgl\nvec4 shade(vec2 uv);\n" .. run:rep(20000) .. "\nuniform float last;")
        assert.equal("last", unit.declarations[#unit.declarations].name, run)
        assert.is_string(glsl.program({ kind = "filter", filter = unit }).compute)
      end
    end)

    it("names the line at fault when a source cannot be put together", function()
      write("loop.glsl", '\n#include "loop.glsl"')
      write("wide.glsl", "v\0o\0")
      for level = 1, 20 do
        write(level .. ".glsl", level < 20 and ('#include "%d.glsl"\n'):format(level + 1):rep(2) or "")
      end
      for text, expected in pairs {
        ['\n#include "absent.glsl"'] = { "missing-file", 11 },
        ['#include "."'] = { "missing-file", 10 },
        ['#include "loop.glsl"'] = { "shader", 2 },
        ['#include "wide.glsl"'] = { "bad-file", 1 },
        ["#include absent"] = { "shader", 10 },
        ["\n\n/* open"] = { "shader", 12 },
        ["\n#ifdef X"] = { "shader", 11 },
        ["\n#endif"] = { "shader", 11 },
      } do
        local problem = failure(inline, text)
        assert.same(expected, { problem.code, problem.line })
      end
      assert.equal("limit", failure(inline, '#include "1.glsl"').code)
      local problem = failure(
        glsl.expand,
        { path = folder .. "/no", origin = { file = "g.lua", line = 3 } },
        {}
      )
      assert.same({ "missing-file", "g.lua", 3 }, { problem.code, problem.file, problem.line })
    end)

    it("keeps compiler errors at the user's line, whatever the file looks like", function()
      local name = 'caf\u{e9} "1":2: 100%20\\/odd.glsl'
      local lines = "\u{feff}#version 330\r\n/* \u{e9}\r\n*/ uniform float a = 1.0,\r\n b = 2.0;\r\n"
        .. "#define TWO \\\r\n 2\r\n#extension GL_EXT_control_flow_attributes : require\r\n"
      local path = write(name, lines .. "float f() { [[unroll]] for (;;) return oops; }")
      local result = compile(compute(('\n#include "%s"\nvoid main() {}'):format(name)))
      assert.same({ "shader", path, 8 }, { result.code, result.file, result.line })
      write(name, lines)
      result = compile(compute(('\n#include "%s"\n#line 1\nvoid main() { oops; }'):format(name)))
      assert.same({ folder .. "/graph.lua", 13 }, { result.file, result.line })
    end)
  end)

  describe("mistakes", function()
    it("points at an unclosed brace, a pasted character and a function with no body", function()
      for text, culprit in pairs {
        ["\nvoid main() {\nint x;"] = "end of file",
        ["\n\nvoid main()\u{a0}{}"] = "character",
        ["\n\nfloat absent();\nvoid main() { absent(); }"] = '"absent"',
      } do
        local result = compile(compute(text))
        assert.matches(culprit, result.message)
        assert.same({ "shader", 12 }, { result.code, result.line })
      end
    end)
  end)

  describe("uniforms", function()
    local DEFAULTS = [[
      const float BASE = 2.0;
      uniform highp float radius = sqrt(BASE), other, third = 3.0;
      uniform float taps[] = float[](max(1.0, 2.0), 2.0, 3.0);
      buffer Out { float result; };
      void main() { result = radius + other + third + taps[2]; }
    ]]

    it("keeps a default unless the name is bound", function()
      local result = compiled(compute(DEFAULTS, { bound = { other = true } }))
      assert.is_nil(result.uniforms.radius or result.uniforms.taps)
      assert.equal(1, result.uniforms.other)
      result = compiled(compute(DEFAULTS, { bound = { radius = true, taps = true } }))
      assert.same({ 1, 3 }, { result.uniforms.radius, result.uniforms.taps, result.uniforms.third })
    end)

    it("evaluates the defaults of names that only some draws bind", function()
      for declaration, expected in pairs {
        ["float x = -1.5e1f"] = { -15 },
        ["int x = (0x10 + 010) / 5 - -7 / 2"] = { 7 },
        ["bool x = true"] = { 1 },
        ["vec3 x = vec3(HALF) * 3."] = { 1.5, 1.5, 1.5 },
        ["ivec4 x = ivec4(vec2(1.9, -1.9), 3u, 4)"] = { 1, -1, 3, 4 },
        ["mat2 x = mat2(3)"] = { 3, 0, 0, 3 },
        ["mat3 x = mat3(mat2(1, 2, 3, 4))"] = { 1, 2, 0, 3, 4, 0, 0, 0, 1 },
        ["vec2 x[2] = vec2[2](vec2(1), vec2(2, 3))"] = { 1, 1, 2, 3 },
        ["float[] x = { 1, 2, }"] = { 1, 2 },
      } do
        local text = ("#define HALF .5\nuniform %s; void main() {}"):format(declaration)
        assert.same({ x = expected }, glsl.program(compute(text, { partly_bound = { x = true } })).defaults)
      end
      local problem = failure(glsl.program, compute(DEFAULTS, { partly_bound = { radius = true } }))
      assert.same({ "unsupported", 11 }, { problem.code, problem.line })
    end)

    it("declares the built-ins, at no cost to a shader that uses none", function()
      assert.is_false(compiled(compute "void main() {}").slots[""].used)
      local result = compiled(compute [[
        uniform float weft_time; uniform ivec2 weft_size;
        buffer Out { vec4 result; };
        ivec2 size = weft_size;
        void main() { result = weft_mouse * weft_time * weft_delta * weft_headroom * weft_frame; }
      ]])
      assert.is_true(result.slots[""].used)
      for _, text in ipairs { "\nuniform float weft_frame;", "uniform int a;\nuniform vec2 a;" } do
        local problem = failure(glsl.program, compute(text .. "void main() {}"))
        assert.same({ "shader", 11 }, { problem.code, problem.line })
      end
    end)

    it("gives each storage image its format", function()
      local text = [[
        uniform image2D a, unbound, pair[2];
        layout(binding = 3, rgba8) uniform readonly image2D own;
        uniform uimage2D counts, mismatched;
        void main() { imageStore(a, ivec2(0), imageLoad(unbound, ivec2(0))); }
      ]]
      local images =
        { a = "r11f_g11f_b10f", ["pair[1]"] = "rg8", own = "r16f", counts = "rg32ui", mismatched = "r32i" }
      local slots = compiled(compute(text, { images = images })).slots
      assert.same(
        { "r11g11b10f", "rg8", "rgba8", "rg32ui" },
        { slots.a.format, slots["pair[0]"].format, slots.own.format, slots.counts.format }
      )
    end)
  end)

  describe("passes", function()
    it("frees the workgroup shape unless the shader has one", function()
      assert.is_true(compiled(compute "uint width = gl_WorkGroupSize.x; void main() {}").free_shape)
      assert.is_false(compiled(compute "layout (local_size_x = 64) in; void main() {}").free_shape)
    end)

    it("wraps a filter for every kind of target", function()
      local unit = inline [[
        uniform sampler2D source; uniform sampler2DArrayShadow shadows;
        vec4 shade(vec2 uv) { return texture(source, uv) * texture(shadows, vec4(uv, weft_pixel)); }
      ]]
      local result =
        compiled { kind = "filter", filter = unit, target = { qualifier = "r32ui", scalar = "uint" } }
      assert.same({ used = true, format = "r32ui" }, result.slots.weft_target)
      assert.equal("weft_target source shadows", names(result.program))
      assert.is_true(result.free_shape)
      assert.equal(
        1,
        compiled({ kind = "raster_filter", filter = unit, target = { scalar = "int" } }).outputs
      )
      assert.equal(0, compiled({ kind = "raster_filter", filter = unit, target = { depth = true } }).outputs)
      unit = inline "ivec4 shade(vec2 uv) { return ivec4(weft_slice); }"
      local target = { qualifier = "r32i", scalar = "int", shape = "3d" }
      compiled { kind = "filter", filter = unit, target = target }
    end)

    it("says what a filter lacks", function()
      for text, line in pairs { ["// shade(uv)\nvoid main() {}"] = 10, ["\nvec3 shade(vec2 uv) {}"] = 11 } do
        local problem = failure(glsl.program, { kind = "filter", filter = inline(text), target = {} })
        assert.same({ "shader", line }, { problem.code, problem.line })
        assert.matches("vec4 shade(vec2 uv)", problem.message, 1, true)
      end
      local unit = inline "\n\nvec4 shade() { return vec4(0); }\n\n"
      assert.equal(12, compile({ kind = "filter", filter = unit, target = {} }).line)
    end)

    it("supplies uv to a lone fragment shader, old or new", function()
      for _, text in ipairs {
        "out vec4 color; void main() { color = uv.xyxy; }",
        "#version 450\nlayout(location = 2) in vec2 uv; out vec4 color; void main() { color = uv.xyxy; }",
        "#version 120\nvarying vec2 uv; uniform sampler2D map;\n"
          .. "void main() { vec4 sample = texture2D(map, uv); gl_FragColor = sample; }",
      } do
        assert.equal(1, compiled({ kind = "render", fragment = inline(text) }).outputs)
      end
    end)

    it("joins a vertex and a fragment shader", function()
      local vertex = inline [[
        uniform float gain = 2.0; flat out int id;
        void main() { id = gl_VertexID + gl_InstanceID + gl_VertexIndex; gl_Position = vec4(gain); }
      ]]
      local fragment = inline [[
        uniform float gain; flat in int id; out vec4 color;
        void main() { if (id < 0) discard; color = vec4(id * gain); }
      ]]
      local result = compiled { kind = "render", vertex = vertex, fragment = fragment, topology = "points" }
      assert.is_nil(result.uniforms.gain)
      assert.equal(0, compiled({ kind = "render", vertex = vertex }).outputs)
      fragment = inline "out vec4 color;\nin vec4 absent;\nvoid main() { color = absent; }"
      result = compile { kind = "render", vertex = vertex, fragment = fragment }
      assert.same({ "shader", 11 }, { result.code, result.line })
    end)
  end)
end)
