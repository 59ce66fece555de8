---@meta weft.ocio
-- The types of the C module weft.ocio, which bindings/ocio defines: OpenColorIO's transforms as steps for a
-- shader.

---@class weft.ocio
local ocio = {}

---It has a `file`, or else `from`. With neither `file` nor `to` it asks for a display's view.
---@class weft.ocio.Request
---@field config? string a path, or the name of a built-in config
---@field from? string
---@field to? string
---@field display? string
---@field view? string
---@field looks? string
---@field file? string
---@field folder? string where `file` is looked for first
---@field id? string
---@field interpolation? "tetrahedral"|"linear"
---@field inverse? boolean
---@field context? table<string, string>

---Where a table lies among a program's texels.
---@class weft.ocio.Span
---@field first integer from 0
---@field size integer its entries; for a cube, along one side

---A formula, which has `glsl` and `samplers`, or else a LUT.
---@class weft.ocio.Step
---@field name string of its function in GLSL
---@field glsl? string defines that function
---@field samplers? table<string, weft.ocio.Span> the tables that the text samples
---@field table? weft.ocio.Span
---@field keeps_hue? boolean

---@class weft.ocio.Program
---@field steps weft.ocio.Step[]
---@field texels string all the tables, as rgba32f
---@field files string[] the LUTs that were read
---@field takes_codes boolean its source is known to be on a curve, such as a log or a display's
---@field gives_codes boolean and so is its result
---@field log string the library's warnings

---@class weft.ocio.Problem
---@field code string
---@field message string
---@field name? string one that the config lacks
---@field known? string[] those that it has instead

---Reads every file anew.
---@param request weft.ocio.Request
---@return weft.ocio.Program?
---@return weft.ocio.Problem problem if there is no program
function ocio.translate(request) end

return ocio
