-- Expected pixels come from ocioconvert, on its exact path, or from a formula.
local fx = require "weft.fx"
local kit = require "spec.kit"
local sources = require "weft.base.sources"
local weft = require "weft"

local CONFIG = [[
ocio_profile_version: 2
environment: { SHOT: sh010 }
search_path: luts
roles: { default: linear, scene_linear: linear }
displays:
  monitor:
    - !<View> { name: graded, colorspace: video, looks: shot }
    - !<View> { name: film, view_transform: aces, display_colorspace: srgb }
  projector:
    - !<View> { name: print, colorspace: print }
looks:
  - !<Look> { name: shot, process_space: log, transform: !<FileTransform> { src: $SHOT.cc } }
  - !<Look> { name: warm, process_space: linear, transform: !<CDLTransform> { slope: [1.2, 1, 0.7] } }
view_transforms:
  - !<ViewTransform>
    name: aces
    from_scene_reference: !<BuiltinTransform> { style: ACES-OUTPUT - ACES2065-1_to_CIE-XYZ-D65 - SDR-VIDEO_1.0 }
display_colorspaces:
  - !<ColorSpace>
    name: srgb
    from_display_reference: !<BuiltinTransform> { style: DISPLAY - CIE-XYZ-D65_to_sRGB }
colorspaces:
  - !<ColorSpace> { name: linear }
  - !<ColorSpace>
    name: log
    aliases: [camera]
    to_scene_reference: !<BuiltinTransform> { style: ARRI_ALEXA-LOGC-EI800-AWG_to_ACES2065-1 }
  - !<ColorSpace>
    name: video
    from_scene_reference: !<ExponentWithLinearTransform> { gamma: 2.4, offset: 0.055, direction: inverse }
  - !<ColorSpace>
    name: print
    from_scene_reference: !<GroupTransform>
      children:
        - !<FileTransform> { src: long.spi1d, direction: inverse }
        - !<FileTransform> { src: twist.cube, interpolation: tetrahedral }
  - !<ColorSpace>
    name: warmed
    from_scene_reference: !<LookTransform> { src: linear, dst: video, looks: "warm, -shot" }
  - !<ColorSpace>
    name: broken
    from_scene_reference: !<FileTransform> { src: absent.cube }
  - !<ColorSpace>
    name: circular
    from_scene_reference: !<ColorSpaceTransform> { src: linear, dst: circular }
]]

local function correction(id, slope, power, saturation)
  return ([[<ColorCorrection id="%s">
  <SOPNode><Slope>%s</Slope><Offset>0 0 0</Offset><Power>%s</Power></SOPNode>
  <SatNode><Saturation>%s</Saturation></SatNode>
</ColorCorrection>
]]):format(id, slope, power or "1 1 1", saturation or 1)
end

local function rows(count, values)
  local lines = {}
  for index = 0, count - 1 do
    lines[index + 1] = ("%.9g %.9g %.9g\n"):format(values(index))
  end
  return table.concat(lines)
end

local function cube(size, values)
  return ("LUT_3D_SIZE %d\n"):format(size)
    .. rows(size ^ 3, function(index)
      return values(
        index % size / (size - 1),
        index // size % size / (size - 1),
        index // size ^ 2 / (size - 1)
      )
    end)
end

local function ctf(body)
  return '<?xml version="1.0"?>\n<ProcessList version="2" id="a">\n' .. body .. "\n</ProcessList>\n"
end

local function ctf_curves(attributes, count, values)
  local text = '<LUT1D inBitDepth="32f" outBitDepth="32f" %s><Array dim="%d 3">\n%s</Array></LUT1D>'
  return ctf(text:format(attributes, count, rows(count, values)))
end

local function half_value(bits)
  local exponent, mantissa = math.min(bits >> 10 & 31, 30), bits & 1023
  local size = exponent == 0 and mantissa * 2 ^ -24 or (1024 + mantissa) * 2 ^ (exponent - 25)
  return bits < 0x8000 and size or -size
end

