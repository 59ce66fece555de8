-- What Weft puts around the user's text for each kind of pass.

local legacy = require "weft.shader.legacy"
local meshes = require "weft.shader.meshes"
local place = require "weft.shader.place"
local tables = require "weft.shader.tables"
local uniforms = require "weft.shader.uniforms"
local webgl = require "weft.shader.webgl"

---@class weft.glsl.Wrapper
---@field stage "compute"|"vertex"|"fragment"
---@field unit? weft.glsl.Unit
---@field entry? "main"|"shade" the function that the unit must define
---@field before? string
---@field after? string
---@field declarations? weft.glsl.Declaration[] what `before` adds for the pass to bind

---@alias weft.glsl.Units table<string, weft.glsl.Unit>
---@alias weft.glsl.Wrappers table<string, weft.glsl.Wrapper>

local wrappers = {}

local SIGNATURES = { main = "void main()", shade = "vec4 shade(vec2 uv)" }
local PREFIXES = { float = "", uint = "u", int = "i" }

local FREE_SHAPE = "layout(local_size_x_id = 1000, local_size_y_id = 1001, local_size_z_id = 1002) in;\n"
local IN_BOUNDS = "if (all(lessThan(gl_GlobalInvocationID, weft_threads)))"
local SHADE = "shade((vec2(weft_pixel) + 0.5) / vec2(weft_size))"
local RENAME_MAIN = "#define main weft_main\n"
local OPENGL_NAMES = "#define gl_VertexID gl_VertexIndex\n#define gl_InstanceID gl_InstanceIndex\n"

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

