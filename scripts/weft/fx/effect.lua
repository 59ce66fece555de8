-- What all effects share: checked arguments, defaults and a group.

local collector = require "weft.collector"
local core = require "weft.core"
local diagnostic = require "weft.diagnostic"
local expect = require "weft.expect"
local handle = require "weft.declare.handle"

---@alias weft.fx.Number number|fun(frame: table): number

---@class weft.fx.Setting
---@field default number
---@field min number
---@field max number

---@alias weft.fx.Body fun(g: weft.Builder, image: weft.Image, options: table, format: string): weft.Image

---@param setting weft.fx.Setting
---@return weft.Check
local function number_or_function(setting)
  local check = expect.that(("a number from %g to %g"):format(setting.min, setting.max), function(value)
    return type(value) == "number" and value >= setting.min and value <= setting.max
  end)
  return function(value, key, owner)
    if type(value) ~= "function" then
      return check(value, key, owner)
    end
    return function(frame)
      return check(value(frame), key, owner)
    end
  end
end

---@param image any
---@param owner string
---@return weft.Image
local function check_source(image, owner)
  handle.check_image(image, "the second argument", owner)
  if image.layers > 1 or image.slices or image.samples > 1 or handle.scalar(image) ~= "float" then
    local message = "%s takes one flat layer of colour, which %s is not; use :layer(n), or blit it first"
    diagnostic.raise("type-mismatch", message, owner, image)
  end
  return image:mip(0):sampled { filter = "linear", wrap = "clamp" }
end

---Makes an effect. `body` gets every option, and a float format that holds the image's values.
---@param name string
---@param settings table<string, weft.fx.Setting>
---@param body weft.fx.Body
---@return function
return function(name, settings, body)
  local owner, checks = "fx." .. name, { name = expect.string }
  for key, setting in pairs(settings) do
    checks[key] = number_or_function(setting)
  end
  local check_options = expect.options(checks)
  return core.anchor(function(g, image, given)
    if (getmetatable(g) or {}).__name ~= "weft.Builder" then
      expect.fail(g, "the first argument", owner, "the build function's g")
    end
    local source, ok, options = check_source(image, owner), collector.attempt(check_options, given, owner)
    options = ok and options or {}
    for key, setting in pairs(settings) do
      options[key] = options[key] or setting.default
    end
    return g:group(options.name or name, function()
      return body(g, source, options, source.format:find "32f$" and "rgba32f" or "rgba16f")
    end)
  end)
end