local function write_luts(folder)
  folder:write("config.ocio", CONFIG)
  folder:write("luts/sh010.cc", correction("a", "1.1 1 0.9", "1.2 1 0.9", 0.8))
  folder:write("luts/20.cc", correction("b", "0.8 1 1.1"))
  folder:write(
    "luts/twist.cube",
    cube(5, function(r, g, b)
      return 0.8 * r ^ 2 + 0.2 * g * b, 0.7 * g + 0.3 * r * b, 0.9 * b ^ 1.5 + 0.1 * r
    end)
  )
  folder:write(
    "luts/clipping.cube",
    cube(7, function(r, g, b)
      return math.max(1.3 * r - 0.3 * g, 0), math.min(1.2 * g + 0.1 * b, 1), 0.5 * (b + b * r)
    end)
  )
  local long = rows(10000, function(index)
    local x = index / 9999
    return 20 * x ^ 3 + x - 0.1, math.min(math.max(3 * x - 1, 0), 1), 1 - x + 0.1 * math.sin(20 * x)
  end)
  folder:write("luts/long.spi1d", "Version 1\nFrom 0 1\nLength 10000\nComponents 3\n{\n" .. long .. "}\n")
  folder:write(
    "luts/half.ctf",
    ctf_curves('halfDomain="true"', 65536, function(bits)
      local x = half_value(bits)
      return x / (math.abs(x) + 0.01) ^ 0.5, 2 * x + 0.1, math.min(3 * x, 2)
    end)
  )
  folder:write(
    "luts/hue.ctf",
    ctf_curves('hueAdjust="dw3"', 9, function(index)
      return (index / 8) ^ 2, (index / 8) ^ 2, (index / 8) ^ 2
    end)
  )
  folder:write(
    "luts/alpha.ctf",
    ctf [[<Matrix inBitDepth="32f" outBitDepth="32f">
      <Array dim="4 4">1 0 0 0.5  0 1 0 0  0 0 1 0  0.2 0 0 0.5</Array></Matrix>]]
  )
end

local function gain(by)
  return ("LUT_1D_SIZE 2\n0 0 0\n%g %g %g\n"):format(by, by, by)
end

local has_module = package.searchpath("weft.ocio", package.cpath)

