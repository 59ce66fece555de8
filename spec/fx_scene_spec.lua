-- The effects that need a depth image or a sky, on scenes whose answers geometry gives.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local m = weft.math

local PLACE =
  weft.glsl "uniform mat4 camera; void main() { gl_Position = camera * weft_model * vec4(weft_position, 1); }"
local WHITE = weft.glsl "out vec4 color; void main() { color = vec4(1); }"

local function box(mesh, centre, size)
  return { mesh = mesh, transform = m.multiply(m.translate(centre), m.scale(size)) }
end

local function draw(g, draws, camera)
  local depth, color = g:image("depth", { format = "d32f" }), g:image "color"
  g:render("draw", {
    vertex = PLACE,
    fragment = WHITE,
    color = color,
    depth = depth,
    draws = draws,
    bind = { camera = camera },
  })
  return depth, color
end

local function seen(pixels, camera, point)
  local at = m.transform(camera, point)
  return (pixels:at(math.floor((1 + at[1]) / 2 * pixels.width), math.floor((1 - at[2]) / 2 * pixels.height)))
end

describe("fx.shadows #slow", function()
  it("darkens the floor where the light's ray meets a slab, in each cascade", function()
    local view, projection = m.look_at({ 0, 3, 0 }, { 0, 0, -7 }), m.perspective(1.1, 1, 0.1, 100)
    local distances = { 4, 9, 22 }
    local pixels = kit.result(function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local floor = box(cube, { 0, -0.5, 0 }, { 200, 1, 200 })
      local depth, casters = draw(g, floor, m.multiply(projection, view)), { floor }
      for _, z in ipairs(distances) do
        table.insert(casters, box(cube, { 10, 10, -z }, { 2, 0.01, z / 3 }))
      end
      local options = {
        draws = casters,
        view = view,
        projection = projection,
        light = { 1, 1, 0 },
        distance = 30,
        resolution = 1024,
      }
      g:output("out", fx.shadows(g, depth, options))
    end, 1, { size = { 160, 160 } })
    for _, z in ipairs(distances) do
      for x, lit in pairs { [-1.5] = 1, [-0.6] = 0, [0.6] = 0, [1.5] = 1 } do
        assert.equal(lit, seen(pixels, m.multiply(projection, view), { x, 0, -z }), x .. ", " .. z)
      end
      assert.equal(1, seen(pixels, m.multiply(projection, view), { 0, 0, -z * 1.4 }))
    end
  end)
end)

describe("fx.ssao #slow", function()
  it("sees the whole sky from open floor, and about half beside a wall", function()
    local view, projection = m.look_at({ 0, 4, 4 }, { 0, 0, 0 }), m.perspective(0.9, 1, 0.1, 100)
    local camera = m.multiply(projection, view)
    local pixels = kit.result(function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local depth = draw(
        g,
        { box(cube, { 0, -0.5, 0 }, { 99, 1, 99 }), box(cube, { 0, 0, -0.5 }, { 99, 99, 1 }) },
        camera
      )
      g:output("out", fx.ssao(g, depth, { projection = projection, radius = 1.5 }))
    end, 1, { size = { 192, 192 } })
    assert.near(1, seen(pixels, camera, { 0, 0, 1.9 }), 0.03)
    assert.near(0.5, seen(pixels, camera, { 0, 0, 0.08 }), 0.1)
  end)
end)

