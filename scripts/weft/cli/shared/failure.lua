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

---Prints what a command raised.
---@param problem any
---@return integer status
function failure.report(problem)
  if type(problem) ~= "table" or not problem.code then
    problem = { severity = "error", code = "script", message = tostring(problem) }
  end
  -- This is how the interpreter delivers Ctrl-C.
  if problem.message:find "interrupted!$" then
    return failure.INTERRUPTED
  elseif problem.code == "usage" then
    io.stderr:write("weft: ", problem.message, "\n")
  else
    problem.severity = "error"
    require "weft.cli.shared.excerpt"(io.stderr, problem)
  end
  return STATUSES[problem.code] or failure.WRONG
end

return failure
