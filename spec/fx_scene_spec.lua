-- The effects that need a depth image or a sky, on scenes whose answers geometry gives.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"
require "weft.spec"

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

-- The output "out" after some frames, in the default mode alone.
local function result(size, build, frames)
  local run <close> = weft.run(kit.graph(build, { size = size }), { strict = true })
  run:step(frames)
  return run:read "out"
end

local function image_of(g, name, size, fill)
  return g:image(name, { data = weft.pixels { size = size, fill = fill } })
end

local function each_pixel(pixels, fn)
  for index = 0, pixels.width * pixels.height - 1 do
    local x, y = index % pixels.width, index // pixels.width
    fn(x, y, pixels:at(x, y))
  end
end

local function total(pixels)
  local sum = 0
  each_pixel(pixels, function(_, _, red)
    sum = sum + red
  end)
  return sum
end

-- How many pixels differ by more than a tolerance in any channel. A NaN differs.
local function differing(expected, actual, tolerance)
  local count = 0
  each_pixel(expected, function(x, y, ...)
    local other, is_same = { actual:at(x, y) }, true
    for channel, value in ipairs { ... } do
      is_same = is_same and math.abs(value - other[channel]) <= tolerance
    end
    count = count + (is_same and 0 or 1)
  end)
  return count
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

