-- Which pose a draw shows. Draws with the same mesh, animation and time share one.
local crowd = require "weft.declare.crowd"
local diagnostic = require "weft.base.diagnostic"
local dynamic = require "weft.declare.dynamic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local pose = require "weft.declare.pose"
local rig = require "weft.media.rig"
local suggest = require "weft.base.suggest"

local mesh_pose = {}

-- A thread walks up the hierarchy in one loop, and through a vertex's targets in another. Some drivers end
-- a shader's loops in silence after 65,535 iterations in all.
local MOST_DEPTH = 50000
local MOST_TARGETS = 50000

local MOST_LISTED = 50

-- Stands for the time of a draw that gives none.
local FRAME_TIME = {}

---All that a build has posed of one mesh.
---@class weft.Posings
---@field clips table<weft.ModelRig, weft.Clip>
---@field poses table<weft.Clip, table<weft.PoseTime|table, weft.Pose>> by time
---@field crowds table<weft.Clip, table<boolean, weft.Crowd>> the latest, by whether it is still
---@field requests integer
---@field has_warned? boolean of a time with no animation

---@class weft.Poses
---@field meshes table<string, weft.Posings> by name

---@return weft.Poses
function mesh_pose.new()
  return { meshes = {} }
end

---The keys of a mesh's draw that choose its pose. A function stays itself, so that it tells poses apart.
---@type table<string, weft.Check>
mesh_pose.draw_keys = {
  animation = expect.that("a name, or a number from 1", function(value)
    return type(value) == "string" or type(value) == "number"
  end),
  time = dynamic.check(expect.that("a number of seconds, or a function of the frame", function(value)
    return type(value) == "number" and math.abs(value) < math.huge
  end)),
}

