-- A filter in HLSL or Slang. Its function is wrapped as a fragment shader, which the compiler turns back into
-- a function and links into a filter of GLSL. So it runs as any other does, whatever its target.

local entry = require "weft.shader.hlsl.entry"
local expand = require "weft.shader.expand"
local lexer = require "weft.shader.lexer"
local params = require "weft.base.params"
local place = require "weft.shader.place"

local filter = {}

local CALLER = [[
vec2 weft_in_0; ivec2 weft_in_1, weft_in_2; int weft_in_3; %svec4 weft_out;
void weft_stub() {}
void weft_shade() { weft_stub(); }
%svec4 shade(vec2 uv) {
  weft_in_0 = uv; weft_in_1 = weft_pixel; weft_in_2 = weft_size; weft_in_3 = %s;
  weft_shade();
  return weft_out;
}
]]

local CALLEE = [=[
%s4 weft_main(
  [[vk::location(0)]] float2 weft_in_0 : TEXCOORD0,
  [[vk::location(1)]] nointerpolation int2 weft_in_1 : TEXCOORD1,
  [[vk::location(2)]] nointerpolation int2 weft_in_2 : TEXCOORD2,
  [[vk::location(3)]] nointerpolation int weft_in_3 : TEXCOORD3) : SV_Target {
  weft_pixel = weft_in_1; weft_size = weft_in_2; weft_slice = weft_in_3;
  return %s(weft_in_0);
}]=]

local PREFIXES = { float = "", uint = "u", int = "i" }

filter.ENTRY = "weft_main"
filter.BUILT_INS = "static int2 weft_pixel; static int2 weft_size; static int weft_slice; "

---@param imports_function boolean
---@return weft.glsl.Symbol[]
function filter.symbols(imports_function)
  local symbols = { { name = "weft_shade", link_name = "weft_shade", imported = imports_function } }
  for name in ("weft_in_0 weft_in_1 weft_in_2 weft_in_3 weft_out"):gmatch "%S+" do
    symbols[#symbols + 1] = { name = name, link_name = name, imported = not imports_function }
  end
  return symbols
end

---The GLSL that stands for the filter, with that as its `callee`.
---@param unit weft.glsl.Unit
---@param request weft.glsl.Request
---@param stage string
---@return weft.glsl.Unit
function filter.caller(unit, request, stage)
  local target = request.target or {}
  local prefix, slice = PREFIXES[target.scalar or "float"], target.shape == "3d" and "weft_slice" or "0"
  local text = CALLER:format(prefix, prefix, slice):gsub("\n", " ")
  local source = { text = text, file = unit.origin.file, line = unit.origin.line }
  return params.merge(expand(source, {}, { stage = stage, compiler = request.compiler }), { callee = unit })
end

---A function of another branch, or an overload, may be the one that is called.
---@param unit weft.glsl.Unit
---@param name string
---@param scalar string
local function check_result(unit, name, scalar)
  local short
  for _, each in ipairs(unit.hlsl.functions) do
    if each.name == name and not (each.type == "void" or each.type:find "^%l[%l%d_]+[23]$") then
      return
    end
    short = short or each.name == name and each or nil
  end
  if short then
    place.fail(short, "shader", "%s returns %s, and must return %s4", name, short.type, scalar)
  end
end

---What follows the shader's own text. An error in it is one in the shader's function.
---@param unit weft.glsl.Unit
---@param request weft.glsl.Request
---@return string text of one line
---@return weft.glsl.Place
function filter.callee(unit, request)
  local name = unit.entry or "shade"
  if not lexer.mentions(unit.code, name) then
    local message = "this shader has no %s; add float4 %s(float2 uv), or give it to g:render or g:compute"
    place.fail(unit.origin, "shader", message, name, name)
  end
  local scalar = (request.target or {}).scalar or "float"
  check_result(unit, name, scalar)
  local text = CALLEE:format(scalar, name)
  return text:gsub("%s+", " "), entry.named(unit, name) or unit.origin
end

return filter
