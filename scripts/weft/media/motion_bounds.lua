-- The box that a model stays in through the whole of an animation.
local affine = require "weft.media.affine"
local motion = require "weft.media.motion"
local rig = require "weft.media.rig"

-- The animation is sampled at its keys and at this many even steps, and then between them.
local EVEN_STEPS = 32
local MOST_HALVINGS = 6

-- Samples, times links and boxes. Past this, keys are left out.
local MOST_WORK = 60000

-- Halving stops once it adds less than this share of the size.
local TOLERANCE = 1e-4

---A box that is fixed to a link.
---@class weft.MovingBox
---@field anchor weft.Anchor
---@field box number[]
---@field channel? table of the weights that change it, which have the next two
---@field rest? number[]
---@field deltas? number[][] for each target, the bounds of how far it moves a vertex

---@return number[]
local function empty()
  return { math.huge, math.huge, math.huge, -math.huge, -math.huge, -math.huge }
end

---@param scene weft.Scene
---@param part table
---@param target integer from 0
---@return number[]
local function delta_bounds(scene, part, target)
  local bounds, stride = empty(), 4 * scene.morph_floats
  local first = 4 * part.first_morph + target * part.vertex_count * stride + 1
  for at = first, first + (part.vertex_count - 1) * stride, stride do
    local x, y, z = string.unpack("fff", scene.streams.morphs, at)
    bounds[1], bounds[4] = x < bounds[1] and x or bounds[1], x > bounds[4] and x or bounds[4]
    bounds[2], bounds[5] = y < bounds[2] and y or bounds[2], y > bounds[5] and y or bounds[5]
    bounds[3], bounds[6] = z < bounds[3] and z or bounds[3], z > bounds[6] and z or bounds[6]
  end
  return bounds
end

---@param scene weft.Scene
---@param posed weft.Rig
---@param place integer of a part with no skin
---@param known table<integer, number[][]> deltas, by `first_morph`
---@return weft.MovingBox
local function part_box(scene, posed, place, known)
  local part = scene.parts[place]
  local moving = { anchor = posed.parts[place], box = part.bounds }
  moving.channel = (part.targets or 0) > 0 and posed.weights[posed.first_weights[part.node] + 1].channel
    or nil
  if moving.channel then
    moving.rest = scene.nodes[part.node + 1].weights or {}
    moving.deltas = known[part.first_morph] or {}
    for target = #moving.deltas + 1, math.min(part.targets, rig.width_of(moving.channel)) do
      moving.deltas[target] = delta_bounds(scene, part, target - 1)
    end
    known[part.first_morph] = moving.deltas
  end
  return moving
end

---A skinned vertex is a weighted mean of where its joints would each put it, so it is within their boxes.
---@param scene weft.Scene
---@param posed weft.Rig
---@return weft.MovingBox[]
local function boxes_of(scene, posed)
  local boxes, is_shown, deltas = {}, {}, {}
  for place, part in ipairs(scene.parts) do
    if part.skin then
      is_shown[part.skin + 1] = true
    else
      boxes[#boxes + 1] = part_box(scene, posed, place, deltas)
    end
  end
  for index in pairs(is_shown) do
    local skin = scene.skins[index]
    for place, node in ipairs(skin.joints) do
      local box = { string.unpack("ffffff", skin.reach, 24 * place - 23) }
      boxes[#boxes + 1] = box[1] <= box[4] and { anchor = posed:anchor(node), box = box } or nil
    end
  end
  return boxes
end

---@param moving weft.MovingBox one with a channel
---@param player weft.Player
---@return number[]
local function morphed_box(moving, player)
  local box, weights = { table.unpack(moving.box) }, player:weights(moving.channel, {})
  for target, delta in ipairs(moving.deltas) do
    local change = weights[target] - (moving.rest[target] or 0)
    for axis = 1, 3 do
      box[axis] = box[axis] + change * delta[change < 0 and axis + 3 or axis]
      box[axis + 3] = box[axis + 3] + change * delta[change < 0 and axis or axis + 3]
    end
  end
  return box
end

---@param bounds number[]
---@return number
local function girth(bounds)
  return bounds[4] - bounds[1] + bounds[5] - bounds[2] + bounds[6] - bounds[3]
end

---@param animation table
---@param most integer
---@return number[] in order
local function sample_times(animation, most)
  local is_listed, times = {}, {}
  for step = 0, EVEN_STEPS do
    is_listed[animation.duration * step / EVEN_STEPS] = true
  end
  local is_read = {}
  for _, channel in ipairs(animation.channels) do
    for at = 1, is_read[channel.times] and 0 or #channel.times, 4 do
      is_listed[string.unpack("f", channel.times, at)] = true
    end
    is_read[channel.times] = true
  end
  for time in pairs(is_listed) do
    times[#times + 1] = time
  end
  table.sort(times)
  local kept, count = {}, math.min(#times, most)
  for place = 1, count do
    kept[place] = times[(place - 1) * (#times - 1) // math.max(count - 1, 1) + 1]
  end
  return kept
end

---@param boxes weft.MovingBox[]
---@param times number[]
---@param bounds number[] to grow
local function sweep(boxes, times, bounds)
  local player, matrix = motion.player(), {}
  local function grows_at(time)
    local before = girth(bounds)
    player:seek(time)
    for _, moving in ipairs(boxes) do
      local box = moving.channel and morphed_box(moving, player) or moving.box
      affine.enclose(bounds, player:place(moving.anchor, matrix), box)
    end
    return girth(bounds) > before * (1 + TOLERANCE)
  end
  local function halve(from, to, halvings)
    local middle = (from + to) / 2
    -- An arc may stick out to one side of its middle, so a few samples are always looked into twice.
    local is_coarse = halvings == 1 and #times <= 4 * EVEN_STEPS
    if (grows_at(middle) or is_coarse) and halvings < MOST_HALVINGS then
      halve(from, middle, halvings + 1)
      halve(middle, to, halvings + 1)
    end
  end
  for _, time in ipairs(times) do
    grows_at(time)
  end
  for place = 2, #times do
    halve(times[place - 1], times[place], 1)
  end
end

---@param scene weft.Scene
---@param animation table
---@param posed weft.Rig
---@return number[]
local function find(scene, animation, posed)
  local bounds, moving = empty(), {}
  for _, each in ipairs(boxes_of(scene, posed)) do
    if each.anchor.link.above or each.channel then
      moving[#moving + 1] = each
    else
      affine.enclose(bounds, each.anchor.offset, each.box)
    end
  end
  local most = math.max(MOST_WORK // (#posed.links + #moving), EVEN_STEPS + 1)
  sweep(moving, sample_times(animation, most), bounds)
  return bounds
end

---@type table<table, number[]>
local known = setmetatable({}, { __mode = "k" })

---@param scene weft.Scene
---@param animation? table
---@return number[] bounds the least x, y and z, and then the greatest
return function(scene, animation)
  local posed = rig.of(scene, animation)
  if not animation or not posed.changes then
    return scene.bounds
  end
  known[animation] = known[animation] or find(scene, animation, posed)
  return known[animation]
end
