-- Sizes in pixels, with arithmetic that rounds as mips do.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"

local size = {}

---@class weft.Size
---@field width integer
---@field height integer
---@operator mul(number): weft.Size
---@operator div(number): weft.Size
---@operator idiv(number): weft.Size

---@alias weft.SizeLike weft.Size|integer[]

local Size = { __name = "weft.Size" }

local LARGEST = 1 << 30

-- Keeps 100 * 0.29 from rounding down to 28.
local SLACK = 1e-7

---Rounds down, and never below 1.
---@param width number
---@param height number
---@return weft.Size
function size.new(width, height)
  if width > LARGEST or height > LARGEST then
    diagnostic.raise("limit", "a size of %.0fx%.0f is larger than any device takes", width, height)
  end
  return setmetatable({
    width = math.max(1, math.floor(width + SLACK)),
    height = math.max(1, math.floor(height + SLACK)),
  }, Size)
end

---@param value any
---@return boolean
function size.is(value)
  return getmetatable(value) == Size
end

local side = expect.integer(1, LARGEST)

---@type weft.Check
function size.check(value, key, owner)
  if size.is(value) then
    return value
  elseif expect.is_list(value) and #value == 2 then
    return size.new(side(value[1], "the width", owner), side(value[2], "the height", owner))
  elseif type(value) ~= "table" or not (rawget(value, "width") and rawget(value, "height")) then
    expect.fail(value, key, owner, "a size, such as { 1920, 1080 }")
  end
  return size.new(side(value.width, "the width", owner), side(value.height, "the height", owner))
end

Size.__mul = core.anchor(function(a, b)
  local scaled, factor = size.is(a) and a or b, size.is(a) and b or a
  expect.positive(factor, "the factor", "size * factor")
  return size.new(scaled.width * (factor + 0.0), scaled.height * (factor + 0.0))
end)

Size.__div = core.anchor(function(a, divisor)
  expect.positive(divisor, "the divisor", "size / divisor")
  return size.new(a.width / divisor, a.height / divisor)
end)

Size.__idiv = Size.__div

function Size.__eq(a, b)
  return a.width == b.width and a.height == b.height
end

-- A size also reads as the list { width, height }.
function Size:__index(key)
  return key == 1 and self.width or key == 2 and self.height or nil
end

function Size.__len()
  return 2
end

function Size:__tostring()
  return self.width .. "x" .. self.height
end

return size
