-- Push constants, texel buffers, arrays of blocks and the other things that a shader may declare.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

local computing, floats, problem = spirv.computing, spirv.floats, spirv.problem

local function shader(text)
  return weft.glsl((text:gsub("RESULT", "buffer result { float at[]; };")))
end

local function packed(g, name, format, ...)
  return g:buffer(name, { data = string.pack(format:rep(select("#", ...)), ...) })
end

describe("push constants", function()
  local FRAGMENT = weft.glsl [[
    layout(push_constant) uniform Pushed { layout(offset = 16) float list[2]; float level; } push_constant;
    out vec4 color;
    void main() { color = vec4(push_constant.list[1], push_constant.level, weft_size.x, 0); }
  ]]

  it("take numbers, functions of the frame and new values of parameters, beside weft_size", function()
    local graph = weft.graph {
      size = { 8, 4 },
      params = { last = 2.0 },
      build = function(g, p)
        local color = g:image "color"
        local function level(frame)
          return 10 + frame.index
        end
        g:render(
          "pass",
          { fragment = FRAGMENT, color = color, bind = { list = { 1, p.last }, level = level } }
        )
        g:output("out", color)
      end,
    }
    local run <close> = weft.run(graph)
    run:step(2)
    kit.assert_pixel({ 2, 11, 8 }, run:read "out", 0, 0)
    run:set("last", 5)
    run:step()
    kit.assert_pixel({ 5, 12, 8 }, run:read "out", 0, 0)
  end)

  it("may differ from draw to draw", function()
    local pixels = spirv.output(function(g)
      local color = g:image "color"
      local draws = {
        { vertices = 3, bind = { level = 1 } },
        { vertices = 3, bind = { push_constant = { level = 4 } } },
        { vertices = 3 },
      }
      local vertex =
        weft.glsl "void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }"
      g:render("pass", {
        vertex = vertex,
        fragment = FRAGMENT,
        color = color,
        blend = "add",
        draws = draws,
        bind = { list = { 0, 0 }, level = 16 },
      })
      g:output("out", color)
    end)
    kit.assert_pixel({ 0, 21 }, pixels, 0, 0)
  end)
end)

describe("a member of a block", function()
  it("binds with the block's name too, which tells two blocks apart, also in filters that fuse", function()
    local add = weft.glsl [[
      uniform sampler2D source; uniform A { float level; } a; uniform B { float level; } b;
      vec4 shade(vec2 uv) { return texture(source, uv) * a.level + b.level; }
    ]]
    local pixels = kit.result(function(g)
      local image = g:filter("solid", { shader = kit.solid })
      image = g:filter("first", { shader = add, bind = { source = image, level = 2, b = { level = 3 } } })
      g:output(
        "out",
        g:filter("second", { shader = add, bind = { source = image, a = { level = 4 }, b = { level = 1 } } })
      )
    end)
    kit.assert_pixel({ (1 * 2 + 3) * 4 + 1 }, pixels, 0, 0)
  end)

  local NARROW = shader [[#extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(push_constant) uniform P { f16vec3 halves; int16_t small; uint8_t tiny; int64_t large; double exact; }; RESULT
    void main() {
      at[0] = halves.x; at[1] = halves.y; at[2] = halves.z; at[3] = small; at[4] = tiny;
      at[5] = float(large >> 40); at[6] = float((exact - 1.0lf) * 1099511627776.0lf);
    }]]

  local function narrow(tiny)
    local bind =
      { halves = { -1.5, 0.1, 3e-7 }, small = -300, tiny = tiny, large = -(3 << 40), exact = 1 + 2 ^ -40 }
    return computing(NARROW, bind, { count = 7 })
  end

  kit.needing(
    "shaderFloat64",
    "shaderInt64",
    "shaderFloat16",
    "uniformAndStorageBuffer8BitAccess",
    "uniformAndStorageBuffer16BitAccess"
  )("may have 8, 16 or 64 bits", function()
    local found = floats(narrow(200))
    assert.is_true(found[3] == 5 * 2 ^ -24 or found[3] == 0) -- a device may flush it
    found[3] = 0
    assert.same({ -1.5, 1638 / 16384, 0, -300, 200, -3, 1 }, found)
    assert.equal("type-mismatch", problem(narrow(256)).code)
  end)

  it("may be an array as long as a constant, up to its default", function()
    local sum = shader [[layout(constant_id = 0) const int N = 3; uniform Block { float list[N]; }; RESULT
      void main() { for (int i = 0; i < N; i++) at[0] += list[i]; }]]
    local function summing(length)
      return computing(sum, { list = { 1, 2, 4 } }, { constants = { N = length } })
    end
    assert.same({ 7, 3 }, { floats(summing(3))[1], floats(summing(2))[1] })
    assert.equal("bad-value", problem(summing(4)).code)
  end)
end)

