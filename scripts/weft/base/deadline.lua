-- The time limit on a graph's script and its build function.
local caller = require "weft.base.caller"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"

local deadline = {}

local DEFAULT_SECONDS = 30
local LEAST_SECONDS = 1
local INSTRUCTIONS_BETWEEN_CHECKS = 1000

---When the script that is running must end, and how many seconds it was given.
---@type number?
local ends_at
local allowed = 0

---How many times a script has been stopped.
deadline.missed = 0

-- Only the script's own code is stopped, so that the library can clear up after it.
local function alarm()
  if ends_at and core.clock() >= ends_at and caller.is_user(2) then
    deadline.missed = deadline.missed + 1
    local message = "the script is still running after %g s; look for an endless loop, or raise the timeout"
    diagnostic.raise("script", message, allowed)
  end
end

---Calls a script's function, as `diagnostic.call` does, and stops it when its time is up.
---@param seconds? number
---@param fn function
---@param ... any
---@return any ...
function deadline.call(seconds, fn, ...)
  if ends_at then
    return diagnostic.call(fn, ...)
  end
  allowed = math.max(seconds or DEFAULT_SECONDS, LEAST_SECONDS)
  ends_at = core.clock() + allowed
  local _ <close> = setmetatable({}, {
    __close = function()
      ends_at = nil
    end,
  })
  return core.limited(allowed, alarm, diagnostic.call, fn, ...)
end

---The `coroutine` library for scripts. Each coroutine has to watch the clock for itself.
deadline.coroutine = setmetatable({}, { __index = coroutine })
for _, name in ipairs { "create", "wrap" } do
  deadline.coroutine[name] = function(body)
    return coroutine[name](function(...)
      debug.sethook(alarm, "", INSTRUCTIONS_BETWEEN_CHECKS)
      return body(...)
    end)
  end
end

return deadline
