-- GLSL with no comments, as tokens that can be changed and joined again with every line in its place.
local lpeg = require "lpeg"

local C, Ct, P, R, S = lpeg.C, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S

local lexer = {}

---@param words string
---@return table<string, true>
function lexer.set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local letter, line = R("az", "AZ") + "_", (P "\\\n" + (1 - P "\n")) ^ 0
local token = letter * (letter + R "09") ^ 0 + R "09" * (letter + R "09" + ".") ^ 0 + 1
local gap = (S " \t\n\f\v" + "\\\n" + "#" * S " \t" ^ 0 * -P "define" * line) ^ 0
local PAIRS = Ct((C(gap) * C("#" * line + token)) ^ 0 * C(gap))
local DEFINITION = C("#" * S " \t" ^ 0 * "define" * S " \t" ^ 0 * token * ("(" * (1 - P ")") ^ 0 * ")") ^ -1)

---Tokens stand at the even places, and what lies between them at the odd ones. A #define is one token.
---@alias weft.glsl.Tokens string[]

---@param word? string
---@return boolean
function lexer.is_name(word)
  return word ~= nil and word:find "^[%a_][%w_]*$" ~= nil
end

local MAX_DEPTH = 256
local DEPTHS = { ["("] = 1, ["["] = 1, ["{"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1 }

---The next of `stops` outside any brackets that open on the way. It gives up at a stray bracket or at absurd
---nesting, lest each mistake cost a search to the end.
---@param tokens weft.glsl.Tokens
---@param at integer
---@param stops string
---@return integer
function lexer.skip_to(tokens, at, stops)
  local depth = 0
  while tokens[at] and not (depth == 0 and stops:find(tokens[at], 1, true)) do
    depth = depth + (DEPTHS[tokens[at]] or 0)
    if depth < 0 or depth > MAX_DEPTH then
      break
    end
    at = at + 2
  end
  return at
end

---@param text string
---@return weft.glsl.Tokens
function lexer.split(text)
  return PAIRS:match(text)
end

---If the token is a #define, all up to its body, and the body.
---@param word string
---@return string?
---@return weft.glsl.Tokens?
function lexer.macro(word)
  local head = word:byte() == 35 and DEFINITION:match(word) or nil
  return head, head and PAIRS:match(word:sub(#head + 1))
end

---The first and last token of each declaration and directive outside any function.
---@param tokens weft.glsl.Tokens
---@return fun(): integer?, integer
function lexer.statements(tokens)
  local last = 0
  return function()
    local first = last + 2
    if first >= #tokens then
      return nil, last
    end
    last = tokens[first]:find "^#" and first or lexer.skip_to(tokens, first, ";{")
    if tokens[last] == "{" then
      last = tokens[last - 2] == ")" and lexer.skip_to(tokens, last + 2, "}")
        or lexer.skip_to(tokens, last, ";")
    end
    last = math.min(last, #tokens - 1)
    return first, last
  end
end

return lexer
