-- The shader compilers that this Lua state's builds share: one for each priority and time limit.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"

local compilers = {}

-- Of CPU time, for one shader.
local LEAST_SECONDS = 10

---@type table<string, weft.core.Compiler>
local opened = {}

---@param level? string
---@param timeout? number a run's, which may raise the limit
---@return weft.core.Compiler
function compilers.at(level, timeout)
  local seconds = math.max(timeout or 0, LEAST_SECONDS)
  local key = ("%s %g"):format(level or "normal", seconds)
  opened[key] = opened[key] or diagnostic.check(core.compiler(level or "normal", seconds))
  return opened[key]
end

---How many shaders they have compiled.
---@return integer
function compilers.count()
  local count = 0
  for _, compiler in pairs(opened) do
    count = count + compiler:count()
  end
  return count
end

return compilers
