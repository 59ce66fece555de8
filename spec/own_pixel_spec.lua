-- In a filter, texture(s, uv) on an image of its own size is that exact texel.
local kit = require "spec.kit"
local weft = require "weft"

-- At an odd size, uv is not exactly a pixel's centre. Neighbours then differ so much that any weight shows.
local SIZE = { 251, 7 }

local function value_at(x, y)
  return (x + y) % 2 == 0 and x + 1 or 2.0 ^ 100
end

local function checkerboard(g, name, size)
  local values = {}
  for index = 0, size[1] * size[2] - 1 do
    values[index + 1] = ("f"):pack(value_at(index % size[1], index // size[1]))
  end
  return g:image(name, { size = size, format = "r32f", data = table.concat(values) })
end

local function filtered(text, options)
  return kit.result(function(g)
    local own = options and options(g) or {}
    own.shader = weft.glsl(text)
    own.format = "r32f"
    own.bind = own.bind or { s = checkerboard(g, "board", SIZE) }
    g:output("out", g:filter("f", own))
  end, 1, { size = SIZE })
end

describe("a filter's read at its own uv", function()
  for name, text in pairs {
    ["by texture"] = "vec4 shade(vec2 uv) { return texture(s, uv); }",
    ["by textureLod"] = "vec4 shade(vec2 p) { return textureLod(s, p, 0); }",
    ["through a copy"] = "vec4 shade(vec2 uv) { vec2 p = vec2(uv.x, uv.y), q = p.yx; return texture(s, q.yx); }",
    ["through a global"] = "vec2 at; vec4 f() { return texture(s, at); } vec4 shade(vec2 uv) { at = uv; return f(); }",
    ["before uv is changed"] = "vec4 shade(vec2 uv) { vec4 c = texture(s, uv); uv *= 0.5; return c + 0.0 * uv.x; }",
    ["in a function that is also called elsewhere"] = [[
      vec4 tap(sampler2D image, vec2 p) { return texture(image, p); }
      vec4 shade(vec2 uv) { return tap(s, uv * 0.5).x < 0.0 ? vec4(0) : tap(s, uv); }]],
  } do
    it("is that texel " .. name, function()
      kit.assert_image(value_at, filtered("uniform sampler2D s;" .. text))
    end)
  end

  it("is that texel through a nearest sampler", function()
    local pixels = filtered("uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv); }", function(g)
      return { bind = { s = checkerboard(g, "board", SIZE):sampled { filter = "nearest", wrap = "repeat" } } }
    end)
    kit.assert_image(value_at, pixels)
  end)

  it("is that texel in a filter that runs as raster", function()
    local pixels = kit.result(function(g)
      local sum = g:image("sum", { format = "r32f", clear = 0 })
      local bind = { source = checkerboard(g, "board", SIZE) }
      g:output("out", g:filter("f", { shader = kit.copy, bind = bind, to = sum, blend = "add" }))
    end, 1, { size = SIZE })
    kit.assert_image(value_at, pixels)
  end)

  it("is that texel in the elements of an array that have its size", function()
    local text = [[
      uniform sampler2D maps[2];
      vec4 shade(vec2 uv) { vec4 sum = vec4(0); for (int i = 0; i < 2; i++) sum += texture(maps[i], uv); return sum; }]]
    local pixels = filtered(text, function(g)
      local half = g:image("half", { size = { 1, 1 }, format = "r32f", clear = 0.5 })
      return { bind = { maps = { half, checkerboard(g, "board", SIZE) } } }
    end)
    kit.assert_image(function(x, y)
      return (("f"):unpack(("f"):pack(value_at(x, y) + 0.5)))
    end, pixels)
  end)

  it("takes a bias for a level, as compute and as raster", function()
    local shader = "uniform sampler2D s; vec4 shade(vec2 uv) { return textureOffset(s, uv, ivec2(1), 1.0); }"
    for _, blend in ipairs { false, "add" } do
      local pixels = kit.result(function(g)
        local levels = g:image("levels", { size = { 2, 2 }, mips = 2 })
        for level = 0, 1 do
          local flat = weft.glsl(("vec4 shade(vec2 uv) { return vec4(%d); }"):format(level + 1))
          g:filter("level " .. level, { shader = flat, to = levels:mip(level) })
        end
        local sum = g:image("sum", { clear = 0 })
        g:filter("f", { shader = weft.glsl(shader), bind = { s = levels }, to = sum, blend = blend or nil })
        g:output("out", sum)
      end)
      kit.assert_pixel({ 2, 2 }, pixels, 3, 3)
    end
  end)

  it("is interpolated in an image of another size", function()
    local pixels = kit.result(function(g)
      local ends = g:image("ends", { size = { 2, 1 }, format = "r32f", data = ("ff"):pack(0, 1) })
      g:output("out", g:filter("f", { shader = kit.copy, bind = { source = ends } }))
    end)
    kit.assert_image(function(x)
      return math.max(0, math.min(1, (x + 0.5) / 4 - 0.5))
    end, pixels, 0.005)
  end)

  for name, body in pairs {
    ["an assignment"] = "uv.x += step; c = texture(s, uv);",
    ["a later turn of a loop"] = "for (int i = 0; i < 2; i++) { c = texture(s, uv); uv.x += step; }",
    ["an inout parameter"] = "move(uv); c = texture(s, uv);",
    ["a branch"] = "if (weft_frame == 0) uv.x += step; c = texture(s, uv);",
    ["an index"] = "uv[weft_frame] += step; c = texture(s, uv);",
    ["weft_pixel"] = "weft_pixel.x = min(weft_pixel.x + 1, 7); c = texelFetch(s, weft_pixel, 0);",
  } do
    it("is told from one that has moved by " .. name, function()
      local shader = weft.glsl(([[
        uniform sampler2D s;
        const float step = 1.0 / 8.0;
        void move(inout vec2 p) { p.x += step; }
        vec4 shade(vec2 uv) { vec4 c; %s return c; }]]):format(body))
      local pixels = kit.result(function(g)
        local column = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_pixel.x); }"
        local ramp = g:filter("ramp", { shader = column })
        g:output("out", g:filter("f", { shader = shader, bind = { s = ramp } }))
      end)
      kit.assert_image(function(x)
        return math.min(x + 1, 7)
      end, pixels)
    end)
  end
end)

