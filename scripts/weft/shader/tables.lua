-- Function tables. Each entry is a module of its own, which is linked in once for each level of the table,
-- and a switch in the shader's module calls them.
local entries = require "weft.shader.entries"
local merge = require "weft.shader.merge"
local modules = require "weft.shader.modules"
local place = require "weft.shader.place"
local scopes_of = require("weft.shader.scopes").of
local signature = require "weft.shader.signature"
local statements = require "weft.shader.statements"

local tables = {}

---@class weft.glsl.Table
---@field name string
---@field text string its signature as it was given
---@field origin weft.glsl.Place
---@field depth integer
---@field entries weft.glsl.Source[]

---A table as one stage has it.
---@class weft.glsl.Linked: weft.glsl.Signature
---@field table weft.glsl.Table
---@field offset integer the scope of its first entry, less one

---@class weft.glsl.Module
---@field glsl string
---@field symbols weft.glsl.Symbol[]

---What a table is called `level` calls deep in itself.
---@param owner weft.glsl.Table
---@param level integer
---@return string
local function caller_name(owner, level)
  return level == 0 and owner.name or ("weft_call_%s_%d"):format(owner.name, level)
end

---@param role "entry"|"start" its function, or the initialisers of its globals
---@param scope integer
---@param level integer
---@return string
local function link_name(role, scope, level)
  return ("weft_%s_%d_%d"):format(role, scope, level)
end

---@param owner weft.glsl.Table
---@return integer
local function last_level(owner)
  return owner.depth > 0 and owner.depth + 1 or 0
end

---@param linked weft.glsl.Linked
---@param level integer
---@return string
local function caller_head(linked, level)
  local parameters = signature.parameters(linked)
  local name = caller_name(linked.table, level)
  return ("%s %s(highp uint weft_index%s%s)"):format(
    linked.result,
    name,
    parameters ~= "" and ", " or "",
    parameters
  )
end

