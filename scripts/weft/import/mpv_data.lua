-- The blocks of an mpv user shader that are not passes: textures, buffers and parameters.
local Script = require "weft.import.script"
local blocks = require "weft.import.mpv_blocks"
local formats = require "weft.media.formats"

local data = {}

---@class weft.import.Names
---@field glsl table<string, string> what binding each texture or buffer declares
---@field params table<string, { glsl?: string, constant?: boolean }>
---@field constants table<string, integer> the choices of enumerations

local BYTES = {}
for byte = 0, 255 do
  BYTES[("%02x"):format(byte)] = string.char(byte)
end

---@param script weft.import.Script
---@param block weft.import.Block
---@return string
local function bytes_of(script, block)
  local digits = block.body:gsub("//[^\n]*", ""):gsub("%s+", "")
  script.origin = block.body_origin
  if #digits % 2 == 1 or digits:find "%X" then
    script:fail("bad-file", "this block's data must be pairs of hexadecimal digits")
  end
  return (digits:lower():gsub("..", BYTES))
end

local ONES = { ["8"] = "\255", ["16"] = "\255\255", ["16f"] = "\0\60", ["32f"] = string.pack("f", 1) }

---The data of a "16f" format may be floats or halves. Three channels gain a fourth.
---@param script weft.import.Script
---@param block weft.import.Block
---@param texels integer
---@return string format
---@return string bytes
local function texels_of(script, block, texels)
  local bytes = bytes_of(script, block)
  local given = block.last.FORMAT and block.last.FORMAT.words[1] or ""
  local channels, depth = given:lower():gsub("hf$", "f"):match "^(rg?b?a?)(%d+%a*)$"
  depth = depth == "16f" and #bytes == 4 * #channels * texels and "32f" or depth
  local format = channels and (channels == "rgb" and ONES[depth] and "rgba" or channels) .. depth
  script.origin = (block.last.FORMAT or block).origin
  if not formats.exists(format) then
    script:fail("unsupported", 'the texture format "%s" is not supported', given)
  end
  local texel = #channels * tonumber(depth:match "%d+") // 8
  if #bytes ~= texel * texels and not (#bytes == 0 and block.last.STORAGE) then
    script:fail(
      "bad-file",
      "this texture has %d bytes, but its size and format call for %d",
      #bytes,
      texel * texels
    )
  end
  return format, channels == "rgb" and bytes:gsub(("."):rep(texel), "%0" .. ONES[depth]) or bytes
end

---@param script weft.import.Script
---@param given? weft.import.Directive
---@param choices string[] the first is the default
---@return string
local function choice(script, given, choices)
  local word = given and blocks.name(script, given):lower() or choices[1]
  if not (" " .. table.concat(choices, " ") .. " "):find(" " .. word .. " ", 1, true) then
    script:fail("bad-file", "this must be one of %s", table.concat(choices, ", "):upper())
  end
  return word
end

---@param script weft.import.Script
---@param block weft.import.Block
---@param names weft.import.Names
function data.TEXTURE(script, block, names)
  local name = blocks.name(script, block.last.TEXTURE)
  local size =
    blocks.numbers(script, block.last.SIZE or script:fail("bad-file", "this texture has no SIZE"), 1, 3, true)
  local format, bytes = texels_of(script, block, size[1] * (size[2] or 1) * (size[3] or 1))
  local sampler = {
    filter = choice(script, block.last.FILTER, { "nearest", "linear" }),
    wrap = choice(script, block.last.BORDER, { "clamp", "repeat", "mirror" }),
  }
  local options = { size = { size[1], size[2] or 1 }, slices = size[3], format = format, keep = true }
  options.data = #bytes > 0 and script:blob(name .. ".bin", bytes) or nil
  local prefix = format:match "(u)i$" or format:match "i?$"
  names.glsl[name] = ("%suniform %s%s%dD %s;\n"):format(
    block.last.STORAGE and "coherent " or "",
    prefix,
    block.last.STORAGE and "image" or "sampler",
    size[3] and 3 or 2,
    name
  )
  script.origin = block.origin
  script:add(
    "%s = g:image(%s, %s):sampled %s",
    Script.field("chain.textures", name),
    "texture " .. name,
    options,
    sampler
  )
end

---@param script weft.import.Script
---@param block weft.import.Block
---@param names weft.import.Names
function data.BUFFER(script, block, names)
  local name = blocks.name(script, block.last.BUFFER)
  local bytes = bytes_of(script, block)
  local members = {}
  local most = 16
  for index, member in ipairs(block.all.VAR or {}) do
    members[index] = (member.text:match "^.*[^;%s]" or "") .. ";"
    most = most + (member.text:find "mat" and 64 or 16) * tonumber(member.text:match "%[%s*(%d+)" or 1)
  end
  names.glsl[name] = ("%s %s { %s };\n"):format(
    block.last.STORAGE and "coherent buffer" or "uniform",
    name,
    table.concat(members, " ")
  )
  local options = #bytes > 0 and { data = script:blob(name .. ".bin", bytes .. ("\0"):rep(-#bytes % 16)) }
    or { bytes = most, keep = true }
  script.origin = block.origin
  script:add("%s = g:buffer(%s, %s)", Script.field("chain.textures", name), "buffer " .. name, options)
end

---@param script weft.import.Script
---@param block weft.import.Block
---@param names weft.import.Names
function data.PARAM(script, block, names)
  local name = blocks.name(script, block.last.PARAM)
  local words = (block.last.TYPE or { text = "float" }).text:lower()
  local type = words:match "u?int" or words:match "float"
  local text = block.body:gsub("//[^\n]*", "")
  local param = { default = tonumber(text), integer = type ~= "float" or nil }
  for key, keyword in pairs { min = "MINIMUM", max = "MAXIMUM" } do
    param[key] = block.last[keyword] and blocks.numbers(script, block.last[keyword], 1, 1)[1]
  end
  script.origin = block.origin
  if words:find "enum" then
    param.default = 0
    param.min = 0
    param.max = -1
    for word in text:gmatch "[%a_][%w_]*" do
      param.max = param.max + 1
      names.constants[word] = param.max
    end
  end
  local default = param.default
    or script:fail("bad-file", 'the parameter "%s" needs its default on the next line', name)
  if
    not type and not words:find "define"
    or default < (param.min or default)
    or default > (param.max or default)
    or param.integer and default % 1 ~= 0
  then
    script:fail(
      "bad-file",
      'the parameter "%s" needs a TYPE, and a default of that type within its range',
      name
    )
  end
  script.params[name] = param
  names.params[name] = { glsl = type, constant = words:find "constant" ~= nil }
end

return data