describe("a filter's reach", function()
  local function graph(wrap, body)
    local shader = weft.glsl(("uniform sampler2D s; vec4 shade(vec2 uv) { return %s; }"):format(body))
    return kit.graph(function(g)
      local ramp =
        g:filter("ramp", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_pixel, 0, 1); }" })
      local bind = { s = ramp:sampled { wrap = wrap, filter = "nearest" } }
      g:output("out", g:filter("near", { shader = shader, reach = 1, bind = bind }))
    end, { size = { 100, 70 }, fuse = false })
  end
  local OPTIONS = { device = { 0, 0 }, split = "tiles" }
  local NEIGHBOUR = "textureOffset(s, uv, ivec2(-1))"

  local function is_tiled(...)
    for _, pass in ipairs(weft.plan(graph(...), OPTIONS).passes) do
      if pass.name == "near (device 2)" then
        return true
      end
    end
    return false
  end

  it("has no bound through a sampler that repeats", function()
    local run <close> = weft.run(graph("repeat", NEIGHBOUR), OPTIONS)
    run:step()
    kit.assert_image(function(x, y)
      return (x - 1) % 100, (y - 1) % 70
    end, run:read "out")
    assert.is_false(is_tiled("repeat", NEIGHBOUR))
  end)

  it("holds through other samplers, and for its own pixel through any", function()
    assert.is_true(is_tiled("clamp", NEIGHBOUR))
    assert.is_true(is_tiled("mirror", NEIGHBOUR))
    assert.is_true(is_tiled("repeat", "texture(s, uv)"))
  end)
end)
