-- Lets the NaN search and the inspector add passes after each pass that writes an image.
local handle = require "weft.declare.handle"

local watch = {}

---@class weft.Watcher
---@field visit fun(pass: string, image: weft.Image) called for each part of an image that a pass writes
---@field finish fun() called after the build function

---The resources that each pass writes, if it is not culled.
---@alias weft.Writes table<string, table<string, true>>

---@alias weft.Watch fun(build: weft.Build, writes: weft.Writes): weft.Watcher

---@param plan table from weft.core, of the same build unwatched
---@return weft.Writes
function watch.survey(plan)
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

---@param desc table a pass
---@return weft.Resource[]
local function views_of(desc)
  local views = { table.unpack(desc.color or {}) }
  views[#views + 1] = desc.depth
  views[#views + 1] = desc.to
  local draws = desc.draws or {}
  for _, owner in ipairs(desc.to and {} or table.move(draws, 1, #draws, 2, { desc })) do
    for _, bind in ipairs(owner.binds or {}) do
      views[#views + 1] = bind.view
    end
  end
  return views
end

---@param build weft.Build
---@param desc table the pass just added
function watch.follow(build, desc)
  local writes, seen = build.writes[desc.name], {}
  for _, view in ipairs(writes and next(writes) and views_of(desc) or {}) do
    local written = not view.is_previous and (writes[view.name] or writes["@copy:" .. view.name])
    ---@cast view weft.Image
    local part = written
      and handle.kind(view) == "image"
      and table.concat({ view.name, view.first_mip, view.first_layer }, " ")
    if part and not seen[part] then
      seen[part] = true
      build.watcher.visit(desc.name, view)
    end
  end
end

return watch
