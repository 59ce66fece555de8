-- What a trace costs on a chain of 1,000 tiny passes, and how soon a report of 500 opens.
--
--     lua5.4 tools/bench/tracing.lua trace|page       (page needs chromium-driver; run it in the checkout)
local core = require "weft.core"
local weft = require "weft"

local SCRIPT = [[
local weft = require "weft"
local add = weft.glsl [=[
  uniform sampler2D a, b;
  vec4 shade(vec2 uv) { return fract(texture(a, uv) + texture(b, uv) + uv.xyxy); }
]=]
return weft.graph {
  size = { 32, 32 },
  fuse = false,
  params = { passes = 1000, back = 1, group = 0 },
  build = function(g, p)
    local images = { g:image("start", { clear = 0 }) }
    for i = 1, p.passes do
      local bind = { a = images[i], b = images[math.max(1, i - i * 7919 % p.back)] }
      local name = (p.group > 0 and i // p.group .. "/" or "") .. i
      images[i + 1] = g:filter(name, { shader = add, bind = bind })
    end
    g:output("color", images[#images])
  end,
}
]]

local path, benchmarks = os.tmpname(), {}
os.remove(path)
path = path .. ".lua"

function benchmarks.trace()
  local rounds, frames = 9, tonumber(arg[2]) or 100
  local entrants = {
    { "no trace", timing = false },
    { "batches", trace = true, timing = false },
    { "every pass", trace = true },
  }
  for _, entrant in ipairs(entrants) do
    entrant.run, entrant.times = weft.run(path, { trace = entrant.trace, timing = entrant.timing }), {}
  end
  for round = 1, rounds do
    for _, entrant in ipairs(entrants) do
      local start = core.clock()
      entrant.run:step(frames)
      entrant.times[round] = (core.clock() - start) * 1e3 / frames
    end
  end
  for _, entrant in ipairs(entrants) do
    table.sort(entrant.times)
    entrant.ms = entrant.times[(rounds + 1) // 2]
    print(
      ("%-10s %.3f ms a frame, %+.1f%%"):format(
        entrant[1],
        entrant.ms,
        100 * (entrant.ms / entrants[1].ms - 1)
      )
    )
  end
end

function benchmarks.page()
  local browser <close> = require("spec.browser").open()
  local painted =
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
  for _, shape in ipairs { "back=1", "back=16", "back=16 --set group=10" } do
    assert(
      os.execute(
        ("weft inspect %s --frames 2 --set passes=500 --set %s -o %s.html"):format(path, shape, path)
      )
    )
    browser:visit(path .. ".html")
    print(("%s: painted after %.0f ms"):format(shape, browser:evaluate(painted)))
    os.remove(path .. ".html")
  end
end

assert(core.write(path, SCRIPT))
assert(benchmarks[arg[1]], "say trace or page")()
os.remove(path)
