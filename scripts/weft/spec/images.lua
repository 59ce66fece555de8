-- Assertions on pixels.
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local golden = require "weft.spec.golden"
local paths = require "weft.base.paths"
local pixels = require "weft.media.pixels"

---@type table<string, weft.Assertion>
local assertions = {}

local check_pixels = expect.that("pixels, as from run:read", pixels.is)

local not_negative = expect.that("a number, 0 or more", function(value)
  return type(value) == "number" and value >= 0
end)

local likeness_options = expect.options { tolerance = not_negative, outliers = not_negative }

---@param actual weft.Pixels
---@return string? words nil if all are finite
local function find_nonfinite(actual)
  local x, y, layer = actual.plane:find_nonfinite()
  return x
    and ("pixel (%d, %d)%s is (%g, %g, %g, %g)"):format(
      x,
      y,
      layer > 0 and " of layer " .. layer or "",
      actual:at(x, y, layer)
    )
end

function assertions.all_finite(_, actual)
  local found = find_nonfinite(check_pixels(actual, "its argument", "assert.all_finite"))
  return not found,
    found and "Expected every pixel to be finite, but " .. found
      or "Expected a NaN or an infinity, but every pixel is finite"
end

---Compares the values that the file stores with those that it would store of `actual`.
---@param actual weft.Pixels
---@param path string
---@param options table
---@return string? complaint nil if they are alike
---@return weft.core.Plane? map that shows where they differ
local function compare(actual, path, options)
  local stored = pixels.new(path, { space = "raw" })
  if stored.width ~= actual.width or stored.height ~= actual.height then
    return ("they are %dx%d and it is %dx%d"):format(actual.width, actual.height, stored.width, stored.height)
  end
  local plane = actual.plane:convert("linear", stored.format, color.storage[stored.format].space.native)
  local map = core.plane { width = actual.width, height = actual.height, format = "rgba8" }
  local count = actual.width * actual.height
  local tolerance = options.tolerance or 0.01
  local allowed = options.outliers or 0
  local outliers, worst, x, y = plane:compare(stored.plane, tolerance, map)
  allowed = math.floor(allowed < 1 and allowed * count or math.min(allowed, count))
  local words = "%d of %d pixels differ by more than %g (%d may); the worst, by %.4g, is (%d, %d)"
  return outliers > allowed and words:format(outliers, count, tolerance, allowed, worst, x, y) or nil, map
end

function assertions.looks_like(negated, actual, path, options)
  check_pixels(actual, "the first argument", "assert.looks_like")
  options = likeness_options(options, "assert.looks_like")
  local file = golden.new(path, negated, "golden image")
  local nonfinite = find_nonfinite(actual)
  ---@type string?, weft.core.Plane?
  local complaint, map = "there is no such file", nil
  if paths.readable(file.path) then
    complaint, map = compare(actual, file.path, options)
  end
  -- A NaN is never stored as right, and never passes as an outlier.
  file.updating = file.updating and not nonfinite
  complaint = nonfinite or complaint
  local function write(to)
    actual:save(to)
  end
  if file:settle(not complaint, write) or negated then
    return not complaint or not negated,
      ('Expected the pixels not to look like "%s", but they do'):format(file.path)
  end
  local message = ('Expected the pixels to look like "%s", but %s.\n%s'):format(
    file.path,
    complaint,
    file:advice()
  )
  if map then
    diagnostic.check(map:write(file:beside("diff", ".png")))
    message = ('%s\nThe differences are red in "%s".'):format(message, file:beside("diff", ".png"))
  end
  return false, message
end

return assertions
