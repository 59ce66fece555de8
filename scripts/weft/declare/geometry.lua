-- The shape of an image's pixels and the order of its fields, which go from an input through the passes that
-- it feeds. A pass is taken to stretch the picture over its target. An effect that does not says so, by
-- giving its result `metadata`.
local geometry = {}

---@class weft.Geometry
---@field size weft.Size of the image that the next two are true of
---@field pixel_aspect? number
---@field field_order? string
---@field windows? weft.Windows|false of an input that is its file's data window
---@field rank integer of several that a pass reads, the lowest counts: footage before stills, as declared

---@class weft.Windows
---@field size weft.Size of the data window, and of the images that they are true of
---@field data number[]
---@field display number[]

-- How many pixels a width may be off by, through rounding to even sizes.
local SLACK = 2

---@param view weft.Resource
---@return weft.Geometry?
function geometry.of(view)
  local desc, said = view.resource.desc, rawget(view, "metadata")
  if not said then
    return desc.geometry
  end
  return {
    size = desc.size,
    pixel_aspect = said.pixel_aspect,
    field_order = said.field_order,
    windows = desc.geometry and desc.geometry.windows,
    rank = desc.geometry and desc.geometry.rank or 0,
  }
end

---@param from weft.Geometry
---@param to weft.Size
---@return number?
local function stretched(from, to)
  local width = from.size.width * from.pixel_aspect * to.height / from.size.height
  if math.abs(width / from.pixel_aspect - to.width) <= SLACK then
    return from.pixel_aspect
  end
  return math.abs(width - to.width) > SLACK and width / to.width or nil
end

---What `image.metadata` is for an image that has none of its own.
---@param desc weft.ResourceDesc
---@return weft.Metadata?
function geometry.metadata(desc)
  local from, to = desc.geometry, desc.size --[[@as weft.Size]]
  return from
    and {
      pixel_aspect = from.pixel_aspect and stretched(from, to),
      field_order = from.size.height == to.height and from.field_order or nil,
    }
end

---Gives the images that a pass is the first to write the geometry of those that it reads.
---@param written weft.Resource[]
---@param read weft.Resource[]
function geometry.pass_on(written, read)
  local main
  for _, view in ipairs(read) do
    local own = geometry.of(view)
    main = own and not (main and main.rank <= own.rank) and own or main
  end
  for _, view in ipairs(written) do
    local desc = view.resource.desc
    desc.geometry = desc.geometry or desc.size and main
  end
end

return geometry
