-- Maps of the plane, as 3x3 matrices by column.
local homography = {}

---@alias weft.Homography number[]

local IN_THE_PLANE = { 1, 2, 4, 5, 6, 8, 13, 14, 16 }
local QUARTER_SINES = { [0] = 0, [90] = 1, [180] = 0, [270] = -1 }

---@param numbers number[] 9, or the 16 of a matrix in space, which is applied at z = 0
---@return weft.Homography
function homography.of(numbers)
  local matrix = {}
  for index, place in ipairs(IN_THE_PLANE) do
    matrix[index] = numbers[#numbers == 9 and index or place] + 0.0
  end
  return matrix
end

---@param degrees number
---@return number sine which is exact for quarter turns
local function sine(degrees)
  return QUARTER_SINES[degrees % 360] or math.sin(math.rad(degrees % 360))
end

---Scales and then rotates about a point, and then moves. With y downward, the rotation is clockwise.
---@param center number[]
---@param scale number[]
---@param degrees number
---@param move number[]
---@return weft.Homography
function homography.about(center, scale, degrees, move)
  local sin, cos = sine(degrees), sine(degrees + 90)
  local xx, xy = cos * scale[1], sin * scale[1]
  local yx, yy = -sin * scale[2], cos * scale[2]
  local x = center[1] + move[1] - xx * center[1] - yx * center[2]
  local y = center[2] + move[2] - xy * center[1] - yy * center[2]
  return { xx, xy, 0, yx, yy, 0, x, y, 1 }
end

---A map that flattens the plane has no inverse. It gets zeros, which take no point anywhere.
---@param m weft.Homography
---@return weft.Homography
function homography.inverse(m)
  local function at(column, row)
    return m[column % 3 * 3 + row % 3 + 1]
  end
  local adjugate = {}
  for column = 0, 2 do
    for row = 0, 2 do
      adjugate[column * 3 + row + 1] = at(row + 1, column + 1) * at(row + 2, column + 2)
        - at(row + 2, column + 1) * at(row + 1, column + 2)
    end
  end
  local determinant = m[1] * adjugate[1] + m[4] * adjugate[2] + m[7] * adjugate[3]
  local inverse = {}
  for index, cofactor in ipairs(adjugate) do
    inverse[index] = cofactor / determinant
    local fits_a_float = math.abs(inverse[index]) < 1e30
    if not fits_a_float then
      return { 0, 0, 0, 0, 0, 0, 0, 0, 0 }
    end
  end
  return inverse
end

---The most that a map shrinks lengths along x and along y. With perspective there is no bound.
---@param m weft.Homography
---@return number
---@return number
function homography.shrinking(m)
  if m[3] ~= 0 or m[6] ~= 0 then
    return math.huge, math.huge
  end
  local back = homography.inverse(m)
  local weight = math.abs(m[9])
  return weight * math.sqrt(back[1] ^ 2 + back[4] ^ 2), weight * math.sqrt(back[2] ^ 2 + back[5] ^ 2)
end

return homography
