-- `weft plan`: a graph's schedule and memory, with no GPU.

local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local json = require "weft.cli.shared.json"
local plan_dot = require "weft.cli.shared.plan_dot"
local plan_text = require "weft.cli.shared.plan_text"
local weft = require "weft"

local plan = {}

---@param parser table
function plan.configure(parser)
  parser:usage "Usage: weft plan GRAPH [--json | --dot] [--stats FILE] [--profile FILE] [shared flags]"
  parser:mutex(parser:flag("--json", "Print it as JSON."), parser:flag("--dot", "Print it for Graphviz."))
  flags.configure_file(parser, "--stats", "Plan with the times that `weft run --stats` measured.")
  flags.configure_file(parser, "--profile", "Predict for the devices and links that this JSON describes.")
  flags.configure(parser)
end

---@param path string
---@return weft.Stats
local function read_stats(path)
  local stats = json.load(path)
  if type(stats) ~= "table" or type(stats.passes) ~= "table" or not stats.frames then
    failure.raise("bad-file", '"%s" holds no measured times; make it with `weft run --stats`', path)
  end
  return stats
end

---@param args table
function plan.main(args)
  local graph = weft.load(args.graph, { timeout = args.timeout })
  local options = flags.options(args, graph)
  options.stats = args.stats and read_stats(args.stats)
  options.profile = args.profile and json.load(args.profile)
  ---@type fun(plan: weft.Plan, measured: boolean): string
  local render = args.json and json.encode or args.dot and plan_dot or plan_text
  io.stdout:write(render(weft.plan(graph, options), args.stats ~= nil))
end

return plan
