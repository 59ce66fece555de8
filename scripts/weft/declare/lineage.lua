-- The inputs that feed an image, as far as the declarations tell. A shader has not been compiled yet, so a
-- pass with no target of its own is taken to write all that it binds.
local lineage = {}

---@param views weft.Resource[]
---@param binds? weft.Bind[]
local function add_bound(views, binds)
  for _, bind in ipairs(binds or {}) do
    views[#views + 1] = bind.view
  end
end

---@param record weft.PassRecord
---@return weft.Resource[] written
---@return weft.Resource[] all
function lineage.views_of(record)
  local all = { record.from }
  add_bound(all, record.binds)
  for _, draw in ipairs(record.draws or {}) do
    add_bound(all, draw.binds)
  end
  ---@type weft.Resource[]
  local written = { table.unpack(record.color or {}) }
  written[#written + 1] = record.to
  written[#written + 1] = record.depth
  return written[1] and written or all, all
end

---@param views weft.Resource[]
---@param needed table<integer, true>
---@return boolean
local function any_needed(views, needed)
  for _, view in ipairs(views) do
    if needed[view.resource.id] then
      return true
    end
  end
  return false
end

---@param a weft.Reading
---@param b weft.Reading
---@return boolean
local function comes_before(a, b)
  return a.rank < b.rank
end

---Footage comes first, then what `input:at` reaches for and then stills, each in the order declared.
---@param build weft.Build
---@param image weft.Image as the passes so far leave it
---@param stops_at? fun(view: weft.Resource): boolean what comes only through such a resource is left out
---@return weft.Reading[]
---@return weft.Resource[] stops those that it has come to
function lineage.of(build, image, stops_at)
  local readings, needed, stops = {}, {}, {}
  local function need(view)
    if stops_at and stops_at(view) then
      table.insert(stops, view)
    else
      needed[view.resource.id] = true
    end
  end
  need(image)
  for index = next(build.inputs.named) and #build.passes.list or 0, 1, -1 do
    local record = build.passes.list[index]
    local written, all = lineage.views_of(record)
    if any_needed(written, needed) then
      readings[#readings + 1] = record.reading and record.reading.rank and record.reading
      for _, view in ipairs(all) do
        need(view)
      end
    end
  end
  table.sort(readings, comes_before)
  return readings, stops
end

return lineage
