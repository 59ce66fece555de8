local effect = require "weft.fx.effect"
local exr = require "weft.media.exr"
local params = require "weft.base.params"
local untouched = require "weft.media.untouched"

local MODES = {
  over = "a + b * (1.0 - a.a)",
  add = "vec4(a.rgb + b.rgb, a.a + b.a - a.a * b.a)",
  multiply = "a * b + a * (1.0 - b.a) + b * (1.0 - a.a)",
  screen = "a + b - a * b",
  atop = "a * b.a + b * (1.0 - a.a)",
  mask = "b * a.a",
}

---@param image weft.Image
---@return boolean
local function is_straight(image)
  return untouched.alpha(untouched.stored(image)) == "straight"
end

---@param image weft.Image
---@return weft.Windows? if it is a file's data window, or has been made from one at the same size
local function windows_of(image)
  local windows = (image.resource.desc.geometry or {}).windows
  return windows and windows.size == image.size and windows or nil
end

---Where an image's display window starts along one axis, in its pixels, and how long that is.
---@param image weft.Image
---@param axis 1|2
---@return number start
---@return number length
local function displayed(image, axis)
  local windows = windows_of(image)
  if not windows then
    return 0, axis == 1 and image.size.width or image.size.height
  end
  return windows.display[axis] - windows.data[axis], (select(axis, exr.size_of(windows.display)))
end

---The defines that lead from a pixel of `image` to one of `top`, so that their display windows meet.
---@param image weft.Image
---@param top weft.Image
---@return table?
local function placement(image, top)
  if not (windows_of(image) or windows_of(top)) then
    return nil
  end
  local scale, shift = {}, {}
  for axis = 1, 2 do
    local start, length = displayed(image, axis)
    local top_start, top_length = displayed(top, axis)
    scale[axis] = top_length / length
    shift[axis] = top_start - start * scale[axis]
  end
  local vector = "vec2(%.9g, %.9g)"
  return { SCALE = vector:format(table.unpack(scale)), SHIFT = vector:format(table.unpack(shift)) }
end

---Lays `top`, stretched to fit, on `image`. Both are premultiplied, unless they are inputs that are not.
---@type fun(g: weft.Builder, image: weft.Image, top: weft.Image, options?: table): weft.Image
local composite = effect.new("composite", {
  arguments = { effect.check_image, effect.check_image },
  settings = {
    mode = effect.choice("over", "add", "multiply", "screen", "atop", "mask"),
    opacity = effect.number(1, 0, 1),
  },
  body = function(g, options, image, top)
    local defines = params.merge(placement(image, top), {
      RESULT = MODES[options.mode],
      SOURCE_IS_STRAIGHT = is_straight(image),
      TOP_IS_STRAIGHT = is_straight(top),
    })
    local bind = { top = top, opacity = options.opacity }
    local result = effect.filter(g, "blend", "composite.glsl", image, { defines = defines, bind = bind })
    local desc = result.resource.desc
    desc.is_premultiplied = defines.SOURCE_IS_STRAIGHT
      or defines.TOP_IS_STRAIGHT
      or image.resource.desc.is_premultiplied
      or top.resource.desc.is_premultiplied
    desc.geometry = desc.geometry and params.merge(desc.geometry, { windows = windows_of(image) or false })
    return effect.keep_geometry(result, image)
  end,
})

return composite
