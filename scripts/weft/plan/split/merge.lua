-- The plans of a run's devices as one, in which names are unique and every pass follows those that it is
-- after.

local features = require "weft.base.features"
local json = require "weft.base.json"

---Tells a name from the same on an earlier device.
---@param items table[]
---@param device integer
---@param taken table<string, true>
---@return table<string, string> renamed
local function rename(items, device, taken)
  local renamed = {}
  for _, item in ipairs(items) do
    renamed[item.name] = taken[item.name] and ("%s (device %d)"):format(item.name, device) or item.name
    item.device = device
    taken[item.name] = true
  end
  return renamed
end

---@param names string[]
---@param renamed table<string, string>
local function translate(names, renamed)
  for index, name in ipairs(names) do
    names[index] = renamed[name]
  end
end

---@param whole weft.Plan
---@param share weft.Plan
---@param device integer
---@param taken { passes: table, resources: table, heaps: integer }
local function add(whole, share, device, taken)
  local passes = rename(share.passes, device, taken.passes)
  local resources = rename(share.resources, device, taken.resources)
  local first_batch = #whole.batches
  local first_heap = taken.heaps
  for _, pass in ipairs(share.passes) do
    pass.declared = passes[pass.name] ~= pass.name and pass.name or nil
    pass.name = passes[pass.name]
    pass.batch = pass.batch + first_batch
    translate(pass.after, passes)
  end
  for _, batch in ipairs(share.batches) do
    translate(batch.passes, passes)
    for _, waits in ipairs { batch.waits, batch.waits_previous } do
      for index, awaited in ipairs(waits) do
        waits[index] = awaited + first_batch
      end
    end
    batch.device = device
    whole.batches[#whole.batches + 1] = batch
  end
  for _, resource in ipairs(share.resources) do
    resource.name = resources[resource.name]
    resource.first = passes[resource.first]
    resource.last = passes[resource.last]
    resource.heap = resource.heap + first_heap
    taken.heaps = math.max(taken.heaps, resource.heap + 1)
    whole.resources[#whole.resources + 1] = resource
  end
  for key, bytes in
    pairs(share.memory --[[@as table<string, integer>]])
  do
    whole.memory[key] = (whole.memory[key] or 0) + bytes
  end
  for key, ms in
    pairs(share.predicted --[[@as table<string, number>]])
  do
    whole.predicted[key] = math.max(tonumber(whole.predicted[key]) or 0, ms)
  end
  whole.stateful = whole.stateful or share.stateful
end

---@param list integer[]
---@param value integer
local function add_once(list, value)
  for _, item in ipairs(list) do
    if item == value then
      return
    end
  end
  list[#list + 1] = value
end

---Puts the receivers of each crossing after its senders. A plan gives a crossing's number as `link`.
---@param shares weft.Plan[]
---@param batches weft.PlanBatch[]
local function connect(shares, batches)
  local senders, receivers = {}, {}
  for _, share in ipairs(shares) do
    for _, pass in ipairs(share.passes) do
      if pass.link and pass.kind == "send" then
        senders[pass.link] = senders[pass.link] or {}
        table.insert(senders[pass.link], pass)
      elseif pass.link and pass.kind == "receive" then
        table.insert(receivers, pass)
      end
    end
  end
  for _, receiver in ipairs(receivers) do
    for _, sender in ipairs(senders[receiver.link] or {}) do
      table.insert(receiver.after, sender.name)
      add_once(batches[receiver.batch + 1].waits, sender.batch)
    end
  end
end

---Each device's passes keep their order, as far as they can.
---@param shares weft.Plan[]
---@param ordered weft.PlanPass[]
local function interleave(shares, ordered)
  local named, placed = {}, {}
  local function place(pass)
    if not placed[pass] then
      placed[pass] = true
      for _, name in ipairs(pass.after) do
        place(named[name])
      end
      ordered[#ordered + 1] = pass
    end
  end
  for round = 1, 2 do
    for _, share in ipairs(shares) do
      for _, pass in ipairs(share.passes) do
        named[pass.name] = pass
        if round == 2 then
          place(pass)
        end
      end
    end
  end
end

---@param shares weft.Plan[]
---@return weft.Plan
return function(shares)
  local whole = { format = 1, split = shares[1].split, memory = {}, predicted = {}, needs = features.none() }
  for _, key in ipairs { "passes", "batches", "resources" } do
    whole[key] = json.list {}
  end
  local taken = { passes = {}, resources = {}, heaps = 0 }
  for device, share in ipairs(shares) do
    add(whole, share, device, taken)
    features.add(whole.needs, share.needs)
  end
  connect(shares, whole.batches)
  interleave(shares, whole.passes)
  return whole
end
