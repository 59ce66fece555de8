-- Matrices for cameras and models: flat lists of 16, by column, as `bind` takes them. The world is
-- right-handed with y up, a camera looks down -z, angles are in radians, and clip z runs from 0 to 1.
local anchor = require("weft.core").anchor
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local matrices = require "weft.media.matrices"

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

---@return weft.Matrix
function wmath.identity()
  return matrices.new()
end

---The last applies first.
---@type fun(a: weft.Matrix, b: weft.Matrix, ...: weft.Matrix): weft.Matrix
wmath.multiply = checked("multiply", { matrix, matrix }, function(a, b, ...)
  local product = matrices.multiply(matrices.new(), a, b)
  return select("#", ...) > 0 and wmath.multiply(product, ...) or product
end)

---@type fun(m: weft.Matrix): weft.Matrix
wmath.inverse = checked("inverse", { matrix }, function(m)
  return matrices.invert(matrices.new(), m)
    or diagnostic.raise("bad-value", "this matrix flattens space, so it has no inverse")
end)

---A point, divided by its w.
---@type fun(m: weft.Matrix, point: weft.Vector): weft.Vector
wmath.transform = checked("transform", { matrix, vector }, function(m, point)
  return { matrices.apply(m, point[1], point[2], point[3]) }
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
  expect.positive(matrices.length(axis[1], axis[2], axis[3]), "the axis's length", "weft.math.rotate")
  return matrices.rotation(matrices.new(), axis, angle)
end)

---A view matrix. `up` is y by default.
---@type fun(eye: weft.Vector, target: weft.Vector, up?: weft.Vector): weft.Matrix
wmath.look_at = checked("look_at", { vector, vector }, function(eye, target, up)
  local x, y, z = eye[1] - target[1], eye[2] - target[2], eye[3] - target[3]
  local away = expect.positive(matrices.length(x, y, z), "the distance to the target", "weft.math.look_at")
  up = vector(up or { 0, 1, 0 }, "up", "weft.math.look_at")
  local turn = matrices.facing(matrices.new(), x / away, y / away, z / away, up)
  return wmath.multiply(turn, wmath.translate { -eye[1], -eye[2], -eye[3] })
end)

local positive = expect.positive

---@type weft.Check
local function check_far(far, key, owner)
  return far == nil or far == math.huge or positive(far, key, owner)
end

---`fov` is the vertical angle, and `aspect` is width over height. With no `far`, nothing is too far to see.
---@type fun(fov: number, aspect: number, near: number, far?: number): weft.Matrix
wmath.perspective = checked(
  "perspective",
  { positive, positive, positive, check_far },
  function(fov, aspect, near, far)
    if fov >= math.pi then
      expect.fail(fov, "the angle", "weft.math.perspective", "in radians, below pi")
    end
    return matrices.perspective(matrices.new(), 1 / math.tan(fov / 2), aspect, near, far or math.huge)
  end
)

---Centred on the line of sight.
---@type fun(width: number, height: number, near: number, far: number): weft.Matrix
wmath.orthographic = checked(
  "orthographic",
  { positive, positive, expect.number, expect.number },
  function(width, height, near, far)
    return matrices.orthographic(matrices.new(), width, height, near, far)
  end
)

---A projection moved by a part of a pixel that differs for each of 16 frames, for fx.taa.
---@type fun(projection: weft.Matrix, index: integer, size: weft.SizeLike): weft.Matrix
wmath.jitter = checked(
  "jitter",
  { matrix, expect.integer(0), expect.table },
  function(projection, index, size)
    local x, y = matrices.jitter(index)
    return matrices.move({ table.unpack(projection) }, 2 * x / size[1], 2 * y / size[2], 0)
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
