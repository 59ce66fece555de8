-- In WebGL, variables and `out` parameters start at zero.
local lexer = require "weft.shader.lexer"

local is_name, set_of, skip_to = lexer.is_name, lexer.set_of, lexer.skip_to

local webgl = {}

local PRECISIONS, STATEMENT_ENDS = set_of "highp mediump lowp", set_of "{ } ;"

---Gives a value to each declarator that has none, from the first one's name on.
---@param tokens weft.glsl.Tokens
---@param at integer
---@param zero string
local function zero_declarators(tokens, at, zero)
  local last = skip_to(tokens, at, ";)}{")
  while tokens[last] == ";" and at < last and is_name(tokens[at]) and tokens[at + 2] ~= "(" do
    local stop = skip_to(tokens, at, ",;=")
    if tokens[stop] ~= "=" and (stop == at + 2 or tokens[at + 2] == "[") then
      tokens[stop - 1] = "=" .. (stop == at + 2 and zero or "{}") .. tokens[stop - 1]
    end
    at = skip_to(tokens, stop, ",;") + 2
  end
end

---@param tokens weft.glsl.Tokens
---@param at integer of a type
---@return boolean
local function is_out_parameter(tokens, at)
  local before = PRECISIONS[tokens[at - 2]] and tokens[at - 4] or tokens[at - 2]
  return before == "out" and (tokens[at + 4] == "," or tokens[at + 4] == ")")
end

---@param tokens weft.glsl.Tokens
function webgl.zero_variables(tokens)
  local at, starts_statement = 2, true
  local structs, results = {}, {}
  while at < #tokens do
    local word = tokens[at]
    local zero = lexer.is_basic_type(word) and word .. "(0)" or structs[word]
    if word == "struct" or word == "uniform" and tokens[at + 4] == "{" then
      structs[word == "struct" and is_name(tokens[at + 2]) and tokens[at + 2]] = "{}"
      at = skip_to(tokens, at, ";")
    elseif zero and starts_statement then
      zero_declarators(tokens, at + 2, zero)
    elseif zero and zero ~= "{}" and is_out_parameter(tokens, at) then
      results[#results + 1] = ("%s=%s;"):format(tokens[at + 2], zero)
    elseif word == "{" or word == ";" then
      tokens[at + 1] = (word == "{" and table.concat(results) or "") .. tokens[at + 1]
      results = {}
    end
    starts_statement = STATEMENT_ENDS[tokens[at]]
      or word == "(" and tokens[at - 2] == "for"
      or starts_statement and PRECISIONS[word]
      or false
    at = at + 2
  end
end

return webgl
