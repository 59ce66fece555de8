-- Poses of one mesh in one animation, whose keys and hierarchies are all worked out by the same few passes.
local compute = require "weft.declare.compute"
local params = require "weft.base.params"
local pose_time = require "weft.declare.pose_time"
local resources = require "weft.declare.resources"
local tables = require "weft.media.pose"

local crowd = {}

-- Their times take 4 KiB of uniforms, and their matrices 64 MiB.
local MOST_MEMBERS = 256
local MOST_MATRICES = 1 << 20

local MATRIX_BYTES = 64

---One mesh in one animation, or at rest.
---@class weft.Clip
---@field build weft.Build
---@field mesh weft.Mesh
---@field animation? weft.SceneAnimation
---@field rig weft.ModelRig
---@field name string
---@field buffers table<string, weft.Buffer> its tables, once a pass has needed them

---@class weft.Crowd
---@field clip weft.Clip
---@field members weft.Pose[]
---@field is_still boolean their times are numbers, so its passes run only when one of those changes
---@field private owner string
---@field private buffers table<string, weft.Buffer> those that have been declared, by role
---@field private readers weft.PassRecord[] the passes that bind the times
---@field private times? number[]|function as they do
local Crowd = {}
Crowd.__index = Crowd

---@param clip weft.Clip
---@param is_still boolean
---@param owner string
---@return weft.Crowd crowd which takes members until it declares a pass
function crowd.new(clip, is_still, owner)
  local self = { clip = clip, is_still = is_still, owner = owner, members = {}, buffers = {}, readers = {} }
  return setmetatable(self, Crowd)
end

---@return boolean
function Crowd:has_room()
  local rig = self.clip.rig
  local widest = math.max(#rig.links, #rig.joints, #rig.weights)
  return not self.times and #self.members < math.min(MOST_MEMBERS, MOST_MATRICES // widest)
end

---@param name "links"|"weights"|"keys"|"joints"|"parts"|"spans"
---@return weft.Buffer
function Crowd:table(name)
  local clip = self.clip
  if not clip.buffers[name] then
    local data = tables.of(clip.mesh.scene, clip.rig)[name]
    clip.buffers[name] =
      resources.buffer(clip.build, ("@rig_%s:%s"):format(name, clip.name), self.owner, { data = data })
  end
  return clip.buffers[name]
end

---@param name string
---@param bytes integer
---@return weft.Buffer
function Crowd:buffer(name, bytes)
  return resources.buffer(self.clip.build, name, self.owner, { bytes = bytes })
end

---Adds a pass that fills `covered`, and has its name.
---@param shader string one of media/pose
---@param desc table the rest of its record
---@return weft.Buffer covered
function Crowd:add_pass(shader, desc)
  desc.name = desc.name or desc.covered.name
  desc.shader = tables.SHADERS .. shader
  desc.once = self.is_still or nil
  compute.add(self.clip.build, desc, self.owner)
  return desc.covered
end

---As many as its shaders' array has. That is a power of two, so that crowds of many sizes share a pipeline.
---@private
---@return number[]
function Crowd:zeros()
  local zeros = { 0 }
  while #zeros < #self.members do
    table.move(zeros, 1, #zeros, #zeros + 1)
  end
  return zeros
end

---@private
---@param retimings table<weft.Pose, weft.Retiming>
---@return number[]
function Crowd:still_times(retimings)
  local times = self:zeros()
  for place, member in ipairs(self.members) do
    times[place] = (retimings[member] or member).time --[[@as number]]
  end
  return times
end

---It reads each member's `time` anew, so a revision has only to change that.
---@private
---@return function
function Crowd:running_times()
  local times, members, animation = self:zeros(), self.members, self.clip.animation
  return function(frame)
    for place = 1, #members do
      times[place] = pose_time.at(members[place].time, animation --[[@as weft.SceneAnimation]], frame)
    end
    return times
  end
end

---@param revision weft.Revision with new times for some members
function Crowd:rebind(revision)
  for _, record in ipairs(self.is_still and self.readers or {}) do
    revision:bind(record, 0, "times", self:still_times(revision.retimings))
  end
end

---Adds a pass that samples the keys into `count` things for each member.
---@private
---@param role "nodes"|"weights" its shader, and what that writes
---@param count integer
---@param bytes integer of each
---@param bind table
---@return weft.Buffer
function Crowd:sample(role, count, bytes, bind)
  local target = self:buffer(("@%s:%s"):format(role, self.members[1].name), #self.members * count * bytes)
  self.times = self.times or self.is_still and self:still_times {} or self:running_times()
  local record = {
    defines = { MOST_MEMBERS = #self:zeros() },
    bind = params.merge(bind, { keys = self:table "keys", times = self.times, [role] = target }),
    threads = { count, #self.members },
    covered = target,
  }
  self.readers[#self.readers + 1] = record
  return self:add_pass(role .. ".glsl", record)
end

---@return weft.Buffer weights of the morph targets, for each member in turn
function Crowd:weights()
  local count = #self.clip.rig.weights
  self.buffers.weights = self.buffers.weights
    or self:sample("weights", count, 4, { targets = self:table "weights", count = count })
  return self.buffers.weights
end

---Adds a pass that finds where the joints are, or the parts, each of which has its matrix twice.
---@param name string
---@param anchors "joints"|"parts"
---@param member? weft.Pose the only one to do so for; default each in turn
---@return weft.Buffer
function Crowd:place(name, anchors, member)
  local rig = self.clip.rig
  local bind = { links = self:table "links", link_count = #rig.links }
  self.buffers.nodes = self.buffers.nodes or self:sample("nodes", #rig.links, MATRIX_BYTES, bind)
  local count, members, is_twice = #rig[anchors], member and 1 or #self.members, anchors == "parts"
  local worlds = self:buffer(name, members * count * MATRIX_BYTES * (is_twice and 2 or 1))
  return self:add_pass("anchors.glsl", {
    bind = params.merge(bind, {
      nodes = self.buffers.nodes,
      anchors = self:table(anchors),
      worlds = worlds,
      count = count,
      first_member = member and member.place or 0,
      is_twice = is_twice,
    }),
    threads = { count, members },
    covered = worlds,
  })
end

---@return weft.Buffer joints their matrices, for each member in turn
function Crowd:joints()
  self.buffers.joints = self.buffers.joints or self:place("@skeletons:" .. self.members[1].name, "joints")
  return self.buffers.joints
end

return crowd
