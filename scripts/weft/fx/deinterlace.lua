local derive = require "weft.base.derive"
local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local framing = require "weft.fx.framing"

-- The most rows away that deinterlace.glsl reads.
local REACH = 4

---@param image weft.Image
---@param options table
---@return "top"|"bottom"
local function field_order(image, options)
  local order = options.field_order or (image.metadata or {}).field_order
  if not order then
    local message =
      'fx.deinterlace: %s does not say which field comes first; give field_order = "top" or "bottom"'
    diagnostic.raise("bad-value", message, image)
  end
  return order --[[@as "top"|"bottom"]]
end

---@param image weft.Image
---@param given? weft.Image
---@param step integer
---@return weft.Image
local function neighbour(image, given, step)
  if given and given.size ~= image.size then
    local message = "fx.deinterlace: %s is %s, but its neighbour %s is %s"
    diagnostic.raise("bad-value", message, image, image.size, given, given.size)
  elseif not given and not image.layer_names then
    local message = "fx.deinterlace needs the frames around %s, which is not an input; "
      .. 'deinterlace the input, or give before and after, or mode = "bob"'
    diagnostic.raise("bad-value", message, image)
  end
  return given or image:at(step):mip(0)
end

---Makes a whole frame of one field. What stands still keeps the detail of both, unless `mode` is "bob".
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local deinterlace = effect.new("deinterlace", {
  settings = {
    mode = effect.choice("adaptive", "bob"),
    field_order = { check = expect.one_of { "top", "bottom" } },
    field = { check = expect.varying(expect.one_of { 1, 2 }), default = 1 },
    before = { check = effect.check_image },
    after = { check = effect.check_image },
  },
  body = function(g, options, image)
    local first_row = field_order(image, options) == "top" and 0 or 1
    local bind = {
      kept = derive(function(field)
        return (first_row + field - 1) % 2
      end, options.field),
      first_row = first_row,
    }
    if options.mode == "adaptive" then
      bind.before = neighbour(image, options.before, -1)
      bind.after = neighbour(image, options.after, 1)
    end
    local result = effect.filter(g, "fill", "deinterlace.glsl", image, {
      format = framing.format(image),
      defines = { BOB = options.mode == "bob" },
      bind = bind,
      reach = REACH,
    })
    return effect.keep_geometry(result, image, true)
  end,
})

return deinterlace
