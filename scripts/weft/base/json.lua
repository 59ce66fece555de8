-- What the library's JSON needs besides dkjson.
local diagnostic = require "weft.base.diagnostic"

local json = {}

-- Each value takes far more memory than its text.
local MOST_VALUES = 2000000

local LIST = { __jsontype = "array" }

---Marks a table as a list, which JSON cannot otherwise tell when it is empty.
---@generic T: table
---@param items T
---@return T
function json.list(items)
  return setmetatable(items, LIST)
end

---Refuses too many values before any is decoded. Marks inside strings count too, which the limit allows for.
---@param text string
---@param path string
function json.check_size(text, path)
  if #text > MOST_VALUES and select(2, text:gsub("[,{[]", "", MOST_VALUES + 1)) > MOST_VALUES then
    diagnostic.raise_at({ file = path, line = 1 }, "limit", '"%s" has over %d values', path, MOST_VALUES)
  end
end

return json
