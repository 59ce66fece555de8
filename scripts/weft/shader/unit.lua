-- A unit: one shader, in any language, as far as it is understood before it is compiled.

local home = require "weft.shader.home"

---@class weft.glsl.Unit: weft.glsl.Reference
---@field serial integer no other unit has it
---@field files string[] the paths of all that the preprocessor reached
---@field origin weft.glsl.Place its first line
---@field entry string? the function to run, if the pass names one
---@field home weft.glsl.Home
---@field code string preprocessed, with no directives
---@field pieces string[] the same, with its #line directives
---@field uniforms { node: weft.glsl.Node, piece: integer }[] its loose uniforms, each a piece by itself
---@field declarations weft.glsl.Declaration[] in source order
---@field extensions string[]
---@field has_local_size boolean
---@field shade weft.glsl.Node?
---@field tables weft.glsl.Table[]? those whose entries follow its own text
---@field spirv string? instead of any text, a ready module
---@field hlsl weft.hlsl.Shader? instead of GLSL, files of HLSL or Slang, all of which `code` then has
---@field callee weft.glsl.Unit? a filter of those, which this GLSL stands for
---@field gathered weft.glsl.Gathered? this and the next are held so that a rebuild finds them known
---@field alone weft.glsl.Unit? without its tables

local serials = 0

---@param origin weft.glsl.Place
---@return weft.glsl.Unit
local function new_unit(origin)
  serials = serials + 1
  return {
    serial = serials,
    files = {},
    origin = origin,
    home = home.new(nil, false),
    code = "",
    pieces = {},
    uniforms = {},
    declarations = {},
    extensions = {},
    has_local_size = false,
  }
end

return new_unit
