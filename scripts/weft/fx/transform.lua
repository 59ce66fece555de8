local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local framing = require "weft.fx.framing"
local homography = require "weft.media.homography"
local pyramid = require "weft.fx.pyramid"
local size = require "weft.base.size"

local OWNER = "fx.transform"

-- The most pixels that one of the result stands for. Past that, they are taken from a pyramid.
local MOST_SHRINKING = 256

local FLIPS = { horizontal = { -1, 1 }, vertical = { 1, -1 }, both = { -1, -1 } }

local check_factors = framing.pair("a number or { x, y }", -1e6, 1e6)

---@type weft.Check
local function check_scale(value, key, owner)
  return check_factors(type(value) == "number" and { value, value } or value, key, owner)
end

local check_numbers = expect.list_of(expect.number)

---@type weft.Check
local function check_matrix(value, key, owner)
  if not expect.is_list(value) or #value ~= 9 and #value ~= 16 then
    expect.fail(value, key, owner, "a matrix of 9 or 16 numbers, by column")
  end
  return homography.of(check_numbers(value, key, owner))
end

local check_wrap = expect.one_of { "transparent", "clamp", "repeat", "mirror" }
local check_edge_color = expect.varying(framing.check_color)

---@type weft.Check
local function check_edges(value, key, owner)
  return (type(value) == "string" and check_wrap or check_edge_color)(value, key, owner)
end

---From the picture's pixels to the result's.
---@param options table
---@param from weft.Size
---@param to weft.Size
---@return weft.Homography|function
local function forward(options, from, to)
  for _, key in ipairs { "translate", "rotate", "scale", "flip", "center" } do
    effect.refuse_both(options, "matrix", key, OWNER)
  end
  if options.matrix then
    return options.matrix
  end
  local flip = FLIPS[options.flip] or { 1, 1 }
  local middle = { from.width / 2, from.height / 2 }
  local shift = { to.width / 2 - middle[1], to.height / 2 - middle[2] }
  return derive(
    function(translate, degrees, scale, center)
      return homography.about(
        center,
        { scale[1] * flip[1], scale[2] * flip[2] },
        degrees,
        { translate[1] + shift[1], translate[2] + shift[2] }
      )
    end,
    options.translate or { 0, 0 },
    options.rotate or 0,
    options.scale or { 1, 1 },
    options.center or middle
  )
end

---Whether some frame may shrink the picture by more than the filter can take in.
---@param options table
---@return boolean
local function needs_pyramid(options)
  local scale, matrix = options.scale or { 1, 1 }, options.matrix
  if options.filter == "nearest" then
    return false
  elseif type(scale) == "function" or type(matrix) == "function" then
    return true
  end
  local x, y = homography.shrinking(matrix or homography.about({ 0, 0 }, scale, 0, { 0, 0 }))
  return math.max(x, 1) * math.max(y, 1) > MOST_SHRINKING
end

---Flips, scales and rotates a picture about `center`, and then moves it; or maps it by a `matrix`.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local transform = effect.new("transform", {
  settings = {
    translate = { check = expect.varying(framing.check_point) },
    rotate = { check = expect.varying(expect.number) },
    scale = { check = expect.varying(check_scale) },
    flip = { check = expect.one_of { "horizontal", "vertical", "both" } },
    center = { check = expect.varying(framing.check_point) },
    matrix = { check = expect.varying(check_matrix) },
    size = { check = size.check },
    filter = effect.choice("lanczos", "bilinear", "nearest"),
    edges = { check = check_edges, default = "transparent" },
  },
  body = function(g, options, image)
    local extent = options.size or image.size
    local back = derive(homography.inverse, forward(options, image.size, extent))
    local wrap = type(options.edges) == "string" and options.edges
    local levels = needs_pyramid(options) and pyramid(g, image) or nil
    if (image.metadata or {}).field_order then
      g:warn(
        "unsupported",
        ("fx.transform mixes the two fields of %s; use fx.deinterlace first"):format(image)
      )
    end
    local result = effect.filter(g, "resample", "transform.glsl", image, {
      size = extent,
      format = framing.format(image),
      defines = {
        [options.filter:upper()] = true,
        [(wrap or "transparent"):upper()] = true,
        LEVELS = levels and levels.mips,
        MOST_SHRINKING = MOST_SHRINKING,
      },
      bind = { back = back, levels = levels, beyond = wrap and { 0, 0, 0, 0 } or options.edges },
    })
    return effect.keep_geometry(result, image, true)
  end,
})

return transform
