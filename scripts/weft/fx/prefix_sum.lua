local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

local THREADS = 128
local CHUNK = 16 * THREADS

-- Enough to fill a large GPU, and few enough for each block to add up the totals before it by itself.
local MOST_BLOCKS = 2048

local FOURS = { uint = "uvec4", int = "ivec4", float = "vec4" }

---Returns the running totals of a buffer of 32-bit numbers. An `exclusive` total leaves out its own number.
---@type fun(g: weft.Builder, buffer: weft.Buffer, options?: table): weft.Buffer
local prefix_sum = effect.new("prefix_sum", {
  arguments = { expect.handle("a buffer", "weft.Buffer") },
  settings = { type = effect.choice("uint", "int", "float"), exclusive = { check = expect.boolean } },
  body = function(g, options, buffer)
    local count = buffer.bytes // 4
    if count == 0 then
      diagnostic.raise("bad-value", "fx.prefix_sum takes 32-bit numbers, and %s is too short for one", buffer)
    end
    local chunks = math.ceil(count / (CHUNK * MOST_BLOCKS))
    local blocks = math.ceil(count / (CHUNK * chunks))
    local defines = {
      TYPE = options.type,
      FOUR = FOURS[options.type],
      THREADS = THREADS,
      LEFT_OVER = count % 4,
      EXCLUSIVE = options.exclusive,
    }
    local function add_pass(name, shader, bind, covers)
      bind.fours, bind.singles = buffer, buffer
      bind.whole_fours, bind.chunks = count // 4, chunks
      g:compute(
        name,
        { shader = shader, threads = blocks * THREADS, defines = defines, bind = bind, covers = covers }
      )
    end
    -- They are read by fours.
    local totals = g:buffer("totals" .. count, { bytes = 16 * math.ceil(blocks / 4) })
    add_pass("total" .. count, "prefix_total.glsl", { totals = totals }, blocks % 4 == 0 and totals or nil)
    local sums = g:buffer("sums" .. count, { bytes = buffer.bytes })
    local bind = { totals = totals, sum_fours = sums, sum_singles = sums }
    add_pass("scan" .. count, "prefix_scan.glsl", bind, buffer.bytes % 4 == 0 and sums or nil)
    return sums
  end,
})

return prefix_sum
