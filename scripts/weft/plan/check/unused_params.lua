-- The warning for a parameter that nothing reads.
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"

---Every name that the script mentions as `.name`.
---@param lines string[]
---@return table<string, true>
local function mentioned_in(lines)
  local mentioned = {}
  for _, line in ipairs(lines) do
    for name in line:gmatch "%f[^%w_]%.([%w_]+)" do
      mentioned[name] = true
    end
  end
  return mentioned
end

---The first line, from `first` on, that gives each key a value.
---@param lines string[]
---@param first integer
---@return table<string, integer>
local function assigned_in(lines, first)
  local assigned = {}
  for number = #lines, first, -1 do
    for name in lines[number]:gmatch "%f[%w_]([%w_]+)%s*=" do
      assigned[name] = number
    end
    for _, name in lines[number]:gmatch "([\"'])([^\"']*)%1%s*%]%s*=" do
      assigned[name] = number
    end
  end
  return assigned
end

---Warns of the parameters that no build has read. One that the script mentions as `.name` may be read by a
---handler, or in a branch that was not tried.
---@param graph weft.Graph
---@param reads table<string, true>
---@return weft.Diagnostic[]
return function(graph, reads)
  local warnings = {}
  local mentioned, assigned
  for _, name in ipairs(suggest.keys(graph.params)) do
    if not reads[name] and not mentioned then
      local lines = paths.lines(graph.origin.file)
      mentioned, assigned = mentioned_in(lines), assigned_in(lines, graph.origin.line or 1)
    end
    if not reads[name] and not mentioned[name] then
      local message = ('the graph never reads the parameter "%s"; use it, or remove it'):format(name)
      local origin = { file = graph.origin.file, line = assigned[name] or graph.origin.line }
      warnings[#warnings + 1] =
        diagnostic.new({ severity = "warning", code = "unused", message = message }, origin)
    end
  end
  return warnings
end
