-- Lets a check go on past a mistake. Outside `collector.collect`, the first mistake is raised as usual.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"

local collector = {}

local MOST_PROBLEMS = 200

---@class weft.Collection
---@field problems weft.Diagnostic[]
---@field thread thread that it runs in
---@field ended? boolean it takes no more, and every step under way is abandoned

---@type weft.Collection?
local current

-- What ends a step whose mistakes have been noted already.
local ABANDONED = diagnostic.new({ code = "script", message = "abandoned after an earlier mistake" }, {})

---@return boolean
function collector.active()
  return current ~= nil
end

function collector.abandon()
  error(ABANDONED)
end

---Whether the script stands ready to catch an error, with a pcall or a coroutine of its own. A run would let
---it, so what it catches is no mistake of the graph's.
---@param collection weft.Collection
---@return boolean
local function script_catches(collection)
  return coroutine.running() ~= collection.thread or caller.user_protects(collector.collect)
end

---Calls a function, and notes its mistake if it raises one. Outside `collector.collect` it is a plain call.
---@param fn function
---@param ... any
---@return boolean ok
---@return any result
function collector.attempt(fn, ...)
  local collection = current
  if not collection then
    return true, fn(...)
  end
  local ok, result = pcall(diagnostic.call, fn, ...)
  if not ok and result ~= ABANDONED and not collection.ended then
    if script_catches(collection) then
      error(result)
    end
    local problems = collection.problems
    problems[#problems + 1] = result
    -- A script that has run into a limit is likely to be in a loop, which is too costly to go on with.
    collection.ended = #problems == MOST_PROBLEMS or #problems == 1 and result.code == "limit"
  end
  if collection.ended then
    collector.abandon()
  end
  return ok, result
end

---Calls a function once, going on past each mistake that an attempt inside it meets.
---@param fn function
---@param ... any
---@return weft.Diagnostic[] problems
---@return any result nil if `fn` could not finish
function collector.collect(fn, ...)
  local outer = current
  local collection = { problems = {}, thread = coroutine.running() }
  current = collection
  local finished, ok, result = pcall(collector.attempt, fn, ...)
  current = outer
  return collection.problems, finished and ok and result or nil
end

return collector
