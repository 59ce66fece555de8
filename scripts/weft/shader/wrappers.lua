-- What Weft puts around the user's text for each kind of pass.

local lexer = require "weft.shader.lexer"
local meshes = require "weft.shader.meshes"
local place = require "weft.shader.place"
local statements = require "weft.shader.statements"

---Whatever comes after the user's text calls only Weft's own functions, since that text may hide any other.
---@class weft.glsl.Wrapper
---@field stage weft.core.Stage
---@field unit? weft.glsl.Unit
---@field entry? string the function that the unit must define, unless it names another
---@field before? string
---@field after? string a main, for which any of the unit's own goes by its alias
---@field is_filter? boolean it has what weft_module asks of one
---@field stands_in_for? string a built-in variable that the stage lacks, whose alias `before` declares
---@field declarations? weft.glsl.Declaration[] what `before` adds for the pass to bind

---@alias weft.glsl.Units table<string, weft.glsl.Unit>
---@alias weft.glsl.Wrappers table<string, weft.glsl.Wrapper>

local wrappers = {}

local PREFIXES = { float = "", uint = "u", int = "i" }

local OWN_MAIN = lexer.alias "main"

local FREE_SHAPE = [[
layout(local_size_x_id = 1000, local_size_y_id = 1001, local_size_z_id = 1002) in;
bool weft_inside() { return all(lessThan(gl_GlobalInvocationID, weft_threads)); }
]]

local PLACE = [[
ivec2 weft_thread_pixel() { return ivec2(%s); }
vec2 weft_thread_uv() { return (vec2(weft_thread_pixel()) + 0.5) / vec2(weft_size); }
ivec2 weft_pixel = weft_thread_pixel();
]]

-- What gl_FragCoord is in a filter that runs as raster.
local COORDINATE = ("vec4 %s = vec4(vec2(weft_pixel) + 0.5, 0, 1);\n"):format(lexer.alias "gl_FragCoord")

local TARGET = [[
%swriteonly uniform %simage%dD weft_target;
void weft_store(%svec4 color) { imageStore(weft_target, ivec%d(gl_GlobalInvocationID), color); }
]]

local SHADE = "shade(weft_thread_uv())"

-- Counter-clockwise with y up, and uv (0, 0) at the top left.
local FULL_SCREEN = {
  stage = "vertex",
  before = [[
out vec2 uv;
void main() {
  vec2 corner = vec2(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1);
  uv = vec2(0.5, -0.5) * corner + 0.5;
  gl_Position = vec4(corner, 0, 1);
  gl_PointSize = 1.0;
}
]],
}

---@param units weft.glsl.Units
---@return weft.glsl.Wrappers
function wrappers.compute(units)
  local wrapper = { stage = "compute", unit = units.compute, entry = "main" }
  if not units.compute.has_local_size then
    wrapper.before = FREE_SHAPE
    wrapper.after = ("void main() { if (weft_inside()) %s(); }"):format(OWN_MAIN)
  end
  return { compute = wrapper }
end

---@param unit weft.glsl.Unit
local function check_filter(unit)
  local shade = unit.shade
  if unit.spirv then
    place.fail(unit.origin, "unsupported", "a filter needs source; run SPIR-V with g:compute or g:render")
  elseif shade and (shade.type:find "^[iu]?vec[23]$" or shade.type == "float" or shade.type == "void") then
    place.fail(shade, "shader", "shade returns %s; a filter needs vec4 shade(vec2 uv)", shade.type)
  elseif unit.has_local_size then
    place.fail(unit.origin, "shader", "a filter takes no local_size; remove it, or use a compute pass")
  end
end

---@param units weft.glsl.Units
---@param request weft.glsl.Request
---@return weft.glsl.Wrappers
function wrappers.filter(units, request)
  local unit, target = units.filter, request.target or {}
  check_filter(unit)
  local prefix, solid = PREFIXES[target.scalar or "float"], target.shape == "3d"
  local layout = target.qualifier and ("layout(%s) "):format(target.qualifier) or ""
  local axes = solid and 3 or 2
  local needs_coordinate = lexer.mentions(unit.code, "gl_FragCoord")
  local wrapper = {
    stage = "compute",
    unit = unit,
    entry = "shade",
    is_filter = true,
    stands_in_for = needs_coordinate and "gl_FragCoord" or nil,
    before = FREE_SHAPE
      .. TARGET:format(layout, prefix, axes, prefix, axes)
      .. PLACE:format "gl_GlobalInvocationID"
      .. (needs_coordinate and COORDINATE or "")
      .. (solid and "int weft_slice = int(gl_GlobalInvocationID.z);\n" or ""),
    after = ("void main() { if (weft_inside()) weft_store(%svec4(%s)); }"):format(prefix, SHADE),
    declarations = {
      {
        name = "weft_target",
        file = unit.origin.file,
        line = unit.origin.line,
        kind = "image",
        default = false,
      },
    },
  }
  return { compute = wrapper }
end

---@param units weft.glsl.Units
---@param request weft.glsl.Request
---@return weft.glsl.Wrappers
function wrappers.raster_filter(units, request)
  local unit, target = units.filter, request.target or {}
  check_filter(unit)
  if target.shape == "3d" then
    place.fail(
      unit.origin,
      "unsupported",
      "a filter cannot draw into a 3D image; drop `blend` or change format"
    )
  end
  local vector = PREFIXES[target.scalar or "float"] .. "vec4"
  local wrapper = {
    stage = "fragment",
    unit = unit,
    entry = "shade",
    is_filter = true,
    before = PLACE:format "gl_FragCoord" .. (target.depth and "" or ("out %s weft_target;\n"):format(vector)),
    after = target.depth and ("void main() { gl_FragDepth = vec4(%s).r; }"):format(SHADE)
      or ("void main() { weft_target = %s(%s); }"):format(vector, SHADE),
  }
  return { vertex = FULL_SCREEN, fragment = wrapper }
end

---@param unit weft.glsl.Unit
---@param request weft.glsl.Request
---@return weft.glsl.Wrapper
local function wrap_vertex(unit, request)
  local before, first, last = "", "", ""
  if request.meshes then
    before, first, last = meshes.vertex(request.meshes, unit)
  end
  first = first .. (request.topology == "points" and "gl_PointSize = 1.0; " or "")
  local after = first .. last ~= "" and ("void main() { %s%s();%s }"):format(first, OWN_MAIN, last) or nil
  return { stage = "vertex", unit = unit, entry = "main", before = before, after = after }
end

---@param units weft.glsl.Units
---@param request weft.glsl.Request
---@return weft.glsl.Wrappers
function wrappers.render(units, request)
  local stages = { vertex = not units.mesh and FULL_SCREEN or nil }
  for _, stage in ipairs { "task", "mesh" } do
    stages[stage] = units[stage] and { stage = stage, unit = units[stage], entry = "main" }
  end
  if units.vertex then
    stages.vertex = wrap_vertex(units.vertex, request)
  end
  if units.fragment then
    local needs_uv = stages.vertex == FULL_SCREEN and not statements.declare(units.fragment.code, "uv")
    stages.fragment = {
      stage = "fragment",
      unit = units.fragment,
      entry = "main",
      before = needs_uv and "in vec2 uv;\n" or request.meshes and meshes.fragment(request.meshes),
    }
  end
  return stages
end

return wrappers
