-- Gives each unsized array of samplers, images or blocks a specialization constant for its length, which the
-- core sets to that of the list. Left unsized, the compiler would want an extension to index it, would cut it
-- short at its highest constant index, and would have no `.length()`.

local lists = {}

-- glslang allows ids below 2,047, and shaders count theirs from 0.
local LAST_ID = 2046

-- It has only to be above any constant index.
local DEFAULT_LENGTH = 1000000

-- What stands before the name of a block's instance, and of any other variable.
local BEFORE = { block = "}%s*", other = "%f[%w_]uniform%f[^%w_][^;{}]-%f[%w_]" }

---@param text string a stage's, in which each loose uniform has a declaration to itself
---@param declarations weft.glsl.Declaration[]
---@param ids table<string|integer, integer|string> between names and numbers, for all of a program's stages
---@return string
function lists.give_lengths(text, declarations, ids)
  local constants = {}
  for _, declaration in ipairs(declarations) do
    local name = declaration.name
    if declaration.is_list and not constants[name] then
      if not ids[name] then
        ids[#ids + 1] = name
        ids[name] = #ids
      end
      local length = "weft_length_" .. ids[name]
      local pattern = ("(%s%s%%s*%%[)(%%s*%%])"):format(BEFORE[declaration.kind] or BEFORE.other, name)
      text = text:gsub(pattern, "%1" .. length .. "%2")
      constants[name] = true
      constants[#constants + 1] = ("layout(constant_id = %d) const int %s = %d; "):format(
        LAST_ID + 1 - ids[name],
        length,
        DEFAULT_LENGTH
      )
    end
  end
  return constants[1] and table.concat(constants) .. text or text
end

return lists
