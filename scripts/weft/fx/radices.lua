-- Chooses the length of an FFT, and the radix of each of its passes.

---A pass's radix, as the two factors that fft.glsl takes.
---@class weft.fx.Radix
---@field first integer
---@field second integer

---@class weft.fx.Radices
---@field length integer their product
---@field [integer] weft.fx.Radix

-- With 11 x 11 points, the 16 KiB of shared memory that every device has still hold eight butterflies.
local WIDEST = 11

---The factors are nearly equal, since the smaller one leaves threads idle.
---@type weft.fx.Radix[]
local RADICES = {}
for first = 2, WIDEST do
  for second = math.max(first - 2, 2), first do
    RADICES[#RADICES + 1] = { first = first, second = second }
  end
end

---A pass costs its trip to memory, and a little for the arithmetic and the idle threads.
---@param radix weft.fx.Radix
---@return number
local function cost_of(radix)
  return 1 + (radix.first / 16) ^ 2 + 0.03 * (radix.first - radix.second)
end

---The cheapest radices for at least `least` points, in as few passes as can be.
---@param least integer
---@return weft.fx.Radices
local function radices(least)
  local passes = 1
  while WIDEST ^ (2 * passes) < least do
    passes = passes + 1
  end
  local chosen, best, best_cost = {}, nil, math.huge
  local function search(from, length, cost)
    if #chosen < passes then
      for index = from, #RADICES do
        local radix = RADICES[index]
        table.insert(chosen, radix)
        search(index, length * radix.first * radix.second, cost + cost_of(radix))
        table.remove(chosen)
      end
    elseif length >= least and length * cost < best_cost then
      best, best_cost = { length = length, table.unpack(chosen) }, length * cost
    end
  end
  search(1, 1, 0)
  return best --[[@as weft.fx.Radices]]
end

return radices
