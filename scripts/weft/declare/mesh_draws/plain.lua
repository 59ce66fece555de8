-- Calls for one part each. That serves any shader, in any language.
local diagnostic = require "weft.base.diagnostic"
local mesh = require "weft.declare.mesh"
local params = require "weft.base.params"
local supplies = require "weft.declare.mesh_draws.supplies"

local plain = {}

---Where a call has come from.
---@class weft.DrawnPart
---@field index integer of the script's draw
---@field draw weft.DrawRecord that draw
---@field placing? weft.Placing none if the script binds its own weft_model
---@field variables? table<string, integer> for the draw's numbers that an earlier pass takes

local RECORD_BYTES = mesh.RECORD:packsize()

---Each part has as many records as any other, after those of the part before, and a count of its own.
---@param draw weft.DrawRecord an indirect one
---@param owner string
---@return integer how many
function plain.records_each(draw, owner)
  local parts, stride = #draw.mesh.scene.parts, draw.stride or RECORD_BYTES
  local held = math.max(draw.indirect.bytes - (draw.offset or 0) - RECORD_BYTES + stride, 0) // stride
  local each = draw.max_count or math.max(held // parts, 1)
  if each * parts > held then
    local message = "%s needs %d records of %d bytes, %d for each part of %s, but %s has room for %d"
    diagnostic.raise("bad-value", message, owner, each * parts, stride, each, draw.mesh, draw.indirect, held)
  elseif type(draw.count) == "table" and draw.count.bytes < (draw.count_offset or 0) + 4 * parts then
    local message = "%s needs a uint32 in %s for each of the %d parts of %s"
    diagnostic.raise("bad-value", message, owner, draw.count, parts, draw.mesh)
  end
  return each
end

---@param draw weft.DrawRecord
---@param place? integer of the part; with none, it draws nothing
---@param owner string
---@return weft.DrawRecord with only its numbers
function plain.numbers(draw, place, owner)
  if not place then
    return { vertices = 0 }
  elseif draw.indirect then
    local each, stride = plain.records_each(draw, owner), draw.stride or RECORD_BYTES
    return {
      indirect = draw.indirect,
      offset = (draw.offset or 0) + (place - 1) * each * stride,
      stride = stride,
      count = draw.count,
      count_offset = (draw.count_offset or 0) + (place - 1) * 4,
      max_count = each,
    }
  end
  local part = draw.mesh.scene.parts[place]
  return {
    vertices = draw.instances ~= 0 and part.count or 0,
    instances = draw.instances,
    first = part.first,
    first_instance = draw.first_instance,
  }
end

---Gives a call the rest of what the script's draw says.
---@param call weft.DrawRecord
---@param shown weft.Showing
---@param bind table<string, weft.Value> Weft's own
---@param from weft.DrawnPart
---@return weft.DrawRecord call
function plain.complete(call, shown, bind, from)
  local draw = shown.draw
  call.indices = call.indices or draw.mesh.indices
  call.viewport = draw.viewport
  call.scissor = draw.scissor
  call.bind = draw.bind and params.merge(bind, draw.bind) or bind
  call.part = from
  return call
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param common table<string, weft.Value>
---@param place? integer
---@return weft.DrawRecord
local function call_for(self, shown, common, place)
  local draw, part = shown.draw, shown.model.scene.parts[place or 1]
  local placing = supplies.placing(self, shown.pose and shown.pose:model(part) or part.model)
  local bind = params.merge(common, supplies.matrices(placing, draw.transform))
  bind.weft_material_index = self.contract.materials and shown.model.materials[place or 1]
  supplies.add_textures(self, shown, place or 1, bind)
  local from =
    { index = shown.index, draw = draw, placing = not (draw.bind or {}).weft_model and placing or nil }
  return plain.complete(plain.numbers(draw, place, self.owner), shown, bind, from)
end

---The blended parts come after all the others.
---@param self weft.MeshPass
---@return weft.DrawRecord[]
function plain.calls(self)
  local calls, last = {}, {}
  for _, shown in ipairs(self.list) do
    local common = supplies.of_draw(self, shown)
    for _, place in ipairs(shown.solid) do
      calls[#calls + 1] = call_for(self, shown, common, place)
    end
    for _, place in ipairs(shown.blended) do
      last[#last + 1] = call_for(self, shown, common, place)
    end
    if not shown.solid[1] and not shown.blended[1] then
      calls[#calls + 1] = call_for(self, shown, common)
    end
  end
  return table.move(last, 1, #last, #calls + 1, calls)
end

return plain
