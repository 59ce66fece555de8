-- Names for a stage's inputs and outputs that are the same with every compiler. dxc names one after its
-- semantic and the others after its member, so each gets a symbol for both.

local varyings = require "weft.shader.hlsl.varyings"

local semantics = {}

---What a mesh draw supplies for each semantic.
local MESH_INPUTS = {
  POSITION = "weft_position",
  NORMAL = "weft_normal",
  TANGENT = "weft_tangent",
  TEXCOORD = "weft_uv",
  TEXCOORD1 = "weft_uv1",
  PREVIOUS_POSITION = "weft_previous_position",
  COLOR = "weft_color",
}

---@param varying weft.hlsl.Varying
---@return string
local function member_name(varying)
  return varying.path:match "[^.]*$"
end

---An input binds by its own name or its semantic, in which a missing number is 0.
---@param input weft.hlsl.Varying
---@return string[]
local function names_of(input)
  local first = input.semantic and input.semantic:match "^(.*%D)0$"
  return { member_name(input), first or input.semantic, first and input.semantic }
end

---In a mesh draw, an input that is bound to no buffer gets what its semantic means.
---@param input weft.hlsl.Varying
---@param request weft.glsl.Request
---@return string
local function bound_name(input, request)
  local names = names_of(input)
  for _, name in ipairs(names) do
    if (request.buffers or {})[name] then
      return name
    end
  end
  return request.meshes and MESH_INPUTS[names[2]] or names[1]
end

---@param unit weft.glsl.Unit
---@param entry string the vertex shader's function
---@param name string
---@return boolean
function semantics.is_input(unit, entry, name)
  local known = {}
  for _, supplied in pairs(MESH_INPUTS) do
    known[supplied] = true
  end
  for _, input in ipairs((varyings.of(unit.hlsl, entry))) do
    for _, each in ipairs(names_of(input)) do
      known[each] = true
    end
  end
  return known[name] or false
end

---The name by which the stages match a varying, as Direct3D does. One with a location goes by that, and so
---does one whose semantic is a macro.
---@param varying weft.hlsl.Varying
---@param code string
---@return string?
local function matched_name(varying, code)
  local written = (varying.written or ""):match "^[%w_]+"
  local is_macro = written and code:find("define%s+" .. written .. "%f[^%w_]")
  return varying.semantic and not varying.is_placed and not is_macro and ":" .. varying.semantic or nil
end

---What the compilers may call a varying, from the surest. A name means the first of these that it is.
---@type (fun(varying: weft.hlsl.Varying): string?)[]
local SPELLINGS = {
  function(varying)
    return varying.path
  end,
  member_name,
  function(varying)
    return varying.written
  end,
  function(varying)
    return varying.semantic
  end,
}

---A name that would get two meanings keeps its own.
---@param symbols weft.glsl.Symbol[]
---@param list weft.hlsl.Varying[]
---@param are_inputs boolean
---@param link_name_of fun(varying: weft.hlsl.Varying): string?
local function add_symbols(symbols, list, are_inputs, link_name_of)
  local meanings, spellings, names = {}, {}, {}
  for _, spell in ipairs(SPELLINGS) do
    for _, varying in ipairs(list) do
      local name = spell(varying)
      if name and not spellings[name] then
        names[#names + 1] = name
        meanings[name], spellings[name] = link_name_of(varying), spell
      elseif name and spellings[name] == spell and meanings[name] ~= link_name_of(varying) then
        meanings[name] = nil
      end
    end
  end
  for _, name in ipairs(names) do
    symbols[#symbols + 1] = meanings[name]
      and { name = name, link_name = meanings[name], imported = are_inputs }
  end
end

---@param varying weft.hlsl.Varying
---@return boolean
local function is_system_value(varying)
  local semantic = varying.semantic or ""
  return semantic:find "^SV_" ~= nil and not semantic:find "^SV_TARGET%d$"
end

---A system value has a symbol in any stage, by which the compiler's process finds one that is unknown.
---@param unit weft.glsl.Unit
---@param stage string
---@param name string of its function
---@param request weft.glsl.Request
---@return weft.glsl.Symbol[]
function semantics.symbols(unit, stage, name, request)
  local symbols, inputs, outputs = {}, varyings.of(unit.hlsl, name)
  local function matched(varying)
    local is_matched = request.has_semantics or is_system_value(varying) or not varying.path:find "]$"
    return is_matched and matched_name(varying, unit.code) or nil
  end
  local function system(varying)
    return is_system_value(varying) and matched(varying) or nil
  end
  local function bound(input)
    return system(input) or bound_name(input, request)
  end
  add_symbols(symbols, inputs, true, stage == "vertex" and bound or matched)
  add_symbols(symbols, stage == "mesh" and {} or outputs, false, stage == "vertex" and matched or system)
  return symbols
end

return semantics
