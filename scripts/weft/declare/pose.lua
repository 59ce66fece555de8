-- One mesh at one time of one animation. Each of its buffers is declared when it is first asked for.
local motion = require "weft.media.motion"
local params = require "weft.base.params"
local pose_time = require "weft.declare.pose_time"

local pose = {}

-- The threads in a row of media/pose/rows.glsl.
local ROW = 1 << 16

local SPAN_BYTES = 24

-- What else a morph target may change, if it has more than a position, a normal and a tangent.
local PLAIN_MORPH_FLOATS = 9
local ATTRIBUTES = {
  { stream = "uv", width = 2, first_delta = 9 },
  { stream = "uv1", width = 2, first_delta = 11 },
  { stream = "color", width = 4, first_delta = 13, is_clamped = true },
}

---@class weft.Pose
---@field name string
---@field streams table<string, weft.Buffer> in place of some of the mesh's buffers, and laid out alike
---@field moves boolean whether the matrix of any part changes
---@field time? weft.PoseTime none for the frame's
---@field users integer how many of the script's draws and calls show it
---@field crowd weft.Crowd
---@field place integer in that, from 0
---@field private clip weft.Clip
---@field private buffers table<string, weft.Buffer> the others that have been declared, by role
---@field private placers? table<table, function> by part
local Pose = {}
Pose.__index = Pose

---@param crowd weft.Crowd one that has room
---@param name string
---@param time? weft.PoseTime
---@return weft.Pose pose with no streams yet
function pose.new(crowd, name, time)
  local self = setmetatable({
    name = name,
    moves = crowd.clip.rig.moves,
    time = time,
    users = 0,
    crowd = crowd,
    place = #crowd.members,
    clip = crowd.clip,
    buffers = {},
  }, Pose)
  crowd.members[#crowd.members + 1] = self
  return self
end

---@private
---@param role string
---@return string
function Pose:label(role)
  return ("@%s:%s"):format(role, self.name)
end

---Adds a pass with a thread for each of `count` things.
---@private
---@param shader string
---@param count integer
---@param desc table
---@return weft.Buffer covered
function Pose:for_each(shader, count, desc)
  desc.bind.count = count
  desc.threads = { math.min(count, ROW), (count - 1) // ROW + 1 }
  return self.crowd:add_pass(shader, desc)
end

---Declares a buffer for what another held in the last frame. That comes from its history, so it holds across
---a rebuild, whatever that has changed.
---@private
---@param role string
---@param now weft.Buffer
---@return table bind for the pass that fills it
function Pose:history(role, now)
  self.buffers[role] = self.crowd:buffer(self:label(role), now.bytes)
  return { before = now.previous, is_first = now.fresh, previous = self.buffers[role] }
end

---What media/pose/spans.glsl needs.
---@private
---@return table bind
---@return table defines
function Pose:spans()
  local crowd, mesh, weights = self.crowd, self.clip.mesh, #self.clip.rig.weights
  local bind = { spans = crowd:table "spans" }
  bind.span_count = bind.spans.bytes // SPAN_BYTES
  if weights > 0 then
    bind.morphs = mesh.buffers.morphs
    bind.morph_weights = crowd:weights()
    bind.first_weight = self.place * weights
  end
  return bind, { MORPH_FLOATS = weights > 0 and mesh.scene.morph_floats or 0 }
end

---@private
---@param remembers boolean the same pass is to write the last frame's positions
function Pose:deform_vertices(remembers)
  local mesh, rig, streams = self.clip.mesh, self.clip.rig, self.streams
  local bind, defines = self:spans()
  defines.INFLUENCES = mesh.buffers.joints and #rig.joints > 0 and mesh.scene.influences or 0
  if defines.INFLUENCES > 0 then
    bind.vertex_joints = mesh.buffers.joints
    bind.vertex_weights = mesh.buffers.weights
    bind.joints = self.crowd:joints()
    bind.first_joint = self.place * #rig.joints
  end
  for _, stream in ipairs { "position", "normal", "tangent" } do
    streams[stream] = self.crowd:buffer(self:label("posed_" .. stream), mesh.buffers[stream].bytes)
    bind["rest_" .. stream] = mesh.buffers[stream]
    bind["posed_" .. stream] = streams[stream]
  end
  local also_covered = { [streams.normal] = true, [streams.tangent] = true }
  defines.REMEMBERS = remembers and 1 or 0
  if remembers then
    bind = params.merge(bind, self:history("previous_position", streams.position))
    also_covered[bind.previous] = true
  end
  self:for_each("vertices.glsl", #mesh.scene.streams.position // 12, {
    name = self:label "pose",
    bind = bind,
    defines = defines,
    covered = streams.position,
    also_covered = also_covered,
  })
end

---@private
---@param attribute table one of ATTRIBUTES
function Pose:morph_attribute(attribute)
  local mesh, stream = self.clip.mesh, attribute.stream
  local posed = self.crowd:buffer(self:label("posed_" .. stream), mesh.buffers[stream].bytes)
  local bind, defines = self:spans()
  self.streams[stream] = self:for_each("attribute.glsl", posed.bytes // 4, {
    bind = params.merge(bind, {
      rest = mesh.buffers[stream],
      posed = posed,
      width = attribute.width,
      first_delta = attribute.first_delta,
      is_clamped = attribute.is_clamped or false,
    }),
    defines = defines,
    covered = posed,
  })
