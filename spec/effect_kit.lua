-- What the specs of the scene effects share.
local kit = require "spec.kit"
local weft = require "weft"

local effects = {}

-- The output "out" after some frames, in the default mode alone.
function effects.result(size, build, frames)
  local run <close> = weft.run(kit.graph(build, { size = size }), { strict = true })
  run:step(frames)
  return run:read "out"
end

function effects.image_of(g, name, size, fill)
  return g:image(name, { data = weft.pixels { size = size, fill = fill } })
end

local function each_pixel(pixels, fn)
  for index = 0, pixels.width * pixels.height - 1 do
    local x, y = index % pixels.width, index // pixels.width
    fn(x, y, pixels:at(x, y))
  end
end

function effects.total(pixels)
  local sum = 0
  each_pixel(pixels, function(_, _, red)
    sum = sum + red
  end)
  return sum
end

-- How many pixels differ by more than a tolerance in any channel. A NaN differs.
function effects.differing(expected, actual, tolerance)
  local count = 0
  each_pixel(expected, function(x, y, ...)
    local other, is_same = { actual:at(x, y) }, true
    for channel, value in ipairs { ... } do
      is_same = is_same and math.abs(value - other[channel]) <= tolerance
    end
    count = count + (is_same and 0 or 1)
  end)
  return count
end

return effects
