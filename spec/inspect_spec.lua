local Browser = require "spec.browser"
local findings = require "weft.inspect.findings"
local json = require "dkjson"
local kit = require "spec.kit"

local ODD_NAME = [[<img src=x onerror="document.title='owned'"></script><!--]]

local GRAPH = ([==[
local weft = require "weft"
local function paint(type, value)
  return weft.glsl(("uniform float level = 1.0; %%s shade(vec2 uv) { return %%s(%%s); }"):format(type, type, value))
end
return weft.graph {
  name = "<b>demo",
  size = { 64, 32 },
  params = { extra = true },
  thermal = { serious = { scale = 0.5, params = { extra = false } } },
  build = function(g, p)
    local done = g:event "done"
    local bright = g:filter("bright", { shader = paint("vec4", "level * float(weft_pixel.x), 0, 0, 1"),
      bind = { level = 2 }, signal = done })
    g:filter("unused", { shader = paint("vec4", 0) })
    local depth = g:image("depth", { format = "d32f" })
    g:render("solid", { fragment = weft.glsl "in vec2 uv; void main() { gl_FragDepth = 0.5 + 0.1 * uv.x; }", depth = depth })
    g:group("kinds", function()
      g:output("ids", g:filter("ids", { shader = paint("uvec4", "weft_pixel.x / 32 * 7"), format = "r32ui", wait = done }))
      g:output("nan", g:filter("nan", { shader = paint("vec4", "uv.x < 0.5 ? uintBitsToFloat(0x7fc00000u) : 0.0") }))
    end)
    local copy = weft.glsl "uniform sampler2D a, b; vec4 shade(vec2 uv) { return 0.0 * texture(a, uv) + texture(b, uv); }"
    local last = g:filter(%q, { shader = copy, bind = { a = bright, b = depth }, channel = "compute",
      wait = g:event("go", { external = true }) })
    g:filter("overwrite", { shader = paint("vec4", 1), to = bright })
    g:output("color", p.extra and g:filter("extra", { shader = copy, bind = { a = last, b = bright } }) or last)
  end,
}
]==]):format(ODD_NAME)

