-- Lets the NaN search and the inspector add passes after each pass that writes an image.
local core = require "weft.core"
local handle = require "weft.declare.handle"

local watch = {}

---@class weft.Observer
---@field visit fun(pass: string, image: weft.Image) called for each part of an image that a pass writes
---@field finish fun() called after the last pass

---The resources that each pass writes, if it is not culled.
---@alias weft.Writes table<string, table<string, true>>

---@alias weft.Watch fun(build: weft.Build, writes: weft.Writes): weft.Observer

---Finishes the build, to learn what its passes write.
---@param build weft.Build
---@return weft.Writes? writes nil if the graph is not valid
local function survey(build)
  local plan = not build.native:finish()[1] and core.plan(build.native, {})
  if not plan then
    return nil
  end
  local writes = {}
  for _, pass in ipairs(plan.passes) do
    writes[pass.name] = {}
    for _, name in ipairs(pass.culled and {} or pass.writes) do
      writes[pass.name][name] = true
    end
  end
  return writes
end

---GLSL's name for the sampler that reads all of an image, and the coordinates that it takes.
---@param image weft.Image
---@return string type
---@return "xy"|"xyz"
function watch.sampler(image)
  local flat = image.layers == 1 and not image.slices
  local shape = image.slices and "3D" or (image.samples > 1 and "2DMS" or "2D") .. (flat and "" or "Array")
  return (handle.scalar(image):match "^[ui]" or "") .. "sampler" .. shape, flat and "xy" or "xyz"
end

---@param desc weft.PassRecord
---@return weft.Resource[] views all that it may write
local function views_of(desc)
  if desc.to then
    return { desc.to }
  end
  local views = {}
  local function add_bound(binds)
    for _, bind in ipairs(binds or {}) do
      views[#views + 1] = bind.view
    end
  end
  for index, target in ipairs(desc.color or {}) do
    views[index] = target
  end
  views[#views + 1] = desc.depth
  add_bound(desc.binds)
  for _, draw in ipairs(desc.draws or {}) do
    add_bound(draw.binds)
  end
  return views
end

---The parts of images that a pass writes, each once.
---@param desc weft.PassRecord
---@param written table<string, true> the names of the resources
---@return weft.Image[]
local function written_parts(desc, written)
  local parts, seen = {}, {}
  for _, view in ipairs(views_of(desc)) do
    local is_written = not view.is_previous and (written[view.name] or written["@copy:" .. view.name])
    if is_written and handle.kind(view) == "image" then
      local part = table.concat({ view.name, view.first_mip, view.first_layer }, " ")
      parts[#parts + 1] = not seen[part] and view or nil
      seen[part] = true
    end
  end
  return parts
end

---Puts an observer's passes among those of a declared build. They must not bring a culled pass to life, so
---the graph is first planned without them. One that is not valid is left as it is, to fail as it would
---unwatched.
---@param build weft.Build
---@param start weft.Watch
function watch.apply(build, start)
  local writes = survey(build)
  local observer
  build:interleave(function(record)
    if writes and not observer then
      build.site:move_to(build.graph.origin)
      observer = start(build, writes)
    end
    build.site:move_to(record.origin)
    for _, image in ipairs(writes and written_parts(record, writes[record.name] or {}) or {}) do
      observer.visit(record.name, image)
    end
  end)
  if observer then
    observer.finish()
  end
end

return watch
