-- `weft run`: renders frames to files.

local Driver = require "weft.run.driver"
local check_options = require("weft.base.options").check
local core = require "weft.core"
local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local plans = require "weft.plan"
local preloads = require "weft.run.preloads"
local prepare = require "weft.plan.prepare"
local progress = require "weft.cli.shared.progress"
local runs = require "weft.run"
local text = require "weft.base.text"
local warnings = require "weft.cli.shared.warnings"
local weft = require "weft"

local run = {}

local USUAL_IN_FLIGHT = 3
local MOST_IN_FLIGHT = 16

-- What the staging buffers of the frames in flight may hold between them. Getting more costs more time than
-- it saves, since one picture is spread over the cores; but not a Radiance HDR one.
local IN_FLIGHT_BYTES = 512 << 20
local HDR_IN_FLIGHT_BYTES = 2 << 30

---@param parser table
function run.configure(parser)
  parser:usage "Usage: weft run GRAPH [--frames N|A-B] [--out [NAME=]FILE]... [--stats FILE] [shared flags]"
  frames.configure(parser, "A video or a name with #### or %04d takes every frame, and any other the last.")
  parser:option("--codec", "A video's, such as h264, hevc, prores, vp9 or ffv1."):argname "NAME"
  parser:option("--pixel-format", "A video's, such as yuv422p10le."):argname "NAME"
  parser:option("--encoder", "Options for its encoder, such as crf=12:preset=slow."):argname "OPTIONS"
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

---@param path string
---@return boolean
local function is_sequence(path)
  return core.sequence_path(path, 0) ~= nil
end

---A frame stays in flight until its file is written, so this is how many files are encoded side by side.
---@param plan weft.Plan
---@param path string
---@return integer
local function frames_for_encoding(plan, path)
  local frame_bytes = 1
  for _, resource in ipairs(plan.resources) do
    frame_bytes = frame_bytes + (resource.transient and 0 or resource.bytes)
  end
  local nproc <close> = assert(io.popen "nproc")
  local affordable = (path:lower():find "%.hdr$" and HDR_IN_FLIGHT_BYTES or IN_FLIGHT_BYTES) // frame_bytes
  return math.max(USUAL_IN_FLIGHT, math.min((nproc:read "n" or 1) + 1, affordable, MOST_IN_FLIGHT))
end

---@param count integer
---@param seconds number
---@param device string
---@param paths string[]
---@return string
local function summary(count, seconds, device, paths)
  local written = {}
  for index, path in ipairs(paths) do
    written[index] = is_sequence(path) and ("%s (%s)"):format(path, text.count(count, "file")) or path
  end
  return ("Rendered %s in %s on %s; %s\n"):format(
    text.count(count, "frame"),
    text.duration(seconds),
    device,
    paths[1] and "wrote " .. table.concat(written, ", ") or "add --out picture.png to get a picture"
  )
end

---@param build weft.Build
---@param range weft.Range
---@return boolean
local function is_one_frame(build, range)
  local sequence = build.inputs.sequence
  if range.first then
    return range.first == range.last
  end
  return (range.count or sequence and sequence.last - sequence.first + 1 or 1) == 1
end

---Each frame in flight has staging memory of its own, which takes time to get.
---@param build weft.Build
---@param range weft.Range
---@param paths string[] all that it is to write
---@return integer? count nil for the usual
local function frames_in_flight(build, range, paths)
  if is_one_frame(build, range) and not build.settings.refresh then
    return 1
  end
  for _, path in ipairs(paths) do
    if is_sequence(path) then
      build:finish()
      return frames_for_encoding(plans.of_build(build, build.settings), path)
    end
  end
end

---@param graph weft.Graph
---@param given weft.Options
---@param range weft.Range
---@param paths string[]
---@return weft.Run
---@return weft.Preloads preloads for the caller to close after the first frame
local function start(graph, given, range, paths)
  local settings = check_options(graph, given, "weft.run")
  settings.unread = true
  local build <close> = Driver.declare_first(graph, settings)
  prepare.complete(build)
  local preloaded = preloads.of_frame(build, range.first)
  if not (graph.pacing.frames_in_flight or settings.frames_in_flight) then
    settings.frames_in_flight = frames_in_flight(build, range, paths)
  end
  return runs.of(build), preloaded
end

---@param started weft.Run which it closes
---@param args table
---@return integer count
---@return weft.Stats
local function render(started, args)
  local running <close> = started
  local meter <close> = progress.start()
  local reporter <close> = warnings.follow(running, function(warning)
    meter.wipe()
    require "weft.cli.shared.excerpt"(io.stderr, warning)
  end)
  local range = args.frames or {}
  function range.progress(done, total)
    reporter:catch_up()
    meter.update(done, total)
  end
  range.warmup = args.warmup
  -- The trace of a run that failed may show why.
  local _ <close> = setmetatable({}, {
    __close = function()
      if args.trace and not running:save_trace(args.trace, { last = args.trace_last }) then
        io.stderr:write "The trace holds only the end of the run; with --no-pass-times it holds more\n"
      end
    end,
  })
  return running:render(range), running:stats { code = args.stats ~= nil }
end

---@param args table
function run.main(args)
  if args.trace_last and not args.trace then
    failure.usage "--trace-last shortens a trace, so it needs --trace FILE"
  end
  local started = core.clock()
  local graph = weft.load(args.graph, { timeout = args.timeout })
  local options = flags.options(args, graph)
  local outputs, paths = frames.outputs(args.out, graph, options)
  options.outputs = outputs
  options.trace = args.trace ~= nil
  options.timing = (args.stats or args.trace) ~= nil and not args.no_pass_times
  options.refresh = args.refresh or args.paced and 60 or nil
  options.video = {
    codec = args.codec,
    pixel_format = args.pixel_format,
    encoder = args.encoder,
    audio = not args.no_audio,
    decoder = options.video.decoder,
  }
  options.lookahead = args.lookahead
  options.captures = {}
  options.strict = args.strict
  options.find_nan = args.find_nan
  for _, pair in ipairs(args.capture) do
    options.captures[pair[1]] = pair[2]
    paths[#paths + 1] = pair[2]
  end
  local running, _ <close> = start(graph, options, args.frames or {}, paths)
  local count, stats = render(running, args)
  if args.stats then
    require("weft.cli.shared.json").save(args.stats, stats)
    io.stderr:write(require("weft.cli.shared.code_text").passes(stats))
  end
  io.stderr:write(summary(count, core.clock() - started, stats.device, paths))
end

return run