describe("the scene effects", function()
  local SIZE = { 64, 48 }
  local REVERSE = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 1, 1 }
  local CHECKS = weft.glsl [[
    out vec4 color;
    void main() { color = vec4(int(gl_FragCoord.x) / 4 % 2); }
  ]]
  local GATHER = weft.glsl [[
    uniform sampler2D results[5];
    vec4 shade(vec2 uv) {
      vec4 four;
      for (int i = 0; i < 4; i++) four[i] = texelFetch(results[i], weft_pixel, 0).r;
      return vec4(four.xyz, four.w + texelFetch(results[4], weft_pixel, 0).r);
    }
  ]]

  -- A box on a floor, under the sky, from a camera that slides. `how` has the camera's lens, and may ask for plain
  -- matrices, for a scene of another size or place, or for a spoilt depth image.
  local function all_effects(how)
    local unit, shift = how.unit or 1, how.shift or 0
    local function at(x, y, z)
      return { unit * x + shift, unit * y, unit * z }
    end
    local function view(frame)
      return m.multiply(m.translate { unit * 0.4 * (frame.index - 1), 0, 0 }, m.look_at(at(2, 1.5, 3), at(0, 0.4, 0)))
    end
    return result(SIZE, function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local draws = { box(cube, at(0, -0.5, 0), { 5 * unit, unit, 5 * unit }), box(cube, at(0, 0.5, 0), unit) }
      local near, far = (how.near or 0.3) * unit, how.far and how.far * unit
      local camera = g:camera { view = view, near = near, far = far, height = how.height, reverse_z = how.reverse_z }
      local depth, color = g:image("depth", { format = "d32f" }), g:image("color", { clear = 0.5 })
      local bind = { camera = camera.view_projection }
      g:render("draw", { vertex = PLACE, fragment = CHECKS, color = color, depth = depth, draws = draws, bind = bind })
      local lens = how.height and m.orthographic(how.height * 4 / 3, how.height, near, far) or m.perspective(0.8, 4 / 3, near, far)
      lens = how.reverse_z and m.multiply(REVERSE, lens) or lens
      local function with(options, takes_view)
        options.camera = not how.plain and camera or nil
        options.projection = how.plain and lens
        options.view = how.plain and takes_view and view
        return options
      end
      if how.spoil then
        local spoil = weft.glsl [[
          uniform sampler2D depth;
          uniform float bad;
          vec4 shade(vec2 uv) { return weft_pixel == ivec2(22, 35) ? vec4(bad) : texelFetch(depth, weft_pixel, 0); }
        ]]
        depth = g:filter("spoilt", { shader = spoil, format = "r32f", bind = { depth = depth, bad = how.spoil } })
      end
      local results = {
        fx.ssao(g, depth, with { radius = 0.5 * unit }),
        fx.shadows(g, depth, with({ draws = draws, light = { -1, 1, 0.3 }, distance = 15 * unit, resolution = 128 }, true)),
        fx.depth_of_field(g, color, with { depth = depth, focus = 3 * unit }),
        fx.taa(g, color, with({ depth = depth }, true)),
        fx.motion_blur(g, color, with({ depth = depth }, true)),
      }
      g:output("out", g:filter("out", { shader = GATHER, bind = { results = results } }))
    end, 2)
  end

  local forward
  lazy_setup(function()
    forward = all_effects { far = 1e4 }
  end)

  it("are the same with reverse and infinite depth, by a camera or by matrices", function()
    for index, how in ipairs {
      { far = 1e4, plain = true },
      { far = 1e4, reverse_z = true },
      { far = 1e4, reverse_z = true, plain = true },
      {},
      { plain = true },
      { reverse_z = true },
      { reverse_z = true, plain = true },
    } do
      assert.is_true(differing(forward, all_effects(how), 0.05) <= 6, "way " .. index)
    end
  end)

  it("are the same in a tiny scene, a huge one, and one far from the origin", function()
    for index, how in ipairs { { unit = 1e-6 }, { unit = 1e8, reverse_z = true }, { shift = 100 } } do
      assert.is_true(differing(forward, all_effects(how), 0.1) <= 60, "scene " .. index)
    end
  end)

  it("are right without perspective, whichever way depth runs and wherever it starts", function()
    local pixels = all_effects { height = 4, far = 20 }
    local camera = m.multiply(m.orthographic(16 / 3, 4, 0.3, 20), m.look_at({ 2, 1.5, 3 }, { 0, 0.4, 0 }))
    local function effects_at(point)
      local at = m.transform(camera, point)
      return { pixels:at(math.floor((1 + at[1]) * 32), math.floor((1 - at[2]) * 24)) }
    end
    assert.same({ 1, 0 }, { effects_at({ -1.2, 0, 1.2 })[2], effects_at({ 1.1, 0, -0.1 })[2] })
    assert.near(1, effects_at({ 1.3, 0, 1.3 })[1], 0.03)
    assert.is_true(effects_at({ 0, 0, 0.56 })[1] < 0.85)
    for index, how in ipairs { { reverse_z = true }, { reverse_z = true, plain = true }, { near = -20 } } do
      how.height, how.far = 4, 20
      assert.is_true(differing(pixels, all_effects(how), 0.1) <= 6, "way " .. index)
    end
  end)

  it("make no NaN of a depth that is not finite, and change little around it", function()
    for _, bad in ipairs { 0 / 0, math.huge, -math.huge } do
      local pixels = all_effects { far = 1e4, spoil = bad }
      assert.all_finite(pixels)
      assert.is_true(differing(forward, pixels, 0.15) <= 3)
    end
  end)

  it("refuse to guess what drew their depth", function()
    for _, call in ipairs {
      function(g, depth)
        fx.ssao(g, depth, {})
      end,
      function(g, depth)
        fx.ssao(g, depth, { camera = g:camera(), projection = m.identity() })
      end,
      function(g, depth)
        fx.ssao(g, depth, { camera = m.identity() })
      end,
      function(g, depth)
        fx.taa(g, depth, { camera = g:camera() })
      end,
      function(g, depth)
        fx.motion_blur(g, depth, { depth = depth, projection = m.identity() })
      end,
      function(g)
        local depth = draw(g, { mesh = g:mesh("cube", { shape = "cube" }) }, g:camera({ reverse_z = true }).view_projection)
        fx.ssao(g, depth, { camera = g:camera() })
      end,
    } do
      local graph = kit.graph(function(g)
        call(g, g:image("flat", { format = "r32f", clear = 0.5 }))
      end)
      assert.equal("bad-value", kit.problem(weft.plan, graph).code)
    end
  end)
