-- The shader compilers that this Lua state's builds share: one for each priority.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"

local compilers = {}

---@type table<string, weft.core.Compiler>
local by_level = {}

---@param level? string
---@return weft.core.Compiler
function compilers.at(level)
  level = level or "normal"
  by_level[level] = by_level[level] or diagnostic.check(core.compiler(level))
  return by_level[level]
end

---How many shaders they have compiled.
---@return integer
function compilers.count()
  local count = 0
  for _, compiler in pairs(by_level) do
    count = count + compiler:count()
  end
  return count
end

return compilers
