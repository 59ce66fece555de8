-- The effects that move light from pixel to pixel: where it goes, and that none is made, lost or spoilt.
local effects = require "spec.effect_kit"
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local m = weft.math
local differing, image_of, result, total = effects.differing, effects.image_of, effects.result, effects.total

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
          g:output(
            "out",
            fx[name](g, g:image("noise", { data = kit.noise { 8, 8 } }), { velocity = velocity })
          )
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
      g:output(
        "out",
        fx.taa(g, image, { camera = camera, depth = g:image("depth", { format = "r32f", clear = 1 }) })
      )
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
        local sky =
          g:filter("sky", { shader = paint, size = { width, height }, format = "rgba32f", bind = bind })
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
      local shader =
        weft.glsl "vec4 shade(vec2 uv) { return vec4((weft_pixel.x + weft_frame) % 3 + weft_frame); }"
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

  -- Each block has its corners, its light, its velocity in pixels and its depth. The rest is still, and
  -- black.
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
      options.depth = blocks[1].depth
        and layer(g, "depth", function(block)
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

  it(
    "smears two objects that pass each other in their own directions, and no farther than the radius",
    function()
      local blocks = {
        { 20, 10, 24, 14, light = 1, pixels = { 900, 0 } },
        { 28, 24, 32, 28, light = 1, pixels = { 0, 24 } },
      }
      local pixels = blurred(blocks, { radius = 10 })
      kit.assert_image(function(x, y)
        return y >= 10 and y < 14 and covered(x, 20, 24, 20)
          or x >= 28 and x < 32 and covered(y, 24, 28, 12)
          or 0
      end, pixels, 1e-4)
    end
  )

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
        local options =
          { camera = camera, depth = g:image("depth", { format = "d32f", clear = 0 }), shutter = 1 }
        options.velocity = is_drawn and g:image("velocity", { clear = 0 }) or nil
        g:output("out", fx.motion_blur(g, g:filter("edge", { shader = edge }), options))
      end, 2)
      kit.assert_image(function(x)
        return covered(x, 16, 99, 8)
      end, pixels, 0.01)
    end
  end)
end)