---An index out of range, or a call too deep, gives zero. No case returns: Mesa would nest all that follow in
---an `else`, and lavapipe goes wrong past 80 levels of those.
---@param linked weft.glsl.Linked
---@param level integer
---@param symbols weft.glsl.Symbol[] gains its imports
---@return string
local function switch(linked, level, symbols)
  local has_result = linked.result ~= "void"
  local stubs, lines = {}, { caller_head(linked, level) .. " {" }
  lines[#lines + 1] = has_result and linked.result .. " weft_result = {};" or nil
  lines[#lines + 1] = "switch (weft_index) {"
  local parameters, arguments = signature.parameters(linked), signature.arguments(linked)
  local form = has_result and "case %du: weft_result = %s(%s); break;" or "case %du: %s(%s); break;"
  for index = 1, level <= linked.table.depth and #linked.table.entries or 0 do
    local name = link_name("entry", linked.offset + index, level)
    stubs[index] = ("%s %s(%s)%s"):format(linked.result, name, parameters, modules.stub(linked.result))
    lines[#lines + 1] = form:format(index - 1, name, arguments)
    table.insert(symbols, { name = name, link_name = name, imported = true })
  end
  lines[#lines + 1] = "default:"
  for index, parameter in ipairs(linked.parameters) do
    local type = parameter:match "^out (.*)"
    lines[#lines + 1] = type and ("{ %s weft_none = {}; weft_argument%d = weft_none; }"):format(type, index)
  end
  lines[#lines + 1] = has_result and "break; } return weft_result; }" or "break; } }"
  return table.concat(stubs, " ") .. table.concat(lines, " ")
end

---Declares a table just after the last of the types and constants that it needs.
---@param list weft.glsl.Statement[]
---@param linked weft.glsl.Linked
local function declare(list, linked)
  local words, after = {}, 0
  for word in signature.show(linked, " "):gmatch "[%a_][%w_]*" do
    words[word] = true
  end
  for index, statement in ipairs(list) do
    for _, name in ipairs(statement.entry == 0 and statement.names or {}) do
      after = words[name] and index or after
      words[name] = nil
    end
  end
  local origin = linked.table.origin
  local prototype = place.directive(origin.file, origin.line) .. caller_head(linked, 0) .. ";"
  local statement = statements.split(prototype)[1]
  statement.is_table = true
  table.insert(list, after + 1, statement)
end

---@param scopes weft.glsl.Scopes
---@param scope integer
---@return boolean whether the entry has globals that must be initialised
local function has_start(scopes, scope)
  for _, statement in ipairs(scopes.owned[scope]) do
    for _, variable in ipairs(statement.is_constant and {} or statement.variables) do
      if variable.equals then
        return true
      end
    end
  end
  return false
end

---The shader's module, as the entries add to it.
---@class weft.glsl.Caller
---@field symbols weft.glsl.Symbol[]
---@field exported table<string, true>
---@field starts string[] the functions that initialise entries' globals

---@param caller weft.glsl.Caller
---@param import weft.glsl.Symbol
local function export(caller, import)
  if not caller.exported[import.link_name] then
    caller.exported[import.link_name] = true
    table.insert(caller.symbols, { name = import.link_name, link_name = import.link_name })
  end
end

---The symbols of an entry at one level, at which its own table is that of the next.
---@param caller weft.glsl.Caller
---@param imports weft.glsl.Symbol[]
---@param owner weft.glsl.Table
---@param scope integer
---@param level integer
---@return weft.glsl.Symbol[]
local function symbols_at(caller, imports, owner, scope, level)
  local symbols = {
    { name = entries.FUNCTION, link_name = link_name("entry", scope, level) },
    { name = "main", link_name = link_name("start", scope, level) },
  }
  for _, import in ipairs(imports) do
    local name = import.link_name == owner.name and caller_name(owner, level + 1) or import.link_name
    table.insert(symbols, { name = import.name, link_name = name, imported = true })
    export(caller, symbols[#symbols])
  end
  return symbols
end

---The entries' globals are initialised after the shader's, as the last of those.
---@param caller weft.glsl.Caller
---@return string
local function starting_code(caller)
  local stubs, calls = {}, {}
  for index, name in ipairs(caller.starts) do
    stubs[index] = ("void %s()%s"):format(name, modules.stub "void")
    calls[index] = name .. "();"
    table.insert(caller.symbols, { name = name, link_name = name, imported = true })
  end
  local form = "%s bool weft_start() { %s return true; } bool weft_started = weft_start();"
  return form:format(table.concat(stubs, " "), table.concat(calls, " "))
end

---The preprocessor has replaced the macros in each signature, which follows the entries as a prototype.
---@param unit weft.glsl.Unit
---@param list weft.glsl.Statement[] loses those prototypes
---@return weft.glsl.Linked[] tables
---@return weft.glsl.Linked[] owners by scope
local function read_tables(unit, list)
  local found, owners = {}, {}
  for index = #list, 1, -1 do
    local statement = list[index]
    local number = statement.function_at and tonumber(statement.names[1]:match "^weft_signature_(%d+)$")
    if number then
      found[number] =
        signature.read(statement.tokens, statement.first, statement.function_at --[[@as integer]])
      table.remove(list, index)
    end
  end
  for number, owner in ipairs(unit.tables) do
    local linked = found[number]
    if not linked then
      -- Then the last statement has swallowed the rest of the text.
      place.fail(list[#list], "shader", "this declaration leaves a brace or a bracket open")
    end
    linked.table = owner
    linked.offset = #owners
    for _ in ipairs(owner.entries) do
      owners[#owners + 1] = linked
    end
  end
  return found, owners
end

---@param unit weft.glsl.Unit
---@param header string the #version and the extensions
---@param body string the rest of the stage, with the entries in it
---@return weft.glsl.Module[] the shader's first
function tables.modules(unit, header, body)
  header = header .. "\n" .. modules.PRELUDE
  local list = statements.split(body)
  local found, owners = read_tables(unit, list)
  list = entries.adopt(list, owners, unit.gathered.files)
  local reserved = { [entries.FUNCTION] = true }
  for _, linked in ipairs(found) do
    declare(list, linked)
    reserved[linked.table.name] = true
  end
  local scopes = scopes_of(next(unit.gathered.copies) and merge(list, reserved) or list)
  local code, symbols = modules.write(scopes, 0)
  local caller, made = { symbols = symbols, exported = {}, starts = {} }, { {} }
  for scope, linked in ipairs(owners) do
    local own, imports = modules.write(scopes, scope)
    local glsl = header .. own .. "\nvoid main() {}\n"
    for level = 0, linked.table.depth do
      table.insert(made, { glsl = glsl, symbols = symbols_at(caller, imports, linked.table, scope, level) })
      caller.starts[#caller.starts + 1] = has_start(scopes, scope) and link_name("start", scope, level) or nil
    end
  end
  local pieces = { header, code }
  for _, linked in ipairs(found) do
    pieces[#pieces + 1] = place.directive(linked.table.origin.file, linked.table.origin.line)
    for level = 0, last_level(linked.table) do
      pieces[#pieces + 1] = switch(linked, level, symbols)
    end
  end
  made[1] = { glsl = table.concat(pieces) .. starting_code(caller), symbols = symbols }
  return made
end

return tables
