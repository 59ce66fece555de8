-- The limit on a JSON document's values, each of which takes far more memory than its text.
local diagnostic = require "weft.base.diagnostic"

local MOST_VALUES = 2000000

---Raises before any is decoded. Marks inside strings count too, which the limit leaves room for.
---@param text string
---@param path string
return function(text, path)
  if #text > MOST_VALUES and select(2, text:gsub("[,{[]", "", MOST_VALUES + 1)) > MOST_VALUES then
    diagnostic.raise_at({ file = path, line = 1 }, "limit", '"%s" has over %d values', path, MOST_VALUES)
  end
end
