-- Small animated glTF files, and what the specification says of them.
local gltf_kit = require "spec.gltf_kit"

local kit = {}

local Data = {}

-- An accessor, from a list of numbers or of lists. It stands where its index would in a document.
function kit.data(rows, is_integer)
  return setmetatable({ rows = rows, is_integer = is_integer }, Data)
end

local function resolved(draft, value)
  if getmetatable(value) == Data then
    return draft:rows(value.is_integer and "H" or "f", value.rows)
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = resolved(draft, item)
  end
  return copy
end

-- From a list of { node, path, times, values, interpolation }.
function kit.animation(name, tracks)
  local animation = { name = name, channels = {}, samplers = {} }
  for index, track in ipairs(tracks) do
    animation.channels[index] = { sampler = index - 1, target = { node = track[1], path = track[2] } }
    animation.samplers[index] =
      { input = kit.data(track[3]), output = kit.data(track[4]), interpolation = track[5] }
  end
  return animation
end

local function roots_of(nodes)
  local is_child, roots = {}, {}
  for _, node in ipairs(nodes) do
    for _, child in ipairs(node.children or {}) do
      is_child[child] = true
    end
  end
  for index = 0, #nodes - 1 do
    roots[#roots + 1] = not is_child[index] and index or nil
  end
  return roots
end

local count = 0

-- Writes a document with a scene of all its nodes, and returns its path.
function kit.write(folder, document)
  local draft = gltf_kit.draft()
  for key, value in pairs(resolved(draft, document)) do
    draft.json[key] = value
  end
  draft:add("scenes", { nodes = roots_of(draft.json.nodes) })
  count = count + 1
  folder:write(count .. ".bin", draft:binary())
  return folder:write(count .. ".gltf", draft:text(count .. ".bin"))
end

kit.CORNERS = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }

-- The same row for each corner.
function kit.each(row, is_integer)
  return kit.data({ row, row, row }, is_integer)
end

-- A mesh of one triangle between the CORNERS.
function kit.triangle(attributes, targets)
  local own = {
    POSITION = kit.data(kit.CORNERS),
    NORMAL = kit.each { 0.6, 0.8, 0 },
    TANGENT = kit.each { 0.8, -0.6, 0, 1 },
    TEXCOORD_0 = kit.each { 0.25, 0.5 },
  }
  for name, data in pairs(attributes or {}) do
    own[name] = data
  end
  return { primitives = { { attributes = own, targets = targets } } }
end

-- The same, with these weights for the joints of a skin in turn.
function kit.skinned(weights, targets)
  local attributes = {}
  for first = 0, #weights - 1, 4 do
    local joints, own = {}, {}
    for place = 1, 4 do
      joints[place] = weights[first + place] and first + place - 1 or 0
      own[place] = weights[first + place] or 0
    end
    attributes["JOINTS_" .. first // 4] = kit.each(joints, true)
    attributes["WEIGHTS_" .. first // 4] = kit.each(own)
  end
  return kit.triangle(attributes, targets)
end

-- The quaternion of a turn about z.
function kit.about_z(angle)
  return { 0, 0, math.sin(angle / 2), math.cos(angle / 2) }
end

-- Appendix C of glTF 2.0: from `from` to `to` in so many seconds, of which the share `t` has passed.
function kit.spline(from, leaving, arriving, to, seconds, t)
  return (2 * t ^ 3 - 3 * t ^ 2 + 1) * from
    + seconds * (t ^ 3 - 2 * t ^ 2 + t) * leaving
    + (-2 * t ^ 3 + 3 * t ^ 2) * to
    + seconds * (t ^ 3 - t ^ 2) * arriving
end

-- The floats of a buffer, as lists of `width`.
function kit.rows(bytes, width)
  local rows = {}
  for at = 1, #bytes, 4 * width do
    rows[#rows + 1] = table.move({ string.unpack(("f"):rep(width), bytes, at) }, 1, width, 1, {})
  end
  return rows
end

return kit
