-- Convolution by FFT: along x, along y, times the kernel's spectrum, back along y and back along x.
local effect = require "weft.fx.effect"
local radices = require "weft.fx.radices"
local reduce = require "weft.fx.reduce"

local fourier = {}

local X, Y = 1, 2

---@class weft.fx.Fourier
---@field g weft.Builder
---@field axes weft.fx.Radices[] for x and y
---@field period integer[] their lengths
---@field columns integer of a spectrum
---@field kernel weft.fx.Kernel

---One pass of convolve_fft.glsl.
---@class weft.fx.FourierPass
---@field name string
---@field axis integer
---@field radix weft.fx.Radix
---@field span integer
---@field size weft.SizeLike of what it writes
---@field format string
---@field defines table
---@field bind table

---The passes of one transform, each of which still reads and writes plainly.
---@param self weft.fx.Fourier
---@param name string
---@param axis integer
---@param lines integer
---@param backwards? boolean takes the radices in the other order
---@return weft.fx.FourierPass[]
local function transform(self, name, axis, lines, backwards)
  local passes, span, list = {}, 1, self.axes[axis]
  for index = 1, #list do
    local radix = list[backwards and #list + 1 - index or index]
    passes[index] = {
      name = name .. index,
      axis = axis,
      radix = radix,
      span = span,
      size = axis == X and { list.length, lines } or { lines, list.length },
      format = "rgba32f",
      defines = { READ = "read_plain", WRITE = "write_plain", STARTS = index == 1 },
      bind = {},
    }
    span = span * radix.first * radix.second
  end
  return passes
end

---@param self weft.fx.Fourier
---@param pass weft.fx.FourierPass
---@param source weft.Image
---@param once? boolean
---@return weft.Image
local function add_pass(self, pass, source, once)
  local radix, defines, bind = pass.radix, pass.defines, pass.bind
  local threads = { pass.size[X], pass.size[Y], radix.first }
  threads[pass.axis] = self.period[pass.axis] // (radix.first * radix.second)
  defines.AXIS, defines.FIRST, defines.SECOND = pass.axis - 1, radix.first, radix.second
  defines.GREY, defines.NORMALIZE = self.kernel.is_grey, self.kernel.normalize
  -- Every device takes 128 threads in a workgroup.
  local butterflies = radix.first <= 8 and 16 or 8
  defines.GROUP_WIDTH = pass.axis == X and 2 or 4
  defines.GROUP_HEIGHT = butterflies // defines.GROUP_WIDTH
  bind.source, bind.span = source, pass.span
  bind.period, bind.sides = self.period, self.kernel.image.size
  return effect.compute(self.g, pass.name, { size = pass.size, format = pass.format }, {
    shader = "convolve_fft.glsl",
    threads = threads,
    defines = defines,
    bind = bind,
    once = once,
  })
end

---@param self weft.fx.Fourier
---@param source weft.Image
---@param transforms weft.fx.FourierPass[][]
---@param once? boolean
---@return weft.Image
local function add_passes(self, source, transforms, once)
  for _, passes in ipairs(transforms) do
    for _, pass in ipairs(passes) do
      source = add_pass(self, pass, source, once)
    end
  end
  return source
end

---Its passes run `once`, and so again only in a frame in which the kernel has changed.
---@param self weft.fx.Fourier
---@return weft.Image
local function spectrum_of_kernel(self)
  local along_x = transform(self, "kernel x", X, self.kernel.image.size.height)
  local along_y = transform(self, "kernel y", Y, self.columns)
  along_x[1].defines.READ = "read_kernel"
  along_y[1].defines.READ = "read_kernel_apart"
  return add_passes(self, self.kernel.image, { along_x, along_y }, true)
end

---There and back along y. One pass is the last of the way there, and the first of the way back.
---@param self weft.fx.Fourier
---@param height integer of the picture
---@return weft.fx.FourierPass[]
local function round_trip(self, height)
  local passes = transform(self, "y", Y, self.columns)
  local turn = passes[#passes]
  turn.defines.TURNS, turn.bind.spectrum = true, spectrum_of_kernel(self)
  local back = transform(self, "back y", Y, self.columns, true)
  table.move(back, 2, #back, #passes + 1, passes)
  passes[1].defines.READ = "read_picture_apart"
  passes[#passes].defines.WRITE = "write_cropped"
  passes[#passes].size = { self.columns, height }
  return passes
end

---@param self weft.fx.Fourier
---@param image weft.Image
---@return weft.fx.FourierPass[]
local function way_home(self, image)
  local passes = transform(self, "back x", X, image.size.height, true)
  passes[1].defines.READ = "read_together"
  local last = passes[#passes]
  last.name, last.size, last.format = "sum", image.size, effect.format(image)
  last.defines.WRITE, last.defines.FINISHES = "write_picture", true
  last.bind = {
    picture = image,
    least_of_picture = reduce(self.g, image, { mode = "min", name = "least" }),
    least_of_kernel = reduce(self.g, self.kernel.image, { mode = "min", name = "kernel least" }),
  }
  return passes
end

---@param g weft.Builder
---@param image weft.Image
---@param kernel weft.fx.Kernel
---@return weft.Image
function fourier.convolve(g, image, kernel)
  local size, sides = image.size, kernel.image.size
  local axes = { radices(size.width + sides.width - 1), radices(size.height + sides.height - 1) }
  ---@type weft.fx.Fourier
  local self = {
    g = g,
    axes = axes,
    period = { axes[X].length, axes[Y].length },
    columns = 2 * (axes[X].length // 2 + 1),
    kernel = kernel,
  }
  local along_x = transform(self, "x", X, size.height)
  along_x[1].defines.READ = "read_picture"
  return add_passes(self, image, { along_x, round_trip(self, size.height), way_home(self, image) })
end

return fourier
