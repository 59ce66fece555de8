-- The frames that an offline run has had, as far as a replay needs them.
local past = {}

past.MOST_ENTRIES = 10000

---Frames in a row with the same settings.
---@class weft.PastFrames
---@field settings weft.Settings
---@field index integer of the first
---@field count integer
---@field headroom number

---Notes frames that were just submitted. Until some frame carries state, only the last matters.
---@param entries weft.PastFrames[]
---@param frames weft.PastFrames
---@param stateful boolean
function past.note(entries, frames, stateful)
  local last = entries[#entries]
  if not stateful then
    frames.index = frames.index + frames.count - 1
    frames.count = 1
    entries[1] = frames
  elseif
    last
    and last.settings == frames.settings
    and last.headroom == frames.headroom
    and last.index + last.count == frames.index
  then
    last.count = last.count + frames.count
  elseif #entries <= past.MOST_ENTRIES then
    entries[#entries + 1] = frames
  end
end

return past
