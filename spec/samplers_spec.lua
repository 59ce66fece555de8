local kit = require "spec.kit"
local weft = require "weft"

-- 2 by 2, with x + 2y in each channel.
local function corners(g, format)
  local shader = format == "r32ui"
      and "uvec4 shade(vec2 uv) { return uvec4(weft_pixel.x + 2 * weft_pixel.y); }"
    or "vec4 shade(vec2 uv) { return vec4(weft_pixel.x + 2 * weft_pixel.y) / 4.0; }"
  return g:filter(
    "corners " .. (format or ""),
    { size = { 2, 2 }, format = format, shader = weft.glsl(shader) }
  )
end

local SEPARATE = weft.glsl [[
  uniform texture2D map;
  uniform sampler how;
  uniform vec2 at;
  vec4 look(texture2D t, sampler s) { return texture(sampler2D(t, s), at); }
  vec4 shade(vec2 uv) { return 4.0 * look(map, how); }
]]
local COMBINED =
  weft.glsl "uniform sampler2D map; uniform vec2 at; vec4 shade(vec2 uv) { return 4.0 * texture(map, at); }"

local TWO = weft.glsl [[
  uniform texture2D a, b;
  uniform sampler how;
  vec4 shade(vec2 uv) { return texture(sampler2D(a, how), uv) + texture(sampler2D(b, how), uv); }
]]

local function filtering(shader, binds_of)
  return function(g)
    g:output("out", g:filter("look", { shader = shader, bind = binds_of(corners(g), g) }))
  end
end

local function value(shader, binds_of)
  local run <close> = weft.run(kit.graph(filtering(shader, binds_of)))
  run:step()
  return (run:read("out"):at(0, 0))
end

local function code(shader, binds_of)
  return (weft.check(kit.graph(filtering(shader, binds_of)))[1] or {}).code
end

describe("a separate sampler", function()
  local function separate(at, settings)
    return value(SEPARATE, function(image)
      return { map = image, at = at, how = settings and weft.sampler(settings) }
    end)
  end

  it("is linear and clamped when it is not bound", function()
    assert.near(1.5, separate { 0.5, 0.5 }, 0.02)
    assert.near(3, separate { 1.25, 1.25 }, 0.02)
  end)

  it("takes its filter and its wrap from weft.sampler", function()
    assert.equal(1, separate({ 0.6, 0.4 }, { filter = "nearest" }))
    assert.near(0, separate({ 1.25, 1.25 }, { wrap = "repeat" }), 0.02)
  end)

  it("wraps each axis in its own way, as a combined one does", function()
    for wrap, expected in pairs { [{ "repeat", "clamp" }] = 2, [{ "clamp", "repeat" }] = 1 } do
      assert.near(expected, separate({ 1.25, 1.25 }, { wrap = wrap }), 0.02)
      local combined = value(COMBINED, function(image)
        return { map = image:sampled(weft.sampler { wrap = wrap }), at = { 1.25, 1.25 } }
      end)
      assert.near(expected, combined, 0.02)
    end
  end)

  it("takes the settings of its image when it is not bound", function()
    local taken = value(SEPARATE, function(image)
      return { map = image:sampled { wrap = "repeat" }, at = { 1.25, 1.25 } }
    end)
    assert.near(0, taken, 0.02)
  end)

  it("refuses to overrule the settings of an image", function()
    local overruled = code(SEPARATE, function(image)
      return { map = image:sampled { wrap = "repeat" }, how = weft.sampler { wrap = "mirror" }, at = { 0, 0 } }
    end)
    assert.equal("type-mismatch", overruled)
    local divided = code(TWO, function(image)
      return { a = image, b = image:sampled { wrap = "repeat" } }
    end)
    assert.equal("type-mismatch", divided)
  end)

  it("reads integers as nearest, unless that would cost another image its filter", function()
    local shader = weft.glsl [[
      uniform utexture2D counts;
      uniform texture2D map;
      uniform sampler how;
      vec4 shade(vec2 uv) {
        vec4 counted = vec4(texture(usampler2D(counts, how), vec2(0.6, 0.4)));
        #ifdef BOTH
          counted += texture(sampler2D(map, how), uv);
        #endif
        return counted;
      }
    ]]
    local function build(defines)
      return function(g)
        local bind = { counts = corners(g, "r32ui"), map = corners(g) }
        g:output("out", g:filter("look", { shader = shader, bind = bind, defines = defines }))
      end
    end
    kit.assert_pixel({ 1 }, kit.result(build()), 0, 0)
    assert.equal("type-mismatch", weft.check(kit.graph(build { BOTH = 1 }))[1].code)
  end)

  it("compares depths", function()
    local shader = weft.glsl [[
      uniform texture2D depth;
      uniform samplerShadow test;
      vec4 shade(vec2 uv) { return vec4(texture(sampler2DShadow(depth, test), vec3(0.75, 0.25, 0.5))); }
    ]]
    for compare, expected in pairs { less = 0, greater = 1 } do
      local found = value(shader, function(_, g)
        return { depth = corners(g, "d32f"), test = weft.sampler { compare = compare } }
      end)
      assert.equal(expected, found)
    end
    local of_colours = code(shader, function(image)
      return { depth = image }
    end)
    assert.equal("type-mismatch", of_colours)
  end)

  it("is refused where it has no meaning", function()
    local cases = {
      { COMBINED, { map = weft.sampler {} }, "type-mismatch" },
      { SEPARATE, { how = 1 }, "type-mismatch" },
      { SEPARATE, { at = weft.sampler {} }, "type-mismatch" },
      { SEPARATE, { how = weft.sampler { compare = "less" } }, "type-mismatch" },
      { SEPARATE, { how = weft.sampler { filter = "nearest", anisotropy = 4 } }, "bad-value" },
    }
    for _, case in ipairs(cases) do
      local found = code(case[1], function(image)
        return { map = case[2].map or image, how = case[2].how, at = case[2].at or { 0, 0 } }
      end)
      assert.equal(case[3], found)
    end
    for _, settings in ipairs { { anisotropy = 0 }, { wrap = { "repeat" } }, { wrap = { "clamp", "tile" } } } do
      assert.equal("bad-value", kit.problem(weft.sampler, settings).code)
    end
  end)

  it("changes with a parameter", function()
    local graph = weft.graph {
      size = { 2, 2 },
      params = { wrap = { default = "clamp", choices = { "clamp", "repeat" } } },
      build = function(g, p)
        local bind = { map = corners(g), at = { 1.25, 1.25 }, how = weft.sampler { wrap = p.wrap } }
        g:output("out", g:filter("look", { shader = SEPARATE, bind = bind }))
      end,
    }
    local run <close> = weft.run(graph)
    for _, case in ipairs { { "clamp", 3 }, { "repeat", 0 }, { "clamp", 3 } } do
      run:set("wrap", case[1])
      run:step()
      kit.assert_pixel({ case[2] }, run:read "out", 0, 0, 0.02)
    end
  end)
end)

