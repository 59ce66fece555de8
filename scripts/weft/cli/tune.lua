-- `weft tune`: times each shader over workgroup shapes, and stores the winners.

local code_text = require "weft.cli.shared.code_text"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local json = require "weft.cli.shared.json"
local options = require "weft.base.options"
local paths = require "weft.base.paths"
local text = require "weft.base.text"
local tuning = require "weft.plan.tuning"
local weft = require "weft"

local tune = {}

local BAR = 40

---@param parser table
function tune.configure(parser)
  parser
    :option("--frames", "How many to time in each of five rounds, or all through B; default 4.")
    :argname("N|A-B")
    :convert(frames.to_range)
  flags.configure(parser)
end

---@param curve weft.Curve
local function show(curve)
  local slowest = 1e-9
  for _, trial in ipairs(curve.trials) do
    slowest = math.max(slowest, trial.gpu_ms)
  end
  print(text.plain(curve.passes[1]) .. (curve.passes[2] and (" and %d more"):format(#curve.passes - 1) or ""))
  for _, trial in ipairs(curve.trials) do
    local shape = trial.shape and table.concat(trial.shape, "x", 1, curve.axes) or "default"
    local remark = trial.changes and " changes the output" or trial == curve.best and " best" or ""
    local bar = ("#"):rep(math.ceil(BAR * trial.gpu_ms / slowest))
    local made = trial.code and ("(%s)  "):format(code_text.brief(trial.code)) or ""
    print(("  %-8s %9.4f ms  %s%s%s"):format(shape, trial.gpu_ms, made, bar, remark))
  end
end

---@param args table
function tune.main(args)
  local graph = weft.load(args.graph, { timeout = args.timeout })
  local path = tuning.path(graph)
  local given = flags.options(args, graph)
  local settings = options.check(graph, given, "weft tune")
  local file = paths.readable(path) and tuning.read(path) or { format = tuning.FORMAT, devices = {} }
  local curves =
    require "weft.run.tune"(graph, settings, frames.count_through(args.frames, graph, given) or 4)
  local before = 0
  local after = 0
  if not curves[1] then
    return print "No pass leaves its workgroup to Weft, so there is nothing to tune"
  end
  local device = assert(tuning.device_key(settings))
  local entries = type(file.devices[device]) == "table" and file.devices[device] or {}
  for _, curve in ipairs(curves) do
    show(curve)
    before = before + curve.trials[1].gpu_ms
    after = after + curve.best.gpu_ms
    entries[curve.key] = {
      pass = curve.passes[1],
      workgroup = curve.best.shape,
      threads = curve.threads,
      gpu_ms = curve.best.gpu_ms,
    }
  end
  io.stdout:write(curves[1].best.code and "" or code_text.UNTOLD)
  file.devices[device] = entries
  json.save(path, file)
  print(("%.4f ms by default and %.4f ms tuned, on %s; wrote %s"):format(before, after, device, path))
end

return tune
