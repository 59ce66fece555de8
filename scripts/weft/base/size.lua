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

---Notes whether anyone has read the numbers of a scaled size.
---@class weft.SizeWitness
---@field seen boolean
local Witness = { __name = "weft.SizeWitness" }

---@return weft.SizeWitness
function size.witness()
  return setmetatable({ seen = false }, Witness)
end

---A size under the thermal scale. It remembers what it would be at scale 1, and so do its multiples.
---@param full weft.Size
---@param scale number
---@param witness weft.SizeWitness
---@return weft.Size
function size.scaled(full, scale, witness)
  return setmetatable({ shrunk = full * scale, full = full, witness = witness }, Size)
end

---@param extent weft.Size
---@return weft.Size? full what it is at scale 1, if it is a scaled size
function size.unscaled(extent)
  return rawget(extent, "full")
end

---Once a scaled size has been read, an operand may depend on the scale, so the result is a plain size.
---@param extent weft.Size
---@param operation fun(length: integer, operand: number): number
---@param operand number
---@return weft.Size
local function apply(extent, operation, operand)
  local witness = rawget(extent, "witness")
  if not witness or witness.seen then
    return size.new(operation(extent.width, operand), operation(extent.height, operand))
  end
  return setmetatable({
    shrunk = apply(rawget(extent, "shrunk"), operation, operand),
    full = apply(rawget(extent, "full"), operation, operand),
    witness = witness,
  }, Size)
end

---In floats, since integers would wrap round.
---@param length integer
---@param factor number
---@return number
local function times(length, factor)
  return length * (factor + 0.0)
end

---@param length integer
---@param divisor number
---@return number
local function over(length, divisor)
  return length / divisor
end

Size.__mul = core.anchor(function(a, b)
  local extent, factor = size.is(a) and a or b, size.is(a) and b or a
  return apply(extent, times, expect.positive(factor, "the factor", "size * factor"))
end)

Size.__div = core.anchor(function(extent, divisor)
  return apply(extent, over, expect.positive(divisor, "the divisor", "size / divisor"))
end)

Size.__idiv = Size.__div

function Size.__eq(a, b)
  return a.width == b.width and a.height == b.height
end

-- A size also reads as the list { width, height }.
local SIDES = { "width", "height", width = "width", height = "height" }

function Size:__index(key)
  local shrunk = rawget(self, "shrunk")
  if shrunk and SIDES[key] then
    rawget(self, "witness").seen = true
  end
  return rawget(shrunk or self, SIDES[key])
end

function Size:__pairs()
  return next, { width = self.width, height = self.height }
end

function Size.__len()
  return 2
end

function Size:__tostring()
  return self.width .. "x" .. self.height
end

return size
