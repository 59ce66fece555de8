-- Cuts one file of GLSL into plain text and its directives. It gives no macro or condition a meaning: that is
-- the compiler's work. So a file is cut once, however it is included.

local lpeg = require "lpeg"
local place = require "weft.shader.place"

local C, Cc, Cp, Cs, P, R, S = lpeg.C, lpeg.Cc, lpeg.Cp, lpeg.Cs, lpeg.P, lpeg.R, lpeg.S

---@class weft.glsl.Directive: weft.glsl.Place
---@field name string such as "include"
---@field rest string
---@field text string all of it, without its newline
---@field last_line integer
---@field before string the text since the directive before

local directives = {}

local MAX_DIRECTIVES = 200000

local letter = R("az", "AZ") + "_"
local alphanumeric = letter + R "09"
local blank = S " \t\f\v"

---@param comment string
---@return string
local function keep_lines(comment)
  return " " .. comment:gsub("[^\n]+", "")
end

local rest_of_line = (P "\\\n" + (1 - P "\n")) ^ 0
local comment = "//" * rest_of_line + "/*" * (1 - P "*/") ^ 0 * "*/"
local quoted = '"' * (1 - S '"\n') ^ 0 * '"'
-- glslang refuses a quote with no end even in prose that an #if skips, but not another stray character.
local stray_quote = P '"' / "@"
local without_comments = Cs(
  ((1 - S '/"') ^ 1 + comment / keep_lines + quoted + stray_quote + (1 - P "/*")) ^ 0
) * Cp()

-- glslang aborts on a macro's name that touches a line continuation, so they are parted, outside directives.
local parted = letter * alphanumeric ^ 0 * (#(P "\\\n" ^ 1 * -alphanumeric) * Cc " ") ^ -1
local with_names_parted = Cs(("#" * rest_of_line + R "09" * (alphanumeric + ".") ^ 0 + parted + 1) ^ 0)

local plain_lines = (-(blank ^ 0 * "#") * rest_of_line * "\n") ^ 0
local next_directive = plain_lines
  * blank ^ 0
  * Cp()
  * "#"
  * blank ^ 0
  * C(alphanumeric ^ 0)
  * C(rest_of_line)
  * Cp()

---The text as UTF-8 with plain newlines and no comments, and every line where it was.
---@param text string
---@param at weft.glsl.Place
---@return string
local function clean(text, at)
  if text:find("\0", 1, true) then
    place.fail(at, "bad-file", "this is not a shader's text; save the shader as UTF-8")
  end
  text = text:sub(text:find "^\239\187\191" and 4 or 1)
  if text:find("\r", 1, true) then
    text = text:gsub("\r\n?", "\n")
  end
  local cleaned, stop = without_comments:match(text)
  if stop <= #text then
    local line = place.line_counter(text, at.line)(stop)
    place.fail({ file = at.file, line = line }, "shader", "this comment never ends; close it with */")
  end
  return cleaned:find("\\\n", 1, true) and with_names_parted:match(cleaned) or cleaned
end

---@param directive weft.glsl.Directive
---@return string? name of the macro that it defines or undefines
function directives.macro_of(directive)
  return (directive.name == "define" or directive.name == "undef") and directive.rest:match "^%s*([%w_]+)"
    or nil
end

---A file's text without its directives, so with every branch of its conditions.
---@param file weft.glsl.File
---@return string
function directives.code_of(file)
  local texts = {}
  for index, directive in ipairs(file.directives) do
    texts[index] = directive.before
  end
  return table.concat(texts) .. file.ending
end

---Equal for two directives that differ only in how wide their blanks are.
---@param directive weft.glsl.Directive
---@return string
function directives.plain_text(directive)
  return (("#%s %s "):format(directive.name, directive.rest):gsub("%s+", " "))
end

directives.OPENS = { ["if"] = true, ifdef = true, ifndef = true }
directives.ENDS_BRANCH = { elif = true, ["else"] = true, endif = true }

---@param directive weft.glsl.Directive
---@return string what it tests; empty if it tests nothing
function directives.condition_of(directive)
  return (directives.OPENS[directive.name] or directive.name == "elif") and directive.rest or ""
end

---The compiler would blame the end of the whole shader, and not the #if.
---@param list weft.glsl.Directive[]
local function check_pairs(list)
  local open = {}
  for _, directive in ipairs(list) do
    if directives.OPENS[directive.name] then
      open[#open + 1] = directive
    elseif directives.ENDS_BRANCH[directive.name] and not open[1] then
      place.fail(directive, "shader", "this #%s has no #if before it in its file", directive.name)
    elseif directive.name == "endif" then
      open[#open] = nil
    end
  end
  if open[1] then
    place.fail(open[#open], "shader", "this #%s has no #endif", open[#open].name)
  end
end

---@param text string
---@param at weft.glsl.Place where the text starts
---@return weft.glsl.Directive[]
---@return string ending the text after the last of them
function directives.split(text, at)
  text = clean(text, at)
  local list, position, line_at = {}, 1, place.line_counter(text, at.line)
  local from, name, rest, to = next_directive:match(text)
  while from do
    if #list == MAX_DIRECTIVES then
      place.fail(at, "limit", "this shader has over %d directives", MAX_DIRECTIVES)
    end
    list[#list + 1] = {
      name = name,
      rest = rest,
      text = text:sub(from, to - 1),
      before = text:sub(position, from - 1),
      file = at.file,
      line = line_at(from),
      last_line = line_at(to),
    }
    position = to
    from, name, rest, to = next_directive:match(text, position)
  end
  check_pairs(list)
  return list, text:sub(position)
end

return directives
