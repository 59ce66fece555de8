-- `weft farm`: a range of frames as a Slurm array job. Files appear whole or not at all, so those that exist
-- are the whole record of what is done: retrying and resuming are both a job for the rest.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local frames = require "weft.cli.shared.frames"
local lfs = require "lfs"
local options = require "weft.base.options"
local paths = require "weft.base.paths"
local prepare = require "weft.plan.prepare"
local progress = require "weft.cli.shared.progress"
local ranges = require "weft.run.range"
local script_for = require "weft.cli.farm_script"
local text = require "weft.base.text"
local weft = require "weft"

local farm = {}

-- Slurm's default MaxArraySize is 1,001.
local MOST_CHUNKS = 1000
local MOST_FRAMES = 10000000
local LOGS = "weft-farm"

---@param parser table
function farm.configure(parser)
  parser:usage "Usage: weft farm GRAPH --frames A-B --out [NAME=]FILE... [--chunk N] [--print] [shared flags]"
  frames.configure(parser, "Its name needs #### or %04d.")
  for _, option in ipairs {
    { "--chunk", "N", "Frames to a task; default 10.", "^0*[1-9]%d?%d?%d?%d?%d?%d?$" },
    { "--retries", "N", "How often to submit failed chunks again; default 2.", "^%d%d?%d?$" },
    { "--partition", "NAME", "Slurm's partition.", "^[%w_.,-]+$" },
    { "--gpus", "[TYPE:]N", "The GPUs for each task.", "^[%w_.:-]+$" },
    { "--time", "LIMIT", "Each task's time limit, as Slurm writes it.", "^[%d:-]+$" },
  } do
    parser
      :option(option[1], option[3])
      :argname(option[2])
      :convert(flags.converter(option[1], option[2], function(given)
        return given:match(option[4])
      end))
  end
  parser:option("--sbatch", "Another flag for sbatch, as in --sbatch=--mem=8G."):argname("FLAG"):count "*"
  parser:flag("--print", "Print the job's script instead of submitting it.")
  flags.configure(parser)
end

