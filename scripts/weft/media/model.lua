-- Reads a model, through the program weft-scene.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"
local wmath = require "weft.media.math"

---@class weft.Material
---@field alpha "opaque"|"mask"|"blend"
---@field factors table<string, number|number[]> the members of the shader's WeftFactors
---@field textures table<string, { file: string, wrap: string }> by role

---@class weft.Camera
---@field name string
---@field view weft.Matrix
---@field near number
---@field far number
---@field fov? number vertical, if it is a perspective camera
---@field aspect? number
---@field width? number if it is orthographic
---@field height? number

---@class weft.Scene
---@field parts { first: integer, count: integer, material: integer, model: weft.Matrix }[] counted from 0
---@field materials weft.Material[]
---@field cameras weft.Camera[]
---@field bounds number[] the least x, y and z, and then the greatest
---@field streams table<string, string> position, normal, tangent, uv, color and indices
---@field pictures string[] temporary files, of those that the model holds
local Scene = {}

function Scene:__gc()
  for _, path in ipairs(self.pictures) do
    os.remove(path)
  end
end

---@param bytes string
---@param kind? string
---@return number[]
local function numbers(bytes, kind)
  local count = #bytes // 4
  return table.move({ string.unpack((kind or "f"):rep(count), bytes) }, 1, count, 1, {})
end

---Some records start an item, and those that follow add to it.
---@type table<string, fun(scene: weft.Scene, bytes: string, item: any): any>
local RECORDS = {
  part = function(scene, bytes)
    local first, count, material = table.unpack(numbers(bytes, "I4"))
    table.insert(scene.parts, { first = first, count = count, material = material, model = {} })
  end,
  model = function(scene, bytes)
    scene.parts[#scene.parts].model = numbers(bytes)
  end,
  bounds = function(scene, bytes)
    scene.bounds = numbers(bytes)
  end,
  material = function(scene, alpha)
    table.insert(scene.materials, { alpha = alpha, factors = {}, textures = {} })
  end,
  texture = function(scene, role)
    scene.materials[#scene.materials].textures[role] = { file = "", wrap = "" }
    return scene.materials[#scene.materials].textures[role]
  end,
  file = function(_, file, texture)
    texture.file = file
  end,
  wrap = function(_, wrap, texture)
    texture.wrap = wrap
  end,
  factors = function(scene, bytes)
    local n = numbers(bytes)
    scene.materials[#scene.materials].factors = {
      base_color = { table.unpack(n, 1, 4) },
      emissive = { table.unpack(n, 5, 7) },
      metallic = n[8],
      roughness = n[9],
      normal_scale = n[10],
      occlusion_strength = n[11],
      alpha_cutoff = n[12],
    }
  end,
  picture = function(scene, bytes)
    table.insert(scene.pictures, os.tmpname())
    diagnostic.check(core.write(scene.pictures[#scene.pictures], bytes))
  end,
  camera = function(scene, name)
    table.insert(scene.cameras, { name = name })
    return scene.cameras[#scene.cameras]
  end,
  place = function(_, bytes, camera)
    camera.view = numbers(bytes)
  end,
  pose = function(_, bytes, camera)
    local n = numbers(bytes)
    local function placed(at)
      return wmath.transform(
        camera.view,
        { n[1] + (n[at] or 0), n[2] + (n[at + 1] or 0), n[3] + (n[at + 2] or 0) }
      )
    end
    local eye, above = placed(10), placed(7)
    local aimed, view =
      pcall(wmath.look_at, eye, placed(4), { above[1] - eye[1], above[2] - eye[2], above[3] - eye[3] })
    camera.view = aimed and view or wmath.identity()
  end,
  lens = function(_, bytes, camera)
    local fov, aspect, near, far, half_width = table.unpack(numbers(bytes))
    camera.aspect = aspect > 0 and aspect or nil
    camera.near = near
    camera.far = far
    if half_width > 0 then
      camera.width = 2 * half_width
      camera.height = 2 * half_width / (camera.aspect or 1)
    else
      camera.fov = fov
    end
  end,
}

---@param path string
---@return file*
local function start_reader(path)
  local program = paths.folder((package.searchpath("weft.core", package.cpath))) .. "../../../weft/weft-scene"
  local readable, reason = paths.readable(path)
  if not readable then
    diagnostic.raise("missing-file", 'cannot read the model "%s": %s', path, reason)
  elseif not paths.readable(program) then
    diagnostic.raise(
      "unsupported",
      'this Weft was built without assimp, so it cannot read the model "%s"',
      path
    )
  end
  return assert(
    io.popen(("exec %s %s 2>/dev/null </dev/null"):format(paths.quoted(program), paths.quoted(path)))
  )
end

---@param path string
---@return weft.Scene
return function(path)
  local reader <close> = start_reader(path)
  local scene = setmetatable({ parts = {}, materials = {}, cameras = {}, streams = {}, pictures = {} }, Scene)
  local output = reader:read "a"
  local at = 1
  local item
  while true do
    local whole, name, bytes, after = pcall(string.unpack, "zs8", output, at)
    if not whole or name == "bad-file" or name == "limit" then
      local reason = whole and bytes:gsub("%c", " ") or "it crashed the reader, or took it over a minute"
      diagnostic.raise(
        whole and name or "bad-file",
        'cannot read the model "%s" (%s); export it again, as glTF, OBJ or FBX',
        path,
        reason
      )
    elseif name == "end" then
      return scene
    elseif RECORDS[name] then
      item = RECORDS[name](scene, bytes, item) or item
    else
      scene.streams[name] = bytes
    end
    at = after
  end
end
