-- A file of HLSL or Slang as tokens, with its directives among them. Only the compiler preprocesses it, so
-- the tokens of every branch are there.

local lpeg = require "lpeg"

local C, Ct, P, R, S = lpeg.C, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S

local tokens = {}

local letter = R("az", "AZ") + "_"
local directive = "#" * (P "\\\n" + (1 - P "\n")) ^ 0
local quoted = '"' * (1 - S '"\n') ^ 0 * '"'
local token = letter * (letter + R "09") ^ 0 + R "09" * (letter + R "09" + ".") ^ 0 + quoted + directive + 1
local gap = (S " \t\n\f\v" + "\\\n") ^ 0
local PAIRS = Ct((C(gap) * C(token)) ^ 0 * C(gap))

---@type table<weft.glsl.File, weft.glsl.Tokens>
local known = setmetatable({}, { __mode = "k" })

---Errors name the lines that an editor shows, so a #line is left out. The result must not be changed.
---@param file weft.glsl.File
---@return weft.glsl.Tokens
function tokens.of(file)
  if not known[file] then
    local pieces = {}
    for _, each in ipairs(file.directives) do
      local is_once = each.name == "pragma" and each.rest:find "^%s*once%s*$"
      pieces[#pieces + 1] = each.before
      pieces[#pieces + 1] = is_once and "#pragma once"
        or each.name == "line" and each.text:gsub("[^\n]", "")
        or each.text
    end
    known[file] = PAIRS:match(table.concat(pieces) .. file.ending .. "\n")
  end
  return known[file]
end

---@param word string
---@return string? name such as "include", if it is a directive
---@return string rest
function tokens.directive(word)
  return word:match "^#%s*(%w*)(.*)"
end

---The tokens from `first` to `last` on one line, without any directive.
---@param list weft.glsl.Tokens
---@param first integer
---@param last integer
---@return string
function tokens.join(list, first, last)
  local pieces = {}
  for at = first, math.min(last, #list), 2 do
    local space = at > first and list[at - 1] ~= "" and " " or ""
    pieces[#pieces + 1] = not tokens.directive(list[at]) and space .. list[at] or nil
  end
  return table.concat(pieces)
end

---Takes those tokens away. Every line and directive stays where it is.
---@param list weft.glsl.Tokens
---@param first integer
---@param last integer
function tokens.erase(list, first, last)
  for at = first, last, 2 do
    list[at] = tokens.directive(list[at]) and list[at] or ""
  end
end

return tokens
