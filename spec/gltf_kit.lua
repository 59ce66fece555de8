-- Writing glTF files.
local json = require "dkjson"

local gltf_kit = {}

---The component types, by their letters in `string.pack`.
gltf_kit.COMPONENTS = { b = 5120, B = 5121, h = 5122, H = 5123, I = 5125, f = 5126 }

local WIDTHS = { SCALAR = 1, VEC2 = 2, VEC3 = 3, VEC4 = 4, MAT3 = 9, MAT4 = 16 }

local KINDS = { "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4" }

local function padded(bytes, filler)
  return bytes .. filler:rep(-#bytes % 4)
end

function gltf_kit.pack(letter, numbers)
  local pieces = {}
  for index, number in ipairs(numbers) do
    pieces[index] = letter:pack(number)
  end
  return table.concat(pieces)
end

---A file under way. Its `json` is for the caller to fill in.
local Draft = {}
Draft.__index = Draft

function gltf_kit.draft()
  return setmetatable({ json = { asset = { version = "2.0" } }, pieces = {}, size = 0 }, Draft)
end

---Adds to one of the file's lists, and returns the index there.
function Draft:add(list, item)
  self.json[list] = self.json[list] or {}
  table.insert(self.json[list], item)
  return #self.json[list] - 1
end

function Draft:view(bytes, stride)
  local view = { buffer = 0, byteOffset = self.size, byteLength = #bytes, byteStride = stride }
  table.insert(self.pieces, padded(bytes, "\0"))
  self.size = self.size + #self.pieces[#self.pieces]
  return self:add("bufferViews", view)
end

---`values` are numbers, or their bytes.
function Draft:accessor(kind, letter, values, normalized)
  local bytes = type(values) == "string" and values or gltf_kit.pack(letter, values)
  return self:add("accessors", {
    bufferView = self:view(bytes),
    type = kind,
    componentType = gltf_kit.COMPONENTS[letter],
    count = #bytes // (WIDTHS[kind] * letter:packsize()),
    normalized = normalized,
  })
end

---An accessor with its bounds, from a list of numbers or of lists.
function Draft:rows(letter, rows)
  local numbers, least, greatest = {}, {}, {}
  for _, row in ipairs(rows) do
    for place, number in ipairs(type(row) == "table" and row or { row }) do
      numbers[#numbers + 1] = number
      least[place] = math.min(least[place] or number, number)
      greatest[place] = math.max(greatest[place] or number, number)
    end
  end
  local index = self:accessor(KINDS[#least], letter, numbers)
  self.json.accessors[index + 1].min = least
  self.json.accessors[index + 1].max = greatest
  return index
end

---Adds a texture of a PNG's bytes, and returns what a material says to use it.
function Draft:texture(bytes)
  local image = self:add("images", { bufferView = self:view(bytes), mimeType = "image/png" })
  return { index = self:add("textures", { source = image }) }
end

function Draft:binary()
  return table.concat(self.pieces)
end

---The JSON, with its buffer at `uri`.
function Draft:text(uri)
  self.json.buffers = self.json.buffers or {}
  self.json.buffers[1] = { byteLength = self.size, uri = uri }
  return json.encode(self.json)
end

function Draft:glb(text)
  local chunks = { JSON = padded(text or self:text(), " "), BIN = self:binary() }
  return ("<c4I4I4"):pack("glTF", 2, 28 + #chunks.JSON + #chunks.BIN)
    .. ("<I4c4"):pack(#chunks.JSON, "JSON")
    .. chunks.JSON
    .. ("<I4c4"):pack(#chunks.BIN, "BIN")
    .. chunks.BIN
end

return gltf_kit