---Makes a fragment shader sample as a compute shader does. Some shadow samplers have no textureLod.
---@return string
local function level_zero()
  local lines = {}
  local form = "%s weft_texture(%s s, vec%d p) { return %s; }\n"
  for _, prefix in ipairs { "", "i", "u" } do
    for _, kind in ipairs { { "2D", 2 }, { "2DArray", 3 }, { "3D", 3 }, { "Cube", 3 }, { "CubeArray", 4 } } do
      local sampler = prefix .. "sampler" .. kind[1]
      lines[#lines + 1] = form:format(prefix .. "vec4", sampler, kind[2], "textureLod(s, p, 0.0)")
    end
  end
  return table.concat(lines)
    .. form:format("float", "sampler2DShadow", 3, "textureLod(s, p, 0.0)")
    .. form:format("float", "sampler2DArrayShadow", 4, "textureGrad(s, p, vec2(0), vec2(0))")
    .. form:format("float", "samplerCubeShadow", 4, "textureGrad(s, p, vec3(0), vec3(0))")
    .. "#define texture(s, p) weft_texture(s, p)\n"
    .. "#define textureOffset(s, p, o) textureLodOffset(s, p, 0.0, o)\n"
    .. "#define textureProj(s, p) textureProjLod(s, p, 0.0)\n"
    .. "#define textureProjOffset(s, p, o) textureProjLodOffset(s, p, 0.0, o)\n"
end
local LEVEL_ZERO = level_zero()

---@param units weft.glsl.Units
---@return weft.glsl.Wrappers
function wrappers.compute(units)
  local wrapper = { stage = "compute", unit = units.compute, entry = "main" }
  if not units.compute.has_local_size then
    wrapper.before = FREE_SHAPE .. RENAME_MAIN
    wrapper.after = ("void main() { %s weft_main(); }"):format(IN_BOUNDS)
  end
  return { compute = wrapper }
end

---@param unit weft.glsl.Unit
local function check_filter(unit)
  local shade = unit.shade
  if unit.spirv then
    place.fail(unit.origin, "unsupported", "a filter needs GLSL; run SPIR-V with g:compute or g:render")
  elseif shade and (shade.type:find "^[iu]?vec[23]$" or shade.type == "float" or shade.type == "void") then
    place.fail(shade, "shader", "shade returns %s; a filter needs %s", shade.type, SIGNATURES.shade)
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
  local image = ("%swriteonly uniform %simage%s weft_target;\n"):format(
    target.qualifier and ("layout(%s) "):format(target.qualifier) or "",
    prefix,
    solid and "3D" or "2D"
  )
  local texel = solid and "ivec3(gl_GlobalInvocationID)" or "ivec2(gl_GlobalInvocationID)"
  local wrapper = {
    stage = "compute",
    unit = unit,
    entry = "shade",
    before = FREE_SHAPE
      .. image
      .. "ivec2 weft_pixel = ivec2(gl_GlobalInvocationID);\n"
      .. (solid and "int weft_slice = int(gl_GlobalInvocationID.z);\n" or ""),
    after = ("void main() { %s imageStore(weft_target, %s, %svec4(%s)); }"):format(
      IN_BOUNDS,
      texel,
      prefix,
      SHADE
    ),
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
    before = LEVEL_ZERO
      .. "ivec2 weft_pixel = ivec2(gl_FragCoord);\n"
      .. (target.depth and "" or ("out %s weft_target;\n"):format(vector)),
    after = target.depth and ("void main() { gl_FragDepth = vec4(%s).r; }"):format(SHADE)
      or ("void main() { weft_target = %s(%s); }"):format(vector, SHADE),
  }
  return { vertex = FULL_SCREEN, fragment = wrapper }
end

---@param unit weft.glsl.Unit
---@param name string
---@return boolean
local function declares(unit, name)
  for _, declaration in ipairs(unit.declarations) do
    if declaration.name == name then
      return true
    end
  end
  return false
end

---@param units weft.glsl.Units
---@param request weft.glsl.Request
---@return weft.glsl.Wrappers
function wrappers.render(units, request)
  local stages = { vertex = FULL_SCREEN }
  if units.vertex then
    stages.vertex = { stage = "vertex", unit = units.vertex, entry = "main", before = OPENGL_NAMES }
    if request.topology == "points" then
      stages.vertex.before = OPENGL_NAMES .. RENAME_MAIN
      stages.vertex.after = "void main() { gl_PointSize = 1.0; weft_main(); }"
    end
    for _, given in ipairs(request.meshes and meshes.VERTEX or {}) do
      stages.vertex.before = stages.vertex.before
        .. (declares(units.vertex, given[1]) and "" or ("%s %s;\n"):format(given[2], given[1]))
    end
  end
  if units.fragment then
    local needs_uv = not units.vertex and not declares(units.fragment, "uv")
    stages.fragment = {
      stage = "fragment",
      unit = units.fragment,
      entry = "main",
      before = needs_uv and "in vec2 uv;\n" or meshes.FRAGMENT[request.meshes],
    }
  end
  return stages
end

---@param text string
---@param word string
---@return boolean
local function mentions(text, word)
  local from, to = text:find(word, 1, true)
  while from and to do
    if text:find("^%s*%(", to + 1) and not text:find("^[%w_]", from - 1) then
      return true
    end
    from, to = text:find(word, to + 1, true)
  end
  return false
end

---@param text string
---@return boolean
local function has_unclosed_brace(text)
  local depth = 0
  for brace in text:gmatch "[{}]" do
    depth = brace == "{" and depth + 1 or math.max(depth - 1, 0)
  end
  return depth > 0
end

---The whole text of one stage.
---@param wrapper weft.glsl.Wrapper
---@param macros string
---@param text_of fun(unit: weft.glsl.Unit): string
---@return string
function wrappers.assemble(wrapper, macros, text_of)
  local unit = wrapper.unit
  if not unit then
    return "#version 460\n" .. wrapper.before
  elseif unit.spirv then
    return unit.spirv
  end
  local text = unit.webgl and webgl.adapt(text_of(unit), unit.origin) or text_of(unit)
  text = unit.tables and tables.declare(text, unit.tables) or text
  -- With an #error in it, the compiler has the better message.
  if not mentions(text, wrapper.entry) and not text:find("#error", 1, true) then
    place.fail(
      unit.origin,
      "shader",
      "this shader has no %s; add %s",
      wrapper.entry,
      SIGNATURES[wrapper.entry]
    )
  end
  local start = place.directive(unit.origin.file, unit.origin.line)
  local caller = unit.shade and place.directive(unit.shade.file, unit.shade.line) or start
  -- After an unclosed brace, the compiler would blame Weft's text and not the early end of the user's.
  local unclosed = wrapper.after and not unit.hidden_braces and has_unclosed_brace(text)
  return table.concat {
    "#version 460\n",
    (unit.webgl or unit.tables) and "#extension GL_EXT_null_initializer : enable\n" or "",
    unit.webgl and "" or table.concat(unit.extensions),
    start,
    uniforms.BUILT_IN,
    wrapper.before or "",
    legacy(unit.webgl and 300 or unit.version, wrapper.stage, text),
    start,
    macros,
    text,
    wrapper.after and not unclosed and "\n#undef main" .. caller .. wrapper.after or "",
  }
end

return wrappers
