-- C's comments, in a piece of a shader that no compiler will see.
local lpeg = require "lpeg"

local P = lpeg.P

local comments = {}

local comment = "//" * (1 - P "\n") ^ 0 + "/*" * (1 - P "*/") ^ 0 * (P "*/" + -1)
local REMOVED = lpeg.Cs((comment / " " + 1) ^ 0)

---@param text string
---@return string with a space for each. One that never ends takes all the rest.
function comments.removed(text)
  return REMOVED:match(text)
end

return comments
