-- What the effects share that put a picture, or something on it, in a place.
local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local size = require "weft.base.size"
local suggest = require "weft.base.suggest"

local framing = {}

-- Floats hold every whole and half pixel up to here.
local FARTHEST = 1 << 22

local PLACES = {
  ["top-left"] = { 0, 0 },
  top = { 0.5, 0 },
  ["top-right"] = { 1, 0 },
  left = { 0, 0.5 },
  center = { 0.5, 0.5 },
  right = { 1, 0.5 },
  ["bottom-left"] = { 0, 1 },
  bottom = { 0.5, 1 },
  ["bottom-right"] = { 1, 1 },
}

---Two numbers in a range. A size serves too.
---@param wanted string
---@param least number
---@param most number
---@return weft.Check
function framing.pair(wanted, least, most)
  local function is_within(value)
    return type(value) == "number" and value >= least and value <= most
  end
  return function(value, key, owner)
    local is_pair = size.is(value) or expect.is_list(value) and #value == 2
    if not (is_pair and is_within(value[1]) and is_within(value[2])) then
      expect.fail(value, key, owner, wanted)
    end
    return { value[1], value[2] }
  end
end

framing.check_point = framing.pair("{ x, y }, in pixels", -FARTHEST, FARTHEST)

local check_shares = framing.pair('a name such as "top-left", or { x, y } from 0 to 1', 0, 1)
local check_place_name = expect.one_of(suggest.keys(PLACES))

---A place in a rectangle, as shares of its width and its height.
---@type weft.Check
function framing.check_place(value, key, owner)
  if type(value) == "string" then
    return PLACES[check_place_name(value, key, owner)]
  end
  return check_shares(value, key, owner)
end

---A grey or { r, g, b, a }, which comes out premultiplied.
---@type weft.Check
function framing.check_color(value, key, owner)
  local given = type(value) == "number" and { value, value, value } or value
  local r, g, b, a = table.unpack(expect.color(given, key, owner))
  if a < 0 or a > 1 then
    expect.fail(a, "the alpha of " .. key, owner, "from 0 to 1")
  end
  return { r * a, g * a, b * a, a }
end

---A format with alpha that holds every value of an image to the bit.
---@param image weft.Image
---@return string
function framing.format(image)
  if formats.channels(image.format) == 4 and not formats.is_compressed(image.format) then
    return image.format
  end
  return image.format:find "16f" and "rgba16f" or "rgba32f"
end

---The settings of fx.crop and fx.pad.
---@type table<string, weft.fx.Setting>
framing.SETTINGS = {
  size = { check = size.check },
  aspect = { check = expect.positive },
  pixel_aspect = { check = expect.positive },
  align = { check = expect.varying(framing.check_place) },
  position = { check = expect.varying(framing.check_point) },
}

---Subsampled video needs even sides, so one that changes becomes even.
---@param side integer
---@param exact number
---@param pick fun(a: number, b: number): number
---@return number
local function side_near(side, exact, pick)
  return math.abs(exact - side) <= 0.5 and side or pick(side, math.max(2 * math.floor(exact / 2 + 0.5), 2))
end

---The size that the settings ask for.
---@param image weft.Image
---@param options table
---@param pick fun(a: number, b: number): number math.min for an aspect within the image, math.max around it
---@param owner string
---@return weft.Size
function framing.size(image, options, pick, owner)
  effect.refuse_both(options, "size", "aspect", owner)
  effect.need_either(options, "size", "aspect", owner)
  if options.size then
    return options.size
  end
  local ratio = options.aspect / (options.pixel_aspect or (image.metadata or {}).pixel_aspect or 1)
  local width, height = image.size.width, image.size.height
  return size.new(side_near(width, height * ratio, pick), side_near(height, width / ratio, pick))
end

---Where the settings put the top left corner of one rectangle in another. An odd row would swap the fields of
---a picture that has them.
---@param image weft.Image
---@param inner weft.Size
---@param outer weft.Size
---@param options table
---@param owner string
---@return integer[]|function
function framing.corner(image, inner, outer, options, owner)
  effect.refuse_both(options, "position", "align", owner)
  local spare_x, spare_y = outer.width - inner.width, outer.height - inner.height
  local rows = (image.metadata or {}).field_order and 2 or 1
  if not options.position then
    return derive(function(align)
      return { math.floor(spare_x * align[1]), math.floor(spare_y * align[2] / rows) * rows }
    end, options.align or PLACES.center)
  end
  local refuse = effect.refusal(owner)
  return derive(function(position)
    local x, y = position[1], position[2]
    if x % 1 ~= 0 or y % 1 ~= 0 then
      refuse("bad-value", "the position (%g, %g) is between pixels; round it, or use fx.transform", x, y)
    elseif x < 0 or y < 0 or x > spare_x or y > spare_y then
      local message = "%s at (%d, %d) does not lie within %s; give a position from (0, 0) to (%d, %d)"
      refuse("bad-value", message, inner, x, y, outer, spare_x, spare_y)
    elseif y % rows ~= 0 then
      refuse(
        "bad-value",
        "row %d would swap the fields of %s; give an even one, or deinterlace first",
        y,
        image
      )
    end
    return position
  end, options.position)
end

return framing
