-- The diagnostics of many builds, each kept once, with what set off the first.
local json = require "weft.base.json"

local findings = {}

---@class weft.Findings
---@field errors integer
---@field list weft.Diagnostic[]
---@field seen table<string, true>
local Findings = {}
Findings.__index = Findings

---@return weft.Findings
function findings.new()
  return setmetatable({ errors = 0, list = {}, seen = {} }, Findings)
end

---A loop or an effect makes one mistake under many pass names, and a thermal state makes it at other sizes.
---@param problem weft.Diagnostic
---@return string
local function identity(problem)
  local gist = problem.message
  if problem.code == "culled" then
    gist = ""
  elseif problem.code ~= "unused" then
    gist = gist:gsub('^%a+ "[^"]*"', ""):gsub("%f[%w]%d+x?%d*", "")
  end
  return table.concat({ problem.file or "", problem.line or 0, problem.code, gist }, "\0")
end

---@param problems weft.Diagnostic[]
---@param trigger? weft.Trigger
function Findings:add(problems, trigger)
  for _, problem in ipairs(problems) do
    local key = identity(problem)
    if not self.seen[key] then
      self.seen[key], self.list[#self.list + 1] = true, problem
      self.errors = self.errors + (problem.severity == "error" and 1 or 0)
      problem.state = trigger and trigger.state
      problem.params = trigger and trigger.params
    end
  end
end

---Errors first, and then by place.
---@return weft.Diagnostic[]
function Findings:sorted()
  local keys = {}
  for index, problem in ipairs(self.list) do
    keys[problem] = ("%s %s %09d %09d"):format(problem.severity, problem.file or "", problem.line or 0, index)
  end
  table.sort(self.list, function(a, b)
    return keys[a] < keys[b]
  end)
  return json.list(self.list)
end

return findings
