-- The host draws each text's coverage, a byte for each pixel of just its ink, and one filter lays them all on
-- the picture. Places and colours are uniforms, so changing them draws nothing again.
local caller = require "weft.base.caller"
local derive = require "weft.base.derive"
local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local fonts = require "weft.media.fonts"
local framing = require "weft.fx.framing"
local params = require "weft.base.params"

local OWNER = "fx.text"
local MOST_TEXTS = 64

-- Every device's shaders reach this much of a buffer.
local MOST_PIXELS = 1 << 27

-- The room for a text that changes: so many lines as wide as the picture, each so many ems high.
local USUAL_LINES, LINE_HEIGHT, LEAST_ROOM = 3, 1.5, 1 << 16

local ALIGNMENTS = { left = 0, center = 0.5, right = 1 }

---@type weft.Check
local function check_text(value, key, owner)
  if type(value) == "number" then
    return ("%.14g"):format(value)
  end
  return type(value) == "string" and value or expect.fail(value, key, owner, "a string or a number")
end

local CHECKS = {
  text = expect.varying(check_text),
  font = fonts.check,
  bold = expect.boolean,
  italic = expect.boolean,
  language = expect.that('a tag such as "ja" or "zh-TW"', function(value)
    return type(value) == "string" and value:find "^%a%a[%w-]*$"
  end),
  size = expect.between(1, 4096),
  align = expect.one_of { "left", "center", "right" },
  spacing = expect.between(0.1, 10),
  tabular = expect.boolean,
  lines = expect.integer(1, 10000),
  position = expect.varying(framing.check_point),
  anchor = expect.varying(framing.check_place),
  margin = expect.varying(expect.between(0, 32768)),
  padding = expect.varying(expect.between(0, 32768)),
  color = expect.varying(framing.check_color),
  background = expect.varying(framing.check_color),
  opacity = expect.varying(expect.between(0, 1)),
}

---One text's options, with a default for each that needs one.
---@param given table
---@param picture weft.Size
---@return table
local function completed(given, picture)
  local size = given.size or math.max(picture.height / 36, 8)
  return params.merge({
    font = { "sans-serif" },
    size = size,
    spacing = 1,
    tabular = true,
    lines = USUAL_LINES,
    anchor = { 0, 0 },
    margin = size / 2,
    padding = given.background and size / 4 or 0,
    color = { 1, 1, 1, 1 },
    background = { 0, 0, 0, 0 },
    opacity = 1,
  }, given)
end

---@param options table
---@param picture weft.Size
---@return table[] the options of each text
local function list_texts(options, picture)
  effect.refuse_both(options, "text", "texts", OWNER)
  effect.need_either(options, "text", "texts", OWNER)
  local texts = {}
  for index, own in ipairs(options.texts or { {} }) do
    texts[index] = completed(params.merge(options, own), picture)
    expect.present(texts[index], ("texts[%d] of %s"):format(index, OWNER), "text")
  end
  if #texts > MOST_TEXTS then
    diagnostic.raise("limit", "%s takes at most %d texts, not %d; call it again", OWNER, MOST_TEXTS, #texts)
  end
  return texts
end

---@param text table
---@param picture weft.Size
---@return weft.text.Block|function block
---@return integer room the bytes to set aside for it
local function set(text, picture)
  local chosen = fonts.open(text.font, text, caller.user().file, OWNER)
  local refuse = effect.refusal(OWNER)
  local block = derive(function(words, anchor)
    return fonts.set(chosen, words, {
      size = text.size,
      align = ALIGNMENTS[text.align] or anchor[1],
      spacing = text.spacing,
      tabular = text.tabular,
      most_pixels = MOST_PIXELS,
    }, refuse)
  end, text.text, text.anchor)
  if type(block) == "table" then
    return block, #block.coverage
  end
  local height = text.lines * text.size * LINE_HEIGHT * math.max(text.spacing, 1)
  return block, math.max(picture.width * math.ceil(height), LEAST_ROOM)
end

---@param value number
---@return integer
local function rounded(value)
  return math.floor(value + 0.5)
end

---The `places` of text.glsl.
---@param text table
---@param picture weft.Size
---@param block weft.text.Block|function
---@param start integer|function
---@return integer[]|function
local function places_of(text, picture, block, start)
  local width, height = picture.width, picture.height
  return derive(function(now, first, anchor, margin, padding, position)
    local x = position and position[1] or margin + anchor[1] * (width - 2 * margin)
    local y = position and position[2] or margin + anchor[2] * (height - 2 * margin)
    padding = now.width > 0 and rounded(padding) or 0
    local across, down = now.width + 2 * padding, now.height + 2 * padding
    local left, top = rounded(x - anchor[1] * across), rounded(y - anchor[2] * down)
    return {
      { left, top, across, down },
      { left + padding + now.left, top + padding + now.top, now.columns, now.rows },
      { first, 0, 0, 0 },
    }
  end, block, start, text.anchor, text.margin, text.padding, text.position)
end

---@param color number[]
---@param opacity number
---@return number[]
local function faded(color, opacity)
  return { color[1] * opacity, color[2] * opacity, color[3] * opacity, color[4] * opacity }
end

---@param start integer
---@param block weft.text.Block
---@return integer
local function after(start, block)
  return start + #block.coverage
end

---A buffer with the coverage of all the blocks, one after another.
---@param g weft.Builder
---@param blocks (weft.text.Block|function)[]
---@param room integer
---@return weft.Buffer
local function ink_of(g, blocks, room)
  if room > MOST_PIXELS then
    local message = "%s needs room for %d pixels of text, and the limit is %d; lower size or lines"
    diagnostic.raise("limit", message, OWNER, room, MOST_PIXELS)
  end
  local refuse = effect.refusal(OWNER)
  local data = derive(function(...)
    local parts = {}
    for index, block in ipairs { ... } do
      parts[index] = block.coverage
    end
    local bytes = table.concat(parts)
    if #bytes > room then
      refuse(
        "limit",
        "this frame's text takes %d pixels, and there is room for %d; raise lines",
        #bytes,
        room
      )
    end
    return bytes
  end, table.unpack(blocks))
  local bytes = math.max(room + -room % 4, 4)
  return g:buffer(
    "ink",
    { bytes = bytes, data = type(data) == "string" and data .. ("\0"):rep(bytes - room) or data }
  )
end

local settings = { texts = { check = expect.list_of(expect.record(CHECKS)) } }
for key, check in pairs(CHECKS) do
  settings[key] = { check = check }
end

---Draws `text` on a picture, or each of `texts`, whose keys default to those beside the list.
---@type fun(g: weft.Builder, image: weft.Image, options: table): weft.Image
local text_effect = effect.new("text", {
  settings = settings,
  body = function(g, options, image)
    local blocks, uniforms = {}, {}
    local start, room = 0, 0
    for index, text in ipairs(list_texts(options, image.size)) do
      local block, own_room = set(text, image.size)
      blocks[index] = block
      uniforms[index] = {
        places = places_of(text, image.size, block, start),
        color = derive(faded, text.color, text.opacity),
        background = derive(faded, text.background, text.opacity),
      }
      start = derive(after, start, block)
      room = room + own_room
    end
    return #blocks == 0 and image
      or effect.filter(g, "draw", "text.glsl", image, {
        format = framing.format(image),
        defines = { COUNT = #blocks },
        bind = { texts = uniforms, ink = ink_of(g, blocks, room) },
        reach = 0,
      })
  end,
})

return text_effect
