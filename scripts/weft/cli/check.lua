-- `weft check`: every problem in some graphs, and what they need of a device, with no GPU.

local excerpt = require "weft.cli.shared.excerpt"
local failure = require "weft.cli.shared.failure"
local features = require "weft.base.features"
local features_text = require "weft.cli.shared.features_text"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local list = require("weft.base.json").list
local params = require "weft.base.params"
local text = require "weft.base.text"
local weft = require "weft"

local check = {}

---@param parser table
function check.configure(parser)
  parser:usage "Usage: weft check GRAPH... [--all] [--out FILE] [--strict] [--json] [shared flags]"
  parser:flag("--all", "Also try each boolean and choice parameter in turn.")
  frames.add_out(parser, "Also check writing an output to this file, which is not made.")
  parser:flag("--strict", "Fail on warnings too.")
  parser:flag("--json", "Print the diagnostics as JSON.")
  flags.configure(parser)
end

---The type of a --set value is the parameter's, which only a graph that loads can tell.
---@param path string
---@param args table
---@param needs weft.Features which it adds to
---@return weft.Diagnostic[]
local function problems_of(path, args, needs)
  local loaded = false
  local graph
  if args.set[1] or args.out[1] then
    loaded, graph = pcall(weft.load, path, { timeout = args.timeout })
  end
  local options = flags.options(args, loaded and graph or { params = {} }) --[[@as weft.CheckOptions]]
  options.all = args.all
  options.needs = needs
  options.params = loaded and options.params or nil
  options.outputs = loaded and frames.outputs(args.out, graph, flags.options(args, graph)) or nil
  return weft.check(loaded and graph or path, options)
end

---@param args table
---@return integer
function check.main(args)
  local problems = list {}
  local counts = { error = 0, warning = 0 }
  local seen = {}
  local needs = list {}
  for index, path in ipairs(args.graph) do
    needs[index] = params.merge(features.none(), { graph = path })
    for _, problem in ipairs(problems_of(path, args, needs[index])) do
      if not seen[tostring(problem)] then
        seen[tostring(problem)] = true
        problems[#problems + 1] = problem
        counts[problem.severity] = counts[problem.severity] + 1
      end
    end
  end
  if args.json then
    io.stdout:write(require("weft.cli.shared.json").encode { diagnostics = problems, needs = needs })
  else
    for _, problem in ipairs(problems) do
      excerpt(io.stdout, problem)
    end
    for _, each in ipairs(needs) do
      io.stdout:write(features_text.section(each.graph .. " needs:", each))
    end
    local found = text.count(counts.error, "error") .. ", " .. text.count(counts.warning, "warning")
    print(("Checked %s: %s"):format(text.count(#args.graph, "graph"), problems[1] and found or "no problems"))
  end
  return (counts.error > 0 or args.strict and counts.warning > 0) and failure.WRONG or 0
end

return check
