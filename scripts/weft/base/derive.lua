-- Arithmetic on values that may be functions of the frame.

---What `fn` makes of the values; or, if any is a function of the frame, such a function, which
---works it out once a frame.
---@param fn function
---@param ... any
---@return any
return function(fn, ...)
  local values = table.pack(...)
  local varies = false
  for index = 1, values.n do
    varies = varies or type(values[index]) == "function"
  end
  if not varies then
    return fn(...)
  end
  local last_frame, result
  return function(frame)
    if frame ~= last_frame then
      local now = {}
      for index = 1, values.n do
        now[index] = type(values[index]) == "function" and values[index](frame) or values[index]
      end
      last_frame = frame
      result = fn(table.unpack(now, 1, values.n))
    end
    return result
  end
end
