-- C's comments, in a piece of a shader that no compiler will see.
local lpeg = require "lpeg"

local P = lpeg.P

local comments = {}

local comment = "//" * (1 - P "\n") ^ 0 + "/*" * (1 - P "*/") ^ 0 * "*/"
local REMOVED = lpeg.Cs((comment / " " + "/*" * P(1) ^ 0 + 1) ^ 0)

---@param text string
---@return string with a space for each. One that never ends is left as it is.
function comments.removed(text)
  return REMOVED:match(text)
end

return comments
