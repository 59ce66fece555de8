-- What a graph's `priorities` asked for, beside what the system granted.
local compilers = require "weft.shader.compilers"
local diagnostic = require "weft.base.diagnostic"
local json = require "weft.base.json"
local suggest = require "weft.base.suggest"

local priorities = {}

local REMEDIES = {
  high = "allow negative nice, with `ulimit -e 30` or a `nice -10` line in /etc/security/limits.conf",
  realtime = "allow real time, with `ulimit -r 10` or an `rtprio 10` line in /etc/security/limits.conf",
  queue = "a GPU queue needs a driver with VK_EXT_global_priority, and above normal CAP_SYS_NICE",
  other = "start Weft at a normal priority, or give it CAP_SYS_NICE",
}

---@param driver weft.Driver
---@return { role: string, asked: string, granted: string }[]
function priorities.list(driver)
  local asked = driver.priorities
  local list = json.list {}
  local granted = assert(driver:open():stats().levels)
  granted.compile = compilers.at(asked.compile, driver.build.settings.timeout):level()
  for index, role in ipairs(suggest.keys(asked)) do
    list[index] =
      { role = role, asked = asked[role], granted = granted[role] or driver.devices[1]:queue_level(role) }
  end
  return list
end

---One warning for all the refusals, or none.
---@param driver weft.Driver
---@return weft.Diagnostic[]
function priorities.warnings(driver)
  local refused = {}
  local remedies = {}
  for _, entry in ipairs(priorities.list(driver)) do
    if entry.asked ~= entry.granted then
      local is_queue = entry.role:find "_queue$" ~= nil
      refused[#refused + 1] = ('%s runs at "%s", not "%s"'):format(entry.role, entry.granted, entry.asked)
      remedies[REMEDIES[is_queue and "queue" or entry.asked] or REMEDIES.other] = true
    end
  end
  local message = table.concat(refused, ", and ") .. "; " .. table.concat(suggest.keys(remedies), "; ")
  return {
    refused[1]
      and diagnostic.new({ severity = "warning", code = "priority", message = message }, driver.graph.origin),
  }
end

return priorities
