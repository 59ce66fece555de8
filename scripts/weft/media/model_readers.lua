-- The programs that read models, which core/media/scene makes.
local core = require "weft.core"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"

local readers = {}

---@class weft.ModelReader
---@field program string
---@field library string what it cannot be built without

---@class weft.ModelRefusal
---@field code string
---@field reason string

---@type weft.ModelReader
readers.GLTF = { program = "weft-gltf", library = "tinygltf and RapidJSON" }

---@type weft.ModelReader
readers.OTHER = { program = "weft-scene", library = "assimp" }

local GLTF_ENDINGS = { gltf = true, glb = true, vrm = true }

---@param path string of a file that can be read
---@return weft.ModelReader
function readers.choose(path)
  local first = paths.plain_text(paths.start(path))
  local is_gltf = GLTF_ENDINGS[path:lower():match "%.(%w+)$"] or first:find "^glTF" or first:find '^%s*{%s*"'
  return is_gltf and readers.GLTF or readers.OTHER
end

---@param scene weft.Scene
---@param path string
local function note_file(scene, path)
  sources.note(path)
  table.insert(scene.files, path)
  scene.stamps[path] = scene.stamps[path] or core.stamp(path)
end

---@param reader weft.ModelReader
---@param path string
---@param scene weft.Scene with empty `files`, `stamps`, `pictures` and `warnings`, to be filled in
---@return weft.ModelRefusal?
function readers.run(reader, path, scene)
  local folder = paths.folder((package.searchpath("weft.core", package.cpath))) .. "../../../weft/"
  local program = folder .. reader.program
  if not paths.readable(program) then
    return { code = "unsupported", reason = "this Weft was built without " .. reader.library }
  end
  local command = ("exec %s %s 2>/dev/null </dev/null"):format(paths.quoted(program), paths.quoted(path))
  local output <close> = assert(io.popen(command))
  local refusal = { code = "bad-file", reason = "it crashed the reader, or took it over a minute" }
  local is_whole = core.read_records(output, scene, function(kind, code, text)
    if kind == "p" then
      table.insert(scene.pictures, text)
    elseif kind == "<" then
      note_file(scene, text)
    elseif kind == "?" then
      table.insert(scene.warnings, { code = code, message = (text:gsub("%c", " ")) })
    elseif kind == "!" then
      refusal = { code = code, reason = (text:gsub("%c", " ")) }
    end
  end)
  return not is_whole and refusal or nil
end

return readers
