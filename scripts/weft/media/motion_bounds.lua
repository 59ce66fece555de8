-- The box that a model stays in through the whole of an animation.
local affine = require "weft.media.affine"
local motion = require "weft.media.motion"
local rig = require "weft.media.rig"

-- The animation is sampled at its keys and at this many even steps, and then between them.
local EVEN_STEPS = 32
local MOST_HALVINGS = 6

-- A weight on a spline is sampled this often from key to key.
local CUBIC_STEPS = 8

-- Samples, times links and boxes. Past this, keys are left out.
local MOST_WORK = 60000

-- Halving stops once it adds less than this share of the size.
local TOLERANCE = 1e-4

---A box that is fixed to a link.
---@class weft.MovingBox
---@field anchor weft.Anchor
---@field box number[]

---The least and the greatest that each of a part's weights comes to.
---@param posed weft.ModelRig
---@param part weft.ScenePart one with a channel of weights
---@return number[] lows
---@return number[] highs
local function weight_ranges(posed, part)
  local first, lows, highs = posed.first_weights[part.node], {}, {}
  local channel = posed.weights[first + 1].channel --[[@as weft.SceneChannel]]
  local player, weights = motion.player(), {}
  local steps, before = channel.interpolation == "cubic" and CUBIC_STEPS or 1, nil
  for at = 1, #channel.times, 4 do
    local time = string.unpack("f", channel.times, at)
    for step = before and 1 or steps, steps do
      player:seek(step == steps and time or before + (time - before) * step / steps)
      player:weights(channel, weights)
      for target = 1, part.targets do
        local weight = weights[target] or posed.weights[first + target].rest
        lows[target] = math.min(lows[target] or weight, weight)
        highs[target] = math.max(highs[target] or weight, weight)
      end
    end
    before = time
  end
  return lows, highs
end

---It holds each vertex with any weights within their ranges.
---@param scene weft.Scene
---@param part weft.ScenePart
---@param lows number[]
---@param highs number[]
---@return number[]
local function morphed_box(scene, part, lows, highs)
  local box, streams, floats = affine.no_bounds(), scene.streams, scene.morph_floats
  for number = 0, 3 * part.vertex_count - 1 do
    local vertex, axis = number // 3, number % 3
    local least = string.unpack("f", streams.position, 4 * (3 * part.first_vertex + number) + 1)
    local greatest, first = least, 4 * (part.first_morph + vertex * floats + axis) + 1
    for target = 1, part.targets do
      local low, high = lows[target], highs[target]
      if low ~= 0 or high ~= 0 then
        local delta =
          string.unpack("f", streams.morphs, first + 4 * (target - 1) * part.vertex_count * floats)
        least = least + delta * (delta < 0 and high or low)
        greatest = greatest + delta * (delta < 0 and low or high)
      end
    end
    box[axis + 1] = math.min(box[axis + 1], least)
    box[axis + 4] = math.max(box[axis + 4], greatest)
  end
  return box
end

---@param scene weft.Scene
---@param posed weft.ModelRig
---@param part weft.ScenePart one with no skin
---@param known table<integer, number[]> by first vertex, which instances share
---@return number[] box before its matrix
local function part_box(scene, posed, part, known)
  if (part.targets or 0) == 0 or not posed.weights[posed.first_weights[part.node] + 1].channel then
    return part.bounds
  end
  known[part.first_vertex] = known[part.first_vertex] or morphed_box(scene, part, weight_ranges(posed, part))
  return known[part.first_vertex]
end

---A skinned vertex is a weighted mean of where its joints would each put it, so it is within their boxes.
---@param scene weft.Scene
---@param posed weft.ModelRig
---@return weft.MovingBox[]
local function boxes_of(scene, posed)
  local boxes, is_shown, morphed = {}, {}, {}
  for place, part in ipairs(scene.parts) do
    if part.skin then
      is_shown[part.skin + 1] = true
    else
      boxes[#boxes + 1] = { anchor = posed.parts[place], box = part_box(scene, posed, part, morphed) }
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

---@param bounds number[]
---@return number
local function girth(bounds)
  return bounds[4] - bounds[1] + bounds[5] - bounds[2] + bounds[6] - bounds[3]
end

---@param animation weft.SceneAnimation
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
      affine.enclose(bounds, player:place(moving.anchor, matrix), moving.box)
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
---@param animation weft.SceneAnimation
---@param posed weft.ModelRig
---@return number[]
local function find(scene, animation, posed)
  local bounds, moving = affine.no_bounds(), {}
  for _, each in ipairs(boxes_of(scene, posed)) do
    if each.anchor.link.above then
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
---@param animation? weft.SceneAnimation
---@return number[] bounds the least x, y and z, and then the greatest
return function(scene, animation)
  local posed = rig.of(scene, animation)
  if not animation or not posed.changes then
    return scene.bounds
  end
  known[animation] = known[animation] or find(scene, animation, posed)
  return known[animation]
end
