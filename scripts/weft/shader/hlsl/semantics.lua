-- Names for a stage's inputs and outputs that are the same with every compiler. dxc names one after its
-- semantic and the others after its member, so each gets a symbol for both.

local semantics = {}

---What a mesh draw supplies for each semantic.
local MESH_INPUTS = {
  POSITION = "weft_position",
  NORMAL = "weft_normal",
  TANGENT = "weft_tangent",
  TEXCOORD = "weft_uv",
  COLOR = "weft_color",
}

---@class weft.hlsl.Varying
---@field name string
---@field semantic? string
---@field is_placed boolean it has an attribute, such as [[vk::location(1)]]

---Adds the variables of a declaration, with each struct's members in its place.
---@param list weft.hlsl.Varying[]
---@param declaration weft.hlsl.Declaration
---@param structs table<string, weft.hlsl.Declaration[]>
---@param seen table<table, true> the structs so far
local function flatten(list, declaration, structs, seen)
  local members = structs[declaration.type]
  if not members then
    for _, variable in ipairs(declaration.variables) do
      local is_placed = declaration.has_attribute
      list[#list + 1] = { name = variable.name, semantic = variable.semantic, is_placed = is_placed }
    end
  elseif not seen[members] then
    seen[members] = true
    for _, member in ipairs(members) do
      flatten(list, member, structs, seen)
    end
  end
end

---@param shader weft.hlsl.Shader
---@param name string of a function
---@return weft.hlsl.Varying[] inputs
---@return weft.hlsl.Varying[] outputs
local function interface_of(shader, name)
  local inputs, outputs = {}, {}
  for _, each in ipairs(shader.functions) do
    if each.name == name then
      flatten(outputs, { type = each.type, variables = {} } --[[@as any]], shader.structs, {})
      for _, parameter in ipairs(each.parameters) do
        local modifiers = parameter.modifiers
        flatten(
          modifiers.uniform and {} or modifiers.out and outputs or inputs,
          parameter,
          shader.structs,
          {}
        )
      end
    end
  end
  return inputs, outputs
end

---An input binds by its own name or its semantic, in which a missing number is 0.
---@param input weft.hlsl.Varying
---@return string[]
local function names_of(input)
  local first = input.semantic and input.semantic:match "^(.*%D)0?$"
  return { input.name, first or input.semantic, first and first .. "0" }
end

---In a mesh draw, an input that is not bound gets what its semantic means.
---@param input weft.hlsl.Varying
---@param request weft.glsl.Request
---@return string
local function bound_name(input, request)
  local names = names_of(input)
  for _, name in ipairs(names) do
    if request.bound[name] or request.partly_bound[name] then
      return name
    end
  end
  return request.meshes and MESH_INPUTS[names[2]] or input.name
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
  for _, input in ipairs((interface_of(unit.hlsl, entry))) do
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
  local semantic = not varying.is_placed and varying.semantic
  if semantic and not code:find("define%s+" .. semantic .. "%f[^%w_]") then
    return ":" .. semantic .. (semantic:find "%d$" and "" or "0")
  end
end

---A name that would get two meanings keeps its own.
---@param symbols weft.glsl.Symbol[]
---@param varyings weft.hlsl.Varying[]
---@param are_inputs boolean
---@param link_name_of fun(varying: weft.hlsl.Varying): string?
local function add_symbols(symbols, varyings, are_inputs, link_name_of)
  local meanings, names = {}, {}
  for _, varying in ipairs(varyings) do
    local link_name = link_name_of(varying) or false
    for _, name in ipairs { varying.name, varying.semantic } do
      names[#names + 1] = meanings[name] == nil and name or nil
      meanings[name] = (meanings[name] == nil or meanings[name] == link_name) and link_name
    end
  end
  for _, name in ipairs(names) do
    symbols[#symbols + 1] = meanings[name]
        and { name = name, link_name = meanings[name], imported = are_inputs }
      or nil
  end
end

---@param unit weft.glsl.Unit
---@param stage string
---@param name string of its function
---@param request weft.glsl.Request
---@return weft.glsl.Symbol[]
function semantics.symbols(unit, stage, name, request)
  local symbols, inputs, outputs = {}, interface_of(unit.hlsl, name)
  local function matched(varying)
    return matched_name(varying, unit.code)
  end
  local function bound(input)
    return (input.semantic or ""):find "^SV_" and matched(input) or bound_name(input, request)
  end
  add_symbols(symbols, inputs, true, stage == "vertex" and bound or matched)
  add_symbols(symbols, stage == "vertex" and outputs or {}, false, matched)
  return symbols
end

return semantics
