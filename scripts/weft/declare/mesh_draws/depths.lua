-- How deep each blended part lies. The pass's own vertex shader says so, run on some of each part's vertices.
-- So the order is right whatever the camera, the pose or the shader does.
local gathered = require "weft.declare.mesh_draws.gathered"
local inline = require "weft.shader.inline"
local models = require "weft.declare.models"
local params = require "weft.base.params"
local raster = require "weft.declare.raster"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"

local depths = {}

local WIDTH = 256

-- It is prime, so that the indices taken from a regular grid do not all lie on one line of it.
local MOST_VERTICES = 251

local LOWEST = -3e38

local FRAGMENT = "flat in vec4 weft_depths; out vec4 ends; void main() { ends = weft_depths; }"

---@param scene weft.Scene
---@param part weft.ScenePart
---@return string indices some of the part's, evenly spread
local function some_indices(scene, part)
  local all = scene.streams.indices
  if part.count <= MOST_VERTICES then
    return all:sub(4 * part.first + 1, 4 * (part.first + part.count))
  end
  local taken = {}
  for step = 0, MOST_VERTICES - 1 do
    local at = 4 * (part.first + step * (part.count - 1) // (MOST_VERTICES - 1))
    taken[step + 1] = all:sub(at + 1, at + 4)
  end
  return table.concat(taken)
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param sorted weft.Sorted
---@return weft.DrawRecord
local function call_for(self, shown, sorted)
  local scene, indices, records, first = shown.model.scene, {}, {}, 0
  local instance = type(shown.draw.first_instance) == "number" and shown.draw.first_instance or 0
  for index, place in ipairs(shown.blended) do
    indices[index] = some_indices(scene, scene.parts[place])
    local count = #indices[index] // 4
    records[index] =
      gathered.RECORD:pack(count, 1, first, 0, instance, place - 1, 0, sorted.first + index - 1)
    first = first + count
  end
  local gathering = gathered.start(self, shown, models.constant(self.build, table.concat(records)))
  local call = gathered.call(self, gathering, shown.blended[1], 0, #records)
  call.indices = models.constant(self.build, table.concat(indices))
  call.viewport, call.scissor = nil, nil
  return call
end

---The pass that finds the depths, for the caller to add. Its target has a pixel for each part.
---@param main weft.MeshPass
---@param order weft.Sorting
---@return weft.PassRecord
---@return weft.glsl.Meshes
function depths.pass(main, order)
  local name, from = "@depths:" .. main.desc.name, main.desc
  local extent = size.new(math.min(order.count, WIDTH), (order.count + WIDTH - 1) // WIDTH)
  local clear = { LOWEST, LOWEST, LOWEST, LOWEST }
  local desc = {
    name = name,
    color = {
      resources.add_image(main.build, { name = name, size = extent, format = "rgba32f", clear = clear }),
    },
    fragment = inline.generated(FRAGMENT),
    topology = "points",
    blend = "max",
    draws = {},
    bind = params.merge(from.bind or {}, { weft_target_size = (from.depth or from.color[1]).size }),
    serves = from.serves or from.name,
  }
  for _, key in ipairs { "vertex", "defines", "constants", "functions", "once", "wait", "device" } do
    desc[key] = from[key]
  end
  raster.complete(desc, main.owner)
  local self = params.merge(main, { desc = desc, contract = { gathered = true, probe = true } })
  for _, shown in ipairs(main.list) do
    desc.draws[#desc.draws + 1] = order.of[shown] and call_for(self, shown, order.of[shown])
  end
  return desc, self.contract
end

return depths
