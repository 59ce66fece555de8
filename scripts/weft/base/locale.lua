-- Keeps the host's locale out of what Weft writes and reads.
--
-- In Lua the locale decides the decimal point of `..`, tostring and format, what tonumber accepts, what %a,
-- %w and %c match, upper and lower case, and the order of strings. Rather than avoid all of those, each
-- public function puts its thread in the C locale until it returns. Other threads never notice.
local core = require "weft.core"

local locale = {}

---The locales to go back to, innermost last. The first is the host's.
---@type lightuserdata[]
local replaced = {}

local RESTORER = setmetatable({}, {
  __close = function()
    core.use_locale(table.remove(replaced))
  end,
})

---@param wanted? lightuserdata by default the C locale
---@return table restorer to be closed
local function switch_to(wanted)
  replaced[#replaced + 1] = core.use_locale(wanted)
  return RESTORER
end

---`fn`, made to run in the C locale.
---@generic F: function
---@param fn F
---@return F
function locale.neutral(fn)
  return function(...)
    local _ <close> = switch_to()
    return fn(...)
  end
end

---Calls one of the host's handlers in the host's own locale.
---@param fn function
---@param ... any
---@return any ...
function locale.call_as_host(fn, ...)
  local _ <close> = replaced[1] and switch_to(replaced[1])
  return fn(...)
end

return locale
