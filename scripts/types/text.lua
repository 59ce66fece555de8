---@meta weft.text
-- The types of the C module weft.text, which bindings/text defines: fonts, and texts set in them.
-- spec/lua_types_spec.lua holds this file to the module.

---@class weft.text
local text = {}

---@class weft.text.Fonts

---@alias weft.text.Failure "no-memory"|"no-font"|"no-style"|"no-outlines"|"bad-font"|"no-glyph"|"too-large"

---@class weft.text.Choice
---@field name? string of a family or a face, or a generic one
---@field file? string instead

---@class weft.text.Face
---@field bold? boolean
---@field italic? boolean
---@field language? string

---@class weft.text.Style
---@field size number of the em, in pixels
---@field align number the share of a short line's spare room that goes before it
---@field spacing number
---@field tabular boolean
---@field most_pixels integer of the ink

---@class weft.text.Block
---@field width integer by the fonts' measures, as is the next
---@field height integer
---@field left integer where the ink starts, from the block's top left corner
---@field top integer
---@field columns integer of the ink
---@field rows integer
---@field coverage string a byte for each pixel of the ink

---@param choices weft.text.Choice[] the system's fonts follow these
---@param style weft.text.Face
---@return weft.text.Fonts?
---@return weft.text.Failure failure
---@return integer choice the one at fault
function text.fonts(choices, style) end

---@return table<string, true> families those of the system
function text.families() end

---@param fonts weft.text.Fonts
---@param characters integer[] code points; a line feed ends a line
---@param style weft.text.Style
---@return weft.text.Block?
---@return weft.text.Failure failure
---@return integer character the one that no font has
function text.set(fonts, characters, style) end

return text
