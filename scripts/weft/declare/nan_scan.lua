-- The `find_nan` option: after each pass, another searches the float images that it wrote.
local core = require "weft.core"
local diagnostic = require "weft.diagnostic"
local handle = require "weft.declare.handle"
local inline = require "weft.inline"

local nan_scan = {}

local CLEAN, MOST_SCANS = 0xffffffff, 200000

-- There is room for a scan in each pass that a graph may have.
nan_scan.BUFFER = { bytes = 4 * MOST_SCANS, clear = CLEAN }

-- A find is twice its pixel's number, and one more for an infinity. The lowest is kept.
local SCAN = [[
uniform sampler%s image;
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

---@class weft.NanScan
---@field writes table<string, table<string, true>> the resources that each pass writes, if it is not culled
---@field slots { pass: string, image: weft.Image, origin: weft.Origin }[]
---@field finds weft.Buffer
---@field declare fun(build: weft.Build, name: string, owner: string, options: table)

---@param image weft.Image
---@return weft.Source
local function shader_for(image)
  local flat = image.layers == 1 and not image.slices
  local shape = image.slices and "3D" or (image.samples > 1 and "2DMS" or "2D") .. (flat and "" or "Array")
  return inline.generated(SCAN:format(shape, flat and "xy" or "xyz"))
end

---@param desc table a pass
---@return weft.Resource[]
local function views_of(desc)
  local views = { table.unpack(desc.color or {}) }
  views[#views + 1] = desc.to
  for _, owner in ipairs(desc.to and {} or { desc, table.unpack(desc.draws or {}) }) do
    for _, bind in ipairs(owner.binds) do
      views[#views + 1] = bind.view
    end
  end
  return views
end

---@param build weft.Build
---@param desc table the pass just added
function nan_scan.follow(build, desc)
  local scan = build.nan_scan --[[@as weft.NanScan]]
  local writes, seen = scan.writes[desc.name], {}
  for _, view in ipairs(writes and next(writes) and views_of(desc) or {}) do
    local written = not view.is_previous and (writes[view.name] or writes["@copy:" .. view.name])
    local floats = handle.kind(view) == "image" and core.formats[view.format].numeric:find "float"
    ---@cast view weft.Image
    local part = written and floats and table.concat({ view.name, view.first_mip, view.first_layer }, " ")
    if part and not seen[part] then
      seen[part] = true
      table.insert(scan.slots, { pass = desc.name, image = view, origin = build.origin })
      scan.declare(build, "@scan" .. #scan.slots, "find_nan", {
        shader = shader_for(view),
        threads = { view.size.width, view.size.height, view.slices or view.layers },
        bind = {
          image = view:mip(0):sampled { filter = "nearest" },
          finds = scan.finds,
          slot = #scan.slots - 1,
        },
      })
    end
  end
end

---@param slot { pass: string, image: weft.Image, origin: weft.Origin }
---@param find integer
---@param frame integer
local function report(slot, find, frame)
  local image, pixel = slot.image, find // 2
  local width, height = image.size.width, image.size.height
  local layer, input = pixel // (width * height) + image.first_layer, slot.pass:match "^@upload:(.*)"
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

---@param plan table from weft.core, of the same build without scans
---@return table<string, table<string, true>> writes
function nan_scan.survey(plan)
  local writes = {}
  for _, pass in ipairs(plan.passes) do
    writes[pass.name] = {}
    for _, name in ipairs(pass.writes or {}) do
      writes[pass.name][name] = true
    end
  end
  return writes
end

---The handler for the readback of the finds.
---@param scan weft.NanScan
---@return fun(finds: string, info: weft.PassInfo)
function nan_scan.reader(scan)
  return function(finds, info)
    for index, slot in ipairs(scan.slots) do
      local find = string.unpack("I4", finds, 4 * index - 3)
      if find ~= CLEAN then
        report(slot, find, info.frame)
      end
    end
  end
end

return nan_scan
