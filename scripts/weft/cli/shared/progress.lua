-- The progress of a long render, on standard error: one rewritten line on a terminal, and an occasional
-- plain line in a log.

local text = require "weft.base.text"

local progress = {}

local QUIET_SECONDS = 1
local TERMINAL_SECONDS = 0.1
local LOG_SECONDS = 10

---@class weft.cli.Display
---@field clock fun(): number seconds
---@field write fun(text: string)
---@field is_terminal fun(): boolean asked once, and only if the render lasts

---@type weft.cli.Display
local STANDARD_ERROR = {
  clock = require("weft.core").clock,
  write = function(line)
    io.stderr:write(line)
  end,
  is_terminal = function()
    return os.getenv "TERM" ~= "dumb" and os.execute "test -t 2" == true
  end,
}

---The rate is taken from the first frame on, since that one also pays for compiling and warming up.
---@param done integer
---@param total? integer
---@param seconds number since the first frame
---@return string
local function describe(done, total, seconds)
  local line = total and ("frame %d of %d (%d%%)"):format(done, total, 100 * done // total)
    or "frame " .. done
  if done == 1 or seconds <= 0 then
    return line
  end
  local rate = (done - 1) / seconds
  line = ("%s, %.1f fps"):format(line, rate)
  return total and ("%s, %s left"):format(line, text.duration((total - done) / rate)) or line
end

---The jobs are taken to be equally long, since those to come have not been looked at.
---@param job integer from 1
---@param jobs integer
---@param share number of that job, from 0 to 1
---@param seconds number since the first frame
---@return string
local function describe_batch(job, jobs, share, seconds)
  local done = (job - 1 + share) / jobs
  local line = ("job %d of %d (%d%%)"):format(job, jobs, math.floor(100 * done))
  return seconds > 0 and ("%s, %s left"):format(line, text.duration(seconds * (1 - done) / done)) or line
end

---Closing it wipes a terminal's line.
---@class weft.cli.Meter
---@field update fun(done: integer, total?: integer) a `progress` function for run:render
---@field begin_job fun(job: integer, jobs: integer) from then on it shows a whole batch
---@field wipe fun() makes way for a message

---@param display? weft.cli.Display
---@return weft.cli.Meter
function progress.start(display)
  display = display or STANDARD_ERROR
  local due = display.clock() + QUIET_SECONDS
  local first
  local terminal
  local job, jobs = 1, 1

  local function update(done, total)
    local now = display.clock()
    first = first or now
    if now < due or done == total and job == jobs then
      return
    elseif terminal == nil then
      terminal = display.is_terminal()
    end
    due = now + (terminal and TERMINAL_SECONDS or LOG_SECONDS)
    local line = jobs > 1 and total and describe_batch(job, jobs, done / total, now - first)
      or describe(done, total, now - first)
    display.write((terminal and "\r%s\27[K" or "%s\n"):format(line))
  end

  local function begin_job(number, count)
    job, jobs = number, count
  end

  local function wipe()
    if terminal then
      display.write "\r\27[K"
    end
  end

  return setmetatable({ update = update, begin_job = begin_job, wipe = wipe }, { __close = wipe })
end

return progress
