-- `weft inspect`: a frame's graph, pictures, times and memory, as one HTML file.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local flags = require "weft.cli.shared.flags"
local weft = require "weft"

local inspect = {}

local USUAL_FRAMES = 10
local PACED_FRAMES = 120

local to_count = flags.converter("--frames", "a count from 1", function(text)
  return flags.whole(text) ~= 0 and flags.whole(text)
end)

---@param parser table
function inspect.configure(parser)
  parser:usage "Usage: weft inspect GRAPH [-o FILE] [--frames N] [--no-run | --paced] [shared flags]"
  flags.configure_file(parser, "--out -o", "The page to write; default report.html.")
  parser
    :option("--frames", "How many to run in each thermal state; default 10, or paced 120.")
    :argname("N")
    :convert(to_count)
  parser:mutex(
    parser:flag("--no-run", "Show only the graph, its memory and estimates, with no GPU."),
    parser:flag("--paced", "Run in real time on a virtual display, to judge the pacing.")
  )
  flags.configure_refresh(parser, "That display's rate; default 60. It implies --paced.")
  flags.configure(parser)
end

---@param args table
---@param home weft.cli.Home
function inspect.main(args, home)
  local graph = weft.load(args.graph, { timeout = args.timeout })
  local path = args.out or "report.html"
  local options = flags.options(args, graph)
  options.refresh = args.refresh or args.paced and 60 or nil
  local frames = not args.no_run and (args.frames or options.refresh and PACED_FRAMES or USUAL_FRAMES) or nil
  local report = require("weft.inspect").gather(graph, options, frames)
  diagnostic.check(core.write(path, require "weft.inspect.page"(report, home.share .. "/dagre.min.js")))
  io.stderr:write("Wrote ", path, "\n")
end

return inspect
