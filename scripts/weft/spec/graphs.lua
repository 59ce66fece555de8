-- Assertions on what weft.check finds.
local core = require "weft.core"
local expect = require "weft.base.expect"
local weft = require "weft"

---@type table<string, weft.Assertion>
local assertions = {}

---@param problems weft.Diagnostic[]
---@param wanted fun(problem: weft.Diagnostic): boolean
---@return string list "" if there are none
local function listed(problems, wanted)
  local lines = {}
  for _, problem in ipairs(problems) do
    lines[#lines + 1] = wanted(problem) and "\n  " .. tostring(problem) or nil
  end
  return table.concat(lines)
end

function assertions.valid_graph(_, graph, options)
  local errors = listed(weft.check(graph, options), function(problem)
    return problem.severity == "error"
  end)
  return errors == "",
    errors == "" and "Expected the graph to have an error, but it is valid"
      or "Expected a valid graph, but it has these errors:" .. errors
end

function assertions.fails_with(_, graph, code, options)
  expect.one_of(core.names.code)(code, "the code", "assert.fails_with")
  local problems = weft.check(graph, options)
  local matching = listed(problems, function(problem)
    return problem.code == code
  end)
  if matching ~= "" then
    return true, ('Expected no "%s", but the graph has:%s'):format(code, matching)
  end
  local others = listed(problems, function()
    return true
  end)
  return false,
    ('Expected "%s", but the graph has%s'):format(code, others == "" and " no problem" or ":" .. others)
end

return assertions
