-- The inputs and outputs of a function, one for each member of a struct and each element of an array, with
-- the semantics that Direct3D gives them.

local varyings = {}

---@class weft.hlsl.Varying
---@field path string from the parameter down, such as "input.taps[1]"
---@field semantic? string in capitals, and with its number
---@field written? string the semantic in the source, with this one's subscripts
---@field is_placed boolean it has an attribute, such as [[vk::location(1)]]

---A semantic that numbers all the varyings under it in turn.
---@class weft.hlsl.Numbering
---@field stem string
---@field number integer the next

---@class weft.hlsl.Flattener
---@field list weft.hlsl.Varying[]
---@field structs table<string, weft.hlsl.Declaration[]>
---@field open table<table, true> the structs that it is within
---@field steps integer left to take
local Flattener = {}
Flattener.__index = Flattener

-- No stage has more varyings. It also stands for a length that only the compiler knows.
local MOST_ELEMENTS = 32

-- Bounds the work on structs that multiply.
local MOST_STEPS = 4096

---@param semantic? string
---@return weft.hlsl.Numbering?
local function numbering_of(semantic)
  local stem, digits = (semantic or ""):match "^(.*%D)(%d*)$"
  return stem and { stem = stem, number = math.tointeger(tonumber(digits)) or 0 }
end

---@param array string such as "[2][3]", or empty
---@return string[] subscripts of each element; just "" where there is no array
local function subscripts_of(array)
  local list = { "" }
  for size in array:gmatch "%b[]" do
    local length, longer = tonumber(size:match "^%[ ?(%d+) ?%]$") or MOST_ELEMENTS, {}
    for at = 0, math.min(#list * length, MOST_ELEMENTS ^ 2) - 1 do
      longer[at + 1] = ("%s[%d]"):format(list[at // length + 1], at % length)
    end
    list = longer
  end
  return list
end

---A matrix takes a number for each of its columns, or its rows if it is row_major.
---@param declaration weft.hlsl.Declaration
---@return integer
local function numbers_taken(declaration)
  local rows, columns = declaration.type:match "(%d)x(%d)$"
  return tonumber(declaration.modifiers.row_major and rows or columns)
    or declaration.type == "matrix" and 4
    or 1 --[[@as integer]]
end

---@param declaration weft.hlsl.Declaration
---@param prefix string of its variables' paths
---@param outer? weft.hlsl.Numbering which takes the place of their own semantics
---@param own table<weft.hlsl.Variable, weft.hlsl.Numbering> these go on through an array of structs
function Flattener:add(declaration, prefix, outer, own)
  local members = self.structs[declaration.type]
  for _, variable in ipairs(not self.open[members] and declaration.variables or {}) do
    own[variable] = own[variable] or numbering_of(variable.semantic)
    local numbering, inner = outer or own[variable], {}
    for _, subscripts in ipairs(self.steps > 0 and subscripts_of(variable.array) or {}) do
      local path = prefix .. variable.name .. subscripts
      self.steps = self.steps - 1
      if members then
        self:add_members(members, path == "" and "" or path .. ".", numbering, inner)
      else
        table.insert(self.list, {
          path = path,
          semantic = numbering and numbering.stem .. numbering.number,
          written = not outer and variable.semantic and variable.semantic .. subscripts or nil,
          is_placed = declaration.has_attribute,
        })
        if numbering then
          numbering.number = numbering.number + numbers_taken(declaration)
        end
      end
    end
  end
end

---@param members weft.hlsl.Declaration[]
---@param prefix string
---@param outer? weft.hlsl.Numbering
---@param own table<weft.hlsl.Variable, weft.hlsl.Numbering>
function Flattener:add_members(members, prefix, outer, own)
  self.open[members] = true
  for _, member in ipairs(members) do
    self:add(member, prefix, outer, own)
  end
  self.open[members] = nil
end

---What a function returns, as a declaration. glslang has a name for that, unless it is a struct.
---@param entry weft.hlsl.Function
---@param is_struct boolean
---@return weft.hlsl.Declaration
local function result_of(entry, is_struct)
  local variable = { name = is_struct and "" or "@entryPointOutput", array = "", semantic = entry.semantic }
  local is_placed = entry.attributes:find "vk::location" ~= nil
  local result = { type = entry.type, modifiers = {}, variables = { variable }, has_attribute = is_placed }
  return result --[[@as any]]
end

---@param shader weft.hlsl.Shader
---@return weft.hlsl.Flattener
local function new_flattener(shader)
  return setmetatable({ list = {}, structs = shader.structs, open = {}, steps = MOST_STEPS }, Flattener)
end

---@param shader weft.hlsl.Shader
---@param name string of a function
---@return weft.hlsl.Varying[] inputs
---@return weft.hlsl.Varying[] outputs
function varyings.of(shader, name)
  local inputs, outputs = new_flattener(shader), new_flattener(shader)
  for _, each in ipairs(shader.functions) do
    if each.name == name then
      outputs:add(result_of(each, shader.structs[each.type] ~= nil), "", nil, {})
      for _, parameter in ipairs(each.parameters) do
        local modifiers = parameter.modifiers
        if modifiers.out or modifiers.inout then
          outputs:add(parameter, "", nil, {})
        end
        if not modifiers.uniform and (modifiers["in"] or not modifiers.out) then
          inputs:add(parameter, "", nil, {})
        end
      end
    end
  end
  return inputs.list, outputs.list
end

return varyings
