-- Writing FBX files, as text or binary. A record is { name, values, child, ... }; a table among its values is
-- an array, whose `type` is the letter that a binary file has for it.
local still_kit = require "spec.still_kit"

local fbx_kit = {}

fbx_kit.SECOND = 46186158000

local PACKED = { d = "<d", f = "<f", i = "<i4", l = "<i8" }

function fbx_kit.array(name, letter, numbers)
  return { name, { table.move(numbers, 1, #numbers, 1, { type = letter }) } }
end

local function as_text(record, lines)
  local words = {}
  for index, value in ipairs(record[2]) do
    words[index] = type(value) == "table" and ("*%d {\na: %s\n}"):format(#value, table.concat(value, ","))
      or type(value) == "string" and '"' .. value:gsub("(.*)\0\1(.*)", "%2::%1") .. '"'
      or tostring(value)
  end
  table.insert(lines, ("%s: %s%s"):format(record[1], table.concat(words, ", "), record[3] and " {" or ""))
  for index = 3, #record do
    as_text(record[index], lines)
  end
  lines[#lines + 1] = record[3] and "}"
end

local function binary_value(value, is_small)
  if type(value) == "table" then
    local bytes = PACKED[value.type]:rep(#value):pack(table.unpack(value))
    return value.type .. ("<I4I4s4"):pack(#value, 1, still_kit.zlib(bytes))
  elseif type(value) == "string" then
    return (value:find "^\x89PNG" and "R" or "S") .. ("<s4"):pack(value)
  elseif math.type(value) == "float" then
    return "D" .. ("<d"):pack(value)
  end
  return is_small and "I" .. ("<i4"):pack(value) or "L" .. ("<i8"):pack(value)
end

local END = ("\0"):rep(25)

local function as_binary(record, start)
  local values, children = "", ""
  for _, value in ipairs(record[2]) do
    values = values .. binary_value(value, #record[2] == 1)
  end
  local head = ("s1"):pack(record[1]) .. values
  for index = 3, #record do
    children = children .. as_binary(record[index], start + 24 + #head + #children)
  end
  local body = head .. children .. (record[3] and END or "")
  return ("<I8I8I8"):pack(start + 24 + #body, #record[2], #values) .. body
end

local function properties(values)
  local list = { "Properties70", {} }
  for name, value in pairs(values or {}) do
    local record = { name, "", "", "A" }
    for _, part in ipairs(type(value) == "table" and value or { value }) do
      table.insert(record, type(part) == "number" and part + 0.0 or part)
    end
    table.insert(list, { "P", record })
  end
  return list[3] and list or { "Version", { 100 } }
end

local Draft = {}
Draft.__index = Draft

---`settings` are the GlobalSettings. Without any, its unit is the metre.
function fbx_kit.draft(settings, creator)
  return setmetatable({
    header = { "FBXHeaderExtension", {}, { "FBXVersion", { 7500 } }, { "Creator", { creator or "a spec" } } },
    settings = { "GlobalSettings", {}, properties(settings) },
    objects = { "Objects", {} },
    connections = { "Connections", {} },
  }, Draft)
end

---Adds an object with some properties and other records, and returns its id.
function Draft:add(kind, name, variety, values, ...)
  local id = 1000 + #self.objects
  table.insert(self.objects, { kind, { id, name .. "\0\1" .. kind, variety }, properties(values), ... })
  return id
end

---Returns `source`.
function Draft:link(source, target, property)
  table.insert(self.connections, { "C", { property and "OP" or "OO", source, target, property } })
  return source
end

function Draft:node(name, values, parent)
  return self:link(self:add("Model", name, "Null", values), parent or 0)
end

---Gives a node a geometry of one polygon, or of those that `corners` lists.
function Draft:geometry(node, points, corners, ...)
  if not corners then
    corners = {}
    for index = 1, #points // 3 do
      corners[index] = index * 3 == #points and -index or index - 1
    end
  end
  local vertices, polygons =
    fbx_kit.array("Vertices", "d", points), fbx_kit.array("PolygonVertexIndex", "i", corners)
  return self:link(self:add("Geometry", "", "Mesh", nil, vertices, polygons, ...), node)
end

---Adds a take, and returns its first layer and the take itself.
function Draft:take(name, start, stop)
  local stack = self:add(
    "AnimationStack",
    name,
    "",
    { LocalStart = start * fbx_kit.SECOND, LocalStop = stop * fbx_kit.SECOND }
  )
  return self:layer(stack), stack
end

function Draft:layer(stack, values)
  return self:link(self:add("AnimationLayer", "layer", "", values), stack)
end

local FLAGS = { step = 0x2, linear = 0x4, cubic = 0x408 }

---`keys` has seconds and values in turn, and may have `manner`, `slopes` (out and in) and `after`.
function Draft:curve(keys)
  local times, values = {}, {}
  for index = 1, #keys // 2 do
    times[index], values[index] = math.floor(keys[2 * index - 1] * fbx_kit.SECOND), keys[2 * index]
  end
  local slopes = keys.slopes or { 0, 0 }
  local words = { ("<i4i4"):unpack(("<ff"):pack(slopes[1], slopes[2])) }
  return self:add(
    "AnimationCurve",
    "",
    "",
    nil,
    fbx_kit.array("KeyTime", "l", times),
    fbx_kit.array("KeyValueFloat", "f", values),
    fbx_kit.array("KeyAttrFlags", "i", { FLAGS[keys.manner or "linear"] }),
    fbx_kit.array("KeyAttrDataFloat", "i", { words[1], words[2], 0, 0 }),
    fbx_kit.array("KeyAttrRefCount", "i", { #times }),
    keys.after and { "Post-Extrapolation", {}, { "Type", { keys.after:byte() } } }
  )
end

---`curves` has keys by channel, such as X.
function Draft:animate(layer, object, property, curves)
  local curve_node = self:link(self:add("AnimationCurveNode", "", ""), layer)
  self:link(curve_node, object, property)
  for channel, keys in pairs(curves) do
    self:link(self:curve(keys), curve_node, "d|" .. channel)
  end
end

function Draft:text()
  local lines = { "; FBX 7.5.0 project file" }
  for _, record in ipairs { self.header, self.settings, self.objects, self.connections } do
    as_text(record, lines)
  end
  return table.concat(lines, "\n") .. "\n"
end

function Draft:binary()
  local bytes = "Kaydara FBX Binary  \0\x1a\0" .. ("<I4"):pack(7500)
  for _, record in ipairs { self.header, self.settings, self.objects, self.connections } do
    bytes = bytes .. as_binary(record, #bytes)
  end
  return bytes .. END
end

return fbx_kit
