-- The blocks of an mpv user shader: some `//!` lines, and a body.
local Script = require "weft.import.script"
local lpeg = require "lpeg"

local C, Cg, Ct, P, R, S = lpeg.C, lpeg.Cg, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S
local code = Script.code

local blocks = {}

local MOST_DIRECTIVES = 65536
local LONGEST_DIRECTIVE = 4096

---@class weft.import.Directive
---@field words string[]
---@field text string
---@field origin weft.Origin

---@class weft.import.Block
---@field kind "HOOK"|"TEXTURE"|"BUFFER"|"PARAM"
---@field origin weft.Origin
---@field all table<string, weft.import.Directive[]> by keyword
---@field last table<string, weft.import.Directive>
---@field body string
---@field body_origin weft.Origin

local blank = S " \t" ^ 0
local rest = (1 - P "\n") ^ 0
local marker = blank * "//!"
local directive = Ct(marker * blank * Cg(R("AZ", "az") ^ 0, "keyword") * blank * Cg(rest, "text"))
  * P "\n" ^ -1
local body = (-marker * (rest * "\n" + (1 - P "\n") ^ 1)) ^ 0
local opener = marker * (P "TEXTURE" + "BUFFER" + "PARAM")
local FILE = C(body)
  * Ct(
    Ct(Ct(#opener * directive * (-opener * -(marker * "HOOK") * directive) ^ 0 + directive ^ 1) * C(body)) ^ 0
  )

local KEYWORDS = {
  HOOK = " HOOK BIND SAVE DESC OFFSET WIDTH HEIGHT WHEN COMPONENTS COMPUTE ",
  TEXTURE = " TEXTURE SIZE FORMAT FILTER BORDER STORAGE ",
  BUFFER = " BUFFER VAR STORAGE ",
  PARAM = " PARAM DESC TYPE MINIMUM MAXIMUM ",
}

---@param text string
---@return integer
local function newlines(text)
  return select(2, text:gsub("\n", ""))
end

---@param script weft.import.Script
---@param file weft.import.File
---@return weft.import.Block[]
function blocks.read(script, file)
  if select(2, file.text:gsub("//!", "", MOST_DIRECTIVES + 1)) > MOST_DIRECTIVES then
    script.origin = { file = file.path, line = 1 }
    script:fail("limit", "this file has over %d //! lines", MOST_DIRECTIVES)
  end
  local preamble, found = FILE:match(file.text)
  local list = {}
  local line = newlines(preamble) + 1
  for index, parts in ipairs(found) do
    local first = parts[1][1].keyword:upper()
    local block = { kind = KEYWORDS[first] and first or "HOOK", all = {}, last = {}, body = parts[2] }
    for _, each in ipairs(parts[1]) do
      local keyword = each.keyword:upper()
      script.origin = { file = file.path, line = line }
      each.words = {}
      each.origin = script.origin
      block.origin = block.origin or script.origin
      line = line + 1
      if not KEYWORDS[block.kind]:find(" " .. keyword .. " ", 1, true) then
        script:fail("unsupported", "//!%s is not a directive of a %s block", each.keyword, block.kind)
      elseif #each.text > LONGEST_DIRECTIVE then
        script:fail("limit", "this line is over %d bytes long", LONGEST_DIRECTIVE)
      end
      for word in each.text:gsub("//.*", ""):gmatch "%S+" do
        each.words[#each.words + 1] = word
      end
      block.all[keyword] = block.all[keyword] or {}
      block.last[keyword] = each
      table.insert(block.all[keyword], each)
    end
    block.body_origin = { file = file.path, line = line }
    line = line + newlines(block.body)
    list[index] = block
  end
  return list
end

---@param script weft.import.Script
---@param given weft.import.Directive
---@return string
function blocks.name(script, given)
  script.origin = given.origin
  if #given.words ~= 1 or not given.words[1]:find "^[%a_][%w_]*$" then
    script:fail("bad-file", 'this line needs one name that GLSL allows, not "%s"', given.text)
  end
  return given.words[1]
end

---@param script weft.import.Script
---@param given weft.import.Directive
---@param least integer how many
---@param most integer
---@param whole? boolean from 1
---@return number[]
function blocks.numbers(script, given, least, most, whole)
  local numbers = {}
  script.origin = given.origin
  for _, word in ipairs(given.words) do
    local number = tonumber(word) or math.huge
    if math.abs(number) < 3e38 and (not whole or number >= 1 and number <= 65536) then
      numbers[#numbers + 1] = not whole and number or math.tointeger(number)
    end
  end
  if #numbers ~= #given.words or #numbers < least or #numbers > most then
    script:fail(
      "bad-file",
      'this line needs %d to %d %s, not "%s"',
      least,
      most,
      whole and "counts" or "numbers",
      given.text
    )
  end
  return numbers
end

local OPERATORS = { ["+"] = "(%s + %s)", ["-"] = "(%s - %s)", ["*"] = "(%s * %s)", ["/"] = "(%s / %s)" }
OPERATORS["%"] = "math.fmod(%s + 0.0, %s)"
OPERATORS["="] = "hooks.equal(%s, %s)"
OPERATORS["<"], OPERATORS[">"] = "(%s < %s and 1 or 0)", "(%s > %s and 1 or 0)"
local SIDES = { w = "width", width = "width", h = "height", height = "height" }

---An expression in reverse Polish notation, as a value for the script.
---@param script weft.import.Script
---@param given weft.import.Directive
---@param constants table<string, integer>
---@param needs table<string, true> gains the textures that it measures
---@return any
function blocks.expression(script, given, constants, needs)
  local stack = {}
  script.origin = given.origin
  for _, word in ipairs(given.words) do
    local texture, side = word:match "^([%a_][%w_]*)%.(%a+)$"
    if OPERATORS[word] and stack[2] then
      local right = table.remove(stack)
      stack[#stack] = code(OPERATORS[word], stack[#stack], right)
    elseif word == "!" and stack[1] then
      stack[#stack] = code("(%s == 0 and 1 or 0)", stack[#stack])
    elseif SIDES[side] then
      stack[#stack + 1] = code("chain:size(%s)." .. SIDES[side], texture)
      needs[texture] = true
    else
      stack[#stack + 1] = tonumber(word)
        or constants[word]
        or script.params[word] and Script.field("p", word)
        or script:fail(
          "bad-file",
          '"%s" is not a number, a size or a parameter, or it lacks its operands',
          word
        )
    end
  end
  return #stack == 1 and stack[1]
    or script:fail("bad-file", 'the expression "%s" does not come to one value', given.text)
end

return blocks
