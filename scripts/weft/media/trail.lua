-- What a matrix that is a function of the frame was in the frame before.
local trail = {}

---It outlives the function that it follows, so that moving a slider loses nothing.
---@class weft.Trail
---@field index? integer of the frame that it saw last
---@field now number[]
---@field before number[]

---@return weft.Trail
function trail.new()
  return { now = {}, before = {} }
end

---In the first frame, and after any jump, the two are equal.
---@param self weft.Trail
---@param matrix weft.Matrix|function
---@return weft.Matrix|function now which calls the function once a frame, for both
---@return weft.Matrix|function before
function trail.follow(self, matrix)
  if type(matrix) ~= "function" then
    return matrix, matrix
  end
  local seen
  local function now(frame)
    if frame ~= seen then
      local value = matrix(frame)
      if self.index ~= frame.index then
        table.move(self.index == frame.index - 1 and self.now or value, 1, 16, 1, self.before)
      end
      table.move(value, 1, 16, 1, self.now)
      self.index = frame.index
      seen = frame
    end
    return self.now
  end
  return now, function(frame)
    now(frame)
    return self.before
  end
end

return trail
