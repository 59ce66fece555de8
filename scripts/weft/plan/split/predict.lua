-- The cost model for described devices: how long a frame takes, and what holds it up.
--
-- With frames in flight, each device's shaders and each direction of its link work side by side, so the
-- busiest sets the pace; unless the chain of dependencies does, as it must when state goes round the devices.

local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local options = require "weft.base.options"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"

local predict = {}

---@class weft.DescribedDevice
---@field memory_gbs number gigabytes a second
---@field upload_gbs number
---@field download_gbs number
---@field duplex_gbs? number both ways together; default their sum
---@field speed? number of its shaders, beside the device that `stats` were measured on; default 1

---@class weft.Machine
---@field devices weft.DescribedDevice[]
---@field peers table<string, number> gigabytes a second, by "FROM TO"

-- The device that libweft's own estimates are for.
local USUAL = { memory_gbs = 400, upload_gbs = 24, download_gbs = 24 }
local STEP_MS, CROSSING_MS = 0.003, 0.03
local LEAST_RATE, MOST_RATE = 1e-6, 1e9

---Times are divided by these, and must stay finite.
---@type weft.Check
local function check_rate(value, key, owner)
  if expect.positive(value, key, owner) < LEAST_RATE or value > MOST_RATE then
    expect.fail(value, key, owner, ("from %g to %g"):format(LEAST_RATE, MOST_RATE))
  end
  return value
end

---@param given any
---@param index integer
---@return weft.DescribedDevice
local function check_device(given, index)
  local owner = ("device %d of the profile"):format(index)
  local device = params.merge(USUAL, expect.table(given, "each device", "the profile"))
  for _, key in ipairs { "memory_gbs", "upload_gbs", "download_gbs", "duplex_gbs", "speed" } do
    device[key] = device[key] ~= nil and check_rate(device[key], key, owner) or nil
  end
  for key in pairs(device) do
    if tostring(key):find "gb" and not (USUAL[key] or key == "duplex_gbs") then
      expect.known_keys({ [key] = true }, params.merge(USUAL, { duplex_gbs = true }), owner, "rate")
    end
  end
  return device
end

local check_link = expect.record {
  from = expect.integer(0),
  to = expect.integer(0),
  gbs = check_rate,
  direct = expect.boolean,
}

