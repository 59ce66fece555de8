-- `weft run`: renders frames to files.

local core = require "weft.core"
local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local progress = require "weft.cli.shared.progress"
local render = require "weft.cli.render"
local standard_output = require "weft.cli.shared.standard_output"
local text = require "weft.base.text"
local warnings = require "weft.cli.shared.warnings"
local weft = require "weft"

local run = {}

---@param parser table
function run.configure(parser)
  parser:usage "Usage: weft run GRAPH [--frames N|A-B] [--out [NAME=]FILE]... [--stats FILE] [shared flags]"
  frames.configure(parser, "A video or a name with #### or %04d takes every frame, and any other the last.")
  parser
    :option("--each", "Render once for each file of an input; {NAME} in --out takes its stem.")
    :argname("NAME=GLOB")
    :count("*")
    :convert(flags.named_file("--each", "NAME=GLOB"))
  parser
    :option("--wedge", "Render once for each value of a parameter; {NAME} in --out takes it.")
    :argname("NAME=A,B,C")
    :count("*")
    :convert(flags.named_file("--wedge", "NAME=A,B,C"))
  parser:flag("--skip-existing", "Keep the files that are there, and render only what is missing.")
  parser:option("--codec", "A video's, such as h264, hevc, prores, vp9 or ffv1."):argname "NAME"
  parser:option("--pixel-format", "A video's, such as yuv422p10le."):argname "NAME"
  parser:option("--encoder", "Options for its encoder, such as crf=12:preset=slow."):argname "OPTIONS"
  parser:option("--audio", "A video's sound, from the shot's first frame on."):argname "FILE"
  parser:flag("--no-audio", "Leave out the sound of the first input that has any.")
  parser
    :option("--lookahead", "How many frames of each input to read ahead; default 10.")
    :argname("N")
    :convert(flags.converter("--lookahead", "a whole number", flags.whole))
  flags.configure_file(parser, "--stats", "Write times, registers and spills as JSON; - is standard output.")
  flags.configure_file(
    parser,
    "--trace",
    "Write a trace of the threads, the GPU and the display, for Perfetto."
  )
  flags.configure_tracing(parser, "Keep only the end of the trace.")
  parser
    :option("--capture", "Write any image or buffer of the graph, as the frame leaves it.")
    :argname("NAME=FILE")
    :count("*")
    :convert(flags.named_file "--capture")
  parser:flag("--paced", "Run in real time on a virtual display, following the thermal sensors.")
  flags.configure_refresh(parser, "That display's rate; default 60. It implies --paced.")
  parser:flag("--find-nan", "Stop at the first pass that leaves a NaN or an infinity.")
  flags.configure(parser)
end

---@param result weft.cli.Rendered
---@param seconds number
---@param paths string[]
---@return string
local function summary(result, seconds, paths)
  if result.count == 0 then
    return ("Nothing to render: all of %s is there already\n"):format(table.concat(paths, ", "))
  end
  local written = {}
  for _, path in ipairs(paths) do
    if result.files[path] ~= 0 then
      local files = ("%s (%s)"):format(path, text.count(result.files[path] or result.count, "file"))
      written[#written + 1] = core.sequence_path(path, 0) and files or path
    end
  end
  return ("Rendered %s in %s on %s; %s%s%s\n"):format(
    text.count(result.count, "frame"),
    text.duration(seconds),
    result.device,
    paths[1] and "wrote " .. table.concat(written, ", ") or "add --out picture.png to get a picture",
    result.is_rate_guessed and " at 60 frames a second, since there is no --fps" or "",
    result.skipped > 0 and ("; skipped %s"):format(text.count(result.skipped, "frame")) or ""
  )
end

---@param args table
---@return integer? status
function run.main(args)
  if args.trace_last and not args.trace then
    failure.usage "--trace-last shortens a trace, so it needs --trace FILE"
  elseif args.skip_existing and not (args.out[1] or args.capture[1]) then
    failure.usage "--skip-existing looks for the files of --out, so it needs one"
  elseif args.audio and args.no_audio then
    failure.usage "give --audio FILE or --no-audio, not both"
  end
  standard_output.reserve(args)
  local started = core.clock()
  local graph = weft.load(args.graph, { timeout = args.timeout })
  if args.each[1] or args.wedge[1] then
    return require("weft.cli.batch").run(args, graph, started)
  end
  local request = render.request(args, graph)
  local meter <close> = progress.start()
  local result = render.run(request, meter, warnings.printer(meter))
  meter.wipe()
  io.stderr:write(summary(result, core.clock() - started, request.paths))
end

return run
