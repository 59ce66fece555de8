-- `weft inspect`: a frame's graph, pictures, times and memory, as one HTML file.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local weft = require "weft"

local inspect = {}

local USUAL_FRAMES = 10
local PACED_FRAMES = 120

---@param parser table
function inspect.configure(parser)
  parser:usage "Usage: weft inspect GRAPH [-o FILE] [--frames N] [--no-run | --paced] [shared flags]"
  flags.configure_file(parser, "--out -o", "The page to write; default report.html.")
  parser
    :option("--frames", "How many to run in each thermal state, or all through B; default 10, or paced 120.")
    :argname("N|A-B")
    :convert(frames.to_range)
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
  local count = frames.count_through(args.frames, graph, options)
    or options.refresh and PACED_FRAMES
    or USUAL_FRAMES
  local report = require("weft.inspect").gather(graph, options, not args.no_run and count or nil)
  diagnostic.check(core.write(path, require "weft.inspect.page"(report, home.share .. "/dagre.min.js")))
  io.stderr:write("Wrote ", path, "\n")
end

return inspect
