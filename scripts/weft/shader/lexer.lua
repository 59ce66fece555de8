-- Preprocessed GLSL, as tokens that can be changed and joined again with every line in its place.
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

local letter = R("az", "AZ") + "_"
local quoted = '"' * (1 - S '"\n') ^ 0 * '"'
local token = letter * (letter + R "09") ^ 0 + R "09" * (letter + R "09" + ".") ^ 0 + quoted + 1
local gap = (S " \t\n\f\v" + "#" * (1 - P "\n") ^ 0) ^ 0
local PAIRS = Ct((C(gap) * C(token)) ^ 0 * C(gap))

---Tokens stand at the even places. Blanks, #line and #pragma lie between them, at the odd ones.
---@alias weft.glsl.Tokens string[]

---@param word? string
---@return boolean
function lexer.is_name(word)
  return word ~= nil and word:find "^[%a_][%w_]*$" ~= nil
end

local BEFORE_VALUE = lexer.set_of "return else case do"

---Whether the token before this one ends a type, or a qualifier.
---@param tokens weft.glsl.Tokens
---@param at integer
---@return boolean
function lexer.follows_type(tokens, at)
  local before = tokens[at - 2]
  return before == "]" or lexer.is_name(before) and not BEFORE_VALUE[before]
end

local MAX_DEPTH = 256

---What each bracket adds to the depth.
lexer.DEPTHS = { ["("] = 1, ["["] = 1, ["{"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1 }

---The next of `stops` outside any brackets that open on the way. It gives up at a stray bracket or at absurd
---nesting, lest each mistake cost a search to the end.
---@param tokens weft.glsl.Tokens
---@param at integer
---@param stops string
---@return integer
function lexer.skip_to(tokens, at, stops)
  local depth = 0
  while tokens[at] and not (depth == 0 and stops:find(tokens[at], 1, true)) do
    depth = depth + (lexer.DEPTHS[tokens[at]] or 0)
    if depth < 0 or depth > MAX_DEPTH then
      break
    end
    at = at + 2
  end
  return at
end

---@param tokens weft.glsl.Tokens
---@param at integer
---@return integer after any array sizes that start here
---@return integer rank
function lexer.skip_sizes(tokens, at)
  local rank = 0
  while tokens[at] == "[" do
    at = lexer.skip_to(tokens, at + 2, "]") + 2
    rank = rank + 1
  end
  return at, rank
end

---@param text string
---@return weft.glsl.Tokens
function lexer.split(text)
  return PAIRS:match(text)
end

---@param word? string
---@return boolean whether it names a scalar, a vector or a matrix
function lexer.is_basic_type(word)
  return word == "float"
    or word == "int"
    or word == "uint"
    or word == "bool"
    or word ~= nil and (word:find "^[biu]?vec[234]$" or word:find "^mat[234]x?[234]?$") ~= nil
end

---Whether the text has this whole word.
---@param text string
---@param word string
---@return boolean
function lexer.mentions(text, word)
  return text:find(word, 1, true) ~= nil and text:find("%f[%w_]" .. word .. "%f[^%w_]") ~= nil
end

---What stands in the text for a name that would clash there. The compiler gives the name itself back, in
---messages and for binding.
---@param name string
---@param number? integer tells several aliases of one name apart
---@return string
function lexer.alias(name, number)
  return ("weft_alias%s_%s"):format(number or "", name)
end

return lexer
