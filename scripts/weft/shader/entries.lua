-- Finds the function that each entry of a table defines, and gives it the name by which it is linked.
local place = require "weft.shader.place"
local signature = require "weft.shader.signature"
local statements = require "weft.shader.statements"

local entries = {}

---What an entry's function is called in its own module, where the table's name stands for the table.
entries.FUNCTION = "weft_entry"

---@param statement weft.glsl.Statement
---@param linked weft.glsl.Linked
---@return boolean
local function is_namesake(statement, linked)
  return statement.function_at ~= nil and statement.names[1] == linked.table.name
end

---@param namesake weft.glsl.Statement
---@return string
local function head_of(namesake)
  local read = signature.read(namesake.tokens, namesake.first, namesake.function_at --[[@as integer]])
  return signature.show(read, namesake.names[1])
end

---The statements in which an entry's function is looked for. An include may define it. But if the entry does
---that itself, a function of that name in its includes is just another.
---@param own weft.glsl.Statement[] an entry's, with those of its copies
---@param linked weft.glsl.Linked
---@return weft.glsl.Statement[]
local function searched(own, linked)
  local in_file, defines_itself = {}, false
  for _, statement in ipairs(own) do
    if not statement.is_included then
      table.insert(in_file, statement)
      defines_itself = defines_itself or is_namesake(statement, linked)
    end
  end
  return defines_itself and in_file or own
end

---@param list weft.glsl.Statement[]
---@param linked weft.glsl.Linked
---@return weft.glsl.Statement? definition of the function that the table calls for
---@return weft.glsl.Statement? other the first of its name that has another signature
local function find_function(list, linked)
  local wanted, definition, other = signature.show(linked, linked.table.name), nil, nil
  for _, statement in ipairs(list) do
    if is_namesake(statement, linked) and head_of(statement) ~= wanted then
      other = other or statement
    elseif is_namesake(statement, linked) and statement.body then
      definition = statement
    end
  end
  return definition, other
end

---@param linked weft.glsl.Linked
---@param other? weft.glsl.Statement
---@param file weft.glsl.File the entry's
local function refuse_missing(linked, other, file)
  local wanted = signature.show(linked, linked.table.name)
  if other then
    local at = statements.place_of(other, other.function_at --[[@as integer]])
    place.fail(at, "shader", "this is `%s`, but its table calls for `%s`", head_of(other), wanted)
  end
  place.fail({ file = file.path, line = file.line }, "shader", "this entry does not define `%s`", wanted)
end

---A `const` parameter is passed otherwise than the switch expects, and means the same without.
---@param namesake weft.glsl.Statement
local function rename(namesake)
  local tokens, at = namesake.tokens, namesake.function_at --[[@as integer]]
  for inner = at, namesake.body or namesake.last, 2 do
    tokens[inner] = tokens[inner] == "const" and "" or tokens[inner]
  end
  tokens[at] = entries.FUNCTION
  namesake.names[1] = entries.FUNCTION
end

---@param statement weft.glsl.Statement
---@param owner weft.glsl.Table
local function refuse_recursion(statement, owner)
  for at = statement.first, statement.last, 2 do
    if statement.tokens[at] == owner.name and statement.tokens[at + 2] == "(" then
      local message = 'to call itself, the table "%s" needs a `depth`'
      place.fail(statements.place_of(statement, at), "shader", message, owner.name)
    end
  end
end

---@param list weft.glsl.Statement[]
---@param linked weft.glsl.Linked
local function rename_all(list, linked)
  for _, statement in ipairs(list) do
    if is_namesake(statement, linked) then
      rename(statement)
    end
    if linked.table.depth == 0 then
      refuse_recursion(statement, linked.table)
    end
  end
end

---Overloads may call one another, so they keep their name, and this function calls the right one.
---@param definition weft.glsl.Statement
---@param linked weft.glsl.Linked
---@return weft.glsl.Statement
local function forwarder(definition, linked)
  local head = ("%s %s(%s)"):format(linked.result, entries.FUNCTION, signature.parameters(linked))
  local call = ("%s(%s)"):format(linked.table.name, signature.arguments(linked))
  local body = (linked.result == "void" and " { %s; }" or " { return %s; }"):format(call)
  local start = statements.entry_mark(definition.entry) .. place.directive(definition.file, definition.line)
  return statements.split(start .. head .. body)[1]
end

---@param list weft.glsl.Statement[]
---@param files weft.glsl.File[]
---@return table<integer, weft.glsl.Statement[]> by scope
local function by_entry(list, files)
  local owned = {}
  for _, statement in ipairs(list) do
    if statement.entry > 0 then
      statement.is_included = statement.file ~= files[statement.entry + 1].path
      owned[statement.entry] = owned[statement.entry] or {}
      table.insert(owned[statement.entry], statement)
    end
  end
  return owned
end

---@param list weft.glsl.Statement[]
---@param owners weft.glsl.Linked[] by scope
---@param files weft.glsl.File[] the shader's, and then each entry's
---@return weft.glsl.Statement[] in which each entry defines entries.FUNCTION
function entries.adopt(list, owners, files)
  local owned, followers = by_entry(list, files), {}
  for scope, linked in ipairs(owners) do
    local own = searched(owned[scope] or {}, linked)
    local definition, other = find_function(own, linked)
    if not definition then
      refuse_missing(linked, other, files[scope + 1])
    elseif other then
      followers[definition] = forwarder(definition, linked)
    else
      rename_all(own, linked)
    end
  end
  local adopted = {}
  for _, statement in ipairs(list) do
    table.insert(adopted, statement)
    adopted[#adopted + 1] = followers[statement]
  end
  return adopted
end

return entries
