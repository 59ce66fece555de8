-- Fusing a run of filters, each of which reads only its own pixel of those before, into one dispatch. The
-- last takes a shader made of them all; nothing then reads the others, so the planner culls them.

local combine = require "weft.plan.fuse.combine"
local glsl = require "weft.shader"
local rounding = require "weft.plan.fuse.rounding"
local shaders = require "weft.declare.shaders"
local text = require "weft.plan.fuse.text"

local MOST_BOUND_IMAGES, LONGEST = 24, 32
local BARRED_KEYS = {
  "once",
  "always",
  "wait",
  "signal",
  "notify",
  "overlay",
  "channel",
  "functions",
  "constants",
  "specialize",
  "device",
}

---@class weft.FusedRun
---@field [integer] table the filters, as declared
---@field images integer

---Who mentions each resource, in any way.
---@param passes table[]
---@return table<weft.Declared, table[]>
local function users_of(passes)
  local users = {}
  local function note(desc, holder)
    for _, value in pairs(holder) do
      local resource = type(value) == "table" and rawget(value, "resource")
      if resource then
        users[resource] = users[resource] or {}
        table.insert(users[resource], value.is_previous and {} or desc)
      end
    end
  end
  for _, desc in ipairs(passes) do
    note(desc, desc.color or {})
    for index = 0, #(desc.draws or {}) do
      local owner = index == 0 and desc or desc.draws[index]
      note(desc, owner)
      for _, bind in ipairs(owner.binds or {}) do
        note(desc, bind)
      end
    end
  end
  return users
end

---@param desc table
---@return boolean
local function is_plain(desc)
  for _, key in ipairs(BARRED_KEYS) do
    if desc[key] then
      return false
    end
  end
  for _, bind in ipairs(desc.binds or {}) do
    -- Writing a still later on makes its handles name a copy.
    if bind.view and bind.view.resource.id ~= bind.id then
      return false
    end
  end
  return desc.per_pixel and not desc.to.slices
end

---@param build weft.Build
---@param run weft.FusedRun
---@param index integer
---@return string? code
---@return table<string, integer> variables which earlier filter each sampler reads
local function isolate(build, run, index)
  local desc, variables = run[index], {}
  for _, bind in ipairs(desc.binds) do
    for earlier = 1, bind.view and index - 1 or 0 do
      if bind.view.resource == run[earlier].to.resource then
        variables[bind.name] = earlier
      end
    end
  end
  local unit = glsl.under(shaders.expanded(build, desc.shader).unit, desc.defines)
  local how = {
    suffix = text.SUFFIX .. index,
    defines = desc.defines,
    variables = variables,
    loosely = build.graph.fuse,
  }
  for name in pairs(variables) do
    if name:find "[^%w_]" then
      return nil, variables
    end
  end
  for _, declared in ipairs(unit.declarations) do
    if declared.kind ~= "sampler" and declared.kind ~= "value" then
      return nil, variables
    end
  end
  return text.isolate(unit, how), variables
end

---@param build weft.Build
---@param run weft.FusedRun
---@param desc table
---@return boolean whether it has joined
local function join(build, run, desc)
  local last, images = run[#run], run.images
  local reads = not last
  for _, bind in ipairs(desc.binds) do
    local chained = last and bind.view and bind.view.resource == last.to.resource
    reads, images =
      reads or chained, images + (bind.view and not chained and bind.name ~= "weft_target" and 1 or 0)
  end
  if
    not reads
    or images > MOST_BOUND_IMAGES
    or #run == LONGEST
    or last and not (desc.declared_reach == 0 and desc.to.size == last.to.size)
  then
    return false
  end
  run[#run + 1] = desc
  desc.code, desc.variables = isolate(build, run, #run)
  run[#run], run.images = desc.code and desc or nil, images
  return desc.code ~= nil
end

---Whether the first `count` can be one pass: nothing else knows of what all but the last of them make, and
---none reads what the last writes.
---@param build weft.Build
---@param run weft.FusedRun
---@param count integer
---@param users table<weft.Declared, table[]>
---@return boolean
local function is_closed(build, run, count, users)
  local places = {}
  for index = 1, count do
    places[run[index]] = index
  end
  for index = 1, count do
    local target = run[index].to.resource
    for _, user in ipairs(users[target]) do
      local place = places[user]
      if
        index < count and not (place == index or place and place > index and user.to.resource ~= target)
        or index == count and place and place < count
      then
        return false
      end
    end
    local whole = target.desc
    if
      index < count
      and (whole.keep or whole.data or whole.mips * whole.layers > 1 or not rounding.of(build, whole.format))
    then
      return false
    end
  end
  return true
end

---@param build weft.Build
return function(build)
  local passes, at = build.passes.list, 1
  local users
  while passes[at] do
    local run = { images = 0 }
    local more = (passes[at + 1] or {}).declared_reach == 0
    while more do
      local desc = passes[at + #run]
      more = desc and is_plain(desc) and join(build, run, desc)
    end
    local count = #run
    users = users or count > 1 and users_of(passes)
    while count > 1 and not is_closed(build, run, count, users) do
      count = count - 1
    end
    if count > 1 then
      combine(build, run, count)
    end
    at = at + math.max(count, 1)
  end
end
