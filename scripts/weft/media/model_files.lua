-- The files that a model is made of.
local core = require "weft.core"
local lexer = require "weft.shader.lexer"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"
local suggest = require "weft.base.suggest"

local model_files = {}

local ENDINGS = lexer.set_of "glb gltf vrm fbx obj dae stl ply 3ds 3mf"

---@param path string
---@return boolean
function model_files.is_name(path)
  return ENDINGS[path:lower():match "%.(%w+)$"] ~= nil
end

---Whoever asks for a model gets the same scene, for as long as its files are unchanged.
---@type fun(path: string): weft.Scene
model_files.read = sources.cached(require "weft.media.model", function(scene)
  return scene.stamps
end)

---A texture's name may be a URI, or a path on the author's machine whose file is now beside the model.
---@param name string
---@param model string
---@return string
function model_files.locate(name, model)
  local plain = name:gsub("\\", "/")
  local decoded = plain:gsub("%%(%x%x)", function(code)
    return string.char(tonumber(code, 16))
  end)
  for _, candidate in ipairs { plain, decoded, plain:match "[^/]*$" } do
    local path = paths.beside(candidate, model)
    sources.note(path)
    if core.probe(path) then
      return path
    end
  end
  return paths.beside(decoded, model)
end

---@param model string
---@return string[] paths of the model, and of its buffers, materials and textures that exist
function model_files.list(model)
  local scene = model_files.read(model)
  local named = { [model] = true }
  for _, path in ipairs(scene.files) do
    named[path] = true
  end
  for _, material in ipairs(scene.materials) do
    for _, texture in pairs(material.textures) do
      if not texture.file:find "^%*%d+$" then
        named[model_files.locate(texture.file, model)] = true
      end
    end
  end
  local found = {}
  for _, path in ipairs(suggest.keys(named)) do
    found[#found + 1] = paths.readable(path) and path or nil
  end
  return found
end

return model_files