end)

-- Effects on a picture of 32-bit floats, which slides across a wall that is out of focus.
local ON_COLOUR = {
  bloom = function(g, image)
    return fx.bloom(g, image, { threshold = 0, intensity = 1 })
  end,
  depth_of_field = function(g, image)
    local depth = g:image("depth", { format = "r32f", clear = 0.99 })
    return fx.depth_of_field(g, image, { depth = depth, camera = g:camera(), focus = 1 })
  end,
  exposure = fx.exposure,
  fxaa = fx.fxaa,
  motion_blur = function(g, image)
    return fx.motion_blur(g, image, { velocity = g:image("velocity", { clear = { 0.4, 0.15 } }) })
  end,
  taa = function(g, image)
    return fx.taa(g, image, { velocity = g:image("velocity", { clear = 0 }) })
  end,
  tonemap = fx.tonemap,
}

describe("a NaN or an infinity", function()
  it("stays in its own pixel of colour", function()
    for name, apply in pairs(ON_COLOUR) do
      local function with_pixel(value)
        return result({ 24, 24 }, function(g)
          local image = image_of(g, "image", { 24, 24 }, function(x, y)
            local grey = x == 11 and y == 12 and value or x + y // 3 < 15 and 0.5 or 0.7
            return grey, grey, grey, 1
          end)
          g:output("out", apply(g, image))
        end, 3)
      end
      local clean = with_pixel(0.7)
      for _, bad in ipairs { 0 / 0, math.huge, -math.huge } do
        assert.is_true(differing(clean, with_pixel(bad), 0.1) <= 1, name)
      end
    end
  end)

  it("in velocity moves nothing", function()
    for _, name in ipairs { "taa", "motion_blur" } do
      local function with_velocity(value)
        return result({ 8, 8 }, function(g)
          local velocity = image_of(g, "velocity", { 8, 8 }, function(x, y)
            return x == 3 and y == 3 and value or 0, 0, 0, 0
          end)
          g:output("out", fx[name](g, g:image("noise", { data = kit.noise { 8, 8 } }), { velocity = velocity }))
        end, 3)
      end
      for _, bad in ipairs { 0 / 0, math.huge } do
        assert.equal(0, differing(with_velocity(0), with_velocity(bad), 0))
      end
    end
  end)
end)

