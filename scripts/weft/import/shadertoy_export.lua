-- Shadertoy's JSON, from the site or its API, or a bare shader, in one form.
local json = require "weft.import.json"

---@class weft.import.Channel
---@field kind string "buffer", "keyboard", or a kind of media
---@field id string which buffer or file
---@field mips? boolean
---@field sampler table
---@field flip boolean
---@field srgb? boolean

---@class weft.import.Tab
---@field kind string "image", "buffer", "cubemap", "common" or "sound"
---@field name string such as "Buffer A"
---@field code string
---@field origin weft.Origin
---@field channels table<integer, weft.import.Channel> from 0

-- The site's ids for what passes write, then the API's.
local TARGETS = {
  ["4dXGR8"] = "Buffer A",
  XsXGR8 = "Buffer B",
  ["4sXGR8"] = "Buffer C",
  XdfGR8 = "Buffer D",
  ["4dX3Rr"] = "Cube A",
}
for id, name in pairs {
  [257] = "Buffer A",
  [258] = "Buffer B",
  [259] = "Buffer C",
  [260] = "Buffer D",
  [41] = "Cube A",
} do
  TARGETS[tostring(id)] = name
end

local KINDS = {
  texture = "texture",
  video = "video",
  webcam = "video",
  cubemap = "cubemap",
  volume = "volume",
  music = "sound",
  musicstream = "sound",
  mic = "sound",
  keyboard = "keyboard",
  buffer = "buffer",
}
local ORDER = { common = 1, buffer = 2, cubemap = 3, image = 4, sound = 5 }

---@param script weft.import.Script
---@param input table
---@param written table<string, string> each tab's id, by its output's
---@return weft.import.Channel
local function channel_of(script, input, written)
  local given = tostring(input.type or input.ctype):lower()
  local path = tostring(input.filepath or input.src or "")
  local sampler, id = json.object(input.sampler), tostring(input.id)
  local kind = KINDS[given]
    or script:fail("unsupported", 'a channel has the type "%s", which Weft lacks', given)
  local letter = path:match "/previz/buffer0([0-3])"
  local own = kind == "buffer"
      and (written[id] or TARGETS[id] or letter and "Buffer " .. string.char(65 + letter) or id)
    or kind == "cubemap" and (written[id] or TARGETS[id] or path:find "/previz/cubemap" and "Cube A")
  return {
    kind = own and "buffer" or kind,
    id = own or path ~= "" and path or id,
    mips = sampler.filter == "mipmap" and kind ~= "keyboard",
    sampler = {
      filter = sampler.filter == "nearest" and "nearest" or "linear",
      wrap = sampler.wrap == "repeat" and "repeat" or "clamp",
    },
    flip = json.flag(sampler.vflip) or kind == "sound",
    srgb = json.flag(sampler.srgb),
  }
end

---@param script weft.import.Script
---@param file weft.import.File
---@return table[]
local function render_passes(script, file)
  local top = json.decode(script, file.text, 1)
  local shaders = json.objects(json.object(top).shaders or top[1] and top or { top })
  local shader = shaders[1] and (shaders[1].shader and json.object(shaders[1].shader) or shaders[1]) or {}
  if shaders[2] then
    script:add(
      'g:warn("unsupported", %s)',
      ("this file holds %d shaders, and only the first is run"):format(#shaders)
    )
  end
  return json.objects(shader.renderpass)
end

---@param script weft.import.Script
---@param file weft.import.File
---@return weft.import.Tab[]
local function exported(script, file)
  local passes = render_passes(script, file)
  local tabs = {}
  local written = {}
  local counts = {}
  for index, pass in ipairs(passes) do
    local kind = tostring(pass.type or #passes == 1 and "image"):lower()
    local output = tostring((json.objects(pass.outputs)[1] or {}).id)
    if not ORDER[kind] or type(pass.code) ~= "string" then
      script:fail("unsupported", 'pass %d has the type "%s", which Weft lacks, or has no code', index, kind)
    end
    counts[kind] = (counts[kind] or 0) + 1
    local name = kind == "buffer"
        and (TARGETS[output] or ("Buffer %c"):format(64 + math.min(counts[kind], 26)))
      or kind == "cubemap" and "Cube A"
      or kind:gsub("^.", string.upper)
    if tabs[name] then
      script:fail("bad-file", "this export has %s twice", name)
    end
    tabs[index] = {
      kind = kind,
      name = name,
      code = pass.code,
      origin = { file = file.path .. "#" .. name, line = 1 },
      channels = {},
    }
    tabs[name] = true
    written[output] = (kind == "buffer" or kind == "cubemap") and name or written[output]
  end
  for index, pass in ipairs(passes) do
    for _, input in ipairs(json.objects(pass.inputs)) do
      local number = math.tointeger(json.number(input.channel) or -1) or -1
      tabs[index].channels[number] = number >= 0 and number < 4 and channel_of(script, input, written)
        or script:fail("bad-file", "an input of %s has no channel from 0 to 3", tabs[index].name)
    end
  end
  return counts.image and { table.unpack(tabs) }
    or script:fail("bad-file", "this JSON is not a Shadertoy export with an Image pass")
end

---@param script weft.import.Script
---@param file weft.import.File
---@return weft.import.Tab[] in the order that they run
return function(script, file)
  if file.text:find "^%s*[%[{]" then
    local tabs = exported(script, file)
    table.sort(tabs, function(a, b)
      return ORDER[a.kind] .. a.name < ORDER[b.kind] .. b.name
    end)
    return tabs
  end
  local tab = { kind = "image", name = "Image", code = file.text, origin = script.origin, channels = {} }
  local code = file.text:find "iChannel" and file.text or ""
  for number in code:gsub("//[^\n]*", ""):gmatch "iChannel([0-3])" do
    tab.channels[tonumber(number)] =
      { kind = "texture", id = number, mips = true, sampler = { wrap = "repeat" }, flip = true }
  end
  return { tab }
end
