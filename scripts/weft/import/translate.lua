-- Tells the formats apart: a model by its name, and a shader by what its file holds.
local Script = require "weft.import.script"
local diagnostic = require "weft.base.diagnostic"
local model_files = require "weft.media.model_files"
local paths = require "weft.base.paths"
local picture_types = require "weft.media.picture_types"
local sources = require "weft.base.sources"

local MOST_MIB = 64

---@class weft.import.File
---@field path string
---@field text string empty for a model, which is not read here

---@param path string
---@return string
local function read_shader(path)
  local start = paths.from_utf16(paths.start(path))
  if picture_types.is_name(path) or start:find "^YUV4MPEG2" or start:find "\0" then
    local message = '"%s" is a picture, a video, a texture or other data, and not a graph; name a graph '
      .. "first, and give it this file with --in NAME=FILE"
    diagnostic.raise("bad-file", message, path)
  end
  return paths.read_text(path, MOST_MIB)
end

---@param file weft.import.File
---@return string
local function format_of(file)
  local text = "\n" .. file.text
  -- Searches for plain words come first, since they are far quicker than patterns.
  if (text:find "//!HOOK" or text:find "//!TEXTURE" or text:find "//!PARAM") and text:find "\n[ \t]*//!" then
    return "mpv"
  elseif text:find "^%s*[%[{]" then
    return "shadertoy"
  elseif
    text:find("/*", 1, true) and text:find '/%*%s*{%s*["}]'
    or file.path:lower():find "%.fs$" and not text:find "mainImage"
  then
    return "isf"
  elseif text:find "mainImage" then
    return "shadertoy"
  end
  local message = "this is not an ISF file, a Shadertoy shader or an mpv hook; "
    .. "a graph's script ends in .lua, and a model in .glb, .gltf, .fbx, .obj, .dae, .stl or .ply"
  return diagnostic.raise_at({ file = file.path, line = 1 }, "bad-file", message)
end

---Only the one that is needed is loaded.
---@param format string
---@return fun(script: weft.import.Script, ...: weft.import.File)
local function translator_of(format)
  if format == "mpv" then
    return (require "weft.import.mpv")
  elseif format == "isf" then
    return (require "weft.import.isf")
  elseif format == "model" then
    return (require "weft.import.model")
  end
  return (require "weft.import.shadertoy")
end

---@param list string[]
---@return weft.import.Script
return function(list)
  local files, format = {}, nil
  for index, path in ipairs(list) do
    sources.note(path)
    local is_model = model_files.is_name(path)
    files[index] = { path = path, text = is_model and "" or read_shader(path) }
    format = is_model and "model" or format_of(files[index])
    if list[2] and format ~= "mpv" then
      diagnostic.raise_at(
        { file = path, line = not is_model and 1 or nil },
        "bad-value",
        "only mpv hooks form a chain; give one graph%s",
        is_model and ", and to render many models add --each 'model=*.glb' --out '{model}.png'" or ""
      )
    end
  end
  local script = Script.new(list[1])
  translator_of(format)(script, table.unpack(files))
  return script
end
