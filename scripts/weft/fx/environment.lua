-- Sampling a lobe at random would miss a small sun, or count it many times over. So every step here is a sum
-- in which each part of the sky counts once, by its solid angle.
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

local LEVELS = 6 -- of roughness, from 0 to 1

-- The tree's leaves along the side of a face, and how many levels lead up from them to 4 cells a side.
local LEAVES, TREE_LEVELS = 64, 5

---@type weft.Check
local function check_sky(image, key, owner)
  if expect.class_of(image) == "weft.Image" and image.cube and image.layers == 6 then
    effect.check_image(image:layer(0), key, owner)
    return image:mip(0):sampled { filter = "linear" }
  end
  return effect.check_image(image, key, owner)
end

---A cube as a latitude-longitude picture, with texels enough for its own small ones at the corners.
---@param g weft.Builder
---@param cube weft.Image
---@return weft.Image
local function unwrapped(g, cube)
  local height = math.min(4 * cube.size.height, 2048)
  local size = { 2 * height, height }
  return effect.filter(g, "unwrap", "environment_unwrap.glsl", cube, { size = size, once = true })
end

---The sky with at most two texels to one of the cube's, none of which is narrower than it is high.
---@param g weft.Builder
---@param sky weft.Image
---@param side integer of the cube
---@return weft.Image
local function evened(g, sky, side)
  local width, height = sky.size.width, math.min(sky.size.height, 4 * side)
  local rows =
    effect.filter(g, "rows", "environment_rows.glsl", sky, { size = { width, height }, once = true })
  local size = { math.min(width, 8 * side), height }
  local even = effect.filter(g, "columns", "environment_columns.glsl", rows, { size = size, once = true })
  return even:sampled { wrap = { "repeat", "clamp" } }
end

---Cells of a cube, with its faces one under another, and each mip's made of four of the last.
---@param g weft.Builder
---@param sky weft.Image
---@return weft.Image light of each cell times its solid angle, and that angle
---@return weft.Image heading toward where in the cell its light is
local function grow_tree(g, sky)
  local shape = { size = { LEAVES, 6 * LEAVES }, format = "rgba32f", mips = TREE_LEVELS }
  local light, heading = g:image("light", shape), g:image("heading", shape)
  for mip = 0, TREE_LEVELS - 1 do
    local bind = mip == 0 and { sky = sky }
      or { finer_light = light:mip(mip - 1), finer_heading = heading:mip(mip - 1) }
    bind.light, bind.heading = light:mip(mip), heading:mip(mip)
    local shader = mip == 0 and "environment_leaves.glsl" or "environment_branches.glsl"
    g:compute("tree" .. mip, { shader = shader, once = true, threads = bind.light.size, bind = bind })
  end
  return light, heading
end

---Bakes a cube or a latitude-longitude picture of the sky, once, for environment_light of
---"weft/lighting.glsl".
---@type fun(g: weft.Builder, sky: weft.Image, options?: table): table<string, weft.Image>
local environment = effect.new("environment", {
  arguments = { check_sky },
  settings = { size = { check = expect.integer(32, 2048), default = 128 } },
  body = function(g, options, image)
    local side, format = options.size, effect.format(image)
    local sky = evened(g, image.cube and unwrapped(g, image) or image, side)
    local light, heading = grow_tree(g, sky)
    local function bake(name, target, roughness)
      local bind = roughness == 0 and { sky = sky }
        or { light = light, heading = heading, roughness = roughness }
      bind.target = target
      g:compute(name, {
        shader = roughness == 0 and "environment_mirror.glsl" or "environment.glsl",
        once = true,
        threads = { target.size.width, target.size.height, 6 },
        bind = bind,
      })
      return target
    end
    local specular =
      g:image("specular", { size = { side, side }, format = format, cube = true, mips = LEVELS })
    for mip = 0, LEVELS - 1 do
      bake("specular" .. mip, specular:mip(mip), mip / (LEVELS - 1))
    end
    return {
      specular = specular,
      -- At full roughness, the lobe is the cosine.
      diffuse = bake("diffuse", g:image("diffuse", { size = { 16, 16 }, format = format, cube = true }), 1),
      response = g:filter(
        "response",
        { shader = "environment_response.glsl", size = { 32, 32 }, format = "rgba16f", once = true }
      ),
    }
  end,
})

return environment