describe("anisotropy", function()
  it("is a need of each pass that samples with it", function()
    local function needs(shader, binds_of)
      return weft.plan(kit.graph(filtering(shader, binds_of))).needs.features
    end
    for anisotropy, expected in pairs { [1] = {}, [8] = { "samplerAnisotropy" } } do
      local settings = weft.sampler { anisotropy = anisotropy }
      assert.same(
        expected,
        needs(COMBINED, function(image)
          return { map = image:sampled(settings), at = { 0, 0 } }
        end)
      )
      assert.same(
        expected,
        needs(SEPARATE, function(image)
          return { map = image, at = { 0, 0 }, how = settings }
        end)
      )
    end
  end)

  it("follows a parameter", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local bind = { map = corners(g), at = { 0, 0 }, how = weft.sampler { anisotropy = p.samples } }
      g:output("out", g:filter("look", { shader = SEPARATE, bind = bind }))
    end, { params = { samples = 1 } }))
    run:step()
    assert.equal(
      1,
      kit.graphs_declared(function()
        run:set("samples", 8)
        run:step()
      end)
    )
  end)

  -- The footprint is 8 texels long and 1 wide, along a stripe. Without anisotropy the mip for 8 blurs the stripes
  -- to grey.
  it("keeps detail across a slanted footprint", function()
    local function sampled(anisotropy)
      local pixels = kit.result(function(g)
        local stripes = g:image("stripes", { size = { 64, 64 }, format = "rgba8", mips = 5 })
        local paint = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_pixel.y / 4 % 2); }"
        g:filter("paint", { to = stripes:mip(0), shader = paint })
        g:blit("mips", { mips = stripes })
        local shader = weft.glsl [[
          uniform sampler2D map;
          out vec4 color;
          void main() { color = texture(map, vec2(gl_FragCoord.x * 8.0, gl_FragCoord.y + 4.0) / 64.0); }
        ]]
        local out = g:image "out"
        g:render(
          "look",
          { color = out, fragment = shader, bind = { map = stripes:sampled { anisotropy = anisotropy } } }
        )
        g:output("out", out)
      end)
      return (pixels:at(3, 1))
    end
    assert.near(0.5, sampled(1), 0.1)
    assert.is_true(sampled(16) > 0.8)
  end)
end)
