-- Writes a random chain of filters, as the body of a Lua function of `g`, `weft` and `file`. The last is
-- `file(name, text)`, which writes a file into a folder of the caller's and returns its path.
local random = require "spec.fusion.random"
local write_filter = require "spec.fusion.filter"

local USUAL_FORMATS = { "rgba16f", "rgba16f", "rgba32f", "rgba32f", "rgba8", "rgba16" }
local OTHER_FORMATS = {}
for format in
  ([[r8 rg8 srgba8 r16 rg16 r16f rg16f r32f rg32f rgb10a2 r11g11b10f
     r8ui rgba8ui r16ui rgba16ui r32ui rg32ui rgba32ui r32i rg32i rgba32i]]):gmatch "%S+"
do
  table.insert(OTHER_FORMATS, format)
end

-- The last two have more than one workgroup.
local SIZES = { "{ 8, 4 }", "{ 7, 5 }", "{ 3, 11 }", "{ 1, 1 }", "{ 13, 3 }", "{ 37, 2 }", "{ 19, 18 }" }

-- What any filter may read or write, besides the other filters' images.
local OPENING = [[
local size = %s
local function picture(name, sides)
  local bytes = {}
  for at = 1, 4 * sides[1] * sides[2] do
    bytes[at] = string.char((at * at * 31 + at * %d) %% 251)
  end
  return g:image(name, { size = sides, format = "rgba8", data = table.concat(bytes) })
end
local plate, small = picture("plate", size), picture("small", { 2, 3 })
local canvas = g:image("canvas", { size = size })
g:blit("paint", { from = plate, to = canvas })
local tally = g:buffer("tally", { bytes = 16, clear = 0 })
local board = g:image("board", { size = size, format = "rgba32f", clear = 0.25 })]]

local PLATE = { image = "plate", prefix = "" }
local CANVAS = { image = "canvas", resource = "canvas", prefix = "" }

local DECLARED_TARGETS = {
  'to = g:image("%s", { %s, keep = true })',
  'to = g:image("%s", { %s, clear = 1 })',
  'to = g:image("%s", { %s, mips = "all" }):mip(0)',
  'to = g:image("%s", { %s, layers = 2 }):layer(1)',
}

local Chain = {}
Chain.__index = Chain

function Chain:write(format, ...)
  table.insert(self.lines, format:format(...))
end

function Chain:output(name, resource)
  self:write('g:output("%s", %s)', name, resource)
  table.insert(self.outputs, name)
end

-- The last filter mostly keeps every bit, so that no mistake before it is rounded away.
function Chain:choose_format(is_last)
  if is_last and random.chance(0.75) then
    return "rgba32f"
  end
  return random.pick(random.chance(0.2 + self.obstacles) and OTHER_FORMATS or USUAL_FORMATS)
end

-- The first is the filter before, but now and then another earlier one.
function Chain:choose_inputs()
  local made = self.made
  if not made[1] then
    return { random.chance(0.5) and PLATE or CANVAS }
  end
  local inputs = { random.chance(self.obstacles / 4) and random.pick(made) or made[#made] }
  while #inputs < 3 and random.chance(0.25) do
    table.insert(inputs, random.chance(0.2) and PLATE or random.pick(made))
  end
  if random.chance(self.obstacles / 4) then
    local earlier = random.pick(made)
    table.insert(inputs, { image = earlier.image .. ".previous", prefix = earlier.prefix })
  end
  return inputs
end

-- An image that these inputs leave free to be written again: an earlier filter's, or the canvas.
function Chain:reusable(inputs)
  local earlier = random.chance(0.3) and CANVAS or random.pick(self.made)
  for _, input in ipairs(inputs) do
    if input.resource == earlier.resource then
      return nil
    end
  end
  return earlier
end

local function write_again(name, earlier)
  local blend = earlier.prefix == "" and random.chance(0.2) and ', blend = "add"' or ""
  return {
    keys = "to = " .. earlier.image .. blend,
    image = name,
    resource = earlier.resource,
    prefix = earlier.prefix,
    resized = earlier.resized,
    is_drawn = earlier.is_drawn or blend ~= "",
  }
end

function Chain:write_new(name, is_last)
  local format = self:choose_format(is_last)
  local size = random.chance(self.obstacles / 4) and random.pick(SIZES) or "size"
  local keys = ('format = "%s", size = %s'):format(format, size)
  if random.chance(self.obstacles / 3) then
    keys = random.pick(DECLARED_TARGETS):format(name, keys)
  end
  return {
    keys = keys,
    image = name,
    resource = name,
    prefix = format:match "(u)i$" or format:match "i?$",
    resized = size ~= "size",
    is_drawn = format == "srgba8",
  }
end

-- A filter's choices follow a seed of its own. Now and then that is the seed of the filter before, so that one
-- shader comes twice in a row.
function Chain:add_filter(index, is_last)
  local name = "f" .. index
  local inputs = self:choose_inputs()
  local earlier = self.made[1] and random.chance(self.obstacles) and self:reusable(inputs)
  local target = earlier and write_again(name, earlier) or self:write_new(name, is_last)
  if index == 1 or random.chance(0.85) then
    self.filter_seed = math.random(0)
  end
  local next_seed = math.random(0)
  math.randomseed(self.filter_seed)
  self:write(
    "%s",
    write_filter {
      seed = self.seed,
      name = name,
      obstacles = self.obstacles,
      index = index,
      target = target,
      inputs = inputs,
    }
  )
  math.randomseed(next_seed)
  table.insert(self.made, target)
end

-- Returns the chain's `seed`, its `code`, the names of its `outputs`, and its `filter_count`.
return function(seed)
  math.randomseed(seed)
  local self = setmetatable({ seed = seed, lines = {}, outputs = {}, made = {} }, Chain)
  -- The chance of each thing that should keep filters apart. Where it is low, long chains fuse.
  self.obstacles = random.pick { 0.02, 0.2 }
  self:write(OPENING, random.pick(SIZES), math.random(250))
  local count = random.pick { 2, 2, 3, 3, 3, 4, 5 }
  for index = 1, count do
    self:add_filter(index, index == count)
  end
  self:output("last", "f" .. count)
  if random.chance(self.obstacles) then
    self:output("between", "f" .. math.random(count - 1) .. (random.chance(0.3) and ".previous" or ""))
  end
  if random.chance(0.7) then
    self:output("tally", "tally")
    self:output("board", "board")
  end
  return { seed = seed, code = table.concat(self.lines, "\n"), outputs = self.outputs, filter_count = count }
end
