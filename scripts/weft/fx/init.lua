-- Ready-made effects. Each is `fx.name(g, image, options)`: a group that returns a new image of its size.

return {
  bloom = require "weft.fx.bloom",
  blur = require "weft.fx.blur",
  tonemap = require "weft.fx.tonemap",
}
