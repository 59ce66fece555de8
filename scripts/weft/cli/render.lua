-- One render of `weft run`, from its flags to its files. A batch is many of these.

local Driver = require "weft.run.driver"
local check_options = require("weft.base.options").check
local clashes = require "weft.cli.shared.clashes"
local core = require "weft.core"
local existing = require "weft.run.existing"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local preloads = require "weft.run.preloads"
local prepare = require "weft.plan.prepare"
local ranges = require "weft.run.range"
local runs = require "weft.run"
local staging = require "weft.cli.shared.staging"
local warnings = require "weft.cli.shared.warnings"

local render = {}

---@class weft.cli.Request
---@field args table
---@field graph weft.Graph
---@field options weft.Options
---@field paths string[] of the outputs and the captures, as they were given
---@field fields? table<string, string> for the braces in those

---@class weft.cli.Rendered
---@field count integer of frames; with none, the rest are missing
---@field skipped? integer
---@field files? table<string, integer> how many it wrote, by the request's paths
---@field is_rate_guessed? boolean a video was made of a sequence that does not say its rate
---@field device? string

---@param request weft.cli.Request
---@param job weft.cli.Job
---@return weft.cli.Request
function render.for_job(request, job)
  local options = params.merge(request.options, {
    inputs = params.merge(request.options.inputs or {}, job.inputs),
    params = params.merge(request.options.params or {}, job.params),
  })
  return params.merge(request, { options = options, fields = job.fields })
end

---@param args table
---@param graph weft.Graph
---@param job? weft.cli.Job the first of a batch
---@return weft.cli.Request
function render.request(args, graph, job)
  local options = flags.options(args, graph)
  local request = { args = args, graph = graph, options = options }
  options.outputs, request.paths =
    frames.outputs(args.out, graph, job and render.for_job(request, job).options or options)
  options.trace = args.trace ~= nil
  options.timing = (args.stats or args.trace) ~= nil and not args.no_pass_times
  options.refresh = args.refresh or args.paced and 60 or nil
  options.video = {
    codec = args.codec,
    pixel_format = args.pixel_format,
    encoder = args.encoder,
    audio = args.audio or not args.no_audio,
    decoder = options.video.decoder,
  }
  options.lookahead = args.lookahead
  options.strict = args.strict
  options.find_nan = args.find_nan
  options.captures = {}
  for _, pair in ipairs(args.capture) do
    options.captures[pair[1]] = pair[2]
    table.insert(request.paths, pair[2])
  end
  return request
end

---Whether its files can be seen to be there without a look at the graph or its inputs.
---@param request weft.cli.Request
---@return boolean
local function is_plainly_done(request)
  for _, path in ipairs(request.paths) do
    if core.sequence_path(path, 0) or not existing.is_there(paths.filled(path, request.fields)) then
      return false
    end
  end
  return true
end

---@param request weft.cli.Request
---@return string[] paths of its outputs, its captures and its reports
local function written(request)
  local all = params.merge(request.paths)
  all[#all + 1] = request.args.stats
  all[#all + 1] = request.args.trace
  return all
end

---@param request weft.cli.Request
---@return weft.Build build for the caller to close
local function declare(request)
  local settings = check_options(request.graph, request.options, "weft.run")
  settings.unread = true
  settings.fields = request.fields
  settings.range = request.args.frames or {}
  return prepare.complete(Driver.declare_first(request.graph, settings))
end

---@param request weft.cli.Request
---@param build weft.Build
---@return weft.cli.Rendered foreseen
local function foresee(request, build)
  local args = request.args
  frames.check_count(args.frames, build)
  local span = ranges.resolve(build, args.frames or {})
  local length = ranges.length(span)
  local lacking = args.skip_existing and existing.lacking(build, span) or { count = length, files = {} }
  local has_rate = build.timeline.fps or build.graph.pacing.fps
  return {
    count = lacking.count,
    skipped = length - lacking.count,
    files = lacking.files,
    is_rate_guessed = build.outputs.videos[1] and build.timeline.sequence and not has_rate,
  }
end

---@param request weft.cli.Request
---@param running weft.Run
---@param meter weft.cli.Meter
---@param warn fun(warning: weft.Diagnostic)
---@return integer count
local function render_frames(request, running, meter, warn)
  local args = request.args
  local reporter <close> = warnings.follow(running, warn)
  -- The trace of a run that failed may show why.
  local _ <close> = setmetatable({}, {
    __close = function()
      local path = args.trace and paths.filled(args.trace, request.fields)
      if path and not running:save_trace(path, { last = args.trace_last }) then
        meter.wipe()
        io.stderr:write "The trace holds only the end of the run; with --no-pass-times it holds more\n"
      end
    end,
  })
  local count = running:render(params.merge(args.frames or {}, {
    warmup = args.warmup,
    skip_existing = args.skip_existing,
    progress = function(done, total)
      reporter:catch_up()
      meter.update(done, total)
    end,
  }))
  return count
end

---@param request weft.cli.Request
---@param running weft.Run
---@param meter weft.cli.Meter
---@return string device
local function report_stats(request, running, meter)
  local path = request.args.stats
  local stats = running:stats { code = path ~= nil }
  if path then
    meter.wipe()
    require("weft.cli.shared.json").save(paths.filled(path, request.fields), stats)
    io.stderr:write(require("weft.cli.shared.code_text").passes(stats))
  end
  return stats.device
end

---No device is opened unless there is a frame to render.
---@param request weft.cli.Request
---@param meter weft.cli.Meter
---@param warn fun(warning: weft.Diagnostic)
---@return weft.cli.Rendered
function render.run(request, meter, warn)
  local args = request.args
  if args.skip_existing and is_plainly_done(request) then
    return { count = 0 }
  end
  local build <close> = declare(request)
  clashes.check_run(build, written(request))
  local result = foresee(request, build)
  if result.count == 0 then
    return result
  end
  local _ <close> = result.skipped == 0 and preloads.of_frame(build, args.frames and args.frames.first)
  local settings = build.settings
  if not (request.graph.pacing.frames_in_flight or settings.frames_in_flight) then
    settings.frames_in_flight = staging.frames_in_flight(build, result.count, request.paths)
  end
  if not (request.graph.pacing.lookahead or settings.lookahead) then
    settings.lookahead = staging.lookahead(build)
  end
  local running <close> = runs.of(build)
  -- A pipe's length was not foreseen.
  result.count = render_frames(request, running, meter, warn)
  result.device = report_stats(request, running, meter)
  return result
end

return render