describe("a sun beyond half floats", function()
  local SUN = 3e6

  local function sun(g, name, size, at, around)
    return image_of(g, name, size, function(x, y)
      local light = x == at[1] and y == at[2] and at[3] or around or 0
      return light, light, light, 1
    end)
  end

  it("keeps its energy through bloom, a lens, motion blur and TAA", function()
    for name, gain in pairs { bloom = 2, depth_of_field = 1, motion_blur = 1, taa = 1 } do
      local pixels = result({ 40, 40 }, function(g)
        g:output("out", ON_COLOUR[name](g, sun(g, "sun", { 40, 40 }, { 20, 19, SUN })))
      end, 3)
      assert.near(gain, total(pixels) / SUN, 0.02, name)
    end
  end)

  it("keeps it through a lens, before or behind what is around it", function()
    -- With a near plane of 1 and no far one, the depth of a distance is 1 - 1 / distance. The focus is at 4.
    for _, depths in ipairs { { 0.5, 0.75 }, { 0.75, 0.5 }, { 1, 0.85 }, { 0.75, 1 }, { 1, 0.75 } } do
      local pixels = result({ 24, 24 }, function(g)
        local depth = sun(g, "depth", { 24, 24 }, { 12, 12, depths[1] }, depths[2])
        local options = { depth = depth, camera = g:camera { near = 1 }, focus = 4 }
        g:output("out", fx.depth_of_field(g, sun(g, "sun", { 24, 24 }, { 12, 12, SUN }), options))
      end)
      assert.near(1, total(pixels) / SUN, 0.1, table.concat(depths, " in "))
    end
  end)

  it("keeps it through TAA when jitter moves its edge", function()
    local disc = weft.glsl [[
      uniform vec2 jitter;
      vec4 shade(vec2 uv) { return vec4(16.0 * distance(uv - jitter, vec2(0.5)) < 2.5 ? 3e6 : 0.0); }
    ]]
    local pixels = result({ 16, 16 }, function(g)
      local camera = g:camera { jitter = true }
      local image = g:filter("disc", { shader = disc, format = "rgba32f", bind = { jitter = camera.jitter } })
      g:output("out", fx.taa(g, image, { camera = camera, depth = g:image("depth", { format = "r32f", clear = 1 }) }))
    end, 40)
    assert.near(1, total(pixels) / (SUN * math.pi * 2.5 ^ 2), 0.05)
  end)

  it("lights a baked sky by the cosine law, and is all there at each roughness, beside a NaN", function()
    local measure = weft.glsl [[
      uniform samplerCube specular, diffuse;
      uniform vec3 toward, across;
      vec4 shade(vec2 uv) {
        if (weft_pixel.x > 5) return textureLod(diffuse, mix(toward, across, 0.5 * float(weft_pixel.x - 6)), 0.0);
        vec4 sum = vec4(0);
        for (int i = 0; i < 16384; i++) {
          float y = 1.0 - (float(i) + 0.5) / 8192.0, turn = 6.2831853 * float(uint(i) * 2654435769u) / 4294967296.0;
          sum += textureLod(specular, vec3(sqrt(1.0 - y * y) * vec2(cos(turn), sin(turn)), y).xzy, float(weft_pixel.x));
        }
        return sum / 16384.0;
      }
    ]]
    local paint = weft.glsl [[
      uniform ivec2 at;
      uniform vec2 bad;
      vec4 shade(vec2 uv) { return vec4(weft_pixel == at ? 3e6 : weft_pixel.y == 9 ? bad[weft_pixel.x % 2] : 0.0); }
    ]]
    for _, case in ipairs { { 256, 128, 128, 64 }, { 601, 299, 70, 20 } } do
      local width, height, x, y = table.unpack(case)
      local around, down = 2 * math.pi * ((x + 0.5) / width - 0.5), math.pi * (y + 0.5) / height
      local toward = { math.sin(down) * math.sin(around), math.cos(down), -math.sin(down) * math.cos(around) }
      local pixels = result({ 8, 1 }, function(g)
        local bind = { at = { x, y }, bad = { 0 / 0, math.huge } }
        local sky = g:filter("sky", { shader = paint, size = { width, height }, format = "rgba32f", bind = bind })
        local baked = fx.environment(g, sky, { size = 32 })
        bind = { specular = baked.specular, diffuse = baked.diffuse, toward = toward }
        bind.across = { math.cos(around), 0, math.sin(around) }
        g:output("out", g:filter("out", { shader = measure, format = "rgba32f", bind = bind }))
      end)
      local energy = SUN * 2 * math.pi ^ 2 / (width * height) * math.sin(down)
      for mip = 0, 5 do
        assert.near(1, pixels:at(mip, 0) / (energy / (4 * math.pi)), 0.06, "mip " .. mip)
      end
      assert.near(1, pixels:at(6, 0) / (energy / math.pi), 0.04)
      assert.near(math.sqrt(0.5), pixels:at(7, 0) / (energy / math.pi), 0.04)
    end
  end)
end)

