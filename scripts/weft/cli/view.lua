-- `weft view`: a graph in a window.

local excerpt = require "weft.cli.shared.excerpt"
local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"

local view = {}

---@param parser table
function view.configure(parser)
  parser:usage "Usage: weft view GRAPH [--refresh HZ] [--stats FILE] [shared flags]"
  flags.configure_refresh(parser, "The display's rate, if the system reports it wrongly.")
  flags.configure_file(parser, "--stats", "On closing, write frame and pass times as JSON.")
  flags.configure_file(parser, "--trace", "On closing, write a trace.")
  flags.configure_tracing(parser, "How much a trace keeps; default 10.")
  parser:epilog "Space pauses, right steps, r rewinds, s saves a picture, t a trace; tab hides the panel."
  flags.configure(parser)
end

---@param news string|weft.Diagnostic
local function report(news)
  if type(news) == "string" then
    io.stderr:write(news, "\n")
  else
    excerpt(io.stderr, news)
  end
end

---@param args table
function view.main(args)
  if not package.searchpath("weft.window", package.cpath) then
    failure.raise(
      "unsupported",
      "this Weft was built without GLFW or Dear ImGui; `weft run` renders to files"
    )
  end
  local viewer <close> = require("weft.view").open(args.graph, function(graph)
    local options = flags.options(args, graph)
    options.refresh = args.refresh
    options.timing = not args.no_pass_times
    options.trace = true
    return options
  end, report)
  viewer.traced_seconds = args.trace_last or 10
  for _, warning in ipairs(viewer.run:warnings()) do
    report(warning)
  end
  repeat
    viewer:frame()
  until viewer.closed
  if args.trace then
    viewer.run:save_trace(args.trace, { last = viewer.traced_seconds })
  end
  if args.stats then
    require("weft.cli.shared.json").save(args.stats, viewer.run:stats())
  end
end

return view
