-- How soon a chain of 80 mpv hooks of 1 MB, shaped like a small neural network, has run its first frame.
--
--     lua5.4 tools/bench/importing.lua
local core = require "weft.core"

local blocks = {}
math.randomseed(1)
for pass = 1, 80 do
  local from, lines = pass == 1 and "MAIN" or "layer" .. pass % 2, {}
  for tap = 0, 53 do
    local weights = {}
    for index = 1, 16 do
      weights[index] = ("%.8f"):format((math.random() - 0.5) / 10)
    end
    local line = "  sum += mat4(%s) * max(%s_texOff(vec2(%d, %d)), %d.0);"
    lines[tap + 1] = line:format(table.concat(weights, ","), from, tap % 3 - 1, tap // 3 % 3 - 1, -(tap // 9))
  end
  local block =
    "//!HOOK MAIN\n//!BIND %s\n//!SAVE %s\nvec4 hook() {\n  vec4 sum = vec4(0);\n%s\n  return sum;\n}\n"
  blocks[pass] =
    block:format(from, pass == 80 and "MAIN" or "layer" .. (pass + 1) % 2, table.concat(lines, "\n"))
end

local path, text = os.tmpname(), table.concat(blocks)
assert(core.write(path, text))
for _, round in ipairs { "first", "cached", "cached" } do
  for _, command in ipairs { "check", "run" } do
    local start = core.clock()
    assert(os.execute(("weft %s %s --size 64x64 --timeout 300 >/dev/null 2>&1"):format(command, path)))
    print(("%d KB, %s, weft %s: %.2f s"):format(#text // 1000, round, command, core.clock() - start))
  end
end
os.remove(path)
