-- Fonts, and texts set in them. Both are remembered, so that another build of a graph finds its work done.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local paths = require "weft.base.paths"
local recent = require "weft.base.recent"
local sources = require "weft.base.sources"
local suggest = require "weft.base.suggest"

local fonts = {}

local MOST_FONTS = 16
local MOST_BYTES = 1 << 16
local FILE_ENDINGS = { ttf = true, otf = true, ttc = true, otc = true, woff = true, woff2 = true, pfb = true }

local opened = recent.new(64)
local blocks = recent.new(8 << 20)

-- What a remembered block costs beside its coverage and its text.
local BLOCK_BYTES = 512

---@class weft.Fonts
---@field native weft.text.Fonts
---@field key string tells them from all others

---@param owner string
---@return weft.text
local function library(owner)
  if not package.loaded["weft.text"] and not package.searchpath("weft.text", package.cpath) then
    local message = "%s: this Weft was built without FreeType, HarfBuzz, fontconfig or FriBidi"
    diagnostic.raise("unsupported", message, owner)
  end
  return (require "weft.text")
end

local check_names = expect.list_of(expect.that("the name of a font, or the path of one", function(value)
  return type(value) == "string" and value:find "^[^\0]+$"
end))

---A font or a list of them.
---@param value any
---@param key string
---@param owner string
---@return string[]
function fonts.check(value, key, owner)
  local names = check_names(value, key, owner)
  if #names < 1 or #names > MOST_FONTS then
    diagnostic.raise(
      "bad-value",
      "%s: %s must list from 1 to %d fonts, not %d",
      owner,
      key,
      MOST_FONTS,
      #names
    )
  end
  return names
end

---@param name string
---@param script? string
---@param owner string
---@return weft.text.Choice
local function choice_of(name, script, owner)
  if not name:find("/", 1, true) and not FILE_ENDINGS[name:lower():match "%.(%w+)$"] then
    return { name = name }
  end
  local path = paths.beside(name, script)
  sources.note(path)
  local readable, reason = paths.readable(path)
  if not readable then
    diagnostic.raise("missing-file", '%s cannot read the font "%s": %s', owner, path, reason)
  end
  return { file = path }
end

---@param failure weft.text.Failure
---@param choice weft.text.Choice
---@param style table
---@param owner string
local function refuse_font(failure, choice, style, owner)
  local name = choice.file or choice.name
  if failure == "no-font" then
    local meant = suggest.nearest(name, suggest.keys(library(owner).families()))
    local remedy = meant and ('did you mean "%s"?'):format(meant) or "see `fc-list : family`, or give a file"
    diagnostic.raise("missing-file", '%s: no font "%s" is installed; %s', owner, name, remedy)
  elseif failure == "no-style" then
    local face = style.bold and style.italic and "bold italic" or style.bold and "bold" or "italic"
    diagnostic.raise("missing-file", '%s: the font "%s" has no %s face; choose another', owner, name, face)
  elseif failure == "no-outlines" then
    local message = '%s: "%s" is a bitmap font or a colour font; choose one of plain outlines'
    diagnostic.raise("unsupported", message, owner, name)
  elseif failure == "bad-font" then
    diagnostic.raise("bad-file", '%s: "%s" is not a font, or is damaged', owner, name)
  end
  diagnostic.raise("limit", "%s has too little memory to open its fonts", owner)
end

---@param names string[]
---@param style weft.text.Face
---@param script? string the file that paths are relative to
---@param owner string
---@return weft.Fonts
function fonts.open(names, style, script, owner)
  local choices = {}
  local parts = { ("%s %s %s"):format(style.bold or false, style.italic or false, style.language) }
  for index, name in ipairs(names) do
    local choice = choice_of(name, script, owner)
    choices[index] = choice
    parts[index + 1] = choice.file and ("%q %d"):format(choice.file, (core.stamp(choice.file)))
      or ("%q"):format(name)
  end
  local key = table.concat(parts, " ")
  return opened:get(key, function()
    local native, failure, index = library(owner).fonts(choices, style)
    if not native then
      refuse_font(failure, choices[index] or {}, style, owner)
    end
    return { native = native, key = key }, 1
  end)
end

---A text's code points, with a line feed between its lines and four spaces for a tab.
---@param text string
---@param refuse fun(code: string, format: string, ...: any)
---@return integer[]
local function characters_of(text, refuse)
  local is_utf8, fault = utf8.len(text)
  if not is_utf8 then
    refuse("bad-value", "the text is not UTF-8, from its byte %d on; save or convert it as UTF-8", fault)
  elseif #text > MOST_BYTES then
    refuse("limit", "the text has %d bytes, and the limit is %d", #text, MOST_BYTES)
  end
  text = paths.plain_text(text):gsub("\226\128[\168\169]", "\n"):gsub("\n$", ""):gsub("\t", "    ")
  local characters = {}
  for _, character in utf8.codes(text) do
    if character < 32 and character ~= 10 or character >= 0x7f and character < 0xa0 then
      refuse("bad-value", "the text has the control character U+%04X, which cannot be drawn", character)
    end
    characters[#characters + 1] = character
  end
  return characters
end

---@param chosen weft.Fonts
---@param text string
---@param style weft.text.Style
---@param refuse fun(code: string, format: string, ...: any)
---@return weft.text.Block
local function set_anew(chosen, text, style, refuse)
  local block, failure, character =
    require("weft.text").set(chosen.native, characters_of(text, refuse), style)
  if failure == "no-glyph" then
    local message =
      'no font of plain outlines has "%s" (U+%04X); install one that does, or list its file in font'
    refuse("unsupported", message, utf8.char(character), character)
  elseif failure == "bad-font" then
    refuse("bad-file", "a font is damaged, and cannot draw the text")
  elseif failure == "too-large" then
    refuse("limit", "the text takes more than %d pixels, which is the limit", style.most_pixels)
  end
  return block or refuse("limit", "there is too little memory to draw the text") --[[@as weft.text.Block]]
end

---Sets a text. Nothing may change the result.
---@param chosen weft.Fonts
---@param text string
---@param style weft.text.Style
---@param refuse fun(code: string, format: string, ...: any) raises
---@return weft.text.Block
function fonts.set(chosen, text, style, refuse)
  local key =
    string.pack("sddds", chosen.key, style.size, style.align, style.spacing, tostring(style.tabular))
  return blocks:get(key .. text, function()
    local block = set_anew(chosen, text, style, refuse)
    return block, #block.coverage + #text + BLOCK_BYTES
  end)
end

return fonts
