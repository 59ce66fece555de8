-- In WebGL, variables, `out` parameters and a stage's outputs start at zero.
local lexer = require "weft.shader.lexer"

local is_name, set_of, skip_to = lexer.is_name, lexer.set_of, lexer.skip_to
local skip_sizes = lexer.skip_sizes

local webgl = {}

local PRECISIONS, STATEMENT_ENDS = set_of "highp mediump lowp", set_of "{ } ; :"
local QUALIFIERS = set_of "highp mediump lowp flat smooth centroid invariant precise"
local BEFORE_TYPE = set_of "( , in out inout const highp mediump lowp precise"
local BLOCK_STORAGES = set_of "uniform buffer in out"

-- The text of an array's zero grows with the square of its rank, which in WebGL is 1.
local MOST_RANK = 8

---Something that may have no initialiser, and so has to be assigned its zero.
---@class weft.glsl.Result
---@field type string of an element, if it is an array
---@field name string
---@field rank integer how many indices it takes

---The outputs that a shader has without declaring them. Those of gl_FragColor are legacy.lua's.
---gl_FragDepth is left alone, since to write it at all replaces the depth.
local IMPLICIT = { gl_Position = "vec4", weft_frag_color = "vec4" }

---The compiler applies `{}` once for each call of the function, and not each time round a loop. So a local
---struct or array is copied from a twin that nothing changes.
---@param tokens weft.glsl.Tokens
---@param at integer of its name
---@param stop integer after its sizes
---@return string twin
local function declare_twin(tokens, at, stop)
  local twin, sizes = "weft_zero" .. at, {}
  for each = at + 2, stop - 2, 2 do
    table.insert(sizes, tokens[each])
  end
  tokens[at - 1] = ("%s %s%s={},"):format(tokens[at - 1], twin, table.concat(sizes))
  return twin
end

---Gives a value to each declarator that has none.
---@param tokens weft.glsl.Tokens
---@param first integer just after the type's name
---@param zero string of that type
---@param is_local boolean
local function zero_declarators(tokens, first, zero, is_local)
  local at, rank = skip_sizes(tokens, first)
  if not is_name(tokens[at]) or rank > 0 and tokens[first + 2] == "]" then
    return
  end
  local last = skip_to(tokens, at, ";)}{")
  while tokens[last] == ";" and at < last and is_name(tokens[at]) and tokens[at + 2] ~= "(" do
    local stop = skip_to(tokens, at, ",;=")
    local is_sized_array = tokens[at + 2] == "[" and tokens[at + 4] ~= "]"
    if tokens[stop] ~= "=" and (stop == at + 2 or is_sized_array) then
      local value = stop == at + 2 and rank == 0 and zero or "{}"
      value = is_local and value == "{}" and declare_twin(tokens, at, stop) or value
      tokens[stop - 1] = "=" .. value .. tokens[stop - 1]
    end
    at = skip_to(tokens, stop, ",;") + 2
  end
end

---@param tokens weft.glsl.Tokens
local function zero_locals_and_globals(tokens)
  local at, starts_statement = 2, true
  local structs, depth = {}, 0
  while at < #tokens do
    local word = tokens[at]
    local zero = lexer.is_basic_type(word) and word .. "(0)" or structs[word]
    if word == "struct" or BLOCK_STORAGES[word] and tokens[at + 4] == "{" then
      structs[word == "struct" and is_name(tokens[at + 2]) and tokens[at + 2]] = "{}"
      if word == "struct" and starts_statement then
        zero_declarators(tokens, skip_to(tokens, skip_to(tokens, at, "{;") + 2, "}") + 2, "{}", depth > 0)
      end
      at = skip_to(tokens, at, ";")
    elseif zero and starts_statement then
      zero_declarators(tokens, at + 2, zero, depth > 0)
    end
    depth = depth + (word == "{" and 1 or word == "}" and -1 or 0)
    starts_statement = STATEMENT_ENDS[tokens[at]]
      or word == "(" and tokens[at - 2] == "for"
      or starts_statement and PRECISIONS[word]
      or false
    at = at + 2
  end
end

