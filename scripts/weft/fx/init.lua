-- Ready-made subgraphs. Each is a group, called as `fx.name(g, image, options)`; docs/fx.md has the options.

return {
  bloom = require "weft.fx.bloom",
  blur = require "weft.fx.blur",
  composite = require "weft.fx.composite",
  convolve = require "weft.fx.convolve",
  crop = require "weft.fx.crop",
  depth_of_field = require "weft.fx.depth_of_field",
  environment = require "weft.fx.environment",
  exposure = require "weft.fx.exposure",
  fxaa = require "weft.fx.fxaa",
  histogram = require "weft.fx.histogram",
  lut = require "weft.fx.lut",
  pad = require "weft.fx.pad",
  prefix_sum = require "weft.fx.prefix_sum",
  pyramid = require "weft.fx.pyramid",
  reduce = require "weft.fx.reduce",
  resize = require "weft.fx.resize",
  shadows = require "weft.fx.shadows",
  ssao = require "weft.fx.ssao",
  taa = require "weft.fx.taa",
  tonemap = require "weft.fx.tonemap",
}
