-- Which of a declaration's arguments may differ from one build to the next and leave the graph the same, and
-- which binds each of those ends up in.
local draws = require "weft.declare.draws"
local params = require "weft.base.params"
local pose_time = require "weft.declare.pose_time"
local supplies = require "weft.declare.mesh_draws.supplies"

local outlines = {}

---Takes a value that has the shape of the one before, but other numbers, booleans or functions. `draw`
---counts the script's draws from 1, and is 0 outside a list of them. Returns false, or raises, if the graph
---has to be declared anew after all.
---@alias weft.Reviser fun(revision: weft.Revision, step: weft.Step, key: any, value: any, draw: integer): any

---It has the shape of the list of arguments, with a reviser for each value that may differ. The key `true`
---stands for all that are not listed.
---@alias weft.Outline table<any, weft.Outline|weft.Reviser>

---A revision finds each handler's successor by itself.
---@type weft.Reviser
local function handler()
  return true
end

---It finds that of a `data` function too. Any other data is part of the graph.
---@type weft.Reviser
local function data_function(_, _, _, value)
  return type(value) == "function"
end

---@param record weft.PassRecord
---@param key string
---@return boolean
local function specializes(record, key)
  for _, name in ipairs(record.specialize) do
    if name == key then
      return true
    end
  end
  return false
end

---@type weft.Reviser
local function pass_bind(revision, step, key, value)
  for index = 1, #step.records do
    local record = step.records[index]
    if record.specialize and specializes(record, key) or not revision:bind(record, 0, key, value) then
      return false
    end
  end
  return true
end

---The places, among the draws of a record, of those that stand for one of the script's.
---@param list weft.DrawRecord[]|{ places?: table<integer, integer[]> }
---@param index integer
---@return integer[]
local function places_of(list, index)
  if not list[1].part then
    return { index }
  elseif not list.places then
    list.places = {}
    for place, plain in ipairs(list) do
      list.places[plain.part.index] = list.places[plain.part.index] or {}
      table.insert(list.places[plain.part.index], place)
    end
  end
  return list.places[index] or {}
end

---Calls `revise` for each plain draw that has come of one of the script's, until it returns false.
---@param step weft.Step
---@param draw integer
---@param revise fun(record: weft.PassRecord, place: integer): boolean
---@return boolean
local function for_each_part(step, draw, revise)
  for _, record in ipairs(step.records) do
    for _, place in ipairs(places_of(record.draws, math.max(draw, 1))) do
      if not revise(record, place) then
        return false
      end
    end
  end
  return true
end

---Checks some of a draw's keys, as declaring it would.
---@param step weft.Step
---@param draw integer
---@param keys table
---@return weft.Draw
local function checked(step, draw, keys)
  local where = draw == 0 and "draws" or ("draws[%d]"):format(draw)
  return draws.options(keys, where, ('render "%s"'):format(step.name))
end

---@type weft.Reviser
local function draw_bind(revision, step, key, value, draw)
  return for_each_part(step, draw, function(record, place)
    return revision:bind(record, place, key, value)
  end)
end

---@type weft.Reviser
local function transform(revision, step, _, value, draw)
  value = checked(step, draw, { transform = value }).transform
  return for_each_part(step, draw, function(record, place)
    local placing = record.draws[place].part.placing
    for name, matrix in pairs(placing and supplies.matrices(placing, value) or {}) do
      if not revision:bind(record, place, name, matrix) then
        return false
      end
    end
    return true
  end)
end

---@type weft.Reviser
local function factor(revision, step, key, value, draw)
  -- Whether it is 0 may decide which parts are drawn.
  if key == "transmission" and type(value) ~= "function" then
    return false
  end
  value = checked(step, draw, { material = { [key] = value } }).material[key]
  return for_each_part(step, draw, function(record, place)
    local is_bound = record.draws[place].bind.weft_factors ~= nil
    return not is_bound or revision:bind(record, place, "weft_factors." .. key, value)
  end)
end

---@type weft.Reviser
local function time(revision, step, _, value, draw)
  local posed = step.poses and step.poses[math.max(draw, 1)]
  checked(step, draw, { time = value })
  return not posed or pose_time.request(revision.retimings, posed, value)
end

---A function may give way to another. A plain number is part of the recorded commands, and may not.
---@type weft.Reviser
local function draw_number(revision, step, key, value, draw)
  return type(value) == "function"
    and for_each_part(step, draw, function(record, place)
      local call = record.draws[place]
      local variable = (call.variables or call.part and call.part.variables or {})[key]
      if variable then
        revision.variables[variable] = value
      end
      return true
    end)
end

---@type weft.Reviser
local function dispatch_groups(revision, step, _, value)
  for _, record in ipairs(step.records) do
    if not record.groups_variable then
      return false
    end
    revision.variables[record.groups_variable] = value
  end
  return true
end

local DRAW = { bind = { [true] = draw_bind }, transform = transform, material = { [true] = factor } }
DRAW.time = time
for _, key in ipairs(draws.NUMBERS) do
  DRAW[key] = draw_number
end

local DRAW_OR_LIST = params.merge(DRAW, { [true] = DRAW })

---@type weft.Outline
outlines.FIXED = {}

---@type weft.Outline
outlines.RESOURCE = { { data = data_function } }

---@type weft.Outline
outlines.INPUT = { { frame = handler } }

---@type weft.Outline
outlines.TRANSFER = { { on_complete = handler } }

---@type weft.Outline
outlines.READBACK = { [2] = handler, [3] = { on_complete = handler } }

---@type weft.Outline
outlines.DISPATCH = { { on_complete = handler, bind = { [true] = pass_bind }, groups = dispatch_groups } }

---@type weft.Outline
outlines.RENDER = { { on_complete = handler, bind = { [true] = pass_bind }, draws = DRAW_OR_LIST } }

---@type weft.Outline
outlines.POSE = { [2] = { time = time } }

return outlines
