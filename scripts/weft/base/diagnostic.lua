-- Diagnostics, the only errors that Weft raises.
local caller = require "weft.base.caller"

local diagnostic = {}

---@class weft.Diagnostic
---@field severity "error"|"warning"
---@field code string stable, unlike the message
---@field message string
---@field file? string
---@field line? integer
---@field state? weft.ThermalState from weft.check: the state that sets it off
---@field params? table<string, weft.ParamValue> and the parameter
local Diagnostic = {}

---@return string
function Diagnostic:__tostring()
  local place = self.file and self.file .. (self.line and ":" .. self.line or "") .. ": " or ""
  return ("%s%s[%s]: %s"):format(place, self.severity, self.code, self.message)
end

---Makes a diagnostic of a plain table. If it has no place it gets `origin`, or else the user's line.
---@param problem weft.core.Problem
---@param origin? weft.Origin
---@return weft.Diagnostic
function diagnostic.new(problem, origin)
  local place = problem.file and problem or origin or caller.user()
  return setmetatable({
    severity = problem.severity or "error",
    code = problem.code,
    message = problem.message,
    file = place.file,
    line = place.line,
  }, Diagnostic)
end

---@param origin? weft.Origin by default the user's current line
---@param code string
---@param format string
---@param ... any
---@return any never
function diagnostic.raise_at(origin, code, format, ...)
  error(diagnostic.new({ code = code, message = format:format(...) }, origin))
end

---Raises at the user's current line.
---@param code string
---@param format string
---@param ... any
---@return any never
function diagnostic.raise(code, format, ...)
  return diagnostic.raise_at(nil, code, format, ...)
end

---Passes on the results of a call to weft.core, or raises its failure.
---@generic T
---@param result T?
---@param ... any
---@return T, any ...
function diagnostic.check(result, ...)
  if result == nil then
    error(diagnostic.new((...)))
  end
  return result, ...
end

---As diagnostic.check, with the failure put down to a declaration, such as `input "plate"`.
---@generic T
---@param owner string
---@param result T?
---@param problem any
---@return T
function diagnostic.check_for(owner, result, problem)
  return result or diagnostic.raise(problem.code, "%s: %s", owner, problem.message)
end

---@param thrown any
---@return weft.Diagnostic
local function convert(thrown)
  if getmetatable(thrown) == Diagnostic then
    return thrown
  elseif type(thrown) == "table" and thrown.severity and thrown.code and thrown.message then
    return diagnostic.new(thrown)
  end
  local message, origin = caller.blamed(tostring(thrown))
  return diagnostic.new({ code = "script", message = message }, origin)
end

---@param ok boolean
---@param ... any
---@return any ...
local function rethrow(ok, ...)
  if ok then
    return ...
  end
  -- Lua calls no handler when it runs out of memory.
  error(convert((...)))
end

---Calls a script's function. Whatever it throws comes out as a diagnostic.
---@param fn function
---@param ... any
---@return any ...
function diagnostic.call(fn, ...)
  return rethrow(xpcall(fn, convert, ...))
end

return diagnostic
