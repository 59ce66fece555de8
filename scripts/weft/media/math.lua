-- Matrices for cameras and models: flat lists of 16, by column, as `bind` takes them. The world is
-- right-handed with y up, a camera looks down -z, angles are in radians, and clip z runs from 0 to 1.
local anchor = require("weft.core").anchor
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"

---@alias weft.Matrix number[]
---@alias weft.Vector number[]

local wmath = {}

local matrix, vector = expect.matrix, expect.vector

---Makes a function check its arguments.
---@generic F: function
---@param name string
---@param checks weft.Check[]
---@param body F
---@return F
local function checked(name, checks, body)
  local owner = "weft.math." .. name
  local keys = {}
  for index in ipairs(checks) do
    keys[index] = "argument " .. index
  end
  return anchor(function(...)
    for index = 1, #checks do
      checks[index]((select(index, ...)), keys[index], owner)
    end
    return body(...)
  end)
end

---@param a weft.Vector
---@param b weft.Vector
---@return weft.Vector
local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---@param v weft.Vector
---@return weft.Vector? nil if it has no length
local function unit(v)
  local length = math.sqrt(v[1] ^ 2 + v[2] ^ 2 + v[3] ^ 2)
  return length > 0 and { v[1] / length, v[2] / length, v[3] / length } or nil
end

---@return weft.Matrix
function wmath.identity()
  return { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }
end

---The last applies first.
---@type fun(a: weft.Matrix, b: weft.Matrix, ...: weft.Matrix): weft.Matrix
wmath.multiply = checked("multiply", { matrix, matrix }, function(a, b, ...)
  local product = wmath.identity()
  for column = 0, 12, 4 do
    local x, y, z, w = b[column + 1], b[column + 2], b[column + 3], b[column + 4]
    product[column + 1] = a[1] * x + a[5] * y + a[9] * z + a[13] * w
    product[column + 2] = a[2] * x + a[6] * y + a[10] * z + a[14] * w
    product[column + 3] = a[3] * x + a[7] * y + a[11] * z + a[15] * w
    product[column + 4] = a[4] * x + a[8] * y + a[12] * z + a[16] * w
  end
  return select("#", ...) > 0 and wmath.multiply(product, ...) or product
end)

---By Gauss-Jordan elimination, on columns.
---@type fun(m: weft.Matrix): weft.Matrix
wmath.inverse = checked("inverse", { matrix }, function(m)
  local columns = {}
  local inverse = {}
  for i = 1, 4 do
    columns[i] = table.move(m, 4 * i - 3, 4 * i, 1, { 0, 0, 0, 0, 0, 0, 0, 0 })
    columns[i][4 + i] = 1
  end
  for i = 1, 4 do
    for other = i + 1, 4 do
      if math.abs(columns[other][i]) > math.abs(columns[i][i]) then
        columns[i], columns[other] = columns[other], columns[i]
      end
    end
    local pivot = columns[i]
    if pivot[i] == 0 then
      diagnostic.raise("bad-value", "this matrix flattens space, so it has no inverse")
    end
    for _, column in ipairs(columns) do
      local factor = column ~= pivot and column[i] / pivot[i] or 0
      for row = 1, 8 do
        column[row] = column[row] - factor * pivot[row]
      end
    end
  end
  for index = 0, 15 do
    local i = index // 4 + 1
    inverse[index + 1] = columns[i][5 + index % 4] / columns[i][i]
  end
  return inverse
end)

---A point, divided by its w.
---@type fun(m: weft.Matrix, point: weft.Vector): weft.Vector
wmath.transform = checked("transform", { matrix, vector }, function(m, point)
  local function row(i)
    return m[i] * point[1] + m[4 + i] * point[2] + m[8 + i] * point[3] + m[12 + i]
  end
  return { row(1) / row(4), row(2) / row(4), row(3) / row(4) }
end)

---@type fun(by: weft.Vector): weft.Matrix
wmath.translate = checked("translate", { vector }, function(by)
  return table.move(by, 1, 3, 13, wmath.identity())
end)

---@type fun(by: number|weft.Vector): weft.Matrix
wmath.scale = anchor(function(by)
  by = type(by) == "number" and { by, by, by } or vector(by, "its argument", "weft.math.scale")
  return { by[1], 0, 0, 0, 0, by[2], 0, 0, 0, 0, by[3], 0, 0, 0, 0, 1 }
end)

