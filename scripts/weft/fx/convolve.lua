local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local fourier = require "weft.fx.fourier"

---@class weft.fx.Kernel
---@field image weft.Image
---@field is_grey boolean its one channel serves all four
---@field normalize? boolean

-- The pixels that a thread of the direct sum makes.
local EACH = 8

-- Up to here the direct sum is as fast as the FFT.
local MOST_DIRECT_TAPS = 15 * 15

-- Two passes of an FFT take a side of up to 11^4. A longer one soon needs larger images than a device has, so
-- there the direct sum goes on, as far as lavapipe's 65,535 iterations allow.
local LONGEST_FFT, MOST_TAPS_BESIDE_THAT = 14641, 127 * 127

local rows_of_numbers = expect.list_of(expect.list_of(expect.number))

---@type weft.Check
local function check_kernel(value, key, owner)
  if expect.class_of(value) == "weft.Image" then
    return effect.check_image(value, key, owner)
  end
  if not (expect.is_list(value) or type(value) == "number") then
    return expect.fail(value, key, owner, "an image, or rows of numbers")
  end
  local rows = rows_of_numbers(value, key, owner)
  local width = rows[1] and #rows[1] or 0
  for index, row in ipairs(rows) do
    if #row ~= width then
      local message = "%s: row %d of %s has %d numbers, and the first has %d; make them equally long"
      diagnostic.raise("bad-value", message, owner, index, key, #row, width)
    end
  end
  if width % 2 == 0 or #rows % 2 == 0 then
    local message = "%s: %s is %dx%d, but a list's sides must be odd; add a row or a column of zeros"
    diagnostic.raise("bad-value", message, owner, key, width, #rows)
  end
  return rows
end

---@param g weft.Builder
---@param rows number[][]
---@return weft.Image
local function image_of(g, rows)
  local packed = {}
  for index, row in ipairs(rows) do
    packed[index] = string.pack(("f"):rep(#row), table.unpack(row))
  end
  return g:image("kernel", { size = { #rows[1], #rows }, format = "r32f", data = table.concat(packed) })
end

---@param g weft.Builder
---@param image weft.Image
---@param kernel weft.fx.Kernel
---@return weft.Image
local function sum_directly(g, image, kernel)
  local axis = kernel.image.size.width > kernel.image.size.height and 1 or 2
  local threads = { image.size.width, image.size.height }
  threads[axis] = math.ceil(threads[axis] / EACH)
  return effect.compute(g, "sum", { size = image.size, format = effect.format(image) }, {
    shader = "convolve.glsl",
    threads = threads,
    defines = { AXIS = axis - 1, EACH = EACH, GREY = kernel.is_grey, NORMALIZE = kernel.normalize },
    bind = { source = image, kernel = kernel.image },
  })
end

---@param size weft.Size
---@param sides weft.Size
---@return boolean
local function suits_direct_sum(size, sides)
  local is_long = math.max(size.width + sides.width, size.height + sides.height) - 1 > LONGEST_FFT
  return sides.width * sides.height <= (is_long and MOST_TAPS_BESIDE_THAT or MOST_DIRECT_TAPS)
end

---Spreads each pixel into the shape of `kernel`: an image, or a list of rows whose sides are odd.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local convolve = effect.new("convolve", {
  settings = { kernel = { check = check_kernel, required = true }, normalize = { check = expect.boolean } },
  body = function(g, options, image)
    local weights = expect.is_list(options.kernel) and image_of(g, options.kernel) or options.kernel
    local kernel =
      { image = weights, is_grey = formats.channels(weights.format) == 1, normalize = options.normalize }
    return (suits_direct_sum(image.size, weights.size) and sum_directly or fourier.convolve)(g, image, kernel)
  end,
})

return convolve