---The devices that the settings plan for, if they describe any or name several. With a profile and no
---`device`, it makes the settings plan for all of those.
---@param settings weft.Settings
---@return weft.Machine?
function predict.machine(settings)
  local profile, machine = settings.profile, { devices = {}, peers = {} }
  if profile and not (expect.is_list(profile.devices) and profile.devices[1]) then
    diagnostic.raise(
      "bad-value",
      "a profile needs a list of devices; `weft devices --measure --json` prints one"
    )
  end
  local indices, described = { table.unpack(settings.device) }, profile and profile.devices or {}
  for index = 1, indices[1] and 0 or #described do
    indices[index] = index - 1
  end
  expect.integer(0, options.MOST_DEVICES)(#indices, "the number of devices", "the profile")
  settings.device_count = math.max(#indices, 1)
  for place, index in ipairs(indices) do
    machine.devices[place] = not profile and USUAL
      or check_device(
        described[index + 1] or diagnostic.raise("bad-value", "the profile has no device %d", index),
        index
      )
  end
  local links = expect.list_of(check_link)(profile and profile.links or {}, "links", "the profile")
  for _, link in ipairs(links) do
    expect.present(link, "a link of the profile", "from", "to", "gbs")
    for from, a in ipairs(link.direct ~= false and indices or {}) do
      for to, b in ipairs(indices) do
        local joined = a == link.from and b == link.to or a == link.to and b == link.from
        machine.peers[from .. " " .. to] = joined and link.gbs or machine.peers[from .. " " .. to]
      end
    end
  end
  return (profile or indices[2]) and machine or nil
end

---The rate of the peer links that a transfer goes over, if all its ends have one. The sender then only hands
---over.
---@param machine weft.Machine
---@param ends weft.PlanPass[]
---@return number?
local function peer_rate(machine, ends)
  local slowest = math.huge
  for _, a in ipairs(ends) do
    for _, b in ipairs(ends) do
      if a.kind == "send" and b.kind == "receive" and a.device ~= b.device then
        slowest = math.min(slowest, machine.peers[a.device .. " " .. b.device] or 0)
      end
    end
  end
  return slowest > 0 and slowest < math.huge and slowest or nil
end

---@param machine weft.Machine
---@param device integer
---@param split? string
---@return number
local function tile_share(machine, device, split)
  local function pace(each)
    return split == "queue" and (each.speed or 1) * each.memory_gbs or 1
  end
  local sum = 0
  for _, each in ipairs(machine.devices) do
    sum = sum + pace(each)
  end
  return pace(machine.devices[device]) / sum
end

---@param plan weft.Plan
---@param machine weft.Machine
---@param measured table<string, true>
---@return table<integer, table<string, number>> loads by device, and by what is busy
local function price(plan, machine, measured)
  local links, loads, dealt = {}, {}, {}
  for _, pass in ipairs(plan.passes) do
    links[pass.link or 0] = links[pass.link or 0] or { senders = 0 }
    table.insert(links[pass.link or 0], pass)
    links[pass.link or 0].senders = links[pass.link or 0].senders + (pass.kind == "send" and 1 or 0)
  end
  for _, pass in ipairs(plan.passes) do
    local device, load = machine.devices[pass.device], loads[pass.device] or {}
    local busy, ms =
      "shaders",
      pass.cost_ms
        * (measured[pass.declared or pass.name] and 1 or USUAL.memory_gbs / device.memory_gbs)
        / (device.speed or 1)
    if pass.bytes and not pass.once then
      local way, peer =
        pass.writes[1] and "upload" or "download", pass.link and peer_rate(machine, links[pass.link])
      local bytes = pass.bytes
        * (
          pass.kind == "send"
            and links[pass.link].senders > 1
            and tile_share(machine, pass.device, plan.split)
          or 1
        )
      local rate = peer and (way == "upload" and peer or device.memory_gbs) or device[way .. "_gbs"]
      busy, ms = peer and "peer link" or way, bytes / rate / 1e6
      load.bus = (load.bus or 0) + (not peer and device.duplex_gbs and bytes / device.duplex_gbs / 1e6 or 0)
    elseif pass.tiled then
      dealt[pass.device], ms =
        (dealt[pass.device] or 0) + ms * tile_share(machine, pass.device, plan.split), 0
    elseif pass.kind == "tiles" then
      ms, dealt[pass.device] = dealt[pass.device] or 0, 0
    end
    pass.cost_ms = ms + ((pass.once or measured[pass.declared or pass.name]) and 0 or STEP_MS)
    load[busy], loads[pass.device] = (load[busy] or 0) + pass.cost_ms, load
  end
  return loads
end

---Starts each pass when its channel is free and those before it have ended, and marks the longest chain.
---@param plan weft.Plan
---@return number ms when the last ends
local function schedule(plan)
  local ends, free, last = {}, {}, { ms = 0 }
  for _, pass in ipairs(plan.passes) do
    local lane = pass.device .. pass.channel
    local before = free[lane]
    pass.start_ms, pass.critical = before and before.ms or 0, false
    for _, name in ipairs(pass.after) do
      local ready = ends[name].ms + (ends[name].lane ~= lane and CROSSING_MS or 0)
      if ready > pass.start_ms then
        pass.start_ms, before = ready, ends[name]
      end
    end
    free[lane] = { ms = pass.start_ms + pass.cost_ms, lane = lane, pass = pass, before = before }
    ends[pass.name], last = free[lane], free[lane].ms > last.ms and free[lane] or last
  end
  local step = last
  while step and step.pass do
    step.pass.critical, step = true, step.before
  end
  return last.ms
end

---An image has one copy, so what writes it and its download take turns.
---@param plan weft.Plan
---@param device integer
---@return number
local function download_cycle(plan, device)
  local named, longest, downloads = {}, 0, 0
  for _, pass in ipairs(plan.passes) do
    named[pass.name] = pass
    if pass.device == device and pass.bytes and not pass.writes[1] then
      downloads = downloads + pass.cost_ms
      for _, name in ipairs(pass.after) do
        longest = math.max(longest, downloads + named[name].cost_ms + CROSSING_MS)
      end
    end
  end
  return longest
end

---Replaces a plan's times with the machine's, and names the bottleneck.
---@param plan weft.Plan
---@param machine weft.Machine
---@param settings weft.Settings
---@param in_flight? integer the header's
function predict.apply(plan, machine, settings, in_flight)
  local measured, list = {}, {}
  for _, time in ipairs(settings.times or {}) do
    measured[time.name] = true
  end
  local loads, chain_ms = price(plan, machine, measured), schedule(plan)
  local turns = plan.split == "frames" and #machine.devices or 1
  local overlap = (settings.serial or plan.split and plan.stateful) and 1
    or settings.frames_in_flight
    or in_flight
    or 3
  local worst = { name = "the chain of dependencies", ms = chain_ms / overlap / turns }
  for device = 1, #machine.devices do
    if (loads[device] or {}).download and (plan.split or "frames") == "frames" then
      local load, cycle = loads[device], download_cycle(plan, device)
      local larger = cycle > 2 * load.download and "shaders" or "download"
      load[larger] = math.max(load[larger] or 0, cycle)
    end
    for _, part in ipairs(suggest.keys(loads[device] or {})) do
      local load = { name = ("device %d's %s"):format(device, part), ms = loads[device][part] / turns }
      list[#list + 1], worst = load.ms > 0 and load or nil, load.ms > worst.ms and load or worst
    end
  end
  plan.predicted = { frame_ms = worst.ms, critical_ms = chain_ms, bottleneck = worst.name, loads = list }
end

return predict