---@param animations weft.SceneAnimation[]
---@param wanted string|number
---@return string
local function remedy(animations, wanted)
  local names, listed = {}, {}
  for index, animation in ipairs(animations) do
    names[index] = animation.name
    listed[index] = animation.name == "" and tostring(index)
      or ("%d %s"):format(index, expect.show(animation.name))
  end
  local all = table.concat(listed, ", ", 1, math.min(#listed, MOST_LISTED))
    .. (listed[MOST_LISTED + 1] and ", ..." or "")
  local nearest = type(wanted) == "string" and suggest.nearest(wanted, names)
  local hint = nearest and nearest ~= "" and ("; did you mean %s?"):format(expect.show(nearest)) or ""
  return "it has " .. (listed[1] and all or "none") .. hint
end

---@param mesh weft.Mesh
---@param wanted? string|number
---@param owner string
---@return weft.SceneAnimation?
---@return integer? number
function mesh_pose.animation(mesh, wanted, owner)
  local animations = mesh.scene.animations
  -- Such a name is that of a stand-in, for a mesh whose own mistake has been reported.
  if not wanted or mesh.name:find "^@" then
    return nil
  end
  for index, animation in ipairs(animations) do
    if wanted == index or wanted == animation.name then
      return animation, index
    end
  end
  local message = "%s: %s has no animation %s; %s"
  return diagnostic.raise("bad-value", message, owner, mesh, expect.show(wanted), remedy(animations, wanted))
end

---@param clip weft.Clip
---@param owner string
local function check_clip(clip, owner)
  if clip.rig.depth > MOST_DEPTH then
    local message =
      "%s: the animation moves %d nodes of %s that are each inside the last, and the limit is %d"
    diagnostic.raise("limit", message, owner, clip.rig.depth, clip.mesh, MOST_DEPTH)
  end
  for _, part in ipairs(clip.mesh.scene.parts) do
    if (part.targets or 0) > MOST_TARGETS then
      local message = "%s: a part of %s has %d morph targets, and the limit is %d"
      diagnostic.raise("limit", message, owner, clip.mesh, part.targets, MOST_TARGETS)
    end
  end
  if clip.rig.flips then
    local message = "%s: the animation scales the node %s of %s into its mirror image, and while it is so, "
      .. "the fronts of its triangles count as their backs"
    clip.build:warn("unsupported", message, owner, expect.show(clip.rig.flips), clip.mesh)
  end
end

---An animation that changes nothing which is drawn, such as a camera's, leaves the mesh at rest.
---@param build weft.Build
---@param posings weft.Posings
---@param choice weft.DrawRecord
---@param owner string
---@return weft.Clip
local function clip_of(build, posings, choice, owner)
  local mesh = choice.mesh --[[@as weft.Mesh]]
  local animation = mesh_pose.animation(mesh, choice.animation, owner)
  animation = animation and rig.of(mesh.scene, animation).changes and animation or nil
  local posed = rig.of(mesh.scene, animation)
  if not posings.clips[posed] then
    local name = ("%s#%d"):format(mesh.name, posings.requests)
    local clip = { build = build, mesh = mesh, animation = animation, rig = posed, name = name, buffers = {} }
    check_clip(clip, owner)
    posings.clips[posed] = clip
    posings.poses[clip] = {}
    posings.crowds[clip] = {}
  end
  return posings.clips[posed]
end

---@param build weft.Build
---@param choice weft.DrawRecord
---@param owner string
---@return weft.Posings
local function posings_of(build, choice, owner)
  local mesh = choice.mesh --[[@as weft.Mesh]]
  local meshes = build.poses.meshes
  handle.check_token(build, mesh.token, mesh)
  meshes[mesh.name] = meshes[mesh.name] or { clips = {}, poses = {}, crowds = {}, requests = 0 }
  local posings = meshes[mesh.name]
  if choice.time and not choice.animation and mesh.scene.animations[1] and not posings.has_warned then
    posings.has_warned = true
    build:warn("bad-value", "%s gives %s a time but no animation, so it stays at rest", owner, mesh)
  end
  return posings
end

---A pose is named for the first draw that shows it. So it keeps its name, and with that its history, when
---its animation or its time changes, or when other draws come to share a pose or cease to.
---@param build weft.Build
---@param choice weft.DrawRecord
---@param owner string
---@return weft.Pose pose which may not have its streams yet
local function find(build, choice, owner)
  local posings = posings_of(build, choice, owner)
  posings.requests = posings.requests + 1
  local clip = clip_of(build, posings, choice, owner)
  local time = not clip.animation and 0 or choice.time
  local poses, crowds, is_still = posings.poses[clip], posings.crowds[clip], type(time) == "number"
  if not poses[time or FRAME_TIME] then
    if not (crowds[is_still] and crowds[is_still]:has_room()) then
      crowds[is_still] = crowd.new(clip, is_still, owner)
    end
    poses[time or FRAME_TIME] =
      pose.new(crowds[is_still], ("%s#%d"):format(clip.mesh.name, posings.requests), time)
  end
  return poses[time or FRAME_TIME]
end

---Notes the pose of a draw in the call under way, for a later build that gives the draw another time.
---@param build weft.Build
---@param index integer
---@param posed weft.Pose
local function note_user(build, index, posed)
  local steps = build.transcript and build.transcript.steps
  local step = steps and posed.crowd.clip.animation and steps[#steps]
  if step and not (step.poses and step.poses[index]) then
    step.poses = step.poses or {}
    step.poses[index] = posed
    posed.users = posed.users + 1
  end
end

---The poses of all of a call's draws. Those that are new are found together, so that they make few crowds.
---@param build weft.Build
---@param draws weft.DrawRecord[] the script's, checked
---@param owner string
---@param are_recalled? boolean their last frame's positions will be asked for
---@return table<integer, weft.Pose> by draw, for those that have a mesh
function mesh_pose.of_draws(build, draws, owner, are_recalled)
  local poses = {}
  for index, draw in ipairs(draws) do
    if draw.mesh then
      poses[index] = find(build, draw, owner)
      note_user(build, index, poses[index])
    end
  end
  for index in ipairs(draws) do
    if poses[index] then
      poses[index]:declare_streams(are_recalled)
    end
  end
  return poses
end

return mesh_pose