describe("velocity", function()
  it("lets fx.taa find a moving object's history", function()
    local pixels = result({ 16, 2 }, function(g)
      local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4((weft_pixel.x + weft_frame) % 3 + weft_frame); }"
      local options = {
        velocity = g:image("velocity", { format = "rg16f", clear = { -1 / 16, 0 } }),
        depth = g:image("depth", { format = "d32f", clear = 0.5 }),
        camera = g:camera(),
        feedback = 1,
      }
      g:output("out", fx.taa(g, g:filter("stripes", { shader = shader }), options))
    end, 2)
    for x = 1, 14 do
      kit.assert_pixel({ math.max((x + 1) % 3, 1) }, pixels, x, 0, 0.02)
    end
  end)

  -- Each block has its corners, its light, its velocity in pixels and its depth. The rest is still, and black.
  local function blurred(blocks, options)
    local function layer(g, name, value_of)
      return image_of(g, name, { 64, 48 }, function(x, y)
        local found = { light = 0, pixels = { 0, 0 }, depth = 0.9 }
        for _, block in ipairs(blocks) do
          found = x >= block[1] and y >= block[2] and x < block[3] and y < block[4] and block or found
        end
        return value_of(found)
      end)
    end
    return result({ 64, 48 }, function(g)
      options.velocity = layer(g, "velocity", function(block)
        return block.pixels[1] / 64, block.pixels[2] / 48, 0, 0
      end)
      options.depth = blocks[1].depth and layer(g, "depth", function(block)
        return block.depth, 0, 0, 0
      end)
      local color = layer(g, "color", function(block)
        return block.light, 0, 0, 1
      end)
      g:output("out", fx.motion_blur(g, color, options))
    end)
  end

  -- The share of the time for which a stretch that slides by `length` covers the middle of a pixel.
  local function covered(x, from, to, length)
    return math.max(math.min(x + 0.5 + length / 2, to) - math.max(x + 0.5 - length / 2, from), 0) / length
  end

  it("smears an object over a still background, for as long as the shutter is open", function()
    for _, case in ipairs { { 0.5 }, { 1, 0.5 }, { 0.25, 0.9 } } do
      local block = { 26, 20, 34, 28, light = 1, pixels = { -40, 0 }, depth = case[2] }
      kit.assert_image(function(x, y)
        return y >= 20 and y < 28 and covered(x, 26, 34, 40 * case[1]) or 0
      end, blurred({ block }, { shutter = case[1] }), 1e-4)
    end
  end)

  it("smears two objects that pass each other in their own directions, and no farther than the radius", function()
    local blocks = { { 20, 10, 24, 14, light = 1, pixels = { 900, 0 } }, { 28, 24, 32, 28, light = 1, pixels = { 0, 24 } } }
    local pixels = blurred(blocks, { radius = 10 })
    kit.assert_image(function(x, y)
      return y >= 10 and y < 14 and covered(x, 20, 24, 20) or x >= 28 and x < 32 and covered(y, 24, 28, 12) or 0
    end, pixels, 1e-4)
  end)

  it("leaves what stands still in front of it sharp", function()
    local behind = { 0, 0, 64, 48, light = 1, pixels = { 20, 8 }, depth = 0.8 }
    local post = { 30, 0, 34, 48, light = 0, pixels = { 0, 0 }, depth = 0.2 }
    kit.assert_image(function(x)
      return x >= 30 and x < 34 and 0 or 1
    end, blurred({ behind, post }, {}), 1e-4)
  end)

  it("comes from the camera where none is drawn, so the sky smears as it turns", function()
    local edge = weft.glsl "vec4 shade(vec2 uv) { return vec4(step(0.5, uv.x)); }"
    for _, is_drawn in ipairs { false, true } do
      local pixels = result({ 32, 2 }, function(g)
        local function view(frame)
          return m.rotate({ 0, 1, 0 }, 0.008 * frame.index)
        end
        -- A pixel is a thousandth of a radian.
        local camera = g:camera { view = view, fov = 0.002, reverse_z = true, jitter = true }
        local options = { camera = camera, depth = g:image("depth", { format = "d32f", clear = 0 }), shutter = 1 }
        options.velocity = is_drawn and g:image("velocity", { clear = 0 }) or nil
        g:output("out", fx.motion_blur(g, g:filter("edge", { shader = edge }), options))
      end, 2)
      kit.assert_image(function(x)
        return covered(x, 16, 99, 8)
      end, pixels, 0.01)
    end
  end)