---Only an initialiser may be `{}`, so a struct or an array is copied from a variable that has one.
---@param result weft.glsl.Result
---@return string statement
local function assignment(result)
  if result.rank == 0 and lexer.is_basic_type(result.type) then
    return ("%s=%s(0);"):format(result.name, result.type)
  end
  local sizes = {}
  for depth = 1, result.rank do
    sizes[depth] = ("[%s%s.length()]"):format(result.name, ("[0]"):rep(depth - 1))
  end
  return ("{%s weft_zero%s={};%s=weft_zero;}"):format(result.type, table.concat(sizes), result.name)
end

---@param tokens weft.glsl.Tokens
---@param at integer of `out`
---@param is_parameter boolean
---@return weft.glsl.Result[] declared
---@return integer after the last of them
local function read_results(tokens, at, is_parameter)
  repeat
    at = at + 2
  until not QUALIFIERS[tokens[at]]
  local type, declared = tokens[at], {}
  if not is_name(type) or type == "struct" then
    return declared, at
  end
  local name_at, type_rank = skip_sizes(tokens, at + 2)
  while is_name(tokens[name_at]) do
    local after, rank = skip_sizes(tokens, name_at + 2)
    if type_rank + rank <= MOST_RANK and not (rank > 0 and tokens[name_at + 4] == "]") then
      table.insert(declared, { type = type, name = tokens[name_at], rank = type_rank + rank })
    end
    if is_parameter or tokens[after] ~= "," then
      return declared, after
    end
    name_at = after + 2
  end
  return declared, name_at
end

---@param tokens weft.glsl.Tokens
---@param open integer of a function's parameters
---@return string statements
local function parameter_assignments(tokens, open)
  local results, names, statements = {}, {}, {}
  local at, close = open + 2, skip_to(tokens, open + 2, ")")
  for each = at, close - 2, 2 do
    names[tokens[each]] = names[tokens[each]] or not BEFORE_TYPE[tokens[each - 2]]
  end
  while at < close do
    if tokens[at] == "out" then
      local declared, after = read_results(tokens, at, true)
      results[#results + 1] = declared[1]
      at = after
    else
      at = at + 2
    end
  end
  for _, result in ipairs(results) do
    -- The body cannot name a struct that a parameter hides.
    statements[#statements + 1] = not names[result.type] and assignment(result) or nil
  end
  return table.concat(statements)
end

---@param tokens weft.glsl.Tokens
---@return string[] statements for the outputs that are used and not declared
local function implicit_assignments(tokens)
  local seen, statements = {}, {}
  for at = 2, #tokens - 1, 2 do
    local word = tokens[at]
    local type = not seen[word] and IMPLICIT[word:match "^(weft_frag_color)%d$" or word]
    statements[#statements + 1] = type and assignment { type = type, name = word, rank = 0 } or nil
    seen[word] = true
  end
  return statements
end

-- A global's initialiser runs before main, which cannot name an output that is declared after it.
local LATE = "bool weft_zero_NAME(){%s return true;}bool weft_zeroed_NAME=weft_zero_NAME();"

---Outputs get their zero in main and not where they are declared, since `invariant` may not follow a use.
---@param tokens weft.glsl.Tokens
local function zero_results(tokens)
  local outputs = implicit_assignments(tokens)
  local at, past_main = 2, false
  while at < #tokens do
    if tokens[at] == "out" then
      local declared, after = read_results(tokens, at, false)
      for _, output in ipairs(tokens[after] == ";" and declared or {}) do
        local statement = assignment(output)
        if past_main then
          tokens[after + 1] = LATE:gsub("NAME", output.name):format(statement) .. tokens[after + 1]
        else
          table.insert(outputs, statement)
        end
      end
      at = after
    elseif tokens[at] == "(" then
      local body = skip_to(tokens, at + 2, ")") + 2
      if tokens[body] == "{" then
        local is_main = tokens[at - 2] == "main" and not past_main
        local statements = is_main and table.concat(outputs) or parameter_assignments(tokens, at)
        tokens[body + 1] = statements .. tokens[body + 1]
        past_main = past_main or is_main
      end
      at = body
    else
      at = at + 2
    end
  end
end

---@param tokens weft.glsl.Tokens as legacy.adapt leaves them
function webgl.zero_variables(tokens)
  zero_locals_and_globals(tokens)
  zero_results(tokens)
end

return webgl
