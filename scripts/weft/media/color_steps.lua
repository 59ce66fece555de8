-- The steps from a file's values towards light, each as GLSL and as a function for the host.
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local icc = require "weft.media.icc"

local color_steps = {}

-- The points on each side of the cube that stands for a profile of tables on the GPU.
local CUBE = 65

---One step from a file's values towards light.
---@class weft.ColourStep
---@field glsl string statements that change `vec3 v`
---@field on_host fun(plane: weft.core.Plane): weft.core.Plane which may change a plane of rgba32f in place
---@field values? fun(): string the floats that the statements read as `profile.values`

---@param plane weft.core.Plane
---@return weft.core.Plane
function color_steps.as_floats(plane)
  return select(4, plane:shape()) == "rgba32f" and plane or plane:convert("linear", "rgba32f", "linear")
end

---@param numbers number[]
---@return string
local function listed(numbers)
  return ("%.9g, "):rep(#numbers):sub(1, -3):format(table.unpack(numbers))
end

---@param glsl string
---@param curve fun(v: number, channel: integer): number
---@return weft.ColourStep
local function curve_step(glsl, curve)
  return {
    glsl = glsl,
    on_host = function(plane)
      return plane:map(curve)
    end,
  }
end

---@param matrix number[]
---@return weft.ColourStep
function color_steps.matrix(matrix)
  return {
    glsl = ("v = mat3(%s) * v;"):format(listed(matrix)),
    on_host = function(plane)
      plane = color_steps.as_floats(plane)
      plane:transform(matrix)
      return plane
    end,
  }
end

---The curve of a space that has a name, without its primaries.
---@param name string
---@return weft.ColourStep
function color_steps.named(name)
  local space = color.spaces[name]
  return {
    glsl = space.decode or "",
    on_host = function(plane)
      plane = plane:convert(space.native, "rgba32f", "linear")
      plane:transform(assert(core.gamut("linear", space.primaries or "linear")))
      return plane
    end,
  }
end

local FORMULA = "v.%s = v.%s >= %.9g ? pow(max(%.9g * v.%s + %.9g, 1e-30), %.9g) + %.9g : %.9g * v.%s + %.9g;"
local POINTS = "{ float at = clamp(v.%s, 0.0, 1.0) * %d.0; int i = clamp(int(at), 0, %d);"
  .. "v.%s = mix(profile.values[%d + i], profile.values[%d + i], at - float(i)); }"

---@param curves weft.IccCurve[]
---@return weft.ColourStep
function color_steps.curves(curves)
  local statements, floats = {}, {}
  for index, channel in ipairs { "r", "g", "b" } do
    local own = curves[index]
    statements[index] = own.points
        and POINTS:format(channel, #own.points - 1, #own.points - 2, channel, #floats, #floats + 1)
      or FORMULA:format(channel, channel, own.d, own.a, channel, own.b, own.g, own.e, own.c, channel, own.f)
    for _, point in ipairs(own.points or {}) do
      floats[#floats + 1] = string.pack("f", point)
    end
  end
  local step = curve_step(table.concat(statements), function(v, channel)
    return icc.apply(curves[channel], v)
  end)
  step.values = floats[1] and function()
    return table.concat(floats)
  end
  return step
end

-- Between the eight points around `v`, of which each is four floats.
local IN_CUBE = string.gsub(
  [[{
  vec3 at = clamp(v, 0.0, 1.0) * float(N - 1);
  ivec3 low = clamp(ivec3(at), 0, N - 2);
  v = vec3(0.0);
  for (int k = 0; k < 8; k++) {
    ivec3 point = low + (ivec3(k, k >> 1, k >> 2) & 1);
    vec3 w = 1.0 - abs(at - vec3(point));
    int i = 4 * (point.r + N * (point.g + N * point.b));
    v += w.r * w.g * w.b * vec3(profile.values[i], profile.values[i + 1], profile.values[i + 2]);
  }
}]],
  "N",
  CUBE
)

---@param profile string
---@return weft.ColourStep
function color_steps.tables(profile)
  local function on_host(plane)
    plane = color_steps.as_floats(plane)
    diagnostic.check(plane:apply_profile(profile))
    return plane
  end
  local function values()
    local cube = core.plane { width = CUBE, height = CUBE * CUBE, format = "rgba32f" }
    cube:fill(function(x, y)
      return x / (CUBE - 1), y % CUBE / (CUBE - 1), y // CUBE / (CUBE - 1), 1
    end)
    return on_host(cube):bytes()
  end
  return { glsl = IN_CUBE, on_host = on_host, values = values }
end

---Kodak's conversion: each code is 0.002 of density in a negative whose gamma is 0.6, with black at code 95
---and white at 685.
---@return weft.ColourStep
function color_steps.log()
  local slope, white = 1023 * 0.002 / 0.6, 685 / 1023
  local black = 10 ^ ((95 / 1023 - white) * slope)
  local glsl = ("v = (exp2((v - %.9g) * %.9g) - %.9g) / %.9g;"):format(
    white,
    slope * math.log(10, 2),
    black,
    1 - black
  )
  return curve_step(glsl, function(v)
    return (10 ^ ((v - white) * slope) - black) / (1 - black)
  end)
end

---From video's levels, in which 8 bits have black at 16 and white at 235.
---@param format string
---@return weft.ColourStep
function color_steps.levels(format)
  local scale = format == "rgba8" and 255 or 65535 / 256
  return curve_step(("v = (v * %.9g - 16.0) / 219.0;"):format(scale), function(v)
    return (v * scale - 16) / 219
  end)
end

return color_steps
