-- Damages an input at random, by math.random, so that a seed gives the same cases again.
local random = math.random

local MOST_BYTES = 1 << 16

local function words_of(text)
  local words = {}
  for word in text:gmatch "%S+" do
    words[#words + 1] = word
  end
  return words
end

local NUMBERS = words_of [[
  0 1 -1 2 3 0.5 -0.0 17 255 1025 32769 65536 2147483647 2147483648 4294967296 -2147483649 9223372036854775807
  -9223372036854775808 99999999999999999999 1e38 1e308 1e999 -1e999 1e-320 0x10 08
]]
local VALUES = words_of [=[
  null true false "" "x" "%s" "1e999" "\u0000" "\u0001a\u0002b\u0003" [] {} [1] [[null,1],{}] {"a":{}} -1 1e999
]=]
local MARKS = words_of [[( ) [ ] { } " ' , ; : # \ / * % - . $ @ /* */ // //! = <]]
table.move({ "\0", "\n", "\r", " ", "\255", "é", "\\\n" }, 1, 7, #MARKS + 1, MARKS)
local INTEGERS = {
  0,
  1,
  7,
  8,
  48,
  1023,
  1024,
  4096,
  1 << 14,
  1 << 17,
  1 << 24,
  1 << 31,
  (1 << 32) - 1,
  1 << 32,
  1 << 63,
  -8,
  -1,
}

local function pick(list)
  return list[random(math.max(#list, 1))]
end

local function matches(text, pattern)
  local found = {}
  for from, to in text:gmatch("()" .. pattern .. "()") do
    found[#found + 1] = { from, to - 1 }
  end
  return found
end

local function some(text, pattern)
  return text:sub(table.unpack(pick(matches(text, pattern)) or { 1, 0 }))
end

-- Puts `new`, or what it makes of the old text, in place of one match.
local function replace(text, pattern, new)
  local from, to = table.unpack(pick(matches(text, pattern)) or { 1, 0 })
  return text:sub(1, from - 1)
    .. (type(new) == "function" and new(text:sub(from, to)) or new)
    .. text:sub(to + 1)
end

local function splice(text, removed, new, at)
  at = at or random(0, #text)
  return text:sub(1, at) .. new .. text:sub(at + removed + 1)
end

local function repeated(old)
  return old:rep(pick { 0, 0, 2, 2, 3, 40, 300 })
end

local WORD, LINE, STRING = "[%a_][%w_]*", "[^\n]*\n", '"[^"\n]*"'

-- Each takes the input, and another of its kind to borrow from.
-- stylua: ignore
local CHANGES = {
  text = {
    function(text) return replace(text, "%f[%w_.]%d[%d.]*", pick(NUMBERS)) end,
    function(text) return replace(text, "%f[%w_.]%d[%d.]*", pick(NUMBERS)) end,
    function(text, other) return replace(text, WORD, some(other, WORD)) end,
    function(text) return replace(text, WORD, some(text, WORD)) end,
    function(text) return replace(text, pick { WORD, LINE, "%p", "%S+ ", "%b{}," }, repeated) end,
    function(text, other) return replace(text, "\n", "\n" .. some(other, LINE)) end,
    function(text, other) return replace(text, STRING, some(other, STRING)) end,
    function(text) return replace(text, pick { ": " .. STRING, ": %b[]", ": %b{}", ": [%w.]+" }, ": " .. pick(VALUES)) end,
    function(text) return replace(text, pick { "%b[]", "%b{}", "%b()" }, pick(VALUES)) end,
    function(text) return splice(text, random(0, 1), pick(MARKS)) end,
    function(text) return splice(text, pick { 1, 4, 20, #text }, "") end,
  },
  binary = {
    function(text) return splice(text, 1, string.char(random(0, 255))) end,
    function(text) return splice(text, 1, pick { "\0", "/", ".", "\1" }, math.max(#text - random(400), 0)) end,
    function(text) return splice(text, 4, ("<j"):pack(pick(INTEGERS)):sub(1, 4), 4 * random(0, 20)) end,
    function(text) return splice(text, 8, ("<j"):pack(pick(INTEGERS)), math.max(#text - 8 * random(50), 0)) end,
    function(text)
      local at = math.max(#text - 8 * random(50), 0)
      return splice(text, 8, ("<j"):pack(("<j"):unpack(text .. ("\0"):rep(8), at + 1) + random(-9, 9)), at)
    end,
    function(text, other) return splice(text, 8, other:sub(random(#other + 1)):sub(1, 8)) end,
    function(text) return text .. text:sub(-8 * random(20)) end,
    function(text) return splice(text, pick { 1, 8, #text }, "") end,
  },
}

return function(kind, corpus)
  local text = pick(corpus)
  for _ = 1, pick { 1, 1, 1, 2, 2, 4 } do
    text = pick(CHANGES[kind])(text, pick(corpus)):sub(1, MOST_BYTES)
  end
  return text
end
