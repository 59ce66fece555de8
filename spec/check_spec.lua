local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local PRELUDE = [==[
local weft, fx = require "weft", require "weft.fx"
local solid = weft.glsl "uniform float value = 1.0; vec4 shade(vec2 uv) { return vec4(value); }"
local copy = weft.glsl "uniform sampler2D source; vec4 shade(vec2 uv) { return texture(source, uv); }"
]==]

-- In a script, a comment such as `--> unbound, culled` lists what its line must draw, and nothing else may.
local function assert_marked(script, options)
  local folder <close> = kit.folder()
  local expected, actual, number = {}, {}, 0
  for line in (PRELUDE .. script):gmatch "[^\n]*" do
    number = number + 1
    for code in (line:match "%-%-> (.*)" or ""):gmatch "[%l-]+" do
      expected[#expected + 1] = number .. " " .. code
    end
  end
  local problems, words = weft.check(folder:write("graph.lua", PRELUDE .. script), options), {}
  for index, problem in ipairs(problems) do
    actual[index], words[index] = tostring(problem.line) .. " " .. problem.code, tostring(problem)
  end
  table.sort(expected)
  table.sort(actual)
  assert.same(expected, actual, table.concat(words, "\n"))
  return problems
end

local function built(body, header)
  return ("return weft.graph { %s build = function(g, p)\n%s\nend }"):format(header or "", body)
end

describe("weft.check", function()
  it("reports every independent mistake at its line, and nothing that follows from one", function()
    assert_marked(built(
      [==[
      local a = g:image("a", { fromat = "rgba8", mps = 2 }) --> unknown-key, unknown-key
      local b = g:image("b", { layers = -1, format = "rgb9" }) --> bad-value, bad-value
      local plate = g:input("plate", { file = "absent.png" }) --> missing-file
      local junk = g:input("junk", { file = "graph.lua" }) --> bad-file
      g:filter("one", { shader = solid, to = a:mip(1), bind = { value = p.levle } }) --> unknown-key
      g:filter("one", { shader = copy, bind = { source = b:layer(3) } }) --> duplicate-name
      local lost = g:filter("two", { shader = "absent.glsl", to = g:image "c" }) --> missing-file
      g:filter("three", { shader = copy, bind = { source = lost, extra = 1 } }) --> unknown-binding
      g:filter("four", { shader = copy }) --> unbound
      g:filter("five", { shader = copy, bind = { source = g:buffer("d", { bytes = 4 }) } }) --> type-mismatch
      g:filter("six", { shader = copy, bind = { source = g:image "e" } }) --> read-before-write
      g:filter("seven", { shader = copy, to = a, bind = { source = a } }) --> feedback
      g:filter("eight", { shader = solid, channel = "blit" }) --> channel
      g:filter("nine", { shader = solid, wait = g:event "never" }) --> deadlock
      g:filter("ten", { shader = weft.glsl "vec4 shade(vec2 uv) { return oops; }", bind = {} }) --> shader
      g:image("f", { size = { 100000, 1 } }) --> limit
      g:filter("eleven", { shader = solid, device = 0 }) --> bad-value
      g:output("out", fx.blur(g, plate, { sigma = "wide" })) --> bad-value
      g:output("other", junk, { bits = 7 }) --> bad-value
      local oops = nil + 1 --> script
    ]==],
      "params = { level = 1 },"
    ))
  end)

  it("goes on past a misspelt key in the header", function()
    assert_marked [==[
      return weft.graph { szie = { 4, 4 }, --> unknown-key
        build = function(g)
          g:output("out", g:filter("f", { shader = copy })) --> unbound
        end }
    ]==]
  end)

  it("reports a script that does not load, or gives nothing", function()
    assert_marked "return weft.graph { build = end } --> script"
    assert_marked "return weft.graph { build = function(g) end } --> no-output"
    assert.equal("missing-file", weft.check("absent.lua")[1].code)
  end)

  it("lets a script catch its own errors", function()
    assert_marked(built [[
      local ok, plate = pcall(g.input, g, "plate", { file = "absent.png" })
      g:output("out", ok and plate or g:filter("f", { shader = solid }))
    ]])
  end)

  it("reports the mistake of a loop once", function()
    assert_marked(built [[
      for index = 1, 30 do
        g:output("out" .. index, g:filter("f" .. index, { shader = copy })) --> unbound
      end
    ]])
  end)

  it("tries each thermal state, and with `all` each choice, and says which is at fault", function()
    local header = [[params = { cheap = false, mode = { default = "a", choices = { "a", "b" } } },]]
      .. [[thermal = { fair = { scale = 0.5 }, serious = { params = { cheap = true } }, critical = {} },]]
    local body = [[
      g:output("out", g:filter("f", { shader = p.cheap and copy or solid })) --> unbound
      g:output("other", g:filter("g", { shader = solid, format = p.mode == "b" and "x" or nil })) %s
    ]]
    local problems = assert_marked(built(body:format "", header))
    assert.same({ "serious" }, { problems[1].state, problems[1].params })
    problems = assert_marked(built(body:format "--> bad-value", header), { all = true })
    assert.same({ nil, { mode = "b" } }, { problems[2].state, problems[2].params })
  end)

  it("warns of wasted work", function()
    local problems = assert_marked([[
      return weft.graph {
        params = {
          spare = 1, --> unused
          later = 2,
        },
        build = function(g, p)
          g:image "idle" --> unused
          g:event "silent" --> unused
          local image = g:filter("first", { shader = solid }) --> overwritten
          g:filter("second", { shader = solid, to = image, bind = { value = function() return p.later end } })
          fx.bloom(g, image) --> culled
          for index = 1, 5 do
            local channel = index % 2 == 0 and "render" or "compute"
            image = g:filter("hop" .. index, { shader = copy, bind = { source = image }, channel = channel }) --> ping-pong
          end
          g:output("out", image)
        end,
      }
    ]])
    assert.equal("warning", problems[1].severity)
  end)

  it("warns of an input that nothing needs", function()
    local folder <close> = kit.folder()
    weft.pixels({ size = { 2, 2 } }):save(folder:file "plate.png")
    local body = 'g:input "plate" --> unused\ng:output("out", g:filter("f", { shader = solid }))'
    assert_marked(built(body), { inputs = { plate = folder:file "plate.png" } })
  end)

  it("stops a script that never ends, however it hides", function()
    for _, script in ipairs {
      "while true do end --> script",
      built(
        "while true do pcall(function() while true do end end) end --> script",
        "thermal = { fair = {} },"
      ),
      built "coroutine.wrap(function() while true do end end)() --> script",
    } do
      assert_marked(script, { timeout = 1 })
    end
  end)

  it("survives a shader that includes itself, and one that crashes the compiler", function()
    local folder <close> = kit.folder()
    local shaders = {
      folder:write("self.glsl", '#include "self.glsl"\nvec4 shade(vec2 uv) { return vec4(1); }'),
      folder:write("sum.glsl", "vec4 shade(vec2 uv) { return vec4(uv.x" .. ("+uv.y"):rep(100000) .. "); }"),
    }
    for _, shader in ipairs(shaders) do
      local problems = weft.check(kit.graph(function(g)
        g:output("out", g:filter("f", { shader = shader }))
      end))
      assert.same({ 1, "shader" }, { #problems, problems[1].code })
    end
  end)
end)

describe("weft check", function()
  local SCRIPT = PRELUDE
    .. built(
      'g:image "idle"\ng:output("out", g:filter("f", {\n\tshader = solid,\n\tbind = p.hot and { valeu = 1 } or nil,\n}))',
      "params = { hot = false },"
    )

  local function check(flags, script)
    local folder <close> = kit.folder()
    folder:write("graph.lua", script or SCRIPT)
    return folder:shell("VK_DRIVER_FILES=none VK_ICD_FILENAMES=none weft check " .. flags)
  end

  it("fails on errors, and on warnings only with --strict", function()
    assert.same({ 0, 1, 1, 1 }, { check ".", check ". --strict", check ". --all", (check ". absent.lua") })
  end)

  it("quotes the line, marks the culprit and names the trigger, with no colour in a pipe", function()
    local _, output = check "graph.lua --all"
    assert.matches('^graph.lua:6: error%[unknown%-binding%]: [^\n]*did you mean "value"%?\n', output)
    local excerpt =
      "    8 |  bind = p.hot and { valeu = 1 } or nil,\n      |                     ^~~~~\n      = with --set hot=true\n"
    assert.matches(excerpt, output, 1, true)
    assert.is_nil(output:find "\27")
  end)

  it("says the same of a script saved with CRLF and a byte order mark", function()
    assert.same({ check ". --all" }, { check(". --all", "\239\187\191" .. SCRIPT:gsub("\n", "\r\n")) })
  end)

  it("prints JSON for tools", function()
    local first = json.decode((select(2, check "graph.lua --json --set hot=on"))).diagnostics[1]
    assert.same(
      { "error", "unknown-binding", "graph.lua", 6 },
      { first.severity, first.code, first.file, first.line }
    )
    local _, clean = check(". --json", PRELUDE .. built 'g:output("out", g:filter("f", { shader = solid }))')
    assert.matches('"diagnostics":%s*%[%s*%]', clean)
  end)
end)
