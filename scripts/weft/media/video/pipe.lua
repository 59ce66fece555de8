-- A video that comes down a pipe. A pipe can be read only once, so it stays open for every later build.
local core = require "weft.core"

local pipe = {}

---What "-" stands for.
pipe.STANDARD_INPUT = "/dev/stdin"

---The last frame that one is taken to have until it ends.
pipe.ENDLESS = 1 << 30

-- The interpreter takes Ctrl-C only between waits.
local SECONDS_A_WAIT = 0.05
local USUAL_TIMEOUT = 30

---@class weft.Pipe
---@field path string
---@field length? integer once it has ended
---@field private native weft.core.VideoInput
local Pipe = {}
Pipe.__index = Pipe

---By stamp.
---@type table<integer, weft.Pipe>
local opened = {}

---@param path string
---@return weft.Pipe?
---@return weft.core.Problem? problem only on failure
function pipe.open(path)
  local stamp = core.stamp(path)
  if not opened[stamp] then
    local native, problem = core.open_video(path)
    if not native then
      return nil, problem
    end
    opened[stamp] = setmetatable({ path = path, native = native }, Pipe)
  end
  return opened[stamp]
end

---Waits until a frame has come, or the pipe has ended.
---@param number integer
---@param timeout? number seconds with no new frame
---@param idle? fun() what to do meanwhile
---@return weft.core.Problem? problem
function Pipe:await(number, timeout, idle)
  timeout = timeout or USUAL_TIMEOUT
  local before, since
  repeat
    local count, ended = self.native:await(number, SECONDS_A_WAIT)
    if not count then
      return ended --[[@as weft.core.Problem]]
    elseif ended or count > number then
      self.length = ended and count or nil
      return nil
    elseif count ~= before then
      before, since = count, core.clock()
    end
    if idle then
      idle()
    end
  until core.clock() - since > timeout
  local message = '"%s" has not sent frame %d in %g s; check what writes to it, or raise the timeout'
  return { code = "timeout", message = message:format(self.path, before, timeout) }
end

---Once a frame has come.
---@return weft.core.VideoFacts
function Pipe:facts()
  return self.native:facts()
end

return pipe
