-- The includes that a table's entries cannot share because of a name: one that an entry is to supply, or one
-- that another file defines too. This is read from preprocessed code.
local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"
local signature = require "weft.shader.signature"
local statements = require "weft.shader.statements"

---@class weft.glsl.Names
---@field shared table<string, table<string, true>> the forms in which each name is defined for all entries
---@field own table<string, true> declared in an entry's own file
---@field copied table<string, true> declared in an include that entries do not share
---@field tables table<string, true>

local BEFORE_VALUE = lexer.set_of "return else case do"

---@param result weft.glsl.Preprocessed
---@return weft.glsl.Statement[] with the numbers of their files in place of the paths
local function numbered_statements(result)
  local pieces = {}
  for index, mark in ipairs(result.marks) do
    local after = result.marks[index + 1]
    table.insert(pieces, statements.entry_mark(mark.entry) .. place.directive(tostring(mark.number), 1))
    table.insert(pieces, result.code:sub(mark.at, after and after.at - 1))
  end
  return statements.split(table.concat(pieces))
end

---The words of a statement, without members and the names that it declares itself, such as parameters.
---@param statement weft.glsl.Statement
---@return table<string, true>
local function free_words(statement)
  local tokens, words, declared, depth = statement.tokens, {}, {}, 0
  for at = statement.first, statement.last, 2 do
    local word, before = tokens[at], at > statement.first and tokens[at - 2] or ""
    depth = depth + (word == "(" and 1 or word == ")" and -1 or 0)
    local follows_type = before == "]" or lexer.is_name(before) and not BEFORE_VALUE[before]
    local is_type = lexer.is_name(tokens[at + 2]) and at < statement.last
    if not is_type and (follows_type or before == "," and depth == 0) then
      declared[word] = true
    elseif before ~= "." and not declared[word] then
      words[word] = true
    end
  end
  return words
end

---Notes what a statement defines for all entries.
---@param names weft.glsl.Names
---@param statement weft.glsl.Statement
---@return boolean whether something else defines it already
local function define(names, statement)
  local is_prototype = statement.function_at and not statement.body
  local form = statement.function_at and signature.overload(statement) or "value"
  local clashes = false
  for _, name in ipairs(is_prototype and {} or statement.names) do
    local forms = names.shared[name]
    clashes = clashes or forms ~= nil and (forms[form] or forms.value or form == "value")
    names.shared[name] = forms or {}
    names.shared[name][form] = true
  end
  return clashes and not statement.is_interface
end

---@param names weft.glsl.Names
---@param statement weft.glsl.Statement
---@return boolean
local function needs_an_entry(names, statement)
  if statement.body and names.tables[statement.names[1]] then
    return true
  end
  for word in pairs(free_words(statement)) do
    if not names.tables[word] and (names.copied[word] or names.own[word] and not names.shared[word]) then
      return true
    end
  end
  return false
end

---@param set table<string, true>
---@param statement weft.glsl.Statement
local function add_names(set, statement)
  for _, name in ipairs(statement.is_interface and {} or statement.names) do
    set[name] = true
  end
end

---@param names weft.glsl.Names
---@param included table<integer, weft.glsl.Statement[]> the shared includes' statements, by file
---@param found table<integer, true>
---@param number integer
local function unshare(names, included, found, number)
  found[number] = true
  for _, statement in ipairs(included[number]) do
    add_names(names.copied, statement)
  end
end

---@param gathered weft.glsl.Gathered
---@param result weft.glsl.Preprocessed
---@param tables weft.glsl.Table[]
---@return table<integer, true> by the files' numbers
local function dependent(gathered, result, tables)
  local names = { shared = {}, own = {}, copied = {}, tables = {} }
  for _, owner in ipairs(tables) do
    names.tables[owner.name] = true
  end
  local included, in_order, clashing, found = {}, {}, {}, {}
  for _, statement in ipairs(numbered_statements(result)) do
    local number = tonumber(statement.file) --[[@as integer]]
    if statement.entry > 0 and not statement.is_interface then
      add_names(number >= gathered.first_copy and names.copied or names.own, statement)
    else
      clashing[statement] = define(names, statement)
    end
    if result.shared_by_entries[number] then
      included[number] = included[number] or {}
      table.insert(included[number], statement)
      table.insert(in_order, statement)
    end
  end
  for _, statement in ipairs(in_order) do
    local number = tonumber(statement.file) --[[@as integer]]
    if not found[number] and (clashing[statement] or needs_an_entry(names, statement)) then
      unshare(names, included, found, number)
    end
  end
  return found
end

return dependent
