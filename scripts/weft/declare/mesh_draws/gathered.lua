-- Calls that draw many parts each, from records. The vertex stage finds a part's matrix and material in its
-- record. Parts keep their order, so a call ends where the next part needs other textures bound.
local binds = require "weft.declare.binds"
local compute = require "weft.declare.compute"
local models = require "weft.declare.models"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local plain = require "weft.declare.mesh_draws.plain"
local resources = require "weft.declare.resources"
local supplies = require "weft.declare.mesh_draws.supplies"

local gathered = {}

local ARRANGE = paths.module_folder() .. "arrange.comp"

-- As meshes.RECORD.
gathered.RECORD = "<I4I4I4i4I4I4I4I4"
local RECORD_BYTES = gathered.RECORD:packsize()

-- The least maxDrawIndirectCount that a device may have.
local LONGEST_CALL = 65535

---One of the script's draws, ready to make calls of.
---@class weft.Gathering
---@field shown weft.Showing
---@field bind table<string, weft.Value> what all those bind
---@field from weft.DrawnPart
---@field records weft.Buffer

---Whether a draw has more than one record for each part, or records that cannot be read as words.
---@param draw weft.DrawRecord
---@return boolean
function gathered.needs_own_calls(draw)
  return draw.indirect ~= nil
    and (draw.count ~= nil or draw.max_count ~= 1 or ((draw.offset or 0) | (draw.stride or 0)) % 4 ~= 0)
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param records weft.Buffer
---@return weft.Gathering
function gathered.start(self, shown, records)
  local placing = supplies.placing(self)
  local bind = params.merge(supplies.of_draw(self, shown), supplies.matrices(placing, shown.draw.transform))
  bind.weft_Records = records
  bind.weft_Models = supplies.models(self, shown)
  local from = { index = shown.index, draw = shown.draw, placing = placing }
  return { shown = shown, bind = bind, from = from, records = records }
end

---A call for some records that follow one another.
---@param self weft.MeshPass
---@param gathering weft.Gathering
---@param part integer any of theirs
---@param first integer from 0
---@param count integer
---@return weft.DrawRecord
function gathered.call(self, gathering, part, first, count)
  local shown = gathering.shown
  local is_own = gathered.needs_own_calls(shown.draw) and not self.contract.probe
  local bind = params.merge(gathering.bind, { weft_call = { first, is_own and 0 or 1 } })
  supplies.add_textures(self, shown, part, bind)
  local call = is_own and plain.numbers(shown.draw, part, self.owner)
    or {
      indirect = gathering.records,
      offset = first * RECORD_BYTES,
      stride = RECORD_BYTES,
      max_count = count,
    }
  return plain.complete(call, shown, bind, gathering.from)
end

---@param value any
---@param otherwise integer
---@return integer
local function if_number(value, otherwise)
  return type(value) == "number" and value or otherwise
end

