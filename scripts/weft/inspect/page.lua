-- The report as one HTML file, which loads nothing.
local diagnostic = require "weft.base.diagnostic"
local dkjson = require "dkjson"
local paths = require "weft.base.paths"

local HERE = paths.module_folder() .. "page/"

---@param path string
---@return string
local function read(path)
  local file <close> = io.open(path, "rb")
  if not file then
    return diagnostic.raise_at(
      {},
      "unsupported",
      'this Weft lacks "%s"; run tools/setup, which gets dagre, and install it again',
      path
    )
  end
  return file:read "a"
end

---The script's text gets into the page only as JSON, where no "<" is left to end the element.
---@param report table
---@param dagre string the path of that library
---@return string
return function(report, dagre)
  return (
    read(HERE .. "page.html"):gsub("{{([%w.]+)}}", function(name)
      if name == "report" then
        return (
          dkjson
            .encode(report) --[[@as string]]
            :gsub("<", "\\u003c")
        )
      end
      return (read(name == "dagre" and dagre or HERE .. name):gsub("//# sourceMappingURL=%S*", ""))
    end)
  )
end
