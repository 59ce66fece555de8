local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local GRAPH = [==[
local weft = require "weft"
return weft.graph {
  size = { 8, 4 },
  params = { level = { default = 1, min = 0 }, stuck = false },
  build = function(g, p)
    local count = g:image "count"
    g:filter("count", {
      to = count,
      shader = "count.glsl",
      bind = { before = count.previous, level = p.level },
      wait = p.stuck and g:event("never", { external = true }) or nil,
    })
    g:filter("spare", { shader = "count.glsl", bind = { before = count, level = 0 } })
    g:output("color", count)
    g:output("words", g:buffer("words", { data = "weft" }))
  end,
}
]==]

local SHADER = [[
uniform sampler2D before;
uniform float level;
vec4 shade(vec2 uv) { return texture(before, uv) + level; }
]]

describe("the weft command", function()
  local folder

  local function red(name)
    return (weft.pixels(folder:file(name)):at(0, 0))
  end

  local function succeed(command)
    local status, output, errors = folder:shell(command)
    assert.equal(0, status, errors)
    return output
  end

  before_each(function()
    folder = kit.folder()
    folder:write("graph.lua", GRAPH)
    folder:write("count.glsl", SHADER)
  end)

  after_each(function()
    folder:__close()
  end)

  describe("run", function()
    it("renders one frame, and ends by itself", function()
      succeed "weft run . --out one.exr"
      assert.equal(1, red "one.exr")
    end)

    it("writes the last frame, or with #### every frame of the range", function()
      succeed "weft run . --frames 5 --set level=2 --size 3x2 --out last.exr --out words=words.bin"
      assert.same({ 10, 3 }, { red "last.exr", weft.pixels(folder:file "last.exr").width })
      assert.equal("weft", kit.read(folder:file "words.bin"))
      succeed "weft run graph.lua --frames 300-303 --shuffle 7 --out 'all/f.####.exr'"
      assert.same({ "f.0300.exr", "f.0301.exr", "f.0302.exr", "f.0303.exr" }, folder:list "all")
      for number = 300, 303 do
        assert.equal(number + 1, red(("all/f.%04d.exr"):format(number)))
      end
    end)

    it("writes stats that `weft plan` can plan with", function()
      succeed "weft run . --frames 9 --stats stats.json"
      local stats = json.decode(kit.read(folder:file "stats.json"))
      assert.same({ 9, 0, "nominal" }, { stats.frames, stats.rebuilds, stats.state })
      assert.is_true(stats.frame_ms.p99 >= stats.frame_ms.median and stats.cpu_ms.median > 0)
      local measured = kit.named(stats.passes, "count")
      assert.equal("render", measured.channel)
      local plan = json.decode(succeed "weft plan . --json --stats stats.json")
      assert.near(measured.gpu_ms, kit.named(plan.passes, "count").cost_ms, 1e-4)
    end)
  end)

  describe("plan", function()
    it("needs no driver, and says why a pass is culled", function()
      local output = succeed "VK_DRIVER_FILES=none VK_ICD_FILENAMES=none weft plan ."
      assert.matches("Critical path", output)
      assert.matches("Culled.*spare", output)
    end)

    it("has its documented keys as JSON", function()
      local plan = json.decode(succeed "weft plan . --json")
      local pass = kit.named(plan.passes, "count")
      assert.same(
        { 1, "filter", "render", 1, { "count.previous" }, { "count" } },
        { plan.format, pass.kind, pass.channel, pass.device, pass.reads, pass.writes }
      )
      assert.equal("spare", plan.culled[1].name)
      assert.is_table(plan.batches[1].waits_previous)
      assert.is_false(kit.named(plan.resources, "count").transient)
      assert.equal(0, plan.memory.transient_bytes)
    end)

    it("keeps names as text in DOT", function()
      folder:write("graph.lua", (GRAPH:gsub('"spare"', [['a"]; b -> c; \\']])))
      assert.matches([[a\"]; b -> c; \\]], succeed "weft plan . --dot", 1, true)
    end)
  end)

  it("lists devices, and sets up a stock Lua", function()
    assert.matches(weft.devices()[1].name, succeed "weft devices", 1, true)
    local script = [[print(#require "weft".plan(".").culled)]]
    local command =
      'unset LUA_PATH LUA_CPATH; eval "$(weft env)"; export LUA_PATH="$LUA_PATH%s"; lua5.4 -e \'%s\''
    assert.equal("1\n", succeed(command:format(os.getenv "LUA_PATH":gsub("^[^;]*;[^;]*;", ""), script)))
  end)

  it("has help for every command", function()
    for command in succeed("weft --help"):match("Commands:(.-)\n\n"):gmatch "\n   (%l+)" do
      assert.matches("Usage: weft " .. command, succeed(("weft %s --help"):format(command)))
    end
  end)

  it("exits with 1 for the graph's faults, 2 for usage and 3 for the system's", function()
    folder:write("broken/graph.lua", GRAPH)
    folder:write("broken/count.glsl", (SHADER:gsub("level;\nvec4", "level\nvec4")))
    local cases = {
      { "weft run missing.lua", 1, "error%[missing%-file%]" },
      { "weft run broken", 1, "^broken/count.glsl:%d: error%[shader%]" },
      { "weft run . --set levle=1", 1, 'error%[unknown%-key%].*"level"' },
      { "weft run . --set level=-1", 1, "error%[bad%-value%]" },
      { "weft run . --size 99999x1", 1, "graph.lua:6: error%[limit%]" },
      { "weft run . --out a.docx", 1, "error%[unsupported%]" },
      { "weft run . --frames 5-2", 2, "%-%-frames" },
      { "weft run . --sise 2x2", 2, "%-%-size" },
      { "weft walk", 2, "walk" },
      { "weft run . --set stuck=true --timeout 0.2", 3, 'graph.lua:7: error%[timeout%]: pass "count"' },
      { "weft run . --device 99", 3, "error%[device%]" },
      { "VK_DRIVER_FILES=none VK_ICD_FILENAMES=none weft run .", 3, "error%[device%]" },
      { "weft run . --out graph.lua/a.png", 3, "error%[io%]" },
    }
    for _, case in ipairs(cases) do
      local status, _, errors = folder:shell(case[1])
      assert.equal(case[2], status, case[1] .. ": " .. errors)
      assert.matches(case[3], errors)
      assert.is_nil(errors:find "traceback")
    end
    assert.same({ "broken", "count.glsl", "graph.lua" }, folder:list())
  end)
end)
