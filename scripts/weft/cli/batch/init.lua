-- `weft run` with --each or --wedge: one job after another, on one device. Each is a run of its own, so none
-- sees another's state, and the shaders that they share come from the compiler's cache.

local clashes = require "weft.cli.shared.clashes"
local core = require "weft.core"
local failure = require "weft.cli.shared.failure"
local jobs = require "weft.cli.batch.jobs"
local progress = require "weft.cli.shared.progress"
local render = require "weft.cli.render"
local text = require "weft.base.text"
local warnings = require "weft.cli.shared.warnings"

local batch = {}

-- How many of the failed jobs the summary names.
local MOST_NAMED = 10

---@class weft.cli.Tally
---@field jobs integer that have rendered something
---@field frames integer
---@field skipped integer jobs that had all their files
---@field failed string[] the titles
---@field device? string

---@param args table
---@param axes weft.cli.Axis[]
---@return string[]
local function inputs_of(args, axes)
  local files = {}
  for index, pair in ipairs(args["in"]) do
    files[index] = pair[2]
  end
  for _, axis in ipairs(axes) do
    for _, choice in ipairs(axis) do
      table.move(choice.files or {}, 1, #(choice.files or {}), #files + 1, files)
    end
  end
  return files
end

---Whether a job's failure would be that of all the rest, or is the user's wish to stop.
---@param problem weft.Diagnostic
---@return boolean
local function ends_batch(problem)
  return problem.code == "usage" or problem.code == "device" or failure.is_interruption(problem)
end

---@param request weft.cli.Request
---@param list weft.cli.Job[]
---@return weft.cli.Tally
local function run_jobs(request, list)
  local tally = { jobs = 0, frames = 0, skipped = 0, failed = {} }
  local meter <close> = progress.start()
  local show = warnings.printer(meter)
  for number, job in ipairs(list) do
    meter.begin_job(number, #list)
    local ok, result = pcall(render.run, render.for_job(request, job), meter, show)
    if not ok then
      local problem = failure.as_diagnostic(result)
      if ends_batch(problem) then
        error(problem)
      end
      show(problem)
      io.stderr:write(("Job %d of %d failed: %s\n"):format(number, #list, text.plain(job.title)))
      table.insert(tally.failed, text.plain(job.title))
    elseif result.count == 0 then
      tally.skipped = tally.skipped + 1
    else
      tally.jobs = tally.jobs + 1
      tally.frames = tally.frames + result.count
      tally.device = result.device
    end
  end
  return tally
end

---@param tally weft.cli.Tally
---@param seconds number
---@return string
local function summary(tally, seconds)
  local parts = { tally.failed[1] and "Rendered nothing" or "Nothing to render" }
  if tally.jobs > 0 then
    local counts = ("%s (%s)"):format(text.count(tally.jobs, "job"), text.count(tally.frames, "frame"))
    parts[1] = ("Rendered %s in %s on %s"):format(counts, text.duration(seconds), tally.device)
  end
  if tally.skipped > 0 then
    parts[#parts + 1] = ("the files of %s were there already"):format(text.count(tally.skipped, "job"))
  end
  if tally.failed[1] then
    parts[#parts + 1] = ("%s failed:\n  %s%s"):format(
      text.count(#tally.failed, "job"),
      table.concat(tally.failed, "\n  ", 1, math.min(#tally.failed, MOST_NAMED)),
      #tally.failed > MOST_NAMED and ("\n  and %d more"):format(#tally.failed - MOST_NAMED) or ""
    )
  end
  return table.concat(parts, "; ") .. "\n"
end

---@param args table
---@param graph weft.Graph
---@param started number when the command did
---@return integer status
function batch.run(args, graph, started)
  local axes = jobs.axes(args, graph)
  local list = jobs.of(axes)
  local request = render.request(args, graph, list[1])
  clashes.check_batch(list, inputs_of(args, axes), request.paths, args.skip_existing)
  local tally = run_jobs(request, list)
  io.stderr:write(summary(tally, core.clock() - started))
  return tally.failed[1] and failure.WRONG or 0
end

return batch
