-- The inputs that feed an image, as far as the declarations tell. A shader has not been compiled yet, so a
-- pass with no target of its own is taken to write all that it binds.
local lineage = {}

---@class weft.Lineage
---@field inputs weft.Image[] those that change from frame to frame first, and then in the order declared
---@field dropped table<string, true> the keys of metadata that some handle on the way has as `false`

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
local function views_of(record)
  local all = { record.from }
  add_bound(all, record.binds)
  for _, draw in ipairs(record.draws or {}) do
    add_bound(all, draw.binds)
  end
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

---@param a weft.Image
---@param b weft.Image
---@return boolean
local function comes_before(a, b)
  local own, other =
    a.resource.reading, --[[@as weft.Reading]]
    b.resource.reading --[[@as weft.Reading]]
  if (own.timing ~= nil) ~= (other.timing ~= nil) then
    return own.timing ~= nil
  elseif (own.shift ~= nil) ~= (other.shift ~= nil) then
    return own.shift == nil
  end
  return a.resource.id < b.resource.id
end

---@param self weft.Lineage
---@param needed table<integer, true>
---@param view weft.Resource
local function need(self, needed, view)
  if view.resource.reading and not needed[view.resource.id] then
    table.insert(self.inputs, view)
  end
  needed[view.resource.id] = true
  for key, value in pairs(rawget(view, "metadata") or {}) do
    self.dropped[key] = self.dropped[key] or value == false or nil
  end
end

---@param build weft.Build
---@param image weft.Image as the passes so far leave it
---@return weft.Lineage
function lineage.of(build, image)
  local self, needed = { inputs = {}, dropped = {} }, {}
  need(self, needed, image)
  for index = next(build.inputs.named) and #build.passes.list or 0, 1, -1 do
    local written, all = views_of(build.passes.list[index])
    for _, view in ipairs(any_needed(written, needed) and all or {}) do
      need(self, needed, view)
    end
  end
  table.sort(self.inputs, comes_before)
  return self
end

return lineage