---Checks the graph here, where its mistakes are quick to see, and returns the frames and the files' patterns.
---@param args table
---@return integer[] numbers
---@return string[] patterns
local function survey(args)
  local graph = weft.load(args.graph, { timeout = args.timeout })
  local given = flags.options(args, graph)
  local outputs, patterns = frames.outputs(args.out, graph, given)
  given.outputs = outputs
  given.strict = args.strict
  for _, pattern in ipairs(patterns[1] and patterns or { "" }) do
    if not core.sequence_path(pattern, 0) then
      failure.usage "tasks write side by side, so each --out needs #### or %%04d, as in out/####.exr"
    end
  end
  local settings = options.check(graph, given, "weft farm")
  local build <close> = prepare.build(graph, settings)
  prepare.check_names(build)
  build:finish()
  prepare.check_strictly(build)
  frames.check_count(args.frames, build)
  local span = ranges.resolve(build, args.frames or {})
  if span.piped then
    failure.usage "a farm's tasks cannot share a pipe; save the video as a file"
  elseif ranges.length(span) > MOST_FRAMES then
    failure.raise("limit", "a farm takes at most %d frames at once", MOST_FRAMES)
  end
  local numbers = {}
  for index = span.first, span.last, span.step do
    numbers[#numbers + 1] = span.lowest + index
  end
  return numbers, patterns
end

---@param numbers integer[]
---@param patterns string[]
---@return integer[] those that lack a file
local function unfinished(numbers, patterns)
  local left = {}
  for _, number in ipairs(numbers) do
    local done = true
    for _, pattern in ipairs(patterns) do
      done = done and lfs.attributes(core.sequence_path(pattern, number), "mode") == "file"
    end
    left[#left + 1] = not done and number or nil
  end
  return left
end

---Where there would be too many, chunks grow and take in finished frames.
---@param numbers integer[]
---@param size integer
---@param step integer between the range's frames
---@return integer[][]
local function chunks_of(numbers, size, step)
  local chunks
  local may_skip = false
  repeat
    chunks = {}
    for _, number in ipairs(numbers) do
      local last = chunks[#chunks]
      if last and number - last[1] < size * step and (may_skip or number == last[2] + step) then
        last[2] = number
      else
        chunks[#chunks + 1] = { number, number }
      end
    end
    size = size * 2
    may_skip = true
  until #chunks <= MOST_CHUNKS
  return chunks
end

---@param words string[]
---@return boolean? ok
---@return string output
local function slurm(words)
  local quoted = {}
  for index, word in ipairs(words) do
    quoted[index] = paths.quoted(word)
  end
  local pipe = assert(io.popen(table.concat(quoted, " ") .. " 2>&1"))
  local output = pipe:read "a"
  return pipe:close(), output
end

---@param args table
---@param script string
---@return string job
local function submit(args, script)
  local path = ("%s/%s.sh"):format(LOGS, core.hash(script))
  diagnostic.check(core.write(path, script))
  local words = { "sbatch", "--parsable", "--output=" .. LOGS .. "/%A_%a.log", table.unpack(args.sbatch) }
  words[#words + 1] = path
  local ok, output = slurm(words)
  return ok and ("\n" .. output):match "\n(%d+)[;\n]"
    or failure.raise("io", "sbatch refused the job: %s", output:match "^(.-)%s*$")
end

---A job that has left the queue is unknown to it. Any other failure is the controller's, and may pass.
---@param job string
---@return boolean
local function is_queued(job)
  local ok, output = slurm { "squeue", "--noheader", "--format=%i", "--jobs=" .. job }
  return output:find(ok and "%d" or "^") ~= nil and not output:find "Invalid job id"
end

---@param job string
---@param left integer[]
---@param patterns string[]
---@param show fun(left: integer)
---@return integer[] left
local function follow(job, left, patterns, show)
  local _ <close> = setmetatable({}, {
    __close = function(_, problem)
      return problem and slurm { "scancel", job }
    end,
  })
  local start = core.clock()
  repeat
    local queued = is_queued(job)
    -- Slurm asks not to be polled hard, so a long job is looked at less often.
    if queued and not os.execute(("sleep %.1f"):format(math.min(0.5 + (core.clock() - start) / 30, 15))) then
      error("interrupted!", 0)
    end
    left = unfinished(left, patterns)
    show(#left)
  until not queued
  return left
end

---@param args table
---@param home weft.cli.Home
function farm.main(args, home)
  local numbers, patterns = survey(args)
  local total = #numbers
  local left = unfinished(numbers, patterns)
  if left[1] and not args.print and not slurm { "sh", "-c", "command -v sbatch && command -v squeue" } then
    failure.raise(
      "io",
      "Slurm's sbatch and squeue are not on PATH; install slurm-client, or add --print for another scheduler"
    )
  end
  local meter <close> = progress.start()
  local skipped = total - #left
  local job
  for attempt = 0, tonumber(args.retries) or 2 do
    if not left[1] then
      break
    end
    local chunks = chunks_of(left, tonumber(args.chunk) or 10, args.frames and args.frames.step or 1)
    local script = script_for(args, chunks, home.command, assert(lfs.currentdir()))
    if args.print then
      io.stdout:write(script)
      return
    end
    job = submit(args, script)
    io.stderr:write(
      ("%s job %s: %s in %s\n"):format(
        attempt > 0 and "Retrying as" or "Submitted",
        job,
        text.count(#left, "frame"),
        text.count(#chunks, "task")
      )
    )
    left = follow(job, left, patterns, function(count)
      if count < total - skipped then
        meter.update(total - skipped - count, total - skipped)
      end
    end)
  end
  if left[1] then
    failure.raise(
      "io",
      "%s failed, the first being %d; see %s/%s_*.log, and run this again to resume",
      text.count(#left, "frame"),
      left[1],
      LOGS,
      job
    )
  end
  io.stderr:write(
    ("Rendered %s; %d were there already\n"):format(text.count(total - skipped, "frame"), skipped)
  )
end

return farm
