-- Function tables. Each entry follows the shader, with its own names made private, and a switch calls them.
local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"

local tables = {}

---@class weft.glsl.Parameter
---@field type string with `out` or `inout`, and any array size
---@field name? string

---@class weft.glsl.Signature
---@field result string
---@field parameters weft.glsl.Parameter[]

---@class weft.glsl.Table: weft.glsl.Signature
---@field name string
---@field origin weft.glsl.Place
---@field depth integer
---@field entries weft.glsl.Source[]

local IGNORED = lexer.set_of "in const highp mediump lowp precise void"
local SHARED = lexer.set_of "uniform buffer in out flat layout precision readonly writeonly coherent"

---@param tokens weft.glsl.Tokens
---@param first integer
---@param last integer
---@return weft.glsl.Parameter? nil for `void`
local function read_parameter(tokens, first, last)
  local words, names = {}, {}
  for at = first, last, 2 do
    local word = tokens[at]
    names[#names + 1] = lexer.is_name(word)
        and not IGNORED[word]
        and word ~= "out"
        and word ~= "inout"
        and tokens[at - 2] ~= "["
        and #words + 1
      or nil
    words[#words + 1] = not IGNORED[word] and word or nil
  end
  local name = names[2] and table.remove(words, names[#names])
  return words[1] and { type = table.concat(words, " "), name = name }
end

---@param tokens weft.glsl.Tokens
---@param first integer of the declaration
---@param at integer of the function's name
---@return weft.glsl.Signature
local function read_signature(tokens, first, at)
  local signature, close =
    { result = (read_parameter(tokens, first, at - 2) or { type = "void" }).type, parameters = {} },
    lexer.skip_to(tokens, at + 4, ")")
  at = at + 4
  while at < close do
    local stop = lexer.skip_to(tokens, at, ",)")
    signature.parameters[#signature.parameters + 1], at = read_parameter(tokens, at, stop - 2), stop + 2
  end
  return signature
end

---@param text string such as "vec3 material(Hit hit)"
---@param name string
---@return weft.glsl.Signature?
function tables.signature(text, name)
  local tokens = lexer.split((text:gsub("[;%s]*$", "", 1)))
  local open = lexer.skip_to(tokens, 2, "(")
  local whole = open > 4 and tokens[open - 2] == name and lexer.skip_to(tokens, open + 2, ")") == #tokens - 1
  return whole and not text:find "[{}#\n]" and read_signature(tokens, 2, open - 2) or nil
end

---@param signature weft.glsl.Signature
---@param name string
---@param form string of each parameter, from its type and number
---@return string
local function spelled(signature, name, form)
  local parameters = {}
  for index, parameter in ipairs(signature.parameters) do
    parameters[index] = form:gsub("[@#]", { ["@"] = parameter.type, ["#"] = index })
  end
  return ("%s(%s)"):format(name, table.concat(parameters, ", "))
end

---What a table is called `level` calls deep in itself.
---@param entry weft.glsl.Table
---@param level integer
---@return string
local function caller_name(entry, level)
  return level == 0 and entry.name or ("%s_level%d"):format(entry.name, level)
end

---@param owner weft.glsl.Table
---@param level integer
---@return string
local function head(owner, level)
  local parameters = spelled(owner, "", "@ weft_argument#"):sub(2)
  return ("%s %s(uint weft_index%s%s"):format(
    owner.result,
    caller_name(owner, level),
    owner.parameters[1] and ", " or "",
    parameters
  )
end

---@param index integer
---@param level integer
---@param owner weft.glsl.Table
---@return string
local function suffix(owner, index, level)
  return ("_%s%d_%d"):format(owner.name, index, level)
end

---The switches, one for each level and one past the last. An index out of range, or a call too deep, gives
---zero.
---@param owner weft.glsl.Table
---@return string
function tables.switches(owner)
  local lines = {}
  for level = 0, owner.depth > 0 and owner.depth + 1 or 0 do
    lines[#lines + 1] = head(owner, level) .. " { switch (weft_index) {"
    for index = 1, level <= owner.depth and #owner.entries or 0 do
      local call = spelled(owner, owner.name .. suffix(owner, index, level), "weft_argument#")
      local form = owner.result == "void" and "case %du: %s; return;" or "case %du: return %s;"
      lines[#lines + 1] = form:format(index - 1, call)
    end
    lines[#lines + 1] = "default: break; }"
    for index, parameter in ipairs(owner.parameters) do
      local type = parameter.type:match "^out (.*)"
      lines[#lines + 1] = type and ("{ %s weft_none = {}; weft_argument%d = weft_none; }"):format(type, index)
    end
    lines[#lines + 1] = owner.result == "void" and "}"
      or ("%s weft_none = {}; return weft_none; }"):format(owner.result)
  end
  return place.directive(owner.origin.file, owner.origin.line) .. table.concat(lines, " ")
end

---The names that a declaration outside any function brings in.
---@param tokens weft.glsl.Tokens
---@param first integer
---@param last integer
---@return integer[] places
local function declared_names(tokens, first, last)
  local stop = lexer.skip_to(tokens, first, "(=,;[{")
  stop = tokens[stop] == "["
      and not lexer.is_name(tokens[stop - 4])
      and lexer.skip_to(tokens, stop + 2, "]") + 4
    or stop
  local places = { lexer.is_name(tokens[stop - 2]) and stop - 2 or nil }
  while tokens[stop] ~= "(" and stop < last do
    stop = lexer.skip_to(tokens, stop, ",;") + 2
    places[#places + 1] = stop < last and stop or nil
  end
  return places
end

---@param tokens weft.glsl.Tokens
---@param at integer
---@param file weft.glsl.File
---@return weft.glsl.Place
local function place_of(tokens, at, file)
  local _, lines = table.concat(tokens, "", 1, at - 1):gsub("\n", "")
  return { file = file.path, line = file.line + lines }
end

---Checks the entry, and gives its function the name `own`.
---@param tokens weft.glsl.Tokens
---@param owner weft.glsl.Table
---@param file weft.glsl.File
---@param own string
---@return table<string, true> private names
local function survey(tokens, owner, file, own)
  local private, found, wanted = {}, false, owner.result .. " " .. spelled(owner, owner.name, "@")
  for first, last in lexer.statements(tokens) do
    for _, at in
      ipairs((SHARED[tokens[first]] or tokens[first]:find "^#") and {} or declared_names(tokens, first, last))
    do
      if tokens[at] == owner.name and tokens[at + 2] == "(" then
        local signature = read_signature(tokens, first, at)
        local given = signature.result .. " " .. spelled(signature, owner.name, "@")
        if given ~= wanted then
          place.fail(
            place_of(tokens, at, file),
            "shader",
            "this is `%s`, but its table calls for `%s`",
            given,
            wanted
          )
        end
        tokens[at], found = own, true
      else
        private[tokens[at]] = true
      end
    end
  end
  if not found then
    place.fail({ file = file.path, line = file.line }, "shader", "this entry does not define `%s`", wanted)
  end
  return private
end

---An entry's text, as it is compiled at one level.
---@param file weft.glsl.File
---@param owner weft.glsl.Table
---@param index integer
---@param level integer
---@return string
---@return string[] macros that it defines
function tables.entry(file, owner, index, level)
  local texts, macros, ending = {}, {}, suffix(owner, index, level)
  for at, node in ipairs(file.nodes) do
    texts[at] = node.text
  end
  local tokens = lexer.split(table.concat(texts))
  local private = survey(tokens, owner, file, owner.name .. ending)
  local function rename(list, outer)
    for at = 2, #list - 1, 2 do
      local word, start, body = list[at], lexer.macro(list[at])
      if start and body then
        macros[#macros + 1], list[at] = start:match "define%s*([%w_]+)", start .. rename(body, at)
      elseif word == owner.name and list[at + 2] == "(" then
        list[at] = owner.depth > 0 and caller_name(owner, level + 1)
          or place.fail(
            place_of(tokens, outer or at, file),
            "shader",
            'to call itself, the table "%s" needs a `depth`',
            word
          )
      elseif private[word] and list[at - 2] ~= "." then
        list[at] = word .. ending
      end
    end
    return table.concat(list)
  end
  return rename(tokens), macros
end

---Declares the tables in a shader's text, each just after the last of the types that it needs.
---@param text string
---@param list weft.glsl.Table[]
---@return string
function tables.declare(text, list)
  local tokens, ends = lexer.split(text), {}
  for first, last in lexer.statements(tokens) do
    local name = tokens[first]:match "^#%s*define%s+([%w_]+)"
    for _, at in
      ipairs(
        (tokens[first] == "struct" or tokens[first] == "const") and declared_names(tokens, first, last) or {}
      )
    do
      ends[tokens[at]] = ends[tokens[at]] or last
    end
    ends[name or ""] = ends[name] or last
  end
  for _, owner in ipairs(list) do
    local after, heads = 0, {}
    for word in (owner.result .. spelled(owner, " ", "@")):gmatch "[%a_][%w_]*" do
      after = math.max(after, ends[word] or 0)
    end
    for level = 0, owner.depth > 0 and owner.depth + 1 or 0 do
      heads[level + 1] = head(owner, level) .. ";"
    end
    -- A #define keeps its line to itself, and the #line that follows it sets the count right again.
    local gap, own_line = tokens[after + 1], after > 0 and tokens[after]:find "^#"
    tokens[after + 1] = own_line and gap:gsub("\n", "\n" .. table.concat(heads) .. "\n", 1)
      or table.concat(heads) .. gap
  end
  return table.concat(tokens)
end

return tables
