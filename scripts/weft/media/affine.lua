-- Matrices whose last row is 0, 0, 0, 1, as a model's nodes have. Unlike weft.math, these functions check
-- nothing and write into a table that they are given, since an animation calls them for each node and frame.
local affine = {}

---@type weft.Matrix
affine.IDENTITY = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }

---@param a weft.Matrix
---@param b weft.Matrix applies first
---@param into weft.Matrix it may be `b`, but not `a`
---@return weft.Matrix into
function affine.multiply(a, b, into)
  for column = 0, 12, 4 do
    local x, y, z, w = b[column + 1], b[column + 2], b[column + 3], column // 12
    into[column + 1] = a[1] * x + a[5] * y + a[9] * z + a[13] * w
    into[column + 2] = a[2] * x + a[6] * y + a[10] * z + a[14] * w
    into[column + 3] = a[3] * x + a[7] * y + a[11] * z + a[15] * w
    into[column + 4] = w
  end
  return into
end

---@param into weft.Matrix
---@param column integer from 0
---@param factor number
---@param x number
---@param y number
---@param z number
local function set_column(into, column, factor, x, y, z)
  into[4 * column + 1] = factor * x
  into[4 * column + 2] = factor * y
  into[4 * column + 3] = factor * z
  into[4 * column + 4] = column // 3
end

---Scales, then turns, then moves.
---@param translation weft.Vector
---@param rotation number[] a quaternion of any length; one of none does not turn
---@param scale weft.Vector
---@param into weft.Matrix
---@return weft.Matrix into
function affine.compose(translation, rotation, scale, into)
  local x, y, z, w = rotation[1], rotation[2], rotation[3], rotation[4]
  local squared = x * x + y * y + z * z + w * w
  local k = squared > 0 and 2 / squared or 0
  set_column(into, 0, scale[1], 1 - k * (y * y + z * z), k * (x * y + w * z), k * (x * z - w * y))
  set_column(into, 1, scale[2], k * (x * y - w * z), 1 - k * (x * x + z * z), k * (y * z + w * x))
  set_column(into, 2, scale[3], k * (x * z + w * y), k * (y * z - w * x), 1 - k * (x * x + y * y))
  set_column(into, 3, 1, translation[1], translation[2], translation[3])
  return into
end

---Bounds that hold nothing yet.
---@return number[]
function affine.no_bounds()
  return { math.huge, math.huge, math.huge, -math.huge, -math.huge, -math.huge }
end

---Grows some bounds until they hold a box that a matrix has placed. Each is three least numbers, and then the
---three greatest.
---@param bounds number[]
---@param m weft.Matrix
---@param box number[]
function affine.enclose(bounds, m, box)
  for row = 1, 3 do
    local least, greatest = m[12 + row], m[12 + row]
    for axis = 1, 3 do
      local factor = m[4 * axis - 4 + row]
      least = least + factor * box[factor < 0 and axis + 3 or axis]
      greatest = greatest + factor * box[factor < 0 and axis or axis + 3]
    end
    if least < bounds[row] then
      bounds[row] = least
    end
    if greatest > bounds[row + 3] then
      bounds[row + 3] = greatest
    end
  end
end

return affine
