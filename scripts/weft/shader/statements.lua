-- The declarations outside any function, in preprocessed GLSL: what each declares, and where it stands.

local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"

local is_name, skip_to = lexer.is_name, lexer.skip_to

---@class weft.glsl.Variable
---@field at integer the token of its name
---@field equals? integer the token that starts its initialiser
---@field stop? integer the token after that

---@class weft.glsl.Statement: weft.glsl.Place
---@field tokens weft.glsl.Tokens of the whole text
---@field first integer
---@field last integer
---@field entry integer the table entry in whose own file it stands; else 0
---@field names string[] the global names that it declares
---@field members table<integer, true> the tokens that name members of its structs and blocks
---@field variables weft.glsl.Variable[]
---@field is_constant? boolean
---@field is_interface? boolean it declares a uniform, a buffer, an input or an output
---@field was_uniform? boolean it is a variable in the place of a uniform that has a fixed value
---@field is_included? boolean it is in an entry's copy of an include
---@field is_table? boolean it is the prototype of a function table, which the first module defines
---@field function_at? integer the token of its function's name
---@field body? integer the brace that opens that function's body

local statements = {}

local INTERFACES = lexer.set_of "uniform buffer in out"
local ENDS_DECLARATOR = lexer.set_of "; , ="

---Stands before a variable that was a uniform.
statements.SHARED = "\n#pragma weft_shared"

---Stands where the text of this table entry starts or goes on; or with 0, where it breaks off.
---@param entry integer
---@return string
function statements.entry_mark(entry)
  return ("\n#pragma weft_entry(%d)"):format(entry)
end

---The size that an initialiser gives to an array declared with `[]`.
---@param value string
---@return string
function statements.brackets_for(value)
  local items = (value:match "(%b())%s*$" or value:match "%b{}" or "()"):sub(2, -2)
  local _, commas = items:gsub("%b()", "x"):gsub("%b{}", "x"):gsub(",%s*$", ""):gsub(",", "")
  return ("[%d]"):format(commas + 1)
end

---A type is followed by a name, so only a declared name is followed by the end of a declarator.
---@param tokens weft.glsl.Tokens
---@param at integer
---@return boolean
local function is_declarator(tokens, at)
  return is_name(tokens[at])
    and tokens[at - 2] ~= ")"
    and ENDS_DECLARATOR[tokens[lexer.skip_sizes(tokens, at + 2)]]
end

---@param tokens weft.glsl.Tokens
---@param at integer
---@return integer next the token after this one, or after the brackets that it opens
local function step(tokens, at)
  local closer = ({ ["("] = ")", ["["] = "]", ["{"] = "}" })[tokens[at]]
  return (closer and skip_to(tokens, at + 2, closer) or at) + 2
end

---The members of a block with no instance name are global.
---@param statement weft.glsl.Statement
---@param open integer its brace
local function read_members(statement, open)
  local tokens, close = statement.tokens, skip_to(statement.tokens, open + 2, "}")
  local are_global = statement.is_interface and tokens[open - 4] ~= "struct" and tokens[close + 2] == ";"
  if is_name(tokens[open - 2]) and tokens[open - 2] ~= "struct" then
    table.insert(statement.names, tokens[open - 2])
  end
  local at = open + 2
  while at < close do
    if is_declarator(tokens, at) and are_global then
      table.insert(statement.names, tokens[at])
    elseif is_declarator(tokens, at) then
      statement.members[at] = true
    end
    at = step(tokens, at)
  end
end

---@param statement weft.glsl.Statement
---@param at integer
---@return integer next
local function read_variable(statement, at)
  local tokens = statement.tokens
  local after = lexer.skip_sizes(tokens, at + 2)
  local variable = { at = at }
  if tokens[after] == "=" then
    variable.equals, variable.stop = after, skip_to(tokens, after, ",;")
  end
  table.insert(statement.variables, variable)
  table.insert(statement.names, tokens[at])
  return variable.stop or after
end

---@param statement weft.glsl.Statement
local function read_names(statement)
  local tokens, at = statement.tokens, statement.first
  while at < statement.last and tokens[statement.first] ~= "precision" do
    local word = tokens[at]
    statement.is_constant = statement.is_constant or word == "const"
    statement.is_interface = statement.is_interface or INTERFACES[word]
    if word ~= "layout" and is_name(word) and tokens[at + 2] == "(" then
      local after = step(tokens, at + 2)
      statement.function_at, statement.body = at, tokens[after] == "{" and after or nil
      statement.names[1] = word
      return
    elseif word == "{" then
      read_members(statement, at)
    end
    at = at > statement.first and is_declarator(tokens, at) and read_variable(statement, at)
      or step(tokens, at)
  end
end

---@param tokens weft.glsl.Tokens
---@param first integer
---@return integer last
local function statement_end(tokens, first)
  local last = skip_to(tokens, first, ";{")
  if tokens[last] == "{" then
    last = tokens[last - 2] == ")" and skip_to(tokens, last + 2, "}") or skip_to(tokens, last, ";")
  end
  return math.min(last, #tokens - 1)
end

---Follows the lines and the directives between two tokens.
---@param state { file: string?, line: integer, entry: integer, shared: boolean? }
---@param gap string
local function follow(state, gap)
  for line, newline in gap:gmatch "([^\n]*)(\n?)" do
    local named = place.of_directive(line)
    if named then
      state.file, state.line = named.file, named.line - 1
    end
    state.entry = tonumber(line:match "^#pragma weft_entry%((%d+)%)") or state.entry
    state.shared = state.shared or line == "#pragma weft_shared"
    state.line = state.line + #newline
  end
end

---@param text string
---@return weft.glsl.Statement[]
function statements.split(text)
  local tokens, list = lexer.split(text), {}
  local state, followed, first = { line = 1, entry = 0 }, 1, 2
  while first < #tokens do
    for gap = followed, first - 1, 2 do
      if #tokens[gap] > 1 or tokens[gap] == "\n" then
        follow(state, tokens[gap])
      end
    end
    local statement = {
      tokens = tokens,
      first = first,
      last = statement_end(tokens, first),
      file = state.file,
      line = state.line,
      entry = state.entry,
      was_uniform = state.shared,
      names = {},
      members = {},
      variables = {},
    }
    read_names(statement)
    list[#list + 1] = statement
    state.shared = false
    followed = first + 1
    first = statement.last + 2
  end
  return list
end

---@param statement weft.glsl.Statement
---@param at integer one of its tokens
---@return weft.glsl.Place
function statements.place_of(statement, at)
  local state = { file = statement.file, line = statement.line, entry = 0 }
  for gap = statement.first + 1, at - 1, 2 do
    follow(state, statement.tokens[gap])
  end
  return state
end

---The entry that has what the statement declares to itself; 0 if that is shared.
---@param statement weft.glsl.Statement
---@return integer
function statements.scope_of(statement)
  return (statement.is_interface or statement.was_uniform) and 0 or statement.entry
end

---Its tokens, without their lines.
---@param statement weft.glsl.Statement
---@return string
function statements.bare_text(statement)
  local words = {}
  for at = statement.first, statement.last, 2 do
    words[#words + 1] = statement.tokens[at]
  end
  return table.concat(words, " ")
end

---Whether the text declares this name outside any function.
---@param text string
---@param name string
---@return boolean
function statements.declare(text, name)
  for _, statement in ipairs(lexer.mentions(text, name) and statements.split(text) or {}) do
    for _, declared in ipairs(statement.names) do
      if declared == name then
        return true
      end
    end
  end
  return false
end

return statements
