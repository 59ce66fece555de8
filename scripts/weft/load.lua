-- weft.load: a graph from a script, a model or another player's shader. It lies above the importers, so the
-- rooms below it take graphs and never paths.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local graph = require "weft.declare.graph"
local inline = require "weft.shader.inline"
local scripts = require "weft.base.scripts"

local loader = {}

local load_options = expect.options { timeout = expect.positive }

---@param path string|string[] a script, a model or a shader to import, or a chain of mpv hooks
---@param options? { timeout?: number }
---@return weft.Graph
function loader.load(path, options)
  local timeout = load_options(options, "weft.load").timeout
  local files = scripts.check_files(path, "its argument", "weft.load")
  local file = files[1] or expect.fail(path, "its argument", "weft.load", "a path")
  inline.forget()
  if files[2] or not file:lower():find "%.lua$" then
    return (require "weft.import.translate"(files):run())
  end
  local result = scripts.run(file, timeout)
  if not graph.is(result) then
    local message = "the script must end with `return weft.graph { ... }`, but it returned %s"
    diagnostic.raise_at({ file = file, line = 1 }, "script", message, expect.show(result))
  end
  return result
end

---@param value weft.Graph|string
---@param owner string
---@return weft.Graph
function loader.graph_of(value, owner)
  if type(value) == "string" then
    return loader.load(value)
  elseif not graph.is(value) then
    expect.fail(value, "the first argument", owner, "a graph or the path of one")
  end
  return value
end

return loader
