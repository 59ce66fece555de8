-- Which way a depth image runs. A pass that draws through a camera with `reverse_z` reverses its depth image:
-- that then starts at 0, and this pass and the later ones keep what is greater, unless they say otherwise.
local camera = require "weft.media.camera"
local diagnostic = require "weft.base.diagnostic"
local resources = require "weft.declare.resources"

local depth_direction = {}

-- Whether each test that keeps the nearer of two surfaces is one for reversed depth.
local REVERSES = { less = false, less_equal = false, greater = true, greater_equal = true }

---@param bind? table
---@param found table<boolean, true>
local function find_cameras(bind, found)
  for _, value in pairs(bind or {}) do
    local is_list = type(value) == "table" and camera.is(rawget(value, 1))
    local is_reversed = camera.reverses(is_list and value[1] or value)
    if is_reversed ~= nil then
      found[is_reversed] = true
    end
  end
end

---@param desc weft.PassRecord
---@return table<boolean, true> whether each camera that it binds is reversed
local function cameras_of(desc)
  local found = {}
  find_cameras(desc.bind, found)
  for _, draw in ipairs(desc.draws) do
    if draw.bind then
      find_cameras(draw.bind, found)
    end
  end
  return found
end

---@param desc weft.PassRecord
---@param cameras table<boolean, true>
---@param owner string
---@return boolean? is_reversed nil if no camera tells
local function direction_of(desc, cameras, owner)
  if not (cameras[true] and cameras[false]) then
    return (next(cameras))
  elseif desc.depth.resource.desc.is_reversed == nil and REVERSES[desc.depth_test] == nil then
    local message =
      "%s binds cameras with and without reverse_z, so it needs a depth_test that says which draws"
    diagnostic.raise("bad-value", message, owner)
  end
  return desc.depth.resource.desc.is_reversed == nil and REVERSES[desc.depth_test] or nil
end

---@param build weft.Build
---@param desc weft.PassRecord
---@param is_reversed boolean
---@param owner string
local function warn_of_clashes(build, desc, is_reversed, owner)
  local image = desc.depth.resource.desc
  local drawing = ("%s draws through a camera %s reverse_z"):format(
    owner,
    is_reversed and "with" or "without"
  )
  local nearest = is_reversed and 1 or 0
  if image.is_reversed == not is_reversed then
    build:warn("bad-value", "%s, but an earlier pass has drawn %s the other way", drawing, desc.depth)
  elseif REVERSES[desc.depth_test] == false and is_reversed and desc.depth_write ~= false then
    local message = '%s, so depth_test "%s" keeps what is farther; leave it out, or use "greater_equal"'
    build:warn("bad-value", message, drawing, desc.depth_test)
  elseif image.clear and image.clear[1] == nearest and REVERSES[desc.depth_test] ~= not is_reversed then
    local message = "%s, so the clear of %s, %d, hides everything; leave it out"
    build:warn("bad-value", message, drawing, desc.depth, nearest)
  end
end

---Gives a render pass its depth test, and its depth image its direction.
---@param build weft.Build
---@param desc weft.PassRecord with its raster state completed
---@param owner string
function depth_direction.settle(build, desc, owner)
  if not desc.depth then
    -- There is nothing to test, but blended parts are sorted by the way that the test runs.
    desc.depth_test = desc.depth_test or cameras_of(desc)[true] and "greater_equal" or nil
    return
  end
  local image = desc.depth.resource.desc
  local is_reversed = direction_of(desc, cameras_of(desc), owner)
  if is_reversed ~= nil then
    warn_of_clashes(build, desc, is_reversed, owner)
  end
  if image.is_reversed == nil and is_reversed then
    resources.reverse_depth(build, image)
  elseif image.is_reversed == nil and REVERSES[desc.depth_test or "less_equal"] == false then
    image.is_reversed = false
  end
  if not desc.depth_test and (is_reversed or is_reversed == nil and image.is_reversed) then
    desc.depth_test = "greater_equal"
    desc.depth_bias = desc.depth_bias and -desc.depth_bias
    desc.depth_bias_slope = desc.depth_bias_slope and -desc.depth_bias_slope
  end
end

return depth_direction
