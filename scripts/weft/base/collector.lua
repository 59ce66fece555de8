-- Lets a check go on past a mistake. Outside `collector.run`, the first mistake is raised as usual.
local diagnostic = require "weft.base.diagnostic"

local collector = {}

local MOST_PROBLEMS = 200

---@type weft.Diagnostic[]?
local problems

-- What ends a step whose mistakes have been noted already.
local ABANDONED = diagnostic.new({ code = "script", message = "abandoned after an earlier mistake" }, {})

---@return boolean
function collector.active()
  return problems ~= nil
end

function collector.abandon()
  error(ABANDONED)
end

---Calls a function, and notes its mistake if it raises one. Outside a run it is a plain call.
---@param fn function
---@param ... any
---@return boolean ok
---@return any result
function collector.attempt(fn, ...)
  if not problems then
    return true, fn(...)
  end
  local ok, result = pcall(diagnostic.call, fn, ...)
  if #problems == MOST_PROBLEMS then
    collector.abandon()
  elseif not ok and result ~= ABANDONED then
    problems[#problems + 1] = result
  end
  return ok, result
end

---@param fn function
---@param ... any
---@return weft.Diagnostic[] problems
---@return any result nil if `fn` could not finish
function collector.run(fn, ...)
  local outer, found = problems, {}
  problems = found
  local ended, ok, result = pcall(collector.attempt, fn, ...)
  problems = outer
  return found, ended and ok and result or nil
end

return collector
