-- Reads .cube LUTs, in Adobe's dialect and in Resolve's.
local diagnostic = require "weft.base.diagnostic"
local lpeg = require "lpeg"
local paths = require "weft.base.paths"

local C, Cp, Ct, P, R, S = lpeg.C, lpeg.Cp, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S

local MOST_MIB = 256
local MOST_SIZES = { [1] = 65536, [3] = 160 }
local LARGEST = 3e38

---@class weft.CubeTable
---@field size integer along each axis
---@field low number[] the input that the first entry stands for
---@field high number[]
---@field data string rgba32f, with red changing fastest

local blank = S " \t"
local digits = R "09" ^ 1
local number = (
  S "+-" ^ -1
  * (digits * ("." * digits ^ -1) ^ -1 + "." * digits)
  * (S "eE" * S "+-" ^ -1 * digits) ^ -1
) / tonumber
local rest = (1 - P "\n") ^ 0
local ending = blank ^ 0 * ("#" * rest) ^ -1 * (P "\n" + -1)
local NUMBERS = Ct((blank ^ 1 * number) ^ 0) * ending
local ROW = blank ^ 0 * number * blank ^ 1 * number * blank ^ 1 * number * ending * Cp()
local KEYWORD = blank ^ 0
  * C(R("AZ", "az") ^ 2 * R("AZ", "az", "09", "__") ^ 0)
  * C(rest)
  * P "\n" ^ -1
  * Cp()
local EMPTY = ending * Cp()

-- How many numbers each keyword takes. Others, such as TITLE, say nothing about the values.
local KEYWORDS = {
  LUT_1D_SIZE = 1,
  LUT_3D_SIZE = 1,
  DOMAIN_MIN = 3,
  DOMAIN_MAX = 3,
  LUT_1D_INPUT_RANGE = 2,
  LUT_3D_INPUT_RANGE = 2,
}

---@param path string
---@param line? integer
---@param format string
---@param ... any
---@return any never
local function refuse(path, line, format, ...)
  return diagnostic.raise_at({ file = path, line = line }, "bad-file", format, ...)
end

---@param header table
---@param word string
---@param text string what follows it
---@param line integer
local function take_keyword(header, word, text, line)
  local values = NUMBERS:match(text)
  local dimensions = tonumber(word:match "^LUT_(%d)D_SIZE$")
  if word:find "^LUT_.*_VIDEO_RANGE$" then
    diagnostic.raise_at(
      { file = header.path, line = line },
      "unsupported",
      "%s is not supported; export the LUT in full range",
      word
    )
  elseif not KEYWORDS[word] then
    return
  elseif not values or #values ~= KEYWORDS[word] or header[word] then
    refuse(header.path, line, "%s must come once, with %d numbers", word, KEYWORDS[word])
  elseif dimensions and (values[1] < 2 or values[1] % 1 ~= 0) then
    refuse(header.path, line, "%s must be a whole number, 2 or more", word)
  elseif dimensions and values[1] > MOST_SIZES[dimensions] then
    diagnostic.raise_at(
      { file = header.path, line = line },
      "limit",
      "%s is past the limit of %d",
      word,
      MOST_SIZES[dimensions]
    )
  end
  header[word] = values
  values.line = line
  header.rows = header.rows + (dimensions and math.floor(values[1] ^ dimensions + 0.5) or 0)
end

---@param header table
---@param text string
---@return string data
local function read_lines(header, text)
  local chunks = {}
  local rows = {}
  local count = 0
  local at = 1
  local line = 0
  local last_row
  while at <= #text do
    local r, g, b, after = ROW:match(text, at)
    line = line + 1
    if r and count == header.rows then
      refuse(
        header.path,
        line,
        count == 0 and "the rows need LUT_1D_SIZE or LUT_3D_SIZE before them"
          or "this row is one more than the %d that the size calls for",
        count
      )
    elseif r and math.max(r, g, b, -r, -g, -b) < LARGEST then
      count = count + 1
      last_row = line
      rows[#rows + 1] = string.pack("ffff", r, g, b, 1)
      if #rows == 4096 then
        chunks[#chunks + 1] = table.concat(rows)
        rows = {}
      end
    else
      local word, words, next_line = KEYWORD:match(text, at)
      after = next_line
        or EMPTY:match(text, at)
        or refuse(header.path, line, "this is neither a keyword nor a row of three finite numbers")
      take_keyword(header, (word or ""):upper(), words or "", line)
    end
    at = after
  end
  if header.rows == 0 then
    refuse(header.path, 1, "there is no LUT_1D_SIZE or LUT_3D_SIZE, so this is not a .cube LUT")
  elseif count < header.rows then
    refuse(
      header.path,
      last_row or line,
      "the rows end after %d, but the size calls for %d",
      count,
      header.rows
    )
  end
  return table.concat(chunks) .. table.concat(rows)
end

---@param header table
---@param kind "1D"|"3D"
---@param data string
---@param first boolean whether the input meets it first, and so lies in the file's domain
---@return weft.CubeTable?
local function table_of(header, kind, data, first)
  local size = header["LUT_" .. kind .. "_SIZE"]
  local range = header["LUT_" .. kind .. "_INPUT_RANGE"]
  local low = range and { range[1], range[1], range[1] } or first and header.DOMAIN_MIN or { 0, 0, 0 }
  local high = range and { range[2], range[2], range[2] } or first and header.DOMAIN_MAX or { 1, 1, 1 }
  for axis = 1, size and 3 or 0 do
    if low[axis] >= high[axis] or math.max(-low[axis], high[axis]) > LARGEST then
      refuse(
        header.path,
        (range or high).line or low.line,
        "the domain must be finite, and end above its start"
      )
    end
  end
  low = { table.unpack(low) }
  high = { table.unpack(high) }
  return size and { size = math.floor(size[1]), low = low, high = high, data = data }
end

---@param path string
---@return { curves?: weft.CubeTable, cube?: weft.CubeTable }
return function(path)
  local header = { path = path, rows = 0 }
  local data = read_lines(header, paths.read_text(path, MOST_MIB))
  local split = 16 * math.floor((header.LUT_1D_SIZE or { 0 })[1])
  return {
    curves = table_of(header, "1D", data:sub(1, split), true),
    cube = table_of(header, "3D", data:sub(split + 1), split == 0),
  }
end