describe("fx.taa #slow", function()
  it("settles on how much of each pixel an edge covers, and follows the camera", function()
    local projection, size = m.orthographic(16, 16, 0, 10), { 16, 16 }
    for _, speed in ipairs { 0, 1 } do
      local function view(frame)
        return m.translate { 0, speed * (frame.index - 63), 0 }
      end
      local pixels = kit.result(function(g)
        local wall = box(g:mesh("cube", { shape = "cube" }), { -49.75, 0, -5 }, { 100, 999, 1 })
        local depth, color = draw(g, wall, function(frame)
          return m.multiply(m.jitter(projection, frame.index, size), view(frame))
        end)
        g:output("out", fx.taa(g, color, { depth = depth, view = view, projection = projection }))
      end, 64, { size = size })
      kit.assert_pixel({ 1 }, pixels, 7, 1, 0.01)
      kit.assert_pixel({ 0.25 }, pixels, 8, 1, 0.1)
      kit.assert_pixel({ 0 }, pixels, 9, 1, 0.01)
    end
  end)

  it("finds a moving camera's history where it was", function()
    local projection = m.orthographic(16, 2, 0, 10)
    local pixels = kit.result(function(g)
      -- Stripes of 0, 1 and 2 that stand still in the world. In the second frame they are 1, 2 and 3.
      local shader =
        weft.glsl "vec4 shade(vec2 uv) { return vec4((weft_pixel.x + weft_frame) % 3 + weft_frame); }"
      local function view(frame)
        return m.translate { -frame.index, 0, 0 }
      end
      local options = {
        depth = g:image("depth", { format = "d32f", clear = 0.5 }),
        view = view,
        projection = projection,
        feedback = 1,
      }
      g:output("out", fx.taa(g, g:filter("stripes", { shader = shader }), options))
    end, 2, { size = { 16, 2 } })
    for x = 1, 14 do
      kit.assert_pixel({ math.max((x + 1) % 3, 1) }, pixels, x, 0, 0.02)
    end
  end)
end)

describe("fx.depth_of_field #slow", function()
  local function edge_at(distance)
    local projection = m.perspective(1, 1, 0.5, 100)
    return kit.result(function(g)
      local depth =
        g:image("depth", { format = "d32f", clear = m.transform(projection, { 0, 0, -distance })[3] })
      local edge =
        g:filter("edge", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(step(0.5, uv.x)); }" })
      g:output(
        "out",
        fx.depth_of_field(g, edge, { depth = depth, projection = projection, focus = 5, radius = 12 })
      )
    end, 1, { size = { 40, 32 } })
  end

  it("leaves the plane of focus sharp", function()
    kit.assert_image(function(x)
      return x >= 20 and 1 or 0
    end, edge_at(5), 1e-3)
  end)

  it("spreads an edge as a disc of the thin lens's radius does", function()
    local pixels, radius = edge_at(20), 12 * (1 - 5 / 20)
    for x = 0, 39 do
      local t = math.max(-1, math.min((x - 19.5) / radius, 1))
      kit.assert_pixel({ 0.5 + (math.asin(t) + t * math.sqrt(1 - t * t)) / math.pi }, pixels, x, 16, 0.08)
    end
  end)
end)

describe("fx.environment #slow", function()
  local SKY = weft.glsl [[
    vec4 shade(vec2 uv) {
      float around = 6.2831853 * (uv.x - 0.5), down = 3.1415927 * uv.y;
      return vec4(1.0 + vec3(sin(down) * sin(around), cos(down), -sin(down) * cos(around)), 1);
    }
  ]]

  local function probe(name, expression)
    return kit.result(function(g)
      local baked =
        fx.environment(g, g:filter("sky", { shader = SKY, size = { 256, 128 }, once = true }), { size = 32 })
      local shader = ("uniform sampler%s baked; vec4 shade(vec2 uv) { return %s; }"):format(
        name == "response" and "2D" or "Cube",
        expression
      )
      g:output("out", g:filter("probe", { shader = weft.glsl(shader), bind = { baked = baked[name] } }))
    end, 2, { size = { 1, 1 } })
  end

  it("mirrors a sky of 1 + d when smooth, and gathers 1 + 2/3 d of it when matte", function()
    for _, d in ipairs { { 0.6, 0.8, 0 }, { -0.8, 0, 0.6 }, { 0, -0.6, -0.8 } } do
      local lookup = ("textureLod(baked, vec3(%g, %g, %g), 0.0)"):format(table.unpack(d))
      for name, share in pairs { specular = 1, diffuse = 2 / 3 } do
        kit.assert_pixel(
          { 1 + share * d[1], 1 + share * d[2], 1 + share * d[3] },
          probe(name, lookup),
          0,
          0,
          0.03
        )
      end
    end
  end)

  it("gives a mirror Schlick's reflectance", function()
    local fresnel = (1 - 8.5 / 32) ^ 5
    kit.assert_pixel(
      { 1 - fresnel, fresnel },
      probe("response", "texelFetch(baked, ivec2(8, 0), 0)"),
      0,
      0,
      0.01
    )
  end)
end)
