-- Reads a model, through one of the programs of core/media/scene. Indexes that are stored count from 0.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local distant = require "weft.media.distant"
local opacity = require "weft.media.opacity"
local paths = require "weft.base.paths"
local readers = require "weft.media.model_readers"

---@class weft.MaterialTexture
---@field file string a path from the model's folder; "*N" is `pictures[N + 1]`
---@field uv 0|1
---@field transform? number[] u' = t[1] u + t[3] v + t[5] and v' = t[2] u + t[4] v + t[6], with v down
---@field wrap ("repeat"|"mirror"|"clamp")[] along u, and along v
---@field mag "linear"|"nearest"
---@field min "linear"|"nearest"
---@field mip "linear"|"nearest"|"none"
---@field channel? "r"|"g"|"b"|"a"|"mask" for a role that glTF lacks; a mask is alpha, or else red

---@class weft.Material
---@field name string
---@field alpha "opaque"|"mask"|"blend"
---@field double_sided boolean
---@field unlit boolean
---@field glossy? boolean whether it is in terms of specular colour and glossiness
---@field factors table<string, number|number[]> any that is missing has glTF's default
---@field textures table<string, weft.MaterialTexture> by role

---@class weft.Camera
---@field name string
---@field node integer
---@field view weft.Matrix
---@field near number
---@field far? number nil if it is infinite
---@field fov? number vertical, if it is a perspective camera
---@field aspect? number
---@field width? number if it is orthographic
---@field height? number

---@class weft.SceneLight
---@field name string
---@field node integer
---@field kind "directional"|"point"|"spot"
---@field color number[]
---@field intensity number
---@field range? number
---@field inner_angle? number
---@field outer_angle? number
---@field position number[] in the world, at rest
---@field direction number[]

---@class weft.ScenePart
---@field first integer
---@field count integer of indices
---@field first_vertex integer parts share vertices unless they are deformed differently
---@field vertex_count integer
---@field topology "triangles"|"lines"|"points"
---@field material integer
---@field variants? table<string, integer> its material in each variant that changes it
---@field node integer
---@field instance? weft.Matrix under its node
---@field model weft.Matrix in the world, at rest, with `instance` in it; the identity if it is skinned
---@field bounds number[] deformed as at rest, before `model`
---@field skin? integer
---@field targets? integer
---@field first_morph? integer its first float in the stream `morphs`

---@class weft.SceneNode
---@field name string
---@field parent? integer an earlier node
---@field matrix? weft.Matrix in place of the next three
---@field translation? number[]
---@field rotation? number[] x, y, z and w
---@field scale? number[]
---@field weights? number[]

---@class weft.SceneSkin
---@field joints integer[] nodes
---@field inverse_binds string a matrix for each joint
---@field reach string for each joint, the bounds in its own space of all that it moves; inverted if none

---@class weft.SceneChannel
---@field node integer
---@field path "translation"|"rotation"|"scale"|"weights"
---@field interpolation "step"|"linear"|"cubic"
---@field times string floats
---@field values string floats, laid out as in glTF

---@class weft.SceneAnimation
---@field name string
---@field duration number
---@field channels weft.SceneChannel[]

---The streams are position, normal, tangent, uv and indices, and also uv1, color, joints, weights and morphs
---if any part has them. A morph target has deltas of the first three, and perhaps of uv, uv1 and color.
---@class weft.Scene
---@field streams table<string, string>
---@field influences integer how many joints and weights a vertex has
---@field morph_floats integer for each vertex of a target: 9, or 17
---@field parts weft.ScenePart[]
---@field nodes weft.SceneNode[]
---@field skins weft.SceneSkin[]
---@field animations weft.SceneAnimation[]
---@field materials weft.Material[]
---@field cameras weft.Camera[]
---@field lights weft.SceneLight[]
---@field bounds number[] the least x, y and z, and then the greatest
---@field variants string[]
---@field files? string[] that the reader has looked for, if it is a file's
---@field stamps? weft.Stamps of those
---@field pictures string[] temporary files, of those that the model holds
---@field warnings { code: string, message: string }[] of what was left out
local Scene = {}

function Scene:__gc()
  for _, path in ipairs(self.pictures) do
    os.remove(path)
  end
end

---A reader gives a part's variants as `mappings`: the numbers of a variant and of its material, in turn.
---@param scene weft.Scene
---@param part table
local function name_variants(scene, part)
  part.variants = {}
  for at = 1, #part.mappings, 2 do
    part.variants[scene.variants[part.mappings[at] + 1]] = part.mappings[at + 1]
  end
  part.mappings = nil
end

---@param reader weft.ModelReader
---@param path string
---@return weft.Scene scene
---@return weft.ModelRefusal? refusal
local function read_with(reader, path)
  local scene = setmetatable({ files = {}, stamps = {}, pictures = {}, warnings = {} }, Scene)
  return scene, readers.run(reader, path, scene)
end

---glTF 1.0 is another format, but assimp reads some of it.
---@param path string
---@return weft.Scene scene
---@return weft.ModelRefusal? refusal
local function read(path)
  local scene, refusal = read_with(readers.choose(path), path)
  if refusal and refusal.reason:find "^it is glTF 1%." then
    local older, failure = read_with(readers.OTHER, path)
    if not failure then
      local message =
        "it is glTF 1.0, whose techniques and shaders are left out; export it again, as glTF 2.0"
      table.insert(older.warnings, { code = "unsupported", message = message })
      return older
    end
  end
  return scene, refusal
end

---@param refusal weft.ModelRefusal
---@param path string
---@return string words to follow the model's name
local function explain(refusal, path)
  if refusal.reason:find "^No suitable reader" then
    return path:lower():find "%.mtl$" and ": it holds only materials; give the OBJ file that uses it"
      or ": it is not a model in any format that Weft reads; give a glTF, OBJ or FBX file"
  end
  local remedy = refusal.code == "bad-file" and "; export it again, as glTF, OBJ or FBX" or ""
  return (" (%s)%s"):format(refusal.reason, remedy)
end

---A model that stands as a graph has no line to blame, and may have been replaced by this one.
---@param code string
---@param path string
---@param words string
local function refuse(code, path, words)
  local origin = caller.user()
  diagnostic.raise_at(
    origin.line and origin or { file = path },
    code,
    'cannot read the model "%s"%s',
    path,
    words
  )
end

---@param path string
---@return weft.Scene
return function(path)
  local readable, why_not = paths.readable(path)
  if not readable then
    refuse("missing-file", path, ": " .. why_not)
  end
  local scene, refusal = read(path)
  for _, file in ipairs { path, table.unpack(scene.files) } do
    local unfetched = paths.unfetched(file, paths.start(file))
    if unfetched and (refusal or file == path) then
      refuse("bad-file", path, ": " .. unfetched)
    elseif unfetched then
      table.insert(scene.warnings, 1, { code = "bad-file", message = unfetched })
    end
  end
  if refusal then
    refuse(refusal.code, path, explain(refusal, path))
  end
  for _, part in ipairs(scene.parts) do
    if rawget(part, "mappings") then
      name_variants(scene, part)
    end
  end
  opacity.settle(scene, path)
  distant.settle(scene)
  return scene
end
