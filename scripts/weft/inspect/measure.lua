-- What a trace says of a state's passes and frames.
local trace = require "weft.run.trace"

local measure = {}

local CHANNELS = #require("weft.core").names.channel

---@class weft.Measured
---@field device string
---@field frames integer
---@field slowest_ms number of the frames after the first
---@field missed integer
---@field uneven integer
---@field preempted_ms number the submit thread's, in all
---@field longest_preempted_ms number between two samples

---@param values number[]
---@return number?
local function median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

---@param native weft.core.Trace
---@param measured weft.Measured gets the preemption
---@return { start: number, stop: number, passes: table<string, number[]> }[] frames
local function read_frames(native, measured)
  local frames = {}
  local by_index = {}
  for mark in trace.marks(native) do
    if mark.category == "pass" then
      local frame = by_index[mark.frame] or { start = math.huge, stop = 0, passes = {} }
      frames[#frames + 1] = not by_index[mark.frame] and frame or nil
      by_index[mark.frame] = frame
      frame.start = math.min(frame.start, mark.start)
      frame.stop = math.max(frame.stop, mark.stop)
      local device = (mark.track.id - 1) // CHANNELS + 1
      frame.passes[device .. mark.name] = { mark.start, mark.stop }
    elseif mark.kind == "value" and mark.track.name == "submit" then
      measured.preempted_ms = measured.preempted_ms + mark.value
      measured.longest_preempted_ms = math.max(measured.longest_preempted_ms, mark.value)
    end
  end
  return frames
end

---Replaces the cost model's times. The timeline is of the median frame; the first, which also bakes and warms
---up, counts only where there is no other.
---@param state weft.Inspected
---@param native weft.core.Trace
---@param stats weft.Stats
function measure.apply(state, native, stats)
  local measured = {
    device = stats.device,
    frames = stats.frames,
    missed = stats.missed,
    uneven = stats.uneven,
    preempted_ms = 0,
    longest_preempted_ms = 0,
  }
  local frames = read_frames(native, measured)
  local first = frames[2] and table.remove(frames, 1) or frames[1]
  if not first then
    return
  end
  table.sort(frames, function(a, b)
    return a.stop - a.start < b.stop - b.start
  end)
  local usual = frames[(#frames + 1) // 2]
  for _, pass in ipairs(state.passes) do
    local key = (pass.device or 1) .. (pass.declared or pass.name)
    local times = {}
    local span = usual.passes[key]
    local once = first.passes[key]
    for _, frame in ipairs(frames) do
      local ran = frame.passes[key]
      times[#times + 1] = ran and (ran[2] - ran[1]) * 1e3
    end
    pass.ms = median(times) or once and (once[2] - once[1]) * 1e3
    pass.span = span and { (span[1] - usual.start) * 1e3, (span[2] - usual.start) * 1e3 }
  end
  measured.slowest_ms = (frames[#frames].stop - frames[#frames].start) * 1e3
  state.frame_ms = (usual.stop - usual.start) * 1e3
  state.measured = measured
end

---Marks the chain of dependencies that takes longest in the frame on show.
---@param state weft.Inspected
function measure.mark_critical(state)
  local chains = {}
  local last = { ms = -1 }
  for _, pass in ipairs(state.passes) do
    local longest = { ms = -1 }
    for _, name in ipairs(pass.after or {}) do
      longest = chains[name].ms > longest.ms and chains[name] or longest
    end
    local chain = {
      pass = pass,
      before = longest,
      ms = math.max(longest.ms, 0) + (pass.span and pass.span[2] - pass.span[1] or 0),
    }
    pass.critical = false
    chains[pass.name] = chain
    last = pass.span and chain.ms >= last.ms and chain or last
  end
  while last.pass do
    last.pass.critical = last.pass.span ~= nil
    last = last.before
  end
end

return measure