---Counter-clockwise, as seen from the tip of the axis.
---@type fun(axis: weft.Vector, angle: number): weft.Matrix
wmath.rotate = checked("rotate", { vector, expect.number }, function(axis, angle)
  local m = wmath.identity()
  local u = unit(axis) or expect.fail(0, "the axis's length", "weft.math.rotate", "above 0") or {}
  for column = 1, 3 do
    local across = cross(u, { column == 1 and 1 or 0, column == 2 and 1 or 0, column == 3 and 1 or 0 })
    for row = 1, 3 do
      m[4 * column - 4 + row] = (row == column and math.cos(angle) or 0)
        + across[row] * math.sin(angle)
        + u[row] * u[column] * (1 - math.cos(angle))
    end
  end
  return m
end)

---A view matrix. `up` is y by default.
---@type fun(eye: weft.Vector, target: weft.Vector, up?: weft.Vector): weft.Matrix
wmath.look_at = checked("look_at", { vector, vector }, function(eye, target, up)
  local z = unit { eye[1] - target[1], eye[2] - target[2], eye[3] - target[3] }
    or expect.fail(0, "the distance to the target", "weft.math.look_at", "above 0")
    or {}
  local x = unit(cross(vector(up or { 0, 1, 0 }, "up", "weft.math.look_at"), z))
    or unit(cross({ 0, 0, -1 }, z))
    or { 1, 0, 0 }
  local y = cross(z, x)
  local turn = { x[1], y[1], z[1], 0, x[2], y[2], z[2], 0, x[3], y[3], z[3], 0, 0, 0, 0, 1 }
  return wmath.multiply(turn, wmath.translate { -eye[1], -eye[2], -eye[3] })
end)

local positive = expect.positive

---`fov` is the vertical angle, and `aspect` is width over height.
---@type fun(fov: number, aspect: number, near: number, far: number): weft.Matrix
wmath.perspective = checked(
  "perspective",
  { positive, positive, positive, positive },
  function(fov, aspect, near, far)
    if fov >= math.pi then
      expect.fail(fov, "the angle", "weft.math.perspective", "in radians, below pi")
    end
    local focal = 1 / math.tan(fov / 2)
    local depth = far / (near - far)
    return { focal / aspect, 0, 0, 0, 0, focal, 0, 0, 0, 0, depth, -1, 0, 0, near * depth, 0 }
  end
)

---Centred on the line of sight.
---@type fun(width: number, height: number, near: number, far: number): weft.Matrix
wmath.orthographic = checked(
  "orthographic",
  { positive, positive, expect.number, expect.number },
  function(width, height, near, far)
    local depth = 1 / (near - far)
    return { 2 / width, 0, 0, 0, 0, 2 / height, 0, 0, 0, 0, depth, 0, 0, 0, near * depth, 1 }
  end
)

---Halton's sequence.
---@param index integer
---@param base integer
---@return number
local function halton(index, base)
  return index > 0 and (index % base + halton(index // base, base)) / base or 0
end

---A projection moved by a part of a pixel that differs for each of 16 frames, for fx.taa.
---@type fun(projection: weft.Matrix, index: integer, size: weft.SizeLike): weft.Matrix
wmath.jitter = checked(
  "jitter",
  { matrix, expect.integer(0), expect.table },
  function(projection, index, size)
    local x, y = halton(index % 16 + 1, 2) - 0.5, halton(index % 16 + 1, 3) - 0.5
    return wmath.multiply(wmath.translate { 2 * x / size[1], 2 * y / size[2], 0 }, projection)
  end
)

---As look_at, but turned about the target, zoomed and panned as the mouse has done in `weft view`.
---@type fun(frame: weft.Frame, eye: weft.Vector, target: weft.Vector): weft.Matrix
wmath.orbit = checked("orbit", { expect.table, vector, vector }, function(frame, eye, target)
  local moved = frame.orbit
  local x = eye[1] - target[1]
  local y = eye[2] - target[2]
  local z = eye[3] - target[3]
  local distance = math.sqrt(x * x + y * y + z * z) / moved.zoom
  return wmath.multiply(
    wmath.translate { moved.pan[1] * distance, moved.pan[2] * distance, -distance },
    wmath.rotate({ 1, 0, 0 }, math.atan(y, math.sqrt(x * x + z * z)) + moved.pitch),
    wmath.rotate({ 0, 1, 0 }, moved.yaw - math.atan(x, z)),
    wmath.translate { -target[1], -target[2], -target[3] }
  )
end)

return wmath
