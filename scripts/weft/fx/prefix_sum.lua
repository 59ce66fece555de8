local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

local THREADS = 128
local EACH = 8

---Each workgroup sums its own block, and then gains the total of the blocks before it.
---@param g weft.Builder
---@param source weft.Buffer
---@param kind string
---@param exclusive? boolean
---@return weft.Buffer
local function scan(g, source, kind, exclusive)
  local count = source.bytes // 4
  local blocks = math.ceil(count / (THREADS * EACH))
  local sums = g:buffer("sums" .. count, { bytes = source.bytes })
  local totals = g:buffer("totals" .. count, { bytes = 4 * blocks })
  local defines = { TYPE = kind, THREADS = THREADS, EACH = EACH, EXCLUSIVE = exclusive }
  g:compute("scan" .. count, {
    shader = "prefix_scan.glsl",
    threads = blocks * THREADS,
    defines = defines,
    bind = { source = source, sums = sums, totals = totals },
  })
  if blocks > 1 then
    local bind = { sums = sums, offsets = scan(g, totals, kind, true) }
    g:compute("add" .. count, { shader = "prefix_add.glsl", threads = count, defines = defines, bind = bind })
  end
  return sums
end

---Returns the running totals of a buffer of 32-bit numbers. An `exclusive` total leaves out its own number.
---@type fun(g: weft.Builder, buffer: weft.Buffer, options?: table): weft.Buffer
local prefix_sum = effect.new("prefix_sum", {
  arguments = { expect.handle("a buffer", "weft.Buffer") },
  settings = { type = effect.choice("uint", "int", "float"), exclusive = { check = expect.boolean } },
  body = function(g, options, buffer)
    return scan(g, buffer, options.type, options.exclusive)
  end,
})

return prefix_sum