---A draw's records in the file's order, the blended after the solid. Each has its place among the arranged
---ones; for one that is sorted, that is the first of its group's.
---@param shown weft.Showing
---@param sorted? weft.Sorted
---@return string
---@return integer places
local function list_records(shown, sorted)
  local draw, records = shown.draw, {}
  local instances, first_instance = if_number(draw.instances, 1), if_number(draw.first_instance, 0)
  local function add(place, among)
    local part, material = shown.model.scene.parts[place], shown.model.materials[place]
    records[#records + 1] =
      gathered.RECORD:pack(part.count, instances, part.first, 0, first_instance, place - 1, material, among)
  end
  for index, place in ipairs(shown.solid) do
    add(place, index - 1)
  end
  local places = #shown.solid
  for index, place in ipairs(shown.blended) do
    local group = sorted and sorted.groups[index] or {}
    if not group.first then
      group.first = places
      places = places + (sorted and sorted.set.count or 1)
    end
    add(place, group.first)
  end
  return table.concat(records), places
end

---@param self weft.MeshPass
---@param draw weft.DrawRecord
---@return table<string, weft.Value>
local function numbers_of(self, draw)
  if not draw.indirect then
    return { instances = draw.instances or 1, first_instance = draw.first_instance or 0 }
  end
  plain.records_each(draw, self.owner)
  return { Given = draw.indirect, offset = (draw.offset or 0) // 4, stride = (draw.stride or 20) // 4 }
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param sorted weft.Sorted
---@param depths weft.Image
---@return table<string, weft.Value>
local function order_of(self, shown, sorted, depths)
  return {
    depths = depths:sampled { filter = "nearest" },
    first_sorted = #shown.solid,
    first_depth = sorted.first,
    rivals = { sorted.set.first, sorted.set.count },
    away = (self.desc.depth_test or ""):find "^greater" and -1 or 1,
  }
end

---@param self weft.MeshPass
---@param draw weft.DrawRecord
---@return table<string, integer> variables of the draw's numbers that are functions
local function variables_of(self, draw)
  local variables = {}
  for _, key in ipairs { "instances", "first_instance" } do
    if type(draw[key]) == "function" then
      variables[key] = binds.variable(self.build, draw[key], ("%s: %s"):format(self.owner, key))
    end
  end
  return variables
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param sorted? weft.Sorted
---@param depths? weft.Image
---@return weft.Gathering
local function gather(self, shown, sorted, depths)
  local draw, build = shown.draw, self.build
  local bytes, places = list_records(shown, sorted)
  local listed, variables = models.constant(build, bytes), variables_of(self, draw)
  if gathered.needs_own_calls(draw) or not (sorted or draw.indirect or next(variables)) then
    return gathered.start(self, shown, listed)
  end
  local name = ("%d:%s"):format(shown.index, self.desc.name)
  local arranged = resources.buffer(build, "@records " .. name, self.owner, { bytes = places * RECORD_BYTES })
  local bind =
    params.merge(numbers_of(self, draw), sorted and depths and order_of(self, shown, sorted, depths))
  compute.add(build, {
    name = "@arrange " .. name,
    shader = ARRANGE,
    defines = { INDIRECT = draw.indirect ~= nil, SORTED = sorted ~= nil },
    threads = { #bytes // RECORD_BYTES },
    bind = params.merge(bind, { Listed = listed, Arranged = arranged }),
    once = self.desc.once,
    wait = self.desc.wait,
    device = self.desc.device,
  }, self.owner)
  local gathering = gathered.start(self, shown, arranged)
  gathering.from.variables = variables
  return gathering
end

---Calls `visit` with each stretch of some parts that can share a call.
---@param self weft.MeshPass
---@param shown weft.Showing
---@param some integer[]
---@param visit fun(first: integer, count: integer)
function gathered.for_each_run(self, shown, some, visit)
  local longest = gathered.needs_own_calls(shown.draw) and 1 or LONGEST_CALL
  local first = 1
  for index = 1, #some do
    local goes_on = some[index + 1]
      and index - first + 1 < longest
      and supplies.textures_key(self, shown, some[index + 1])
        == supplies.textures_key(self, shown, some[first])
    if not goes_on then
      visit(first, index - first + 1)
      first = index + 1
    end
  end
end

---@param self weft.MeshPass
---@param gathering weft.Gathering
---@param some integer[] of its parts
---@param before integer how many records come before theirs
---@param calls weft.DrawRecord[]
local function add_runs(self, gathering, some, before, calls)
  gathered.for_each_run(self, gathering.shown, some, function(first, count)
    calls[#calls + 1] = gathered.call(self, gathering, some[first], before + first - 1, count)
  end)
end

---@param self weft.MeshPass
---@param gatherings table<weft.Showing, weft.Gathering>
---@param set weft.SortSet
---@param calls weft.DrawRecord[]
local function add_sorted(self, gatherings, set, calls)
  local each = set.groups[2] and 1 or set.count
  for place = 0, set.count - 1, each do
    for _, group in ipairs(set.groups) do
      calls[#calls + 1] = gathered.call(self, gatherings[group.shown], group.part, group.first + place, each)
    end
  end
end

---The blended parts come after all the others.
---@param self weft.MeshPass which shows some part
---@param order? weft.Sorting
---@param depths? weft.Image of the parts that it has
---@return weft.DrawRecord[]
function gathered.calls(self, order, depths)
  local calls, gatherings = {}, {}
  for _, shown in ipairs(self.list) do
    gatherings[shown] = gather(self, shown, order and order.of[shown], depths)
    add_runs(self, gatherings[shown], shown.solid, 0, calls)
  end
  for _, set in ipairs(order and order.sets or {}) do
    add_sorted(self, gatherings, set, calls)
  end
  for _, shown in ipairs(order and {} or self.list) do
    add_runs(self, gatherings[shown], shown.blended, #shown.solid, calls)
  end
  return calls
end

return gathered
