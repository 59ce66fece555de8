-- Runs a graph's build function, once, into a build.
local Build = require "weft.declare.build"
local builder = require "weft.declare.builder"
local collector = require "weft.base.collector"
local deadline = require "weft.base.deadline"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local standin = require "weft.declare.standin"

local declare = {}

---@param build weft.Build
---@param p table<string, any>
local function call_script(build, p)
  local g <close> = builder.open(build)
  if not collector.attempt(deadline.call, build.settings.timeout, build.graph.build, g, p) then
    standin.pass(build)
  end
end

---The result holds what the script declared and no more, and is unfinished. The caller closes it.
---@param graph weft.Graph
---@param settings weft.Settings
---@param known weft.Foreknown
---@return weft.Build
function declare.build(graph, settings, known)
  local rules = policy.in_state(graph, settings.thermal)
  local p = params.for_build(graph.params, params.merge(settings.params, rules.params), settings.reads)
  return Build.new(graph, settings, rules.scale * (settings.scale or 1), known):guard(call_script, p)
end

return declare
