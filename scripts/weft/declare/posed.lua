-- mesh:pose, which gives a script a pose for its own passes.
local affine = require "weft.media.affine"
local expect = require "weft.base.expect"
local mesh_pose = require "weft.declare.mesh_pose"
local motion = require "weft.media.motion"
local motion_bounds = require "weft.media.motion_bounds"
local params = require "weft.base.params"
local pose_time = require "weft.declare.pose_time"
local rig = require "weft.media.rig"
local wmath = require "weft.media.math"

local posed = {}

---@class weft.PoseOptions
---@field animation? string|integer a name, or a number from 1; default the model at rest
---@field time? weft.PoseTime seconds; default the frame's, looped

---@class weft.MeshPose
---@field positions weft.Buffer laid out as the mesh's, as are the next three
---@field normals weft.Buffer
---@field tangents weft.Buffer
---@field previous_positions weft.Buffer
---@field models weft.Buffer for each part two mat4, this frame's and the last one's
---@field joints? weft.Buffer a mat4 for each joint of each skin in turn
---@field bounds { min: weft.Vector, max: weft.Vector } of the whole animation
---@field cameras weft.Camera[] as the mesh's; where one moves, its `view` is a function of the frame
---@field lights table[] likewise with `position` and `direction`
---@field name string for the library alone, as are the fields below
---@field animation? integer
---@field token table
---@field scene weft.Scene
local MeshPose = { __name = "weft.MeshPose" }

---@param scene weft.Scene
---@param animation? weft.SceneAnimation
---@return { min: weft.Vector, max: weft.Vector } bounds that it stays in
function posed.bounds(scene, animation)
  local bounds = motion_bounds(scene, animation)
  return { min = { table.unpack(bounds, 1, 3) }, max = { table.unpack(bounds, 4, 6) } }
end

---The bounds take the whole animation to find, so that waits until they are read.
---@param key any
---@return any
function MeshPose:__index(key)
  if key == "bounds" then
    self.bounds = posed.bounds(self.scene, self.scene.animations[self.animation])
    return self.bounds
  end
end

---@return string
function MeshPose:__tostring()
  return ('pose "%s"'):format(self.name)
end

local pose_options = expect.options(mesh_pose.draw_keys)

---Declares the passes of all its buffers. Those that nothing reads are culled.
---@param build weft.Build
---@param _ string
---@param owner string
---@param mesh weft.Mesh
---@param options? weft.PoseOptions
---@return weft.MeshPose pose with only its buffers
function posed.declare(build, _, owner, mesh, options)
  local choice = pose_options(options, owner)
  choice.mesh = mesh
  local pose = mesh_pose.of_draws(build, { choice }, owner)[1]
  local buffers = params.merge(mesh.buffers, pose.streams)
  return setmetatable({
    name = pose.name,
    animation = select(2, mesh_pose.animation(mesh, choice.animation, owner)),
    token = build.token,
    scene = mesh.scene,
    positions = buffers.position,
    normals = buffers.normal,
    tangents = buffers.tangent,
    previous_positions = pose:previous_positions(),
    models = pose:models(),
    joints = pose:joints(),
  }, MeshPose)
end

---@param world weft.Matrix
---@return weft.Vector
local function position_of(world)
  return { world[13], world[14], world[15] }
end

---@param world weft.Matrix
---@return weft.Vector? nil if its scale is 0
local function direction_of(world)
  local length = math.sqrt(world[9] ^ 2 + world[10] ^ 2 + world[11] ^ 2)
  return length > 0 and { -world[9] / length, -world[10] / length, -world[11] / length } or nil
end

---A camera takes no notice of its node's scale.
---@param world weft.Matrix
---@return weft.Matrix? nil if that is 0
local function view_of(world)
  local direction = direction_of(world)
  local view = direction and wmath.look_at({ 0, 0, 0 }, direction, { world[5], world[6], world[7] })
  return view and affine.multiply(view, wmath.translate { -world[13], -world[14], -world[15] }, {})
end

---Copies of some cameras or lights, in which those that an animation moves follow their nodes.
---@param list table[]
---@param fields table<string, fun(world: weft.Matrix): any>
---@param scene weft.Scene
---@param animation? weft.SceneAnimation
---@param time? weft.PoseTime
---@return table[]
local function following(list, fields, scene, animation, time)
  local copies, moving, player, world = {}, rig.of(scene, animation), motion.player(), {}
  for index, item in ipairs(list) do
    copies[index] = params.merge(item)
    for field, find in pairs(moving:moves_node(item.node) and fields or {}) do
      local anchor = moving:anchor(item.node)
      local function follow(frame)
        player:seek(pose_time.at(time, animation --[[@as weft.SceneAnimation]], frame))
        return find(player:place(anchor, world)) or item[field]
      end
      copies[index][field] = type(time) == "number" and follow() or follow
    end
  end
  return copies
end

---Adds what is no part of the graph. It is made for each build, since it has that build's time.
---@param self weft.MeshPose
---@param mesh weft.Mesh
---@param options? weft.PoseOptions
---@return weft.MeshPose self
function posed.complete(self, mesh, options)
  local scene = mesh.scene
  local animation = self.animation and scene.animations[self.animation]
  local time = animation and (options or {}).time
  self.cameras = following(mesh.cameras, { view = view_of }, scene, animation, time)
  self.lights =
    following(mesh.lights, { position = position_of, direction = direction_of }, scene, animation, time)
  return self
end

return posed
