-- GLSL that does to a colour what storing it in an image and fetching it again would. Vulkan leaves that
-- rounding to the device, so each way is tried on it against the real thing.

local inline = require "weft.shader.inline"

local rounding = {}

-- Each is the body of `vec4 f(vec4 c)`. The usual way comes first.
local HALVES = "vec4(unpackHalf2x16(packHalf2x16(c.xy)), unpackHalf2x16(packHalf2x16(c.zw)))"
-- Its one comparison holds only if all four are normal halves: over 2^-14, under 65504, and no NaN.
local TRUNCATED = [[
  vec4 size = abs(c), cut = uintBitsToFloat(floatBitsToUint(c) & ~0x1fffu);
  vec2 least = min(size.xy, size.zw);
  if (clamp(min(least.x, least.y), 0.0, 1.0) * 65504.0 - (size.x + size.y) - (size.z + size.w) > 4.0)
    return cut;
  cut = mix(cut, clamp(cut, -65504.0, 65504.0), lessThan(size, vec4(uintBitsToFloat(0x7f800000u))));
]]
local TINY = "lessThan(size, vec4(1.0 / 16384.0))"
local SIGNED_ZERO = "uintBitsToFloat(floatBitsToUint(c) & 0x80000000u)"
local WAYS = {
  rgba32f = { "return c;" },
  rgba16f = {
    "return " .. HALVES .. ";",
    ("%s return mix(cut, trunc(c * 16777216.0) / 16777216.0, %s);"):format(TRUNCATED, TINY),
    ("%s return mix(cut, %s, %s);"):format(TRUNCATED, SIGNED_ZERO, TINY),
  },
  rgba8 = { "return unpackUnorm4x8(packUnorm4x8(c));" },
  rgba16 = { "return vec4(unpackUnorm2x16(packUnorm2x16(c.xy)), unpackUnorm2x16(packUnorm2x16(c.zw)));" },
}

-- Random bits, with exponents around the range of halves, and many ties and special values.
local VALUES = [[
  vec4 shade(vec2 uv) {
    uvec4 bits = (uint(weft_pixel.y * weft_size.x + weft_pixel.x) * 4u + uvec4(1, 2, 3, 4)) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    bits ^= bits >> 13;
    bits = bits & 0x807fffffu | (96u + (bits >> 23 & 255u) % 52u) << 23;
    if (weft_pixel.y % 2 == 0) bits = bits & 0x87ffffffu | 0x38000000u;
    if (weft_pixel.x % 2 == 0) bits &= ~0xfffu;
    if (weft_pixel.x == 1)
      bits = uvec4(0x7f800000u, 0xff800000u, 0x7fc00000u, 0x80000000u) + uint(weft_frame);
    return uintBitsToFloat(bits);
  }
]]
local COPY = "uniform sampler2D values; vec4 shade(vec2 uv) { return texelFetch(values, weft_pixel, 0); }"
local COMPARE = [[
  uniform sampler2D values, stored;
  buffer Wrong { uint ways[]; } wrong;
  %s
  void compare(int way, vec4 a, vec4 b) {
    for (int i = 0; i < 4; i++)
      if (floatBitsToUint(a[i]) != floatBitsToUint(b[i]) && !(isnan(a[i]) && isnan(b[i])))
        wrong.ways[way] = 1u;
  }
  void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    vec4 c = texelFetch(values, at, 0), s = texelFetch(stored, at, 0);
    %s
  }
]]

---@param g weft.Builder
---@param format string
local function build(g, format)
  local functions, calls = "", ""
  for index, body in ipairs(WAYS[format]) do
    functions = functions .. ("vec4 way%d(vec4 c) { %s }\n"):format(index, body)
    calls = calls .. ("compare(%d, way%d(c), s);"):format(index - 1, index)
  end
  local values = g:filter("values", { shader = inline.generated(VALUES), format = "rgba32f" })
  local stored =
    g:filter("stored", { shader = inline.generated(COPY), format = format, bind = { values = values } })
  local bind = { values = values, stored = stored, wrong = g:buffer("wrong", { bytes = 4 * #WAYS[format] }) }
  g:compute(
    "compare",
    { shader = inline.generated(COMPARE:format(functions, calls)), bind = bind, threads = g.size }
  )
  g:output("wrong", bind.wrong)
end

---By device and format: a uint32 for each way, which is 0 if it is exact.
---@type table<string, string>
local verdicts = {}

---@param owner weft.Build
---@param device? integer
---@param format string
---@return string
local function verdict(owner, device, format)
  local key = tostring(device) .. format
  if not verdicts[key] then
    local graph = require("weft.declare.graph").new {
      size = { 256, 128 },
      priorities = owner.graph.priorities,
      build = function(g)
        build(g, format)
      end,
    }
    local settings = require("weft.base.options").check(graph, { validate = owner.settings.validate }, "fusion")
    settings.device, settings.device_count, settings.presents = { device }, 1, owner.settings.window ~= nil
    local run <close> = require("weft.run").start(graph, settings)
    run:step()
    verdicts[key] = run:read "wrong"
  end
  return verdicts[key]
end

---The body that is exact on all of a run's devices. A build that only plans, or asks for `fuse = true`, gets
---the usual one if need be.
---@param owner weft.Build
---@param format string
---@return string?
function rounding.of(owner, format)
  local ways, settings = WAYS[format] or {}, owner.settings
  for index, body in ipairs(ways) do
    local exact = true
    for place = 1, settings.on_device and format ~= "rgba32f" and settings.device_count or 0 do
      exact = exact and ("I4"):unpack(verdict(owner, settings.device[place], format), 4 * index - 3) == 0
    end
    if exact then
      return body
    end
  end
  return owner.graph.fuse and ways[1] or nil
end

return rounding
