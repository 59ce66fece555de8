-- A rig as the bytes that the shaders in this folder read.
local affine = require "weft.media.affine"
local paths = require "weft.base.paths"
local rig = require "weft.media.rig"

local tables = {}

tables.SHADERS = paths.module_folder()

local NONE = 0xffffffff
local INTERPOLATIONS = { step = 0, linear = 1, cubic = 2 }

local MATRIX = ("f"):rep(16)
local TRACK = "I4I4I4I4"

---The floats of an animation, each run of them once.
---@class weft.Keys
---@field runs string[]
---@field firsts table<string, integer>
---@field count integer

---@param keys weft.Keys
---@param run string
---@return integer first
local function add_run(keys, run)
  if not keys.firsts[run] then
    keys.firsts[run] = keys.count
    keys.runs[#keys.runs + 1] = run
    keys.count = keys.count + #run // 4
  end
  return keys.firsts[run]
end

---A Track of keys.glsl.
---@param keys weft.Keys
---@param channel? weft.SceneChannel
---@param skipped? integer numbers at the start of each value
---@return string
local function track(keys, channel, skipped)
  if not channel then
    return TRACK:pack(0, 0, 0, 0)
  end
  local times, values = add_run(keys, channel.times), add_run(keys, channel.values) + (skipped or 0)
  return TRACK:pack(#channel.times // 4, times, values, INTERPOLATIONS[channel.interpolation])
end

---An Anchor of links.glsl.
---@param anchor weft.Anchor
---@return string
local function pack_anchor(anchor)
  return MATRIX:pack(table.unpack(anchor.offset, 1, 16)) .. TRACK:pack(anchor.link.index, 0, 0, 0)
end

---A Link of links.glsl.
---@param link weft.Link
---@param keys weft.Keys
---@return string
local function pack_link(link, keys)
  local node, channels = link.node, link.channels
  return table.concat {
    pack_anchor(link.above or { link = link, offset = affine.IDENTITY }),
    ("fffxxxx"):pack(table.unpack(node.translation)),
    ("ffff"):pack(table.unpack(node.rotation)),
    ("fffxxxx"):pack(table.unpack(node.scale)),
    track(keys, channels.translation),
    track(keys, channels.rotation),
    track(keys, channels.scale),
  }
end

---A Target of weights.glsl.
---@param weight weft.MorphWeight
---@param keys weft.Keys
---@return string
local function pack_weight(weight, keys)
  local width = weight.channel and rig.width_of(weight.channel) or 0
  return track(keys, weight.channel, weight.target) .. ("I4f"):pack(width, weight.rest)
end

---@param list any[]
---@param pack fun(item: any, keys: weft.Keys): string
---@param keys weft.Keys
---@return string
local function pack_all(list, pack, keys)
  local packed = {}
  for index, item in ipairs(list) do
    packed[index] = pack(item, keys)
  end
  return table.concat(packed)
end

---The Spans of spans.glsl, in order of vertex.
---@param scene weft.Scene
---@param posed weft.ModelRig
---@return string
local function pack_spans(scene, posed)
  local parts, is_listed = {}, {}
  for _, part in ipairs(scene.parts) do
    if (part.skin or (part.targets or 0) > 0) and not is_listed[part.first_vertex] then
      is_listed[part.first_vertex] = true
      parts[#parts + 1] = part
    end
  end
  table.sort(parts, function(a, b)
    return a.first_vertex < b.first_vertex
  end)
  for index, part in ipairs(parts) do
    parts[index] = ("I4I4I4I4I4I4"):pack(
      part.first_vertex,
      part.vertex_count,
      part.skin and posed.first_joints[part.skin + 1] or NONE,
      part.targets or 0,
      part.first_morph or 0,
      posed.first_weights[part.node] or 0
    )
  end
  return table.concat(parts)
end

---@type table<weft.ModelRig, table<string, string>>
local known = setmetatable({}, { __mode = "k" })

---@param scene weft.Scene
---@param posed weft.ModelRig
---@return table<"links"|"weights"|"keys"|"joints"|"parts"|"spans", string>
function tables.of(scene, posed)
  if not known[posed] then
    -- A buffer cannot be empty, so the keys start with one that nothing reads.
    local keys = { runs = { "\0\0\0\0" }, firsts = {}, count = 1 }
    local packed = {
      links = pack_all(posed.links, pack_link, keys),
      weights = pack_all(posed.weights, pack_weight, keys),
      joints = pack_all(posed.joints, pack_anchor, keys),
      parts = pack_all(posed.parts, pack_anchor, keys),
      spans = pack_spans(scene, posed),
    }
    packed.keys = table.concat(keys.runs)
    known[posed] = packed
  end
  return known[posed]
end

return tables
