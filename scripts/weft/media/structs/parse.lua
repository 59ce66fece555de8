-- From the text of a struct's members to their layout.
local comments = require "weft.base.comments"
local diagnostic = require "weft.base.diagnostic"
local expression = require "weft.shader.expression"
local layout = require "weft.media.structs.layout"
local lexer = require "weft.shader.lexer"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"

-- An element's values are on Lua's stack all at once, which holds a million.
local MOST_SCALARS = 1 << 19
local DEEPEST = 32

local PRECISIONS = lexer.set_of "highp mediump lowp"

---@class weft.StructParser
---@field tokens weft.glsl.Tokens
---@field at integer
---@field owner string
---@field structs table<string, weft.Layout> those that the text has declared
---@field latest? weft.Layout the last of them
---@field depths table<weft.Layout, integer> how many lists and structs deep each is
local Parser = {}
Parser.__index = Parser

---@param wanted string
---@return any never
function Parser:fail(wanted)
  local found, before = self.tokens[self.at], self.tokens[self.at - 2]
  local message =
    '%s: its struct needs %s %s, but %s; write GLSL members, as in "vec3 position; float mass[2];"'
  local place = before and ('after "%s"'):format(before) or "first"
  local instead = not found and "ends there"
    or found:find "^%g" and ('has "%s"'):format(found)
    or "has a character that is not plain ASCII"
  return diagnostic.raise("bad-value", message, self.owner, wanted, place, instead)
end

---@param token string
---@return boolean
function Parser:accept(token)
  local is_next = self.tokens[self.at] == token
  self.at = self.at + (is_next and 2 or 0)
  return is_next
end

---@param wanted string
---@return string
function Parser:word(wanted)
  local word = self.tokens[self.at]
  if not lexer.is_name(word) or layout.BUILT_IN[word] then
    self:fail(wanted)
  end
  self.at = self.at + 2
  return word
end

---@param made weft.Layout
---@param depth integer
---@return weft.Layout
function Parser:within_limits(made, depth)
  if made.scalar_count > MOST_SCALARS or depth > DEEPEST then
    local message = "%s: its struct may hold %d numbers, %d deep; make a long array the buffer's `count`"
    diagnostic.raise("limit", message, self.owner, MOST_SCALARS, DEEPEST)
  end
  self.depths[made] = depth
  return made
end

---@return integer
function Parser:length()
  local last = lexer.skip_to(self.tokens, self.at, "];")
  local value = self.tokens[last] == "]"
    and expression.evaluate(table.concat(self.tokens, "", self.at, last - 1))
  local length = value and #value == 1 and math.type(value[1]) == "integer" and value[1]
  if not length or length < 1 then
    self:fail "a length made of numbers, 1 or more,"
  end
  self.at = last + 2
  return math.min(length --[[@as integer]], MOST_SCALARS + 1)
end

---In `float a[2][3]` the last size is the innermost.
---@param element weft.Layout
---@return weft.Layout
function Parser:with_sizes(element)
  local lengths = {}
  while self:accept "[" do
    lengths[#lengths + 1] = self:length()
  end
  for index = #lengths, 1, -1 do
    element = self:within_limits(layout.array(element, lengths[index]), (self.depths[element] or 0) + 1)
  end
  return element
end

---@param depth integer
---@return weft.Layout
function Parser:struct(depth)
  local name = self.tokens[self.at] ~= "{" and self:word "a name"
  local members = self:accept "{" and depth < DEEPEST and self:members(depth + 1) or self:fail '"{"'
  self.latest = members[1] and self:joined(members) or self:fail "a member"
  if not self:accept "}" then
    self:fail '"}"'
  end
  self.structs[name or ""] = self.latest
  return self.latest
end

---@param members weft.Member[]
---@return weft.Layout
function Parser:joined(members)
  local seen, depth = {}, 0
  for _, member in ipairs(members) do
    if seen[member.name] then
      diagnostic.raise("bad-value", '%s: its struct has two members called "%s"', self.owner, member.name)
    end
    seen[member.name], depth = true, math.max(depth, self.depths[member.layout] or 0)
  end
  return self:within_limits(layout.struct(members), depth + 1)
end

---@return weft.Layout
function Parser:named_type()
  self.at = self.at + (PRECISIONS[self.tokens[self.at]] and 2 or 0)
  local word = self.tokens[self.at]
  local found = layout.BUILT_IN[word] or self.structs[word]
  if not found then
    local meant = lexer.is_name(word) and suggest.nearest(word, suggest.keys(layout.BUILT_IN))
    self:fail(meant and ('a type, such as "%s",'):format(meant) or "a type")
  end
  self.at = self.at + 2
  return found
end

---Up to a closing brace, or the end. The last semicolon may be left out.
---@param depth integer
---@return weft.Member[]
function Parser:members(depth)
  local members, tokens = {}, self.tokens
  while tokens[self.at] and not (depth > 0 and tokens[self.at] == "}") do
    local is_struct = self:accept "struct"
    local base = self:with_sizes(is_struct and self:struct(depth) or self:named_type())
    local has_more = not is_struct or (tokens[self.at] or ";") ~= ";"
    while has_more do
      members[#members + 1] = { name = self:word "a name", layout = self:with_sizes(base) }
      has_more = self:accept ","
    end
    if not self:accept ";" and tokens[self.at] then
      self:fail '";"'
    end
  end
  return members
end

---The lexer would pass over a directive in silence.
---@param text string
---@param owner string
---@return weft.glsl.Tokens
local function tokens_of(text, owner)
  local code = comments.removed(paths.plain_text(text))
  if code:find("#", 1, true) then
    diagnostic.raise("bad-value", "%s: its struct is not preprocessed, so it can have no directive", owner)
  end
  return lexer.split(code)
end

---A text with no members of its own stands for the last struct that it declares.
---@param text string
---@param owner string
---@return weft.Layout
return function(text, owner)
  local self = setmetatable(
    { tokens = tokens_of(text, owner), at = 2, owner = owner, structs = {}, depths = {} },
    Parser
  )
  local members = self:members(0)
  return members[1] and self:joined(members) or self.latest or self:fail "a member"
end
