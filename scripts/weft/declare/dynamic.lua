-- The numbers of a draw or a dispatch that are functions of the frame.
local binds = require "weft.declare.binds"
local caller = require "weft.base.caller"

local dynamic = {}

---What `check` takes, or a function. libweft checks what that returns, so it needs no wrapper, and one that
---is bound as well is still called once a frame.
---@param check weft.Check
---@return weft.Check
function dynamic.check(check)
  return function(value, key, owner)
    return type(value) == "function" and value or check(value, key, owner)
  end
end

---If a record has a function for one of its numbers, takes that out and makes it a variable.
---@param build weft.Build
---@param record table of a draw or a dispatch
---@param key string
---@param owner string
---@return integer? variable
function dynamic.take(build, record, key, owner)
  local fn = record[key]
  if type(fn) ~= "function" then
    return nil
  end
  record[key] = nil
  return binds.variable(build, fn, ("%s: %s"):format(owner, key), caller.of_function(fn))
end

return dynamic
