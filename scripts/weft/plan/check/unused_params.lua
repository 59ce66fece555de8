-- The warning for a parameter that nothing reads.
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"

---Warns of the parameters that no build has read. One that the script mentions as `.name` may be read by a
---handler, or in a branch that was not tried.
---@param graph weft.Graph
---@param reads table<string, true>
---@return weft.Diagnostic[]
return function(graph, reads)
  local lines = paths.lines(graph.origin.file)
  local warnings = {}
  local script = table.concat(lines, "\n")
  for _, name in ipairs(suggest.keys(graph.params)) do
    local word = name:gsub("%p", "%%%0")
    if not reads[name] and not script:find("[%w_]%." .. word .. "%f[^%w_]") then
      local line = graph.origin.line or 1
      while lines[line] and not lines[line]:find("%f[%w_]" .. word .. "[\"'%]%s]*=") do
        line = line + 1
      end
      local message = ('the graph never reads the parameter "%s"; use it, or remove it'):format(name)
      local origin = { file = graph.origin.file, line = lines[line] and line or graph.origin.line }
      warnings[#warnings + 1] =
        diagnostic.new({ severity = "warning", code = "unused", message = message }, origin)
    end
  end
  return warnings
end
