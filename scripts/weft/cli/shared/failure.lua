-- How a command fails: what is printed, and with which exit status.

local failure = { WRONG = 1, USAGE = 2, SYSTEM = 3, INTERRUPTED = 130 }

local STATUSES =
  { usage = failure.USAGE, timeout = failure.SYSTEM, device = failure.SYSTEM, io = failure.SYSTEM }

---Raises a diagnostic that belongs to no line of the user's.
---@param code string
---@param message string a format for the further arguments
function failure.raise(code, message, ...)
  error({ severity = "error", code = code, message = message:format(...) }, 0)
end

---Raises a complaint about the command line itself.
---@param message string a format for the further arguments
function failure.usage(message, ...)
  failure.raise("usage", message, ...)
end

---@param problem any that was raised
---@return weft.Diagnostic
function failure.as_diagnostic(problem)
  if type(problem) ~= "table" or not problem.code then
    return { severity = "error", code = "script", message = tostring(problem) }
  end
  problem.severity = "error"
  return problem
end

---This is how the interpreter delivers Ctrl-C.
---@param problem weft.Diagnostic
---@return boolean
function failure.is_interruption(problem)
  return problem.message:find "interrupted!$" ~= nil
end

---Prints what a command raised.
---@param problem any
---@return integer status
function failure.report(problem)
  problem = failure.as_diagnostic(problem)
  if failure.is_interruption(problem) then
    return failure.INTERRUPTED
  elseif problem.code == "usage" then
    io.stderr:write("weft: ", problem.message, "\n")
  else
    require "weft.cli.shared.excerpt"(io.stderr, problem)
  end
  return STATUSES[problem.code] or failure.WRONG
end

return failure
