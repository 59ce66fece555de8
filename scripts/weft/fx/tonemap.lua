local effect = require "weft.fx.effect"

local SETTINGS = { exposure = { default = 0, min = -64, max = 64 } }

---@class weft.fx.TonemapOptions
---@field exposure? weft.fx.Number in stops
---@field name? string

---Brings scene light into 0 to 1 along a film curve. The result is still linear, and keeps its alpha.
---@type fun(g: weft.Builder, image: weft.Image, options?: weft.fx.TonemapOptions): weft.Image
local tonemap = effect("tonemap", SETTINGS, function(g, image, options, format)
  local bind = { source = image, exposure = options.exposure }
  return g:filter("curve", { shader = "tonemap.glsl", bind = bind, size = image.size, format = format })
end)

return tonemap
