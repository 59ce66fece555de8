-- The JSON at the top of an ISF file, versions 1 and 2, in one form.
local json = require "weft.import.json"
local suggest = require "weft.base.suggest"

local MOST_ITEMS = { inputs = 1024, imported = 256, persistent_buffers = 256, passes = 256 }

---@class weft.import.IsfItem
---@field name string
---@field origin weft.Origin
---@field type? string of an input, in lower case
---@field glsl? string the type of its uniform
---@field param? table
---@field path? string of an imported picture
---@field samples? number of audio

---@param value any
---@param count integer
---@return number[]
local function numbers_of(value, count)
  local numbers = {}
  for index = 1, count do
    numbers[index] = json.number(
      type(value) == "table" and value[index] or type(value) ~= "table" and value or nil
    ) or index == 4 and 1 or 0
  end
  return numbers
end

---The range is widened to hold the default, which real files put outside it.
---@param input table
---@param count integer
---@return table
local function ranged(input, count)
  local low, high = numbers_of(input.min, count), numbers_of(input.max, count)
  local default =
    numbers_of(input.default or input.min and input.max and count == 1 and (low[1] + high[1]) / 2, count)
  local param = { default = count == 1 and default[1] or default }
  if input.min and input.max then
    local all = table.move(
      high,
      1,
      count,
      2 * count + 1,
      table.move(low, 1, count, count + 1, { table.unpack(default) })
    )
    param.min, param.max = math.min(table.unpack(all)), math.max(table.unpack(all))
  end
  return param
end

---@param input table
---@return table
local function whole(input)
  local choices, seen = {}, {}
  local function add(value)
    local number = json.number(value)
      and math.floor(math.max(-2 ^ 31, math.min(json.number(value) or 0, 2 ^ 31 - 1)))
    if number and not seen[number] then
      seen[number] = true
      choices[#choices + 1] = number
    end
    return number
  end
  for _, value in ipairs(type(input.values) == "table" and input.values or {}) do
    add(value)
  end
  if choices[1] then
    return { default = add(input.default) or choices[1], choices = choices }
  end
  local param = ranged(input, 1)
  param.default = add(param.default)
  param.min = param.min and math.floor(param.min)
  param.integer = true
  return param
end

---@param input table
---@return table
local function switch(input)
  return { default = json.flag(input.default) }
end

local TYPES = {
  bool = { "bool", switch },
  event = { "bool", switch },
  long = { "int", whole },
  int = { "int", whole },
  float = { "float", ranged, 1 },
  point2d = { "vec2", ranged, 2 },
  point3d = { "vec3", ranged, 3 },
  color = { "vec4", ranged, 4 },
  image = { "sampler2D" },
  audio = { "sampler2D" },
  audiofft = { "sampler2D" },
}

---Some keys hold a list of names, a list of objects, or an object of objects.
---@param value any
---@return table[]
local function named_objects(value)
  local objects = json.objects(value)
  for index, object in ipairs(objects) do
    object.name = object.name or value[index]
  end
  for _, name in ipairs(type(value) == "table" and not objects[1] and suggest.keys(value) or {}) do
    objects[#objects + 1] = json.object(value[name])
    objects[#objects].name = name
  end
  return objects
end

---@class weft.import.IsfReader
---@field script weft.import.Script
---@field lines table<string, integer> where each text is first quoted
local Reader = {}
Reader.__index = Reader

---@param header string
---@return table<string, integer>
local function quoted_lines(header)
  local lines, line = {}, 1
  for text in header:gmatch '[^"]+' do
    lines[text] = lines[text] or line
    line = line + select(2, text:gsub("\n", ""))
  end
  return lines
end

---@param list any
---@param what string
---@param most integer
function Reader:limit(list, what, most)
  local count = 0
  for _ in pairs(type(list) == "table" and list or {}) do
    count = count + 1
  end
  if count > most then
    self.script:fail("limit", "this file has over %d %s", most, what:upper())
  end
end

---Makes the line that first quotes a text the current one.
---@param word any
---@return weft.Origin
function Reader:locate(word)
  local line = self.lines[tostring(word)]
  self.script.origin = line and { file = self.script.origin.file, line = line } or self.script.origin
  return self.script.origin
end

---@param name any
---@return weft.import.IsfItem
function Reader:item(name)
  local origin = self:locate(name)
  if type(name) ~= "string" or not name:find "^%s*[%a_][%w_]*%s*$" then
    self.script:fail(
      "bad-file",
      'each input and target needs a name that GLSL allows, not "%s"',
      tostring(name)
    )
  end
  return { name = name:match "%S+", origin = origin }
end

---@param input table
---@return weft.import.IsfItem
function Reader:input(input)
  local item = self:item(input.name)
  item.type = tostring(input.type):lower()
  local kind = TYPES[item.type]
    or self.script:fail(
      "unsupported",
      'input "%s" has the type "%s", which Weft lacks',
      item.name,
      tostring(input.type)
    )
  item.glsl = kind[1]
  item.param = kind[2] and kind[2](input, kind[3])
  item.samples = json.number(input.max)
  return item
end

---@param import table
---@return weft.import.IsfItem
function Reader:import(import)
  local item = self:item(import.name)
  if type(import.path) ~= "string" or import.path:find "\0" then
    self.script:fail(
      "unsupported",
      'the imported image "%s" needs one PATH; cube maps are not supported',
      item.name
    )
  end
  item.type, item.glsl, item.path = "image", "sampler2D", import.path
  return item
end

---@param pass table
---@param buffers table<string, table> version 1's persistent ones
---@return table
function Reader:pass(pass, buffers)
  local item = pass.target and pass.target ~= "" and self:item(pass.target) or { origin = self.script.origin }
  local buffer = buffers[item.name] or {}
  return {
    target = item.name,
    origin = item.origin,
    persistent = json.flag(pass.persistent) or buffers[item.name] ~= nil,
    float = json.flag(pass.float) or json.flag(buffer.float),
    width = pass.width or buffer.width,
    height = pass.height or buffer.height,
  }
end

---@param script weft.import.Script
---@param text string
---@return weft.import.IsfItem[] inputs and then imports, each name once
---@return table[] passes
return function(script, text)
  local _, start = text:find "/%*%s*{"
  if not start then
    script:fail("bad-file", "an ISF file starts with a comment that holds its JSON: /*{ ... }*/")
  end
  local header = json.object(json.decode(script, text, start --[[@as integer]]))
  local reader = setmetatable(
    { script = script, lines = quoted_lines(text:sub(1, (text:find("*/", start, true)))) },
    Reader
  )
  for key, most in pairs(MOST_ITEMS) do
    reader:limit(header[key], key, most)
  end
  local items, seen, buffers, passes = {}, {}, {}, {}
  for _, key in ipairs { "input", "import" } do
    for _, object in ipairs(named_objects(header[key == "input" and "inputs" or "imported"])) do
      local item = reader[key](reader, object)
      items[#items + 1] = not seen[item.name] and item or nil
      seen[item.name] = true
    end
  end
  for _, buffer in ipairs(named_objects(header.persistent_buffers)) do
    buffers[reader:item(buffer.name).name] = buffer
  end
  for index, pass in ipairs(json.objects(header.passes)) do
    passes[index] = reader:pass(pass, buffers)
  end
  return items, passes[1] and passes or { reader:pass({}, buffers) }
end
