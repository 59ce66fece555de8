-- A host's locale changes nothing that Weft writes or reads. Each host is a process of its own.
local kit = require "spec.kit"

-- A comma for the point and its own order of words; and with that, a dotless i and letters above ASCII.
local LOCALES = { "de_DE.UTF-8", "tr_TR.ISO-8859-9" }

local FILES = {
  ["tint.fs"] = [[/*{ "INPUTS": [ { "NAME": "amount", "TYPE": "float", "DEFAULT": 0.62, "MIN": 0.5, "MAX": 1.5 } ],
    "PASSES": [ { "TARGET": "small", "WIDTH": "$WIDTH * 0.5" }, {} ] }*/
    void main() { gl_FragColor = vec4(amount, IMG_SIZE(small).x, 0.0, 1.0); }]],
  ["gain.hook"] = "//!PARAM gain\n//!TYPE CONSTANT float\n//!MINIMUM 0.25\n0.75\n\n"
    .. "//!HOOK MAIN\n//!bind HOOKED\n//!WHEN gain 0.5 >\nvec4 hook() { return vec4(gain); }\n",
  ["half.cube"] = "lut_1d_size 2\nDOMAIN_MAX 2.5 2.5 2.5\n0.0 0.0 0.0\n1.25 1.25 1.25\n",
  ["host.lua"] = [=[
    local name = ...
    assert(os.setlocale(name))
    local fx, weft = require "weft.fx", require "weft"
    local function say(label, text)
      io.write(label, " ", text, "\n")
    end
    local function red(label, graph, options)
      local run <close> = weft.run(type(graph) == "function" and weft.graph { build = graph } or graph, options)
      run:step()
      say(label, ("%d/100"):format(math.floor(100 * run:read("color"):at(0, 0) + 0.5)))
    end
    local small = { size = { 4, 4 } }
    local function filter(options)
      return function(g) g:output("color", g:filter("f", options)) end
    end
    local function solid(g, value)
      return g:filter("solid", { shader = weft.glsl(("vec4 shade(vec2 uv) { return vec4(%.2f); }"):format(value)) })
    end
    local function looked_up(options)
      return function(g) g:output("color", fx.lut(g, solid(g, 1), g:input("look", { file = "half.cube" }), options)) end
    end
    local defined = weft.glsl "vec4 shade(vec2 uv) { float k = (K); return vec4(k); }"
    local bound = weft.glsl "uniform float k; vec4 shade(vec2 uv) { return vec4(k); }"

    red("defines", filter { defines = { K = 0.25 }, shader = defined }, small)
    red("specialize", filter { bind = { k = 0.25 }, specialize = "k", shader = bound }, small)
    red("script", function(g) g:output("color", solid(g, 0.5)) end, small)
    red("isf", "tint.fs", small)
    red("mpv", "gain.hook", small)
    red("cube", looked_up {}, small)
    red("gamut", looked_up { space = "acescg" }, small)
    red("min", function(g) g:output("color", fx.reduce(g, solid(g, 0.75), { mode = "min" })) end, small)

    local handled
    local graph = weft.graph { size = { 16, 16 }, params = { a = 1, B = 2, c = 3 }, build = function(g)
      g:output("color", solid(g, 0.25))
      g:filter("told", { shader = bound, bind = { k = 1 }, on_complete = function() handled = tostring(0.5) end })
    end }
    local run <close> = weft.run(graph, { trace = true, outputs = { color = name .. ".y4m" } })
    run:render()
    run:save_trace(name .. ".json")
    red("video", function(g) g:output("color", g:input("film", { file = name .. ".y4m" })) end)
    say("order", select(2, pcall(run.set, run, "unknown", 1)).message)
    io.stderr:write(handled, " ", tostring(0.5))
  ]=],
}

local EXPECTED = [[
defines 25/100
specialize 25/100
script 50/100
isf 62/100
mpv 75/100
cube 50/100
gamut 50/100
min 75/100
video 25/100
order the graph has no parameter "unknown"; choose from B, a, c
]]

describe("a host's locale", function()
  local folder

  lazy_setup(function()
    folder = kit.folder()
    for name, text in pairs(FILES) do
      folder:write(name, text)
    end
    for _, name in ipairs(LOCALES) do
      local language, charset = name:match "^(.*)%.(.*)$"
      local status, _, errors = folder:shell(("localedef -i %s -f %s ./%s"):format(language, charset, name))
      assert.equal(0, status, "localedef needs the package locales: " .. errors)
    end
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  for _, name in ipairs(LOCALES) do
    it(
      "changes no pixel, order or trace as " .. name .. ", and is left to the host and its handlers",
      function()
        local status, output, errors = folder:shell('LOCPATH="$PWD" lua5.4 host.lua ' .. name)
        assert.same({ 0, EXPECTED, "0,5 0,5" }, { status, output, errors })
        local trace, _, problem = require("dkjson").decode(kit.read(folder:file(name .. ".json")))
        assert.is_nil(problem)
        assert.is_number(kit.named(trace.traceEvents, "script").dur)
      end
    )
  end

  it("changes no command's output when a graph's script sets it", function()
    folder:write(
      "graph.lua",
      [[assert(os.setlocale(os.getenv "WANTED"))
        local weft = require "weft"
        return weft.graph { size = { 64, 64 }, params = { level = 0.5 }, build = function(g, p)
          g:output("color", g:filter("f", { defines = { K = p.level }, shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(K); }" }))
        end }]]
    )
    for _, command in ipairs {
      "plan . --set level=0.25",
      "plan . --json",
      "plan . --dot",
      "farm . --frames 0-1 -o '#.png' --headroom 1.5 --print",
      "inspect . --no-run -o page.html 2>/dev/null && grep -o '[0-9][0-9.,]* ms' page.html | sort",
    } do
      local function under(name)
        return { folder:shell(('LOCPATH="$PWD" WANTED=%s weft %s'):format(name, command)) }
      end
      local plain = under "C"
      assert.matches("%d%.%d", plain[2])
      assert.same(plain, under(LOCALES[1]), command)
    end
  end)
end)
