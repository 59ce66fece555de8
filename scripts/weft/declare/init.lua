-- Runs a graph's build function, once, into a build.
local builder = require "weft.declare.builder"
local collector = require "weft.base.collector"
local deadline = require "weft.base.deadline"
local diagnostic = require "weft.base.diagnostic"
local follower = require "weft.declare.follower"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local scaling = require "weft.declare.scaling"
local site = require "weft.declare.site"
local standin = require "weft.declare.standin"
local writer = require "weft.declare.writer"

local declare = {}

---@param recipient weft.Recipient
---@param outset weft.Outset
---@param p table<string, any>
---@return weft.Build
local function call_script(recipient, outset, p)
  local g <close> = builder.open(recipient, outset.token)
  if not collector.attempt(deadline.call, outset.settings.timeout, outset.graph.build, g, p) then
    standin.pass(recipient.build --[[@as weft.Build]])
  end
  return diagnostic.call(recipient.finish, recipient)
end

---The result holds what the script declared and no more, and is unfinished; or it is `earlier`, revised. The
---caller closes it.
---@param graph weft.Graph
---@param settings weft.Settings
---@param known weft.Foreknown
---@param earlier? weft.Build the open one that this is to replace
---@return weft.Build
function declare.build(graph, settings, known, earlier)
  local rules = policy.in_state(graph, settings.thermal)
  local p = params.for_build(graph.params, params.merge(settings.params, rules.params), settings.reads)
  local followed = earlier and follower.can_follow(earlier, graph, settings, known) and earlier or nil
  local scale = rules.scale * (settings.scale or 1)
  local outset = {
    graph = graph,
    settings = settings,
    known = known,
    token = {},
    site = site.new(graph.origin),
    scaling = scaling.new(graph, settings, scale, known.nominal_sizes, followed and followed.scaling),
  }
  local recipient = followed and follower.new(outset, followed) or writer.new(outset)
  local ok, result = pcall(call_script, recipient, outset, p)
  if not ok and recipient.build then
    recipient.build:close()
  end
  return ok and result or error(result)
end

return declare
