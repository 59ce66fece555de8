-- What all effects share: checked arguments, defaults and a group.

local caller = require "weft.base.caller"
local collector = require "weft.base.collector"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"

local effect = {}

---@alias weft.fx.Number number|fun(frame: weft.Frame): number
---@alias weft.fx.Matrix weft.Matrix|fun(frame: weft.Frame): weft.Matrix

---@class weft.fx.Setting
---@field check weft.Check
---@field default? any
---@field required? boolean

---@class weft.fx.Definition
---@field arguments? weft.Check[] of what comes between `g` and the options; default one image
---@field settings table<string, weft.fx.Setting>
---@field check? fun(options: table) raises if the options do not go together
---@field body fun(g: weft.Builder, options: table, ...: any): any gets every option, and then the arguments

---A number in a range, or a function of the frame.
---@param default number?
---@param min number
---@param max number
---@return weft.fx.Setting
function effect.number(default, min, max)
  return { check = expect.varying(expect.between(min, max)), default = default }
end

---The first is the default.
---@param ... any
---@return weft.fx.Setting
function effect.choice(...)
  return { check = expect.one_of { ... }, default = (...) }
end

---@param options table
---@param key string
---@param other string
---@param owner string
function effect.refuse_both(options, key, other, owner)
  if options[key] and options[other] then
    diagnostic.raise("bad-value", "%s takes %s or %s, but not both", owner, key, other)
  end
end

---@param options table
---@param key string
---@param other string
---@param owner string
function effect.need_either(options, key, other, owner)
  if not (options[key] or options[other]) then
    diagnostic.raise("bad-value", '%s needs the key "%s" or "%s"', owner, key, other)
  end
end

---@alias weft.fx.Refusal fun(code: string, format: string, ...: any): any

---A function that raises at the line which is calling the effect now, even if it is called for some frame.
---@param owner string
---@return weft.fx.Refusal
function effect.refusal(owner)
  local origin = caller.user()
  return function(code, format, ...)
    return diagnostic.raise_at(origin, code, "%s: " .. format, owner, ...)
  end
end

local check_any_image = expect.handle("an image", "weft.Image")

---@type weft.Check
function effect.check_image(image, key, owner)
  check_any_image(image, key, owner)
  if image.layers > 1 or image.slices or image.samples > 1 or formats.scalar(image.format) ~= "float" then
    local message = "%s takes one flat layer of colour, which %s is not; use :layer(n), or blit it first"
    diagnostic.raise("type-mismatch", message, owner, image)
  end
  return image:mip(0):sampled { filter = "linear", wrap = "clamp" }
end

effect.IMAGE = { check = effect.check_image, required = true }

---A float format that holds an image's values.
---@param image weft.Image
---@return string
function effect.format(image)
  return image.format:find "32f" and "rgba32f" or "rgba16f"
end

---The most light that such a format is given. With floats, that leaves room for sums.
---@param image weft.Image
---@return number
function effect.brightest(image)
  return effect.format(image) == "rgba32f" and 1e36 or 65504
end

---A filter from a shader in this folder, into a new image like `source`, which it binds too.
---@param g weft.Builder
---@param name string
---@param shader weft.Shader
---@param source weft.Image
---@param options table of the filter; they may replace its size and format
---@return weft.Image
function effect.filter(g, name, shader, source, options)
  options.shader = shader
  options.bind = options.bind or {}
  options.bind.source = source
  if not options.to then
    options.size = options.size or source.size
    options.format = options.format or effect.format(source)
  end
  return (g:filter(name, options))
end

---Says that a result has the pixels' shape and the fields of `source`, where its size or its other images
---would suggest otherwise.
---@param result weft.Image
---@param source weft.Image
---@param is_progressive? boolean it has no fields in any case
---@return weft.Image result
function effect.keep_geometry(result, source, is_progressive)
  if result.metadata then
    local own = source.metadata or {}
    ---@type table
    local kept =
      { pixel_aspect = own.pixel_aspect, field_order = not is_progressive and own.field_order or nil }
    result.metadata = kept
  end
  return result
end

---Says that an effect has chosen what becomes of light above white, so that a file may clip the rest.
---@param result weft.Image
---@return weft.Image result
function effect.tone_mapped(result)
  result.resource.desc.is_tone_mapped = true
  return result
end

---The threads of a pass whose workgroups each take one tile of an image: see tile.glsl.
---@param image weft.Image
---@param width integer of a tile
---@return integer[] threads
---@return integer[] tiles how many there are each way
function effect.tiles(image, width)
  local tiles = { math.ceil(image.size.width / width), math.ceil(image.size.height / 64) }
  return { 16 * tiles[1], 8 * tiles[2] }, tiles
end

---A compute pass that writes `target` through store.glsl.
---@param g weft.Builder
---@param name string
---@param target weft.Image
---@param options table of the pass, with `defines` and `bind`
function effect.store(g, name, target, options)
  options.bind.target = target
  options.defines.HALVES = target.format == "rgba16f"
  g:compute(name, options)
end

---Such a pass that writes all of a new image, which has its name.
---@param g weft.Builder
---@param name string
---@param image { size: weft.SizeLike, format: string }
---@param options table
---@return weft.Image
function effect.compute(g, name, image, options)
  options.covers = g:image(name, image)
  effect.store(g, name, options.covers, options)
  return options.covers
end

---@param name string
---@param definition weft.fx.Definition
---@return function
function effect.new(name, definition)
  local owner = "fx." .. name
  local checks = { name = expect.string }
  local wanted = definition.arguments or { effect.check_image }
  for key, setting in pairs(definition.settings) do
    checks[key] = setting.check
  end
  local check_options = expect.options(checks)
  return caller.anchor(function(g, ...)
    if expect.class_of(g) ~= "weft.Builder" then
      expect.fail(g, "the first argument", owner, "the build function's g")
    end
    local arguments = {}
    local given = select(#wanted + 1, ...)
    for index, check in ipairs(wanted) do
      arguments[index] =
        check((select(index, ...)), index == 1 and "the second argument" or "the third argument", owner)
    end
    local ok, options = collector.attempt(check_options, given, owner)
    options = ok and options or {}
    for key, setting in pairs(definition.settings) do
      if options[key] == nil then
        options[key] = setting.default
      end
      if setting.required then
        expect.present(ok and options or collector.abandon(), owner, key)
      end
    end
    if definition.check then
      definition.check(ok and options or collector.abandon())
    end
    return g:group(options.name or name, function()
      return definition.body(g, options, table.unpack(arguments))
    end)
  end)
end

return effect
