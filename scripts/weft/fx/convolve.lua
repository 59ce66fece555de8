local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

local rows_of_numbers = expect.list_of(expect.list_of(expect.number))

---@type weft.Check
local function check_kernel(value, key, owner)
  local rows = rows_of_numbers(value, key, owner)
  local fits = #rows % 2 == 1 and #rows <= 127 and #rows[1] % 2 == 1 and #rows[1] <= 127
  for _, row in ipairs(rows) do
    fits = fits and #row == #rows[1]
  end
  return fits and rows
    or expect.fail(value, key, owner, "equally long rows of numbers, with odd sides up to 127")
end

---Spreads each pixel into the shape of `kernel`, a list of rows, whose sides are odd.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local convolve = effect.new("convolve", {
  settings = { kernel = { check = check_kernel, required = true } },
  body = function(g, options, image)
    local rows = {}
    for index, row in ipairs(options.kernel) do
      rows[index] = string.pack(("f"):rep(#row), table.unpack(row))
    end
    local kernel =
      g:image("kernel", { size = { #options.kernel[1], #rows }, format = "r32f", data = table.concat(rows) })
    return effect.filter(g, "sum", "convolve.glsl", image, { bind = { kernel = kernel } })
  end,
})

return convolve
