-- A picture of each image as each pass leaves it, shrunk on the GPU into one atlas.
local Driver = require "weft.run.driver"
local compute = require "weft.declare.compute"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local watch = require "weft.plan.watch"

local thumbnails = {}

local HERE = paths.module_folder()
local MOST = 2048

---@class weft.Sheet
---@field slots table[]
---@field picture? weft.PassRecord the download of the atlas
---@field ranges? weft.PassRecord and of each slot's greatest value, least value, and count of NaNs

---@param writes weft.Writes
---@return integer columns
---@return integer cell its side, in pixels
local function layout(writes)
  local count = 1
  for _, names in pairs(writes) do
    for _ in pairs(names) do
      count = count + 1
    end
  end
  return math.ceil(math.sqrt(math.min(count, MOST))), count <= 64 and 256 or count <= 256 and 128 or 64
end

---@param sheet weft.Sheet
---@param last_frame integer
---@return weft.Watch
local function observer(sheet, last_frame)
  return function(build, writes)
    local columns, cell = layout(writes)
    local extent = size.new(columns * cell, columns * cell)
    local slots = {}
    local atlas =
      resources.add_image(build, { name = "@atlas", size = extent, format = "rgba32f", clear = { 0 } })
    local ranges =
      resources.buffer(build, "@ranges", "inspect", { bytes = 12 * columns * columns, clear = 0 })
    local function visit(name, image)
      if #slots == columns * columns then
        return
      end
      local sampler, coordinates = watch.sampler(image)
      local shrunk = image.size * math.min(1, cell / math.max(image.size.width, image.size.height))
      local corner = { #slots % columns * cell, #slots // columns * cell }
      table.insert(slots, {
        pass = name,
        name = image.name,
        format = image.format,
        size = tostring(image.size),
        box = { corner[1], corner[2], shrunk.width, shrunk.height },
      })
      compute.declare(build, "@thumbnail" .. #slots, "inspect", {
        shader = HERE .. "shrink.glsl",
        defines = { SAMPLER = sampler, COORDINATES = coordinates },
        threads = shrunk,
        bind = {
          image = image:mip(0):sampled { filter = "nearest" },
          atlas = atlas,
          ranges = ranges,
          corner = corner,
          extent = image.size,
          slot = #slots - 1,
          depth = (image.slices or 0) // 2,
          channels = core.formats[image.format].channels,
          last_frame = last_frame,
          labels = handle.scalar(image) ~= "float",
          ignored = handle.is_depth(image) and (image.resource.desc.clear or { 1 })[1] or -3e38,
        },
      })
    end
    local function finish()
      local picture = filter.declare(build, "@sheet", "inspect", {
        shader = HERE .. "develop.glsl",
        size = extent,
        format = "rgba8",
        bind = { atlas = atlas, ranges = ranges, cell = cell, columns = columns },
      })
      sheet.picture = pass.add(build, "download", { name = "@thumbnails", from = picture })
      sheet.ranges = pass.add(build, "download", { name = "@ranges", from = ranges })
      sheet.slots = slots
    end
    return { visit = visit, finish = finish }
  end
end

---@param word integer as shrink.glsl orders floats
---@return number?
local function unordered(word)
  return word > 0
      and string.unpack("f", string.pack("I4", word >= 1 << 31 and word ~ 1 << 31 or ~word & 0xffffffff))
    or nil
end

---@param plane weft.core.Plane
---@return string
local function data_url(plane)
  local stem = os.tmpname()
  local written, problem = plane:write(stem .. ".jpg")
  local encoder <close> =
    assert(io.popen(("base64 -w 0 %s.jpg 2>/dev/null; rm -f %s %s.jpg"):format(stem, stem, stem)))
  diagnostic.check(written, problem)
  return "data:image/jpeg;base64," .. encoder:read "a"
end

---Runs the graph, and gives each pass of `state` its thumbnails from the last frame.
---@param state weft.Inspected
---@param graph weft.Graph
---@param settings weft.Settings
---@param frames integer
function thumbnails.apply(state, graph, settings, frames)
  local sheet = { slots = {} }
  local named = {}
  settings = params.merge(settings, { watch = observer(sheet, frames - 1), timing = false })
  settings.refresh = nil
  local driver <close> = Driver.new(graph, settings, true)
  driver:signal_all()
  driver.frames:advance(frames - 1, {})
  driver.frames:submit { outputs = true }
  driver.frames:finish()
  for _, described in ipairs(state.passes) do
    named[described.name] = described
  end
  local ranges = driver:read(sheet.ranges)
  for index, slot in ipairs(sheet.slots) do
    local high, low, spoiled = string.unpack("I4I4I4", ranges, 12 * index - 11)
    slot.high = unordered(high)
    slot.low = low > 0 and -unordered(low) or nil
    slot.non_finite = spoiled
    table.insert(named[slot.pass] and named[slot.pass].thumbnails or {}, slot)
  end
  local atlas = driver:read(sheet.picture)
  state.atlas = data_url(atlas.plane)
  state.atlas_side = atlas.width
end

return thumbnails