describe("fx.ocio", function()
  if not has_module then
    return pending "this build has no OpenColorIO"
  end
  local folder, config

  -- Rows of colours within 0 to 1, around that, very dark and bright, and on a LUT's edges.
  local noise = kit.noise({ 32, 4 }, 5)
  local colours = weft.pixels {
    size = { 32, 4 },
    fill = function(x, y)
      local r, g, b, a = noise:at(x, y)
      local light = 2 ^ (x * 0.7 - 19)
      return table.unpack(({
        { r, g, b, a },
        { 1.6 * r - 0.3, 1.6 * g - 0.3, 1.6 * b - 0.3, a },
        { light * r, light * g, light * b, 1 },
        { x % 3 / 2, x // 3 % 3 / 2, x // 9 % 3 / 2, 0 },
      })[y + 1])
    end,
  }

  setup(function()
    folder = kit.folder()
    config = folder:file "config.ocio"
    write_luts(folder)
    colours:save(folder:file "in.exr", { bits = 32 })
  end)

  teardown(function()
    local _ <close> = folder
  end)

  local function graph_of(options, pixels)
    pixels = pixels or colours
    return kit.graph(function(g)
      g:output("out", fx.ocio(g, g:image("in", { data = pixels }), options))
    end, { size = { pixels.width, pixels.height } })
  end

  local function result(options, pixels)
    local run <close> = weft.run(graph_of(options, pixels))
    run:step()
    return run:read "out"
  end

  local function flat(...)
    local colour = { ... }
    return weft.pixels {
      size = { 1, 1 },
      fill = function()
        return table.unpack(colour)
      end,
    }
  end

  local function converted(arguments, environment)
    local command = "env OCIO=config.ocio OCIO_OPTIMIZATION_FLAGS=0 %s ocioconvert %s"
    local status, output, errors = folder:shell(command:format(environment or "", arguments))
    assert.equal(0, status, output .. errors)
    return weft.pixels(folder:file "out.exr", { space = "raw" })
  end

  local function assert_close(expected, actual)
    for y = 0, expected.height - 1 do
      for x = 0, expected.width - 1 do
        local r, g, b, a = expected:at(x, y)
        local scale = math.max(1, math.abs(r), math.abs(g), math.abs(b))
        kit.assert_pixel({ r, g, b, a }, actual, x, y, 1e-4 * scale)
      end
    end
  end

  local function problem_of(options)
    local problems = weft.check(graph_of(options))
    assert.equal(1, #problems)
    return problems[1]
  end

  describe("is within 1e-4 of ocioconvert", function()
    for _, case in ipairs {
      { "from an alias to a role", { from = "Camera", to = "scene_linear" }, "in.exr log out.exr linear" },
      { "on the default view, with its look", { from = "log" }, "--view in.exr log out.exr monitor graded" },
      {
        "through the ACES output transform",
        { from = "linear", view = "film" },
        "--view in.exr linear out.exr monitor film",
      },
      {
        "on a display whose view has several LUTs",
        { from = "linear", display = "projector" },
        "--view in.exr linear out.exr projector print",
      },
      {
        "back from a view",
        { from = "linear", display = "projector", inverse = true },
        "in.exr print out.exr linear",
      },
      {
        "through looks, one of them backwards",
        { from = "linear", to = "video", looks = { "warm", "-shot" } },
        "in.exr linear out.exr warmed",
      },
      {
        "with other looks than the view's",
        { from = "linear", looks = "warm, -shot" },
        "in.exr linear out.exr warmed",
      },
      {
        "with a shot's own context",
        { from = "log", context = { SHOT = 20 } },
        "--view in.exr log out.exr monitor graded",
        "SHOT=20",
      },
    } do
      it(case[1], function()
        case[2].config = config
        assert_close(converted(case[3], case[4]), result(case[2]))
      end)
    end

    for _, name in ipairs {
      "sh010.cc",
      "twist.cube",
      "clipping.cube",
      "long.spi1d",
      "half.ctf",
      "hue.ctf",
      "alpha.ctf",
    } do
      it("through " .. name .. ", and back", function()
        local file = folder:file("luts/" .. name)
        assert_close(converted(("--lut luts/%s in.exr out.exr"):format(name)), result { file = file })
        local backwards =
          "  - !<ColorSpace> { name: back, to_scene_reference: !<FileTransform> { src: %s } }\n"
        folder:write("back.ocio", CONFIG .. backwards:format(name))
        assert_close(
          converted("in.exr linear out.exr back", "OCIO=back.ocio"),
          result { file = file, inverse = true }
        )
      end)
    end
  end)

  it("interpolates a cube by tetrahedra, or trilinearly", function()
    local file = folder:write(
      "corner.cube",
      cube(2, function(r, g, b)
        return r * g * b, r * g, b
      end)
    )
    local colour = flat(0.6, 0.5, 0.2)
    kit.assert_pixel({ 0.2, 0.5, 0.2 }, result({ file = file }, colour), 0, 0, 1e-6)
    kit.assert_pixel(
      { 0.06, 0.3, 0.2 },
      result({ file = file, interpolation = "linear" }, colour),
      0,
      0,
      1e-6
    )
  end)

  it("takes a NaN as 0 in a LUT, and an infinity as one of its ends", function()
    local odd = flat(0 / 0, math.huge, -math.huge, 0.5)
    kit.assert_pixel({ 0, 2, 0, 0.5 }, result({ file = folder:write("odd.cube", gain(2)) }, odd), 0, 0)
    kit.assert_pixel({ 0, 0.7, 0, 0.5 }, result({ file = folder:file "luts/twist.cube" }, odd), 0, 0, 1e-6)
  end)

  it("divides premultiplied colours by alpha first, if told that they are", function()
    local options = { file = folder:write("square.cc", correction("a", "1 1 1", "2 2 2")) }
    kit.assert_pixel({ 0.04, 0.04, 0.04, 0.5 }, result(options, flat(0.2, 0.2, 0.2, 0.5)), 0, 0, 1e-6)
    options.alpha = "premultiplied"
    kit.assert_pixel({ 0.08, 0.08, 0.08, 0.5 }, result(options, flat(0.2, 0.2, 0.2, 0.5)), 0, 0, 1e-6)
    kit.assert_pixel({ 0.04, 0.04, 0.04, 0 }, result(options, flat(0.2, 0.2, 0.2, 0)), 0, 0, 1e-6)
  end)

  it("gives floats, unless asked for halves", function()
    local file = folder:file "luts/20.cc"
    assert.equal("rgba32f", result({ file = file }).format)
    assert.equal("rgba16f", result({ file = file, format = "rgba16f" }).format)
  end)

  it("takes a file's only correction, or one by its id or its place", function()
    local one = "<ColorDecisionList><ColorDecision>%s</ColorDecision></ColorDecisionList>"
    local two = "<ColorCorrectionCollection>%s%s</ColorCorrectionCollection>"
    local day, night = correction("day", "2 2 2"), correction("night", "0.5 0.5 0.5")
    local list, collection =
      folder:write("one.CDL", one:format(day)), folder:write("two.ccc", two:format(day, night))
    local grey = flat(0.25, 0.25, 0.25)
    assert.near(0.5, result({ file = list }, grey):at(0, 0), 1e-6)
    assert.near(0.125, result({ file = collection, id = "night" }, grey):at(0, 0), 1e-6)
    assert.near(0.5, result({ file = collection, id = 0 }, grey):at(0, 0), 1e-6)
    assert.matches("day, night", problem_of({ file = collection }).message)
    assert.matches('did you mean "night"', problem_of({ file = collection, id = "nigt" }).message)
  end)

  it("reads a LUT as Windows saves it, whatever is in its name", function()
    local file = folder:write("100% $HOME #1.CUBE", "\239\187\191" .. gain(2):gsub("\n", "\r\n"))
    assert.near(0.5, result({ file = file }, flat(0.25, 0.25, 0.25)):at(0, 0), 1e-6)
  end)

  it("finds a file by a context's variables, and on a config's search path", function()
    local grey = flat(0.5, 0.5, 0.5)
    local context = { SHOT = "20" }
    assert.near(0.4, result({ file = folder:file "luts/${SHOT}.cc", context = context }, grey):at(0, 0), 1e-6)
    assert.near(0.4, result({ file = "20.cc", config = config }, grey):at(0, 0), 1e-6)
  end)

  it("takes $OCIO and the environment's variables, and finds files beside the script", function()
    folder:write("shot/double.cube", gain(2))
    folder:write(
      "shot/graph.lua",
      [[local fx = require "weft.fx"
      return require("weft").graph { build = function(g)
        local image = fx.ocio(g, g:input("in", { space = "raw" }), { from = "log" })
        g:output("color", fx.ocio(g, image, { file = "double.cube", inverse = true, name = "halve" }))
      end }]]
    )
    local status, _, errors =
      folder:shell "OCIO=config.ocio SHOT=20 weft run shot/graph.lua --in in=in.exr -o ran.exr"
    assert.equal(0, status, errors)
    local shown = converted("--view in.exr log out.exr monitor graded", "SHOT=20")
    local ran = weft.pixels(folder:file "ran.exr")
    for x = 0, shown.width - 1 do
      assert.near(math.min(math.max(shown:at(x, 0), 0), 2) / 2, ran:at(x, 0), 1e-4)
    end
    status, _, errors = folder:shell "OCIO= weft check shot/graph.lua --in in=in.exr 1>&2"
    assert.not_equal(0, status)
    assert.matches("graph.lua:3.*%$OCIO", errors)
  end)

  describe("names the mistake, at the user's line, of", function()
    for _, case in ipairs {
      { "a misspelt space", { from = "linaer", to = "log" }, "bad-value", 'did you mean "linear"' },
      { "an unknown space", { from = "log", to = "Rec.709" }, "bad-value", "linear, log, video" },
      { "a display", { from = "log", display = "television" }, "bad-value", "monitor, projector" },
      { "another display's view", { from = "log", view = "print" }, "bad-value", "graded, film" },
      { "a look", { from = "log", looks = "+shot, -wram" }, "bad-value", 'did you mean "warm"' },
      { "a LUT that a config lacks", { from = "log", to = "broken" }, "missing-file", "absent.cube" },
      { "a shot with no grade", { from = "log", context = { SHOT = "sh9" } }, "missing-file", "sh9.cc" },
      { "a space that needs itself", { from = "log", to = "circular" }, "bad-file", '"circular"' },
      { "a missing config", { from = "log", config = "absent.ocio" }, "missing-file", "absent.ocio" },
      { "a missing LUT", { file = "absent.clf" }, "missing-file", "absent.clf" },
      { "a file that is no LUT", { file = "../in.exr" }, "bad-file", "in.exr" },
      { "an id for a LUT", { file = "twist.cube", id = "a" }, "bad-value", "twist.cube" },
      { "both a space and a view", { from = "log", to = "video", view = "film" }, "bad-value", '"view"' },
      { "no source", { to = "video" }, "bad-value", '"from"' },
      { "a wrong type", { from = true }, "bad-value", "a string" },
    } do
      it(case[1], function()
        case[2].config = case[2].config or config
        local problem = problem_of(case[2])
        assert.equal(case[3], problem.code)
        assert.matches(case[4], problem.message, 1, true)
        assert.matches("ocio_spec.lua$", problem.file)
      end)
    end
  end)

  it("passes on the library's warnings", function()
    local odd = folder:write("odd.ocio", CONFIG .. "    famly: misspelt\n")
    local problem = problem_of { config = odd, from = "log", to = "linear" }
    assert.equal("warning", problem.severity)
    assert.matches("famly", problem.message)
  end)

  it("fuses with the filters around it, and changes no bit", function()
    local function build(g)
      local image =
        g:filter("ramp", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(uv, uv.x * uv.y, 1); }" })
      image = fx.ocio(g, image, { config = config, from = "log", to = "linear", name = "plate" })
      image = fx.ocio(g, image, { file = folder:file "luts/sh010.cc", name = "grade" })
      image = fx.ocio(g, image, { config = config, from = "linear", display = "projector", name = "view" })
      g:output("out", image)
    end
    local last = kit.named(weft.plan(kit.graph(build)).passes, "view/apply")
    assert.same({ "ramp", "plate/apply", "grade/apply" }, last.fuses)
    kit.result(build)
  end)

  describe("in a run with a slider", function()
    local function slider_run(options)
      local scale = weft.glsl "uniform float level; vec4 shade(vec2 uv) { return vec4(level); }"
      local run = weft.run(weft.graph {
        size = { 1, 1 },
        params = { level = 0.5 },
        build = function(g, params)
          g:output(
            "out",
            fx.ocio(g, g:filter("grey", { shader = scale, bind = { level = params.level } }), options)
          )
        end,
      })
      run:step()
      return run
    end

    local function at_level(run, level)
      run:set("level", level)
      run:step()
      return (run:read("out"):at(0, 0))
    end

    it("reads nothing again, and declares no new graph", function()
      local file = kit.let_settle(folder:write("still.cube", gain(2)))
      local run <close> = slider_run { file = file }
      local translate = spy.on(require "weft.ocio", "translate")
      finally(function()
        translate:revert()
      end)
      local graphs = kit.graphs_declared(function()
        assert.near(0.5, at_level(run, 0.25), 1e-6)
        assert.near(1.5, at_level(run, 0.75), 1e-6)
      end)
      assert.equal(0, graphs)
      assert.spy(translate).was_not.called()
    end)

    it("notices a changed LUT, and a changed config", function()
      local space = "  - !<ColorSpace> { name: live, from_scene_reference: !<FileTransform> { src: %s } }\n"
      local live = folder:write("live.ocio", CONFIG .. space:format "first.cube")
      folder:write("luts/first.cube", gain(2))
      folder:write("luts/second.cube", gain(8))
      sources.stamps = {}
      finally(function()
        sources.stamps = nil
      end)
      local run <close> = slider_run { config = live, from = "linear", to = "live" }
      assert.is_false(sources.changed())
      folder:write("luts/first.cube", gain(4))
      assert.is_true(sources.changed())
      assert.near(1, at_level(run, 0.25), 1e-6)
      folder:write("live.ocio", CONFIG .. space:format "second.cube")
      assert.is_true(sources.changed())
      assert.near(4, at_level(run, 0.5), 1e-6)
    end)
  end)

  it("is loaded only when it is called, and says so if it was not built", function()
    folder:write(
      "without.lua",
      [[local fx, weft = require "weft.fx", require "weft"
      print(io.open("/proc/self/maps"):read("a"):find "OpenColorIO" ~= nil)
      package.cpath = ""
      print(weft.check(weft.graph { size = { 1, 1 }, build = function(g)
        g:output("color", fx.ocio(g, g:image("black", { clear = 0 }), { file = "luts/20.cc" }))
      end })[1])]]
    )
    local _, output, errors = folder:shell "lua5.4 without.lua"
    assert.matches("^false\n.*unsupported.*OpenColorIO", output .. errors)
  end)
end)