end

---Gives it its `streams`, unless it has them. Its crowd takes no more members after that.
---@param is_recalled? boolean `previous_positions` is sure to be asked for, which can then do without a pass
function Pose:declare_streams(is_recalled)
  local scene, rig = self.clip.mesh.scene, self.clip.rig
  if self.streams then
    return
  end
  self.streams = {}
  if rig.deforms then
    -- A pass that runs once would not run again for its own history.
    self:deform_vertices(is_recalled == true and not self.crowd.is_still)
  end
  for _, attribute in ipairs(rig.deforms and rig.weights[1] and ATTRIBUTES or {}) do
    if scene.morph_floats > PLAIN_MORPH_FLOATS and scene.streams[attribute.stream] then
      self:morph_attribute(attribute)
    end
  end
end

---@private
---@param role string
---@param now weft.Buffer
---@param has_pairs boolean
---@return weft.Buffer
function Pose:recall(role, now, has_pairs)
  if not self.buffers[role] then
    local bind = params.merge(self:history(role, now), { now = now, has_pairs = has_pairs })
    self:for_each("previous.glsl", now.bytes // 4, { bind = bind, covered = bind.previous })
  end
  return self.buffers[role]
end

---@return weft.Buffer
function Pose:previous_positions()
  local now = self.streams.position
  return now and self:recall("previous_position", now, false) or self.clip.mesh.buffers.position
end

---As `models`, but with this frame's matrix twice. It keeps no history, so a graph with it carries no state.
---@return weft.Buffer
function Pose:current_models()
  self.buffers.placed = self.buffers.placed or self.crowd:place(self:label "placed", "parts", self)
  return self.buffers.placed
end

---@return weft.Buffer models for each part two mat4, this frame's and the last one's
function Pose:models()
  return self.moves and self:recall("posed_models", self:current_models(), true) or self:current_models()
end

---@return weft.Buffer? joints a mat4 for each joint of each skin in turn; nil if there are none
function Pose:joints()
  if self.clip.rig.joints[1] and not self.buffers.joints then
    self.buffers.joints = #self.crowd.members == 1 and self.crowd:joints()
      or self.crowd:place(self:label "posed_joints", "joints", self)
  end
  return self.buffers.joints
end

---@private
---@return table<table, function> by part, for those that move
function Pose:make_placers()
  local placers, player, clip = {}, motion.player(), self.clip
  for place, anchor in ipairs(clip.rig.parts) do
    local matrix = anchor.link.above and {}
    placers[clip.mesh.scene.parts[place]] = matrix
      and function(frame)
        player:seek(pose_time.at(self.time, clip.animation --[[@as weft.SceneAnimation]], frame))
        return player:place(anchor, matrix)
      end
  end
  return placers
end

---A part's matrix, for a shader that has it as a uniform. A function returns the same table each time.
---@param part weft.ScenePart
---@return weft.Matrix|function
function Pose:model(part)
  self.placers = self.placers or self:make_placers()
  return self.placers[part] or part.model
end

return pose