describe("weft inspect", function()
  local folder, report

  local function inspect(words)
    local status, _, errors = folder:shell(words)
    assert.equal(0, status, errors)
    return json.decode(kit.read(folder:file "report.html"):match 'type="application/json">(.-)</script>')
  end

  lazy_setup(function()
    folder = kit.folder()
    folder:write("graph.lua", GRAPH)
  end)

  lazy_teardown(function()
    folder:__close()
  end)

  it("gives the graph and memory of every state with no GPU", function()
    report = inspect "VK_ICD_FILENAMES=none VK_DRIVER_FILES=none weft inspect . --no-run"
    local nominal, serious = table.unpack(report.states)
    assert.same({ "nominal", "serious" }, { nominal.name, serious.name })
    assert.is_nil(nominal.measured)
    local kinds = {}
    for _, edge in ipairs(nominal.edges) do
      kinds[edge.from .. " > " .. edge.to] = edge.kind
    end
    assert.same(
      { "event", "data", "order" },
      { kinds["bright > kinds/ids"], kinds["solid > " .. ODD_NAME], kinds[ODD_NAME .. " > overwrite"] }
    )
    local bright = kit.named(nominal.passes, "bright")
    assert.same(
      { 12, { 64, 32, 1 }, { { name = "level", value = "2" } } },
      { bright.line, bright.size, bright.binds }
    )
    assert.equal(1, kit.named(nominal.passes, "solid").draws)
    assert.matches('drops.*"extra"', serious.findings[1].text)
  end)

  it("measures each pass, and pictures what it wrote before anything overwrote it", function()
    report = inspect "weft inspect . --frames 3"
    local passes = report.states[1].passes
    local bright, nan = kit.named(passes, "bright"), kit.named(passes, "kinds/nan")
    assert.is_true(bright.ms > 0 and bright.span[2] <= kit.named(passes, ODD_NAME).span[1] + 1e-3)
    assert.same({ 0, 2 * 63 }, { bright.thumbnails[1].low, bright.thumbnails[1].high })
    assert.equal(32 * 32, nan.thumbnails[1].non_finite)
    assert.equal("kinds/nan", report.states[1].findings[1].pass)
    folder:write("atlas", report.states[1].atlas:match ",(.*)")
    folder:shell "base64 -d atlas >atlas.jpg"
    local atlas = require("weft").pixels(folder:file "atlas.jpg", { space = "raw" })
    local function assert_shows(colour, name, x)
      local box = kit.named(passes, name).thumbnails[1].box
      kit.assert_pixel(colour, atlas, box[1] + x, box[2] + 8, 0.06)
    end
    assert_shows({ 1, 0, 1 }, "kinds/nan", 8)
    assert_shows({ 0, 0, 0 }, "kinds/nan", 56)
    assert_shows({ 8 / 63, 8 / 63 }, "solid", 8)
    assert_shows({ 56 / 63, 56 / 63 }, "solid", 56)
    assert_shows({ 0, 0, 0 }, "kinds/ids", 8)
  end)

  it("puts an idle channel, uneven pacing and preemption into words", function()
    local function pass(name, channel, from, to, after)
      return {
        name = name,
        channel = channel,
        span = { from, to },
        ms = to - from,
        after = { after },
        thumbnails = {},
      }
    end
    local state = {
      fps = 60,
      frame_ms = 10,
      passes = { pass("a", "render", 0, 1), pass("b", "compute", 1, 8, "a"), pass("c", "render", 8, 10, "b") },
      measured = {
        frames = 50,
        missed = 4,
        uneven = 0,
        slowest_ms = 10,
        preempted_ms = 9,
        longest_preempted_ms = 3,
      },
    }
    local words = json.encode(findings(state))
    for _, pattern in ipairs {
      "4 came late",
      "preempted for 9 ms",
      'slowest pass is \\"b\\": 7 ms, 70%%',
      'render channel is idle for 7 ms, while \\"c\\" waits for \\"b',
    } do
      assert.matches(pattern, words)
    end
  end)

  it("makes a page that selects, folds, searches and switches, offline and with no error", function()
    if not Browser.present then
      return pending "needs chromium-driver and curl"
    end
    inspect "weft inspect . --frames 2"
    local page <close> = Browser.open()
    page:visit(folder:file "report.html")
    page:act("#fit", "click")
    page:act('#graph [data-pass="bright"]', "click")
    assert.equal("bright", page:text "#details h2")
    for _, view in ipairs { "#graph .node", "#timeline .bar", "#memory .bar" } do
      assert.equal(1, page:count(view .. '.selected[data-pass="bright"]'), view)
    end
    assert.equal(1, page:count "#details figure")
    page:act("#unfold", "click")
    page:act('#graph [data-pass="unused"]', "click")
    assert.matches("culled", page:text "#details dl")
    assert.equal(1, page:count '#graph [data-pass="kinds/ids"]')
    page:act('#graph [data-fold="kinds/"]', "click")
    assert.equal(0, page:count '#graph [data-pass="kinds/ids"]')
    page:act("#search", "value", { text = "IDS\u{E007}" })
    assert.equal(1, page:count '#graph .found.selected[data-pass="kinds/ids"]')
    page:act("#search", "clear")
    page:act("#search", "value", { text = "onerror\u{E007}" })
    assert.equal(ODD_NAME, page:text "#details h2")
    assert.same({ "<b>demo - Weft", 0 }, { page:evaluate "document.title", page:count "img, b" })
    assert.equal(1, page:count '#graph [data-pass="extra"]')
    page:act('[data-state="serious"]', "click")
    assert.equal(0, page:count '#graph [data-pass="extra"]')
    assert.matches("50%% scale", page:text "#findings")
    assert.same({}, page:console())
    assert.equal(1, #page:requests())
  end)
end)

describe("fused filters", function()
  local CHAIN = [==[
local weft = require "weft"
local add = weft.glsl "uniform sampler2D a, b; vec4 shade(vec2 uv) { return texture(a, uv) + texture(b, uv); }"
return weft.graph {
  size = { 8, 8 },
  thermal = { serious = { scale = 0.5 } },
  build = function(g)
    local function paint(name, to)
      return g:filter(name, { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(1); }", channel = "render", to = to })
    end
    local function sum(name, a, b)
      return g:filter(name, { shader = add, bind = { a = a, b = b } })
    end
    local one, other = paint "one", paint "other"
    local two = sum("two", one, one)
    g:output("color", sum("five", sum("three", two, other), two))
    g:output("again", paint("repaint", one))
  end,
}
]==]
  local folder

  local function output_of(words)
    local status, output, errors = folder:shell(words)
    assert.equal(0, status, errors)
    return output
  end

  local function states_of(flags)
    output_of("weft inspect . " .. flags)
    return json.decode(kit.read(folder:file "report.html"):match 'type="application/json">(.-)</script>').states
  end

  local function edges_of(state)
    local kinds = {}
    for _, edge in ipairs(state.edges) do
      kinds[edge.from .. " > " .. edge.to] = edge.kind == "data" and edge.label or nil
    end
    return kinds
  end

  lazy_setup(function()
    folder = kit.folder()
    folder:write("graph.lua", CHAIN)
  end)

  lazy_teardown(function()
    folder:__close()
  end)

  it("are running work in the report, with the edges that were written", function()
    local nominal, serious = table.unpack(states_of "--frames 1")
    for name, value in pairs { two = 2, three = 3 } do
      local pass = kit.named(nominal.passes, name)
      assert.same({ "five", "render", value }, { pass.fused_into, pass.channel, pass.thumbnails[1].high })
      assert.is_nil(pass.culled)
    end
    assert.same({ "two", "three" }, kit.named(nominal.passes, "five").reads)
    assert.same(edges_of(states_of("--no-run --serial")[1]), edges_of(nominal))
    assert.equal("three", edges_of(nominal)["three > five"])
    local overwritten = {}
    for _, edge in ipairs(nominal.edges) do
      overwritten[edge.from] = edge.to == "repaint" or overwritten[edge.from]
    end
    assert.is_true(overwritten.two and not overwritten.five)
    assert.not_matches("culled", json.encode(nominal.findings))
    assert.matches("drops no pass", serious.findings[1].text)
  end)

  it("select the pass that does their work on the page", function()
    if not Browser.present then
      return pending "needs chromium-driver and curl"
    end
    states_of "--no-run"
    local page <close> = Browser.open()
    page:visit(folder:file "report.html")
    page:act("#fit", "click")
    page:act('#graph [data-pass="two"]', "click")
    assert.matches("fused into five", page:text '#graph .node.render[data-pass="two"]')
    assert.equal(1, page:count '#timeline .bar.selected[data-pass="five"]')
    assert.same({ 0, {} }, { page:count "#graph .culled", page:console() })
  end)

  it("are not called culled by weft plan", function()
    local words, dot = output_of "weft plan .", output_of "weft plan . --dot"
    assert.matches('Fused\n  two .* fused into "five"', words)
    assert.not_matches("[Cc]ulled", words .. dot)
    local function node(label)
      return dot:match('(%w+) %[[^\n]*label="' .. label)
    end
    assert.matches(node [[three\nfused]] .. " -> " .. node [[three\nnever]], dot, 1, true)
    assert.matches(node [[three\nnever]] .. " -> " .. node [[five\nrender]], dot, 1, true)
  end)

  it("are called fused in a snapshot, and still match one that calls them culled", function()
    require "weft.spec"
    local golden = require "weft.spec.golden"
    local graph, path = folder:file "graph.lua", folder:file "plan.txt"
    golden.update = true
    local written = pcall(assert.matches_snapshot, graph, path)
    golden.update = false
    local older, count = kit.read(path):gsub("\nfused ", "\nculled ")
    assert.same({ true, 2 }, { written, count })
    folder:write("plan.txt", older)
    assert.matches_snapshot(graph, path)
  end)
end)
