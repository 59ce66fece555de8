-- Checks a profile, which describes devices and the links between them, and gives libweft their rates.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local options = require "weft.base.options"

---A rate that is left out has libweft's default.
---@class weft.DeviceRates
---@field memory_gbs? number gigabytes a second
---@field upload_gbs? number
---@field download_gbs? number
---@field duplex_gbs? number both ways together
---@field speed? number of its shaders, beside the device that `stats` were measured on
---@field peer_gbs number[] of its link to each of the plan's devices; 0 where there is none

local RATES = { "memory_gbs", "upload_gbs", "download_gbs", "duplex_gbs", "speed" }
local GBS_KEYS = { memory_gbs = true, upload_gbs = true, download_gbs = true, duplex_gbs = true }

---@type weft.Check
local function check_rate(value, key, owner)
  if expect.positive(value, key, owner) < core.least_rate or value > core.most_rate then
    expect.fail(value, key, owner, ("from %g to %g"):format(core.least_rate, core.most_rate))
  end
  return value
end

local check_link = expect.record {
  from = expect.integer(0),
  to = expect.integer(0),
  gbs = check_rate,
  direct = expect.boolean,
}

---Other keys, such as those of `weft devices --json`, are allowed unless they look like a misspelt rate.
---@param given any
---@param index integer
---@return table rates
local function check_device(given, index)
  if not given then
    diagnostic.raise("bad-value", "the profile has no device %d", index)
  end
  expect.table(given, "each device", "the profile")
  local owner = ("device %d of the profile"):format(index)
  local rates = {}
  for _, key in ipairs(RATES) do
    if given[key] ~= nil then
      rates[key] = check_rate(given[key], key, owner)
    end
  end
  for key in pairs(given) do
    if tostring(key):find "gb" then
      expect.known_keys({ [key] = true }, GBS_KEYS, owner, "rate")
    end
  end
  return rates
end

---@param given any
---@return table[] links
local function check_links(given)
  local links = expect.list_of(check_link)(given or {}, "links", "the profile")
  for _, link in ipairs(links) do
    expect.present(link, "a link of the profile", "from", "to", "gbs")
  end
  return links
end

---@param links table[]
---@param a integer
---@param b integer
---@return number gbs of the last direct link between them, or 0
local function peer_rate(links, a, b)
  local gbs = 0
  for _, link in ipairs(links) do
    local joins = link.from == a and link.to == b or link.from == b and link.to == a
    if joins and link.direct ~= false then
      gbs = link.gbs
    end
  end
  return gbs
end

---@param settings weft.Settings
---@return integer[] indices in the profile, from 0: those that `device` names, or else all
local function chosen_devices(settings)
  if settings.device[1] then
    return settings.device
  end
  local indices = {}
  for place = 1, #settings.profile.devices do
    indices[place] = place - 1
  end
  expect.integer(0, options.MOST_DEVICES)(#indices, "the number of devices", "the profile")
  return indices
end

---The rates of each device to plan for, under settings that have a profile.
---@param settings weft.Settings
---@return weft.DeviceRates[]
return function(settings)
  local profile = settings.profile --[[@as table]]
  if not (expect.is_list(profile.devices) and profile.devices[1]) then
    local remedy = "`weft devices --measure --json` prints one"
    diagnostic.raise("bad-value", "a profile needs a list of devices; %s", remedy)
  end
  local indices = chosen_devices(settings)
  local links = check_links(profile.links)
  local devices = {}
  for place, index in ipairs(indices) do
    local rates = check_device(profile.devices[index + 1], index)
    rates.peer_gbs = {}
    for peer, other in ipairs(indices) do
      rates.peer_gbs[peer] = peer_rate(links, index, other)
    end
    devices[place] = rates
  end
  return devices
end
