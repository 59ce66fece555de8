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
---@param total integer
---@param seconds number since the first frame
---@return string
local function describe(done, total, seconds)
  local line = ("frame %d of %d (%d%%)"):format(done, total, 100 * done // total)
  if done == 1 or seconds <= 0 then
    return line
  end
  local rate = (done - 1) / seconds
  return ("%s, %.1f fps, %s left"):format(line, rate, text.duration((total - done) / rate))
end

---Its `update` is a `progress` function for run:render, and closing it wipes a terminal's line.
---@param display? weft.cli.Display
---@return { update: fun(done: integer, total: integer), wipe: fun() }
function progress.start(display)
  display = display or STANDARD_ERROR
  local due = display.clock() + QUIET_SECONDS
  local first
  local terminal

  local function update(done, total)
    local now = display.clock()
    first = first or now
    if now < due or done == total then
      return
    elseif terminal == nil then
      terminal = display.is_terminal()
    end
    due = now + (terminal and TERMINAL_SECONDS or LOG_SECONDS)
    display.write((terminal and "\r%s\27[K" or "%s\n"):format(describe(done, total, now - first)))
  end

  local function wipe()
    if terminal then
      display.write "\r\27[K"
    end
  end

  return setmetatable({ update = update, wipe = wipe }, { __close = wipe })
end

return progress