describe("an array of blocks", function()
  it("takes a list of buffers, or of members", function()
    local blocks = shader [[
      readonly buffer Part { float value; } parts[2]; uniform Light { float unused, level; } lights[3]; RESULT
      void main() { at[0] = parts[0].value; at[1] = parts[1].value; at[2] = lights[0].level + lights[1].level; at[3] = lights[2].level; }]]
    local found = floats(computing(blocks, function(g)
      return {
        Part = { packed(g, "a", "f", 1), packed(g, "b", "f", 2) },
        lights = { { level = 3 }, { level = 4 }, packed(g, "c", "f", 0, 5) },
      }
    end))
    assert.same({ 1, 2, 7, 5 }, found)
  end)
end)

describe("a texel buffer", function()
  local READER = shader [[uniform samplerBuffer colors; uniform utextureBuffer counts[2]; RESULT
    void main() { at[0] = texelFetch(colors, 1).g; at[1] = textureSize(colors);
      at[2] = texelFetch(counts[0], 1).r; at[3] = texelFetch(counts[1], 1).r; }]]

  local function reading(colors_of, counts_of)
    return computing(READER, function(g)
      local counts = { packed(g, "a", "I4", 0x0201, 7), packed(g, "b", "I4", 0x0403, 9) }
      return { colors = colors_of(g), counts = counts_of and counts_of(counts) or counts }
    end)
  end

  local function plain(g)
    return packed(g, "colors", "f", 0, 1, 2, 3, 4, 5, 6, 7, 8)
  end

  it("holds four floats or one integer for each texel, unless :texels says otherwise", function()
    assert.same({ 5, 2, 7, 9 }, floats(reading(plain)))
    local found = floats(reading(function(g)
      return packed(g, "colors", "B", 0, 0, 0, 255):texels "rg8"
    end, function(counts)
      return { counts[1]:texels "r8ui", counts[2]:texels "r8ui" }
    end))
    assert.same({ 1, 2, 2, 4 }, found)
  end)

  it("is written by one pass before the next reads it", function()
    local bytes = kit.result(function(g)
      local halves = g:buffer("halves", { bytes = 16 }):texels "rg16f"
      local writer = weft.glsl [[uniform imageBuffer target;
        void main() { int i = int(gl_GlobalInvocationID.x); imageStore(target, i, vec4(0, 0.5 + i, 0, 0)); }]]
      g:compute("write", { shader = writer, threads = 4, bind = { target = halves } })
      reading(function()
        return halves
      end)(g)
    end)
    assert.same({ 1.5, 4 }, { string.unpack("f", bytes), (string.unpack("f", bytes, 5)) })
  end)

  it("is refused in a format that does not suit it", function()
    for _, format in ipairs { "r32ui", "d32f" } do
      local found = problem(reading(function(g)
        return plain(g):texels(format)
      end))
      assert.equal("type-mismatch", found.code)
    end
    local mixed = reading(plain, function(counts)
      return { counts[1]:texels "r8ui", counts[2] }
    end)
    assert.equal("type-mismatch", problem(mixed).code)
    local image = reading(function(g)
      return g:image("image", { clear = 0 })
    end)
    assert.equal("type-mismatch", problem(image).code)
  end)
end)

describe("a 1D image", function()
  local RAMP = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_pixel.x); }"
  local READER = shader [[uniform sampler1D ramp; uniform sampler2D same; uniform sampler1DArray ramps; RESULT
    float look(sampler1D s) { return textureLodOffset(s, 0.5, 0.0, 1).r; }
    float look(sampler2D s) { return texelFetch(s, ivec2(3, 0), 0).r; }
    void main() {
      at[0] = look(ramp); at[1] = textureSize(ramp, 0); at[2] = texelFetch(ramp, 1, 0).r; at[3] = look(same);
      at[4] = textureProjGrad(ramp, vec2(1.25, 2), 0.0, 0.0).r; at[5] = textureSize(ramps, 0).y; at[6] = texture(ramps, vec2(0.5, 2)).r;
    }]]

  local function reading(height)
    return computing(READER, function(g)
      local ramp = g:filter("ramp", { size = { 4, height }, shader = RAMP })
      local ramps = g:image("ramps", { size = { 4, 1 }, layers = 3, clear = 0 })
      g:filter("last", { to = ramps:layer(2), shader = RAMP })
      return { ramp = ramp:sampled { wrap = "border" }, same = ramp, ramps = ramps }
    end, { count = 7 })
  end

  it("is an image of one row", function()
    assert.same({ 2.5, 4, 1, 3, 2, 3, 1.5 }, floats(reading(1)))
    assert.equal("type-mismatch", problem(reading(2)).code)
  end)
end)
