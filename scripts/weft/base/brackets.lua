-- Lua ends a [[ string at the first ]], which a shader has in `a[i[0]]` or `[[vk::binding(0)]]`. This tells
-- when that has happened.
local comments = require "weft.base.comments"
local lpeg = require "lpeg"
local paths = require "weft.base.paths"

local C, Cg, Cmt, Cp, Ct, P, S = lpeg.C, lpeg.Cg, lpeg.Cmt, lpeg.Cp, lpeg.Ct, lpeg.P, lpeg.S

local brackets = {}

local MOST_SHOWN = 40

local long_bracket = Cmt("[" * C(P "=" ^ 0) * "[", function(code, at, level)
  local _, last = code:find("]" .. level .. "]", at, true)
  return (last or #code) + 1
end)

---@param quote string
---@return any pattern
local function quoted_by(quote)
  return quote * ("\\" * P(1) + (1 - S(quote .. "\n"))) ^ 0 * P(quote) ^ -1
end

local comment = "--" * (long_bracket + (1 - P "\n") ^ 0)
local plain_string = Ct("[[" * Cg(Cp(), "first") * (1 - P "]]") ^ 0 * Cg(Cp(), "cut") * "]]")

---Finds the strings of a script that are written as [[ ]].
local STRINGS = Ct((comment + quoted_by '"' + quoted_by "'" + plain_string + long_bracket + 1) ^ 0)

---How many brackets a text's last statement leaves open.
---@param text string
---@return integer
local function left_open(text)
  local open = 0
  for bracket in text:sub(text:match "^.*;()" or 1):gmatch "[][]" do
    open = bracket == "[" and open + 1 or math.max(open - 1, 0)
  end
  return open
end

---@param text string
---@return boolean whether it ends within brackets, as no whole shader does
local function ends_open(text)
  return left_open(text) > 0 and left_open(comments.removed(text)) > 0
end

---Whether the code from `at` on closes more brackets than `open` and its own, as a string's true end does.
---@param code string
---@param at integer
---@param open integer
---@return boolean
local function closes_later(code, at, open)
  for bracket, after in code:gmatch("([][])()", at) do
    open = open + (bracket == "[" and 1 or -1)
    if open < 0 then
      return code:sub(after, after) == "]"
    end
  end
  return false
end

---@param text string all that Lua took for the string
---@return string
local function message_for(text)
  local ending = (text:sub(-MOST_SHOWN) .. "]]"):match "[%w_.:()%[%]]*$"
  local cause = ('the "]]" in `%s` ends the Lua string, which cuts the shader short'):format(ending)
  return cause .. "; write the shader between [=[ and ]=]"
end

---@param code string
---@param span { first: integer, cut: integer } of one of its strings
---@return boolean
local function is_cut(code, span)
  local text = code:sub(span.first, span.cut - 1)
  local is_shader = code:sub(math.max(span.first - 40, 1), span.first - 3):find "[gh]lsl[%s(]*$"
  local open = left_open(text)
  return is_shader and ends_open(text) or open > 0 and closes_later(code, span.cut, open)
end

---Explains a syntax error, if a shader was cut short on its line or before it.
---@param file string
---@param line integer of the error
---@return string? message
---@return integer? line of the cut
function brackets.explain(file, line)
  local code = table.concat(paths.lines(file), "\n")
  for _, span in ipairs(STRINGS:match(code)) do
    if is_cut(code, span) then
      local cut_line = 1 + select(2, code:sub(1, span.cut):gsub("\n", ""))
      if cut_line > line then
        break
      end
      return message_for(code:sub(span.first, span.cut - 1)), cut_line
    end
  end
end

---For a shader whose script has loaded, since what followed the cut happened to be Lua.
---@param text string the shader
---@param script string the text of the script
---@return string? message
function brackets.explain_shader(text, script)
  return ends_open(text) and script:find(text .. "]]", 1, true) and message_for(text) or nil
end

return brackets
