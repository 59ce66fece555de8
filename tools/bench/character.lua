-- Writes a skinned character as glTF: a figure of tubes with 61 joints and 19,200 triangles, which sways for
-- two seconds with a key for every joint in each of 60 frames.
local gltf_kit = require "spec.gltf_kit"

local LIMB_JOINTS, RINGS, SIDES, KEYS, SECONDS = 12, 61, 32, 61, 2

-- Where each starts, its angle from straight up, its length and its radius.
local LIMBS = {
  { x = 0, y = 0.9, angle = 0, length = 0.9, radius = 0.16 },
  { x = -0.1, y = 1.45, angle = 2.2, length = 0.7, radius = 0.06 },
  { x = 0.1, y = 1.45, angle = -2.2, length = 0.7, radius = 0.06 },
  { x = -0.08, y = 0.95, angle = 3, length = 0.95, radius = 0.09 },
  { x = 0.08, y = 0.95, angle = -3, length = 0.95, radius = 0.09 },
}

local function along(limb, share)
  local distance = share * limb.length
  return limb.x - math.sin(limb.angle) * distance, limb.y + math.cos(limb.angle) * distance
end

-- Four joints in a row, weighted by a cubic B-spline.
local function influences(first_joint, share)
  local place = math.min(math.floor(share * (LIMB_JOINTS - 3)), LIMB_JOINTS - 4)
  local t, joint = share * (LIMB_JOINTS - 3) - place, first_joint + place
  local first, second, last = (1 - t) ^ 3 / 6, (3 * t ^ 3 - 6 * t ^ 2 + 4) / 6, t ^ 3 / 6
  return { joint, joint + 1, joint + 2, joint + 3 }, { first, second, 1 - first - second - last, last }
end

local function add_tube(mesh, limb, first_joint)
  for ring = 0, RINGS - 1 do
    local share, first = ring / (RINGS - 1), #mesh.positions
    local x, y = along(limb, share)
    local radius = limb.radius * math.sin(0.02 + 3.1 * share) ^ 0.4
    for side = 0, SIDES - 1 do
      local out, z = math.cos(2 * math.pi * side / SIDES), -math.sin(2 * math.pi * side / SIDES)
      local normal = { math.cos(limb.angle) * out, math.sin(limb.angle) * out, z }
      local here, beside = first + side, first + (side + 1) % SIDES
      mesh.positions[here + 1] = { x + radius * normal[1], y + radius * normal[2], radius * z }
      mesh.normals[here + 1] = normal
      mesh.joints[here + 1], mesh.weights[here + 1] = influences(first_joint, share)
      for _, index in
        ipairs(ring > 0 and { here - SIDES, beside - SIDES, beside, here - SIDES, beside, here } or {})
      do
        table.insert(mesh.indices, { index })
      end
    end
  end
end

local function add_sway(draft, node, times)
  local animation, turns = draft.json.animations[1], {}
  for key = 1, KEYS do
    local half = 0.06 * math.sin(2 * math.pi * (key - 1) / (KEYS - 1) + node // LIMB_JOINTS * 2 + node / 5)
    turns[key] = { 0.8 * math.sin(half), 0, 0.6 * math.sin(half), math.cos(half) }
  end
  table.insert(
    animation.channels,
    { sampler = #animation.samplers, target = { node = node, path = "rotation" } }
  )
  table.insert(animation.samplers, { input = times, output = draft:rows("f", turns) })
end

-- Each joint's number is that of its node.
local function add_joints(nodes, binds, limb)
  local parent, parent_x, parent_y = nodes[1], 0, 0
  for joint = 0, LIMB_JOINTS - 1 do
    local x, y = along(limb, joint / LIMB_JOINTS)
    parent.children = parent.children or {}
    table.insert(parent.children, #nodes)
    table.insert(nodes, { translation = { x - parent_x, y - parent_y, 0 } })
    table.insert(binds, { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, 0, 1 })
    parent, parent_x, parent_y = nodes[#nodes], x, y
  end
end

local function add_figure(draft)
  local document = draft.json
  local mesh = { positions = {}, normals = {}, joints = {}, weights = {}, indices = {} }
  local binds = { { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 } }
  for _, limb in ipairs(LIMBS) do
    add_tube(mesh, limb, #document.nodes)
    add_joints(document.nodes, binds, limb)
  end
  local attributes = {
    POSITION = draft:rows("f", mesh.positions),
    NORMAL = draft:rows("f", mesh.normals),
    JOINTS_0 = draft:rows("H", mesh.joints),
    WEIGHTS_0 = draft:rows("f", mesh.weights),
  }
  document.meshes =
    { { primitives = { { attributes = attributes, indices = draft:rows("H", mesh.indices) } } } }
  document.skins = { { joints = {}, inverseBindMatrices = draft:rows("f", binds) } }
end

local function add_animation(draft)
  local document, times = draft.json, {}
  for key = 1, KEYS do
    times[key] = { SECONDS * (key - 1) / (KEYS - 1) }
  end
  local input = draft:rows("f", times)
  document.animations = { { name = "Sway", channels = {}, samplers = {} } }
  for node = 0, #document.nodes - 1 do
    document.skins[1].joints[node + 1] = node
    add_sway(draft, node, input)
  end
end

---@param path string of a GLB file to write
return function(path)
  local draft = gltf_kit.draft()
  draft:add("nodes", { name = "root" })
  add_figure(draft)
  add_animation(draft)
  draft:add("scenes", { nodes = { 0, draft:add("nodes", { mesh = 0, skin = 0 }) } })
  local out <close> = assert(io.open(path, "wb"))
  out:write(draft:glb())
end
