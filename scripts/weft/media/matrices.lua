-- The arithmetic behind weft.math and cameras. It checks nothing, and writes each result into a matrix that
-- the caller gives, so that a camera allocates nothing from frame to frame.
local matrices = {}

local IDENTITY = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }

---@param into weft.Matrix
---@param m weft.Matrix
---@return weft.Matrix into
function matrices.copy(into, m)
  return table.move(m, 1, 16, 1, into)
end

---@return weft.Matrix
function matrices.new()
  return { table.unpack(IDENTITY) }
end

---@param into weft.Matrix
---@return weft.Matrix into
function matrices.identity(into)
  return matrices.copy(into, IDENTITY)
end

---@param into weft.Matrix which may be `b`, but not `a`
---@param a weft.Matrix
---@param b weft.Matrix
---@return weft.Matrix into
function matrices.multiply(into, a, b)
  for column = 0, 12, 4 do
    local x, y, z, w = b[column + 1], b[column + 2], b[column + 3], b[column + 4]
    into[column + 1] = a[1] * x + a[5] * y + a[9] * z + a[13] * w
    into[column + 2] = a[2] * x + a[6] * y + a[10] * z + a[14] * w
    into[column + 3] = a[3] * x + a[7] * y + a[11] * z + a[15] * w
    into[column + 4] = a[4] * x + a[8] * y + a[12] * z + a[16] * w
  end
  return into
end

---@param m weft.Matrix
---@param x number
---@param y number
---@param z number
---@return number x of the point that `m` makes of that one, divided by its w
---@return number y
---@return number z
function matrices.apply(m, x, y, z)
  local w = m[4] * x + m[8] * y + m[12] * z + m[16]
  return (m[1] * x + m[5] * y + m[9] * z + m[13]) / w,
    (m[2] * x + m[6] * y + m[10] * z + m[14]) / w,
    (m[3] * x + m[7] * y + m[11] * z + m[15]) / w
end

---Has `m` move its results.
---@param m weft.Matrix
---@param x number
---@param y number
---@param z number
---@return weft.Matrix m
function matrices.move(m, x, y, z)
  for column = 0, 12, 4 do
    local w = m[column + 4]
    m[column + 1] = m[column + 1] + x * w
    m[column + 2] = m[column + 2] + y * w
    m[column + 3] = m[column + 3] + z * w
  end
  return m
end

-- Each holds a column of a matrix, and under it the same column of what becomes the inverse.
local columns = { {}, {}, {}, {} }

---@param i integer
---@return boolean whether there was a pivot with which to clear that row of the other columns
local function eliminate(i)
  for other = i + 1, 4 do
    if math.abs(columns[other][i]) > math.abs(columns[i][i]) then
      columns[i], columns[other] = columns[other], columns[i]
    end
  end
  local pivot = columns[i]
  for other = 1, 4 do
    local column = columns[other]
    if other ~= i and column[i] ~= 0 then
      local factor = column[i] / pivot[i]
      for row = 1, 8 do
        column[row] = column[row] - factor * pivot[row]
      end
    end
  end
  return pivot[i] ~= 0
end

---By Gauss-Jordan elimination, on columns.
---@param into weft.Matrix
---@param m weft.Matrix
---@return weft.Matrix? into nil if `m` flattens space
function matrices.invert(into, m)
  for i = 1, 4 do
    table.move(m, 4 * i - 3, 4 * i, 1, columns[i])
    table.move(IDENTITY, 4 * i - 3, 4 * i, 5, columns[i])
  end
  for i = 1, 4 do
    if not eliminate(i) then
      return nil
    end
  end
  for index = 0, 15 do
    local i = index // 4 + 1
    into[index + 1] = columns[i][5 + index % 4] / columns[i][i]
  end
  return into
end

---@param x number
---@param y number
---@param z number
---@return number
function matrices.length(x, y, z)
  return math.sqrt(x * x + y * y + z * z)
end

---@param m weft.Matrix
---@param row integer
---@param x number
---@param y number
---@param z number
local function set_row(m, row, x, y, z)
  m[row], m[row + 4], m[row + 8] = x, y, z
end

---Counter-clockwise about an axis that has some length.
---@param into weft.Matrix
---@param axis weft.Vector
---@param angle number
---@return weft.Matrix into
function matrices.rotation(into, axis, angle)
  local length = matrices.length(axis[1], axis[2], axis[3])
  local x, y, z = axis[1] / length, axis[2] / length, axis[3] / length
  local cosine, sine = math.cos(angle), math.sin(angle)
  local rest = 1 - cosine
  matrices.identity(into)
  set_row(into, 1, cosine + x * x * rest, x * y * rest - z * sine, x * z * rest + y * sine)
  set_row(into, 2, x * y * rest + z * sine, cosine + y * y * rest, y * z * rest - x * sine)
  set_row(into, 3, x * z * rest - y * sine, y * z * rest + x * sine, cosine + z * z * rest)
  return into
end

-- What is at the top of the picture for a camera that looks along its `up`, and along the first of these too.
local SPARE_UPS = { { 0, 0, -1 }, { 0, 1, 0 } }

---The view of a camera at the origin, behind which lies the unit vector (x, y, z).
---@param into weft.Matrix
---@param x number
---@param y number
---@param z number
---@param up weft.Vector
---@return weft.Matrix into
function matrices.facing(into, x, y, z, up)
  for attempt = 0, #SPARE_UPS do
    local top = SPARE_UPS[attempt] or up
    local a, b, c = top[2] * z - top[3] * y, top[3] * x - top[1] * z, top[1] * y - top[2] * x
    local length = matrices.length(a, b, c)
    if length > 0 then
      a, b, c = a / length, b / length, c / length
      matrices.identity(into)
      set_row(into, 1, a, b, c)
      set_row(into, 2, y * c - z * b, z * a - x * c, x * b - y * a)
      set_row(into, 3, x, y, z)
      break
    end
  end
  return into
end

---@param into weft.Matrix
---@param focal number one over the tangent of half the vertical angle
---@param aspect number
---@param near number
---@param far number which may be infinite
---@param is_reversed? boolean depth is 1 at `near`
---@return weft.Matrix into
function matrices.perspective(into, focal, aspect, near, far, is_reversed)
  local forward = far == math.huge and -1 or far / (near - far)
  matrices.identity(into)
  into[1] = focal / aspect
  into[6] = focal
  into[11] = is_reversed and near / (far - near) or forward
  into[12] = -1
  into[15] = is_reversed and -near * forward or near * forward
  into[16] = 0
  return into
end

---@param into weft.Matrix
---@param width number
---@param height number
---@param zero number the distance at which depth is 0
---@param one number and 1
---@return weft.Matrix into
function matrices.orthographic(into, width, height, zero, one)
  matrices.identity(into)
  into[1] = 2 / width
  into[6] = 2 / height
  into[11] = 1 / (zero - one)
  into[15] = zero * into[11]
  return into
end

---@param index integer
---@param base integer
---@return number
local function halton(index, base)
  return index > 0 and (index % base + halton(index // base, base)) / base or 0
end

---@param index integer of a frame
---@return number right a part of a pixel, which differs for each of 16 frames
---@return number up
function matrices.jitter(index)
  return halton(index % 16 + 1, 2) - 0.5, halton(index % 16 + 1, 3) - 0.5
end

return matrices
