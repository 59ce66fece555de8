-- The includes that a table's entries cannot share because of a name: one that an entry is to supply, or one
-- that another file defines too. This is read from preprocessed code.
local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"
local signature = require "weft.shader.signature"
local statements = require "weft.shader.statements"

---@class weft.glsl.Names
---@field shared table<string, table<string, true>> the forms in which each name is defined for all entries
---@field definers table<string, table<integer, true>> the files that define each of those
---@field own table<string, table<integer, true>> the entries' files that declare each name
---@field inclusions weft.glsl.Inclusions
---@field copied table<string, true> declared in an include that entries do not share
---@field tables table<string, true>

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
    local is_type = lexer.is_name(tokens[at + 2]) and at < statement.last
    if not is_type and (lexer.follows_type(tokens, at) or before == "," and depth == 0) then
      declared[word] = true
    elseif before ~= "." and not declared[word] then
      words[word] = true
    end
  end
  -- A prototype asks for its function.
  if statement.function_at and not statement.body then
    words[statement.names[1]] = true
  end
  return words
end

---@param statement weft.glsl.Statement
---@return integer
local function file_of(statement)
  return tonumber(statement.file) --[[@as integer]]
end

---@param files table<string, table<integer, true>>
---@param name string
---@param statement weft.glsl.Statement
local function add_file(files, name, statement)
  files[name] = files[name] or {}
  files[name][file_of(statement)] = true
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
    add_file(names.definers, name, statement)
  end
  return clashes
end

---Whether an entry that includes the file declares the word, and has it from nowhere else.
---@param names weft.glsl.Names
---@param number integer
---@param word string
---@return boolean
local function is_supplied(names, number, word)
  for entry in pairs(names.own[word] or {}) do
    local supplies = names.inclusions[entry][number] ~= nil
    for definer in pairs(supplies and names.definers[word] or {}) do
      supplies = supplies and not names.inclusions[1][definer] and not names.inclusions[entry][definer]
    end
    if supplies then
      return true
    end
  end
  return false
end

---Whether an entry that includes the file has no function of its own for any table.
---@param names weft.glsl.Names
---@param number integer
---@return boolean
local function serves_as_entry(names, number)
  for entry = 2, #names.inclusions do
    local has_function = false
    for name in pairs(names.tables) do
      has_function = has_function or (names.own[name] or {})[entry] ~= nil
    end
    if names.inclusions[entry][number] and not has_function then
      return true
    end
  end
  return false
end

---@param names weft.glsl.Names
---@param statement weft.glsl.Statement
---@return boolean
local function needs_an_entry(names, statement)
  if statement.body and names.tables[statement.names[1]] and serves_as_entry(names, file_of(statement)) then
    return true
  end
  for word in pairs(free_words(statement)) do
    if not names.tables[word] and (names.copied[word] or is_supplied(names, file_of(statement), word)) then
      return true
    end
  end
  return false
end

---@param names weft.glsl.Names
---@param statement weft.glsl.Statement of a file that is copied
local function add_copied(names, statement)
  for _, name in ipairs(statement.is_interface and {} or statement.names) do
    names.copied[name] = true
  end
end

---@param names weft.glsl.Names
---@param list weft.glsl.Statement[]
---@param first_copy integer
---@return table<weft.glsl.Statement, boolean> those that define something for the second time
local function survey(names, list, first_copy)
  local clashing, others = {}, {}
  -- A uniform or a buffer is shared wherever it stands, so it is the other thing of its name that gives way.
  for _, statement in ipairs(list) do
    if statement.is_interface then
      define(names, statement)
    else
      table.insert(others, statement)
    end
  end
  for _, statement in ipairs(others) do
    if statement.entry == 0 then
      clashing[statement] = define(names, statement)
    elseif file_of(statement) >= first_copy then
      add_copied(names, statement)
    else
      for _, name in ipairs(statement.names) do
        add_file(names.own, name, statement)
      end
    end
  end
  return clashing
end

---@param gathered weft.glsl.Gathered
---@param result weft.glsl.Preprocessed
---@param inclusions weft.glsl.Inclusions
---@param tables table<string, true> their names
---@return table<integer, true> by the files' numbers
local function dependent(gathered, result, inclusions, tables)
  local names =
    { shared = {}, definers = {}, own = {}, copied = {}, inclusions = inclusions, tables = tables }
  local list, found = numbered_statements(result), {}
  local clashing = survey(names, list, gathered.first_copy)
  for _, statement in ipairs(list) do
    local number = file_of(statement)
    if result.shared_by_entries[number] then
      found[number] = found[number] or clashing[statement] or needs_an_entry(names, statement) or nil
      if found[number] then
        add_copied(names, statement)
      end
    end
  end
  return found
end

return dependent