end)

describe("a caster with shaders of its own", function()
  -- Two level squares at a height of 1 or more, whose middles the fragment shader cuts out.
  local SQUARES = weft.glsl [[
    #include "weft/camera.glsl"
    uniform WeftCamera camera;
    uniform float height;
    out vec2 corner;
    void main() {
      corner = 2.0 * vec2(gl_VertexIndex % 2, gl_VertexIndex / 2) - 1.0;
      gl_Position = camera.view_projection * vec4(corner.x + 4 * gl_InstanceIndex - 2 - height, height, corner.y, 1);
    }
  ]]
  local FRAMES = weft.glsl [[
    in vec2 corner;
    out vec4 color;
    void main() {
      if (length(corner) < 0.5) discard;
      color = vec4(1);
    }
  ]]

  local function scene(casters_of)
    return function(g)
      local camera = g:camera { eye = { 0, 0.5, 0 }, up = { 0, 0, -1 }, height = 4, far = 5, reverse_z = true }
      local cube = g:mesh("cube", { shape = "cube" })
      local depth, color = draw(g, box(cube, { 0, -0.5, 0 }, { 20, 1, 20 }), camera.view_projection)
      local casters = casters_of(g, camera, cube, { color = color, depth = depth })
      local options = { camera = camera, draws = casters, light = { -1, 1, 0 }, distance = 2, cascades = 1, resolution = 768 }
      g:output("out", fx.shadows(g, depth, options))
    end
  end

  -- Whether the floor is lit at each whole x from -3 to 3, and at z = 0.75 or 0.
  local function rows(pixels)
    local found = {}
    for _, y in ipairs { 22, 16 } do
      local row = ""
      for x = -3, 3 do
        row = row .. ("%.0f"):format((pixels:at(math.floor(32 + 8 * x * 0.9), y)))
      end
      found[#found + 1] = row
    end
    return found
  end

  it("casts through the options of its g:render, with the holes that it cuts, from any height", function()
    for _, height in ipairs { 1, 500 } do
      local build = scene(function(g, camera, _, pass)
        pass.vertex, pass.fragment, pass.topology, pass.blend = SQUARES, FRAMES, "triangle_strip", "over"
        pass.bind = { camera = camera, height = height }
        pass.draws = { indirect = g:buffer("records", { data = ("I4"):rep(4):pack(4, 2, 0, 0) }) }
        g:render("squares", pass)
        return pass
      end)
      assert.same({ "0011100", "0111110" }, rows(result({ 64, 32 }, build)))
      assert.same({}, weft.check(kit.graph(build)))
    end
  end)

  it("casts beside mesh draws, which may keep the binds and the scissor of their own pass", function()
    local build = scene(function(_, camera, cube)
      local plain = box(cube, { -3, 1, 0 }, { 1, 0.01, 2 })
      plain.bind, plain.scissor = { tint = 1 }, { 0, 0, 1, 1 }
      local draws = box(cube, { 1, 1, 0 }, { 1, 0.01, 1 })
      return { plain, { vertex = PLACE, draws = draws, bind = { camera = camera.view_projection } } }
    end)
    assert.same({ "1011111", "1011101" }, rows(result({ 64, 32 }, build)))
  end)

  it("is not left in the wrong place in silence", function()
    for severity, casters_of in pairs {
      ["error of a matrix"] = function(_, _, cube)
        return { vertex = PLACE, draws = { mesh = cube }, bind = { camera = m.identity() } }
      end,
      ["error of no shader"] = function()
        return { vertices = 3 }
      end,
      warning = function(_, _, cube)
        return { mesh = cube, instances = 9 }
      end,
    } do
      local problem = weft.check(kit.graph(scene(casters_of)))[1]
      assert.same({ severity:match "%a+", "bad-value" }, { problem.severity, problem.code })
    end
  end)
end)
