-- The `find_nan` option: after each pass, another searches the float images that it wrote.
local compute = require "weft.declare.compute"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local inline = require "weft.shader.inline"
local output = require "weft.declare.output"
local resources = require "weft.declare.resources"
local watch = require "weft.plan.watch"

local CLEAN = 0xffffffff
-- There is room for a scan in each pass that a graph may have.
local MOST_SCANS = 200000

-- A find is twice its pixel's number, and one more for an infinity. The lowest is kept.
local SCAN = [[
uniform %s image;
buffer Finds { uint first[]; } finds;
uniform int slot;
void main() {
  uvec3 at = gl_GlobalInvocationID;
  vec4 value = texelFetch(image, ivec3(at).%s, 0);
  uint pixel = (at.z * uint(weft_size.y) + at.y) * uint(weft_size.x) + at.x;
  if (any(isnan(value)) || any(isinf(value)))
    atomicMin(finds.first[slot], 2u * pixel + (any(isnan(value)) ? 0u : 1u));
}
]]

---@param slot { pass: string, image: weft.Image, origin: weft.Origin }
---@param find integer
---@param frame integer
local function report(slot, find, frame)
  local image = slot.image
  local pixel = find // 2
  local width, height = image.size.width, image.size.height
  local layer = pixel // (width * height) + image.first_layer
  local input = slot.pass:match "^@upload:(.*)"
  local place = ("(%d, %d)"):format(pixel % width, pixel // width % height)
    .. (layer > 0 and " of layer " .. layer or "")
    .. (image.first_mip > 0 and " in mip " .. image.first_mip or "")
  local what = find % 2 == 0 and "a NaN" or "an infinity"
  if input then
    diagnostic.raise_at(
      slot.origin,
      "non-finite",
      'input "%s" has %s at pixel %s in frame %d',
      input,
      what,
      place,
      frame
    )
  end
  local message = 'pass "%s" is the first to leave %s, in "%s" at pixel %s in frame %d'
  diagnostic.raise_at(slot.origin, "non-finite", message, slot.pass, what, image.name, place, frame)
end

---@type weft.Watch
return function(build)
  local finds = resources.buffer(build, "@finds", "find_nan", { bytes = 4 * MOST_SCANS, clear = CLEAN })
  local slots = {}
  local function visit(pass, written)
    -- An input's file may have mips of its own.
    local mips = pass:find "^@upload:" and written.mips or 1
    for mip = 0, core.formats[written.format].numeric:find "float" and mips - 1 or -1 do
      local image = written:mip(mip)
      table.insert(slots, { pass = pass, image = image, origin = build.site.origin })
      compute.declare(build, "@scan" .. #slots, "find_nan", {
        shader = inline.generated(SCAN:format(watch.sampler(image))),
        threads = { image.size.width, image.size.height, image.slices or image.layers },
        bind = { image = image:sampled { filter = "nearest" }, finds = finds, slot = #slots - 1 },
      })
    end
  end
  local function finish()
    output.readback(build, "@finds", "find_nan", finds, function(bytes, info)
      for index, slot in ipairs(slots) do
        local find = string.unpack("I4", bytes --[[@as string]], 4 * index - 3)
        if find ~= CLEAN then
          report(slot, find, info.frame)
        end
      end
    end)
  end
  return { visit = visit, finish = finish }
end
