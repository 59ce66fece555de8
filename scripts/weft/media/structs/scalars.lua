-- GLSL's scalar types, and how Lua's values stand for them in a buffer.

local scalars = {}

---@class weft.ScalarType
---@field bytes integer
---@field code string for string.pack
---@field wanted string what a value must be
---@field encode fun(value: any): number? what to pack; nil if the type cannot hold the value
---@field decode? fun(packed: number): any

local type, tointeger, huge = type, math.tointeger, math.huge

---@param bytes integer
---@param is_signed boolean
---@return weft.ScalarType
local function integer(bytes, is_signed)
  local least = is_signed and -1 << 8 * bytes - 1 or 0
  local most = is_signed and ~least or (1 << 8 * bytes) - 1
  -- Lua writes the upper half of uint64_t as negative integers, as in 0xffffffffffffffff.
  if bytes == 8 then
    least, most = math.mininteger, math.maxinteger
  end
  return {
    bytes = bytes,
    code = (is_signed and "i" or "I") .. bytes,
    wanted = bytes == 8 and "a whole number of 64 bits"
      or ("a whole number from %d to %d"):format(least, most),
    encode = function(value)
      local whole = type(value) == "number" and tointeger(value)
      return whole and whole >= least and whole <= most and whole or nil
    end,
  }
end

---Infinities and NaN are values like any other, but no finite number may become one.
---@param bytes integer
---@param code string
---@param overflow number the least that rounds to infinity
---@param wanted string
---@return weft.ScalarType
local function float(bytes, code, overflow, wanted)
  local function encode(value)
    if
      type(value) == "number"
      and (value < overflow and value > -overflow or value ~= value or value == huge or value == -huge)
    then
      return value
    end
  end
  return { bytes = bytes, code = code, wanted = wanted, encode = encode }
end

---The bits of the nearest half, with ties to even.
---@param number number that does not overflow
---@return integer
local function half_bits(number)
  local bits = string.unpack("<i8", string.pack("<d", number))
  local sign, exponent = bits >> 48 & 0x8000, math.max((bits >> 52 & 0x7ff) - 1023, -14)
  if exponent == 1024 then
    return sign | (number == number and 0x7c00 or 0x7e00)
  end
  -- Adding 2^52 leaves a double no bits for a fraction, and so rounds it.
  local steps = math.abs(number) * 2.0 ^ (10 - exponent) + 0x1p52 - 0x1p52
  return sign | (exponent + 14 << 10) + tointeger(steps)
end

---@param bits integer
---@return number
local function half_value(bits)
  local exponent, fraction = bits >> 10 & 31, bits & 1023
  local size = exponent == 31 and (fraction == 0 and huge or 0 / 0)
    or (exponent == 0 and fraction or fraction + 1024) * 2.0 ^ (math.max(exponent, 1) - 25)
  return bits >= 0x8000 and -size or size
end

---@return weft.ScalarType
local function half()
  local self = float(2, "I2", 65520, "a number from -65504 to 65504")
  local in_range = self.encode
  self.decode = half_value
  function self.encode(value)
    return in_range(value) and half_bits(value)
  end
  return self
end

local TRUTHS = { [true] = 1, [false] = 0, [1] = 1, [0] = 0 }

---@type weft.ScalarType
local BOOL = {
  bytes = 4,
  code = "I4",
  wanted = "true or false",
  encode = function(value)
    return TRUTHS[value]
  end,
  decode = function(packed)
    return packed ~= 0
  end,
}

local FLOAT = float(4, "f", 0x1.ffffffp127, "a number that fits a float")
local DOUBLE = float(8, "d", huge, "a number")

---Each with its name, what the names of its vectors begin with, and whether it has matrices.
---@type { [1]: weft.ScalarType, [2]: string, [3]: string, has_matrices?: boolean }[]
scalars.ALL = {
  { FLOAT, "float", "", has_matrices = true },
  { DOUBLE, "double", "d", has_matrices = true },
  { half(), "float16_t", "f16", has_matrices = true },
  { FLOAT, "float32_t", "f32", has_matrices = true },
  { DOUBLE, "float64_t", "f64", has_matrices = true },
  { BOOL, "bool", "b" },
  { integer(4, true), "int", "i" },
  { integer(4, false), "uint", "u" },
}
for _, bits in ipairs { 8, 16, 32, 64 } do
  table.insert(scalars.ALL, { integer(bits // 8, true), ("int%d_t"):format(bits), "i" .. bits })
  table.insert(scalars.ALL, { integer(bits // 8, false), ("uint%d_t"):format(bits), "u" .. bits })
end

return scalars
