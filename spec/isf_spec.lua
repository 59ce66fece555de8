local import = require "weft.import"
local imports = require "spec.import_kit"
local kit = require "spec.kit"
local weft = require "weft"

local FILTER = [[
/*{ "ISFVSN": "2", "INPUTS": [
  { "NAME": "inputImage", "TYPE": "image" },
  { "NAME": "amount", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1 }
] }*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * vec4(amount, 1, 1, 1); }
]]

describe("an ISF file #slow", function()
  local folder

  before_each(function()
    folder = kit.folder()
  end)

  after_each(function()
    folder:__close()
  end)

  local function render(text, options, frames)
    return imports.render(folder:write("effect.fs", text), options, frames)
  end

  it("filters a file's own values from the command line, at its size, however it was saved", function()
    imports.ramp(8, 4):save(folder:file "in.png", { space = "raw" })
    for name, text in pairs { ["a.fs"] = FILTER, ["b é.FS"] = "\239\187\191" .. FILTER:gsub("\n", "\r\n") } do
      folder:write(name, text)
      assert.equal(
        0,
        (
          folder:shell(
            ("weft run %s --in inputImage=in.png --set amount=0.25 -o out.png"):format(kit.quote(name))
          )
        )
      )
      kit.assert_image(function(x, y)
        return x / 32, y / 8, 0.25
      end, weft.pixels(folder:file "out.png", { space = "raw" }), 1 / 255)
    end
  end)

  it("has its origin at the bottom left", function()
    local pixels = render(
      [[/*{ "INPUTS": [{ "NAME": "a", "TYPE": "image" }] }*/
      void main() {
        gl_FragColor = vec4(gl_FragCoord.y, isf_FragNormCoord.y, IMG_PIXEL(a, vec2(0.5, 1.5)).g, IMG_SIZE(a).y + RENDERSIZE.y);
      }]],
      { size = { 2, 4 }, inputs = { a = imports.ramp(2, 8) } }
    )
    kit.assert_pixel({ 3.5, 0.875, 6 / 8, 12 }, pixels, 0, 0, 1e-5)
  end)

  it("takes inputs of every type, in loose JSON", function()
    local text = [[// A comment first.
    /*{ "inputs": [
      { "name": "on", "type": "BOOL", "DEFAULT": 0, "DEFAULT": 1 }, { "NAME": "go", "TYPE": "event" },
      { "NAME": "filter", "TYPE": "long", "VALUES": [2, "5", 5], "LABELS": ["a", "b", "c"], "DEFAULT": 5.0 },
      { "NAME": "end", "TYPE": "point2D", "DEFAULT": [30, 2], "MIN": [0, 0], "MAX": [1, 1] },
      { "NAME": "tint", "TYPE": "color", "DEFAULT": [0.5, 0.25, 0] }, { "NAME": "x", "TYPE": "float", "MIN": 2, "MAX": 4 },
      { "NAME": "wave", "TYPE": "audio", "MAX": 16 }, { "NAME": "bands", "TYPE": "audioFFT" },
    ] }*/
    void main() {
      float silence = IMG_SIZE(wave).x + IMG_THIS_PIXEL(wave).r + IMG_THIS_NORM_PIXEL(bands).r;
      gl_FragColor = vec4(on == true && !go ? filter : 0, end.x + x, tint.g + tint.a, silence);
    }]]
    kit.assert_pixel({ 5, 33, 1.25, 16.5 }, render(text), 0, 0)
    kit.assert_pixel({ 2, 4 }, render(text, { params = { filter = 2, ["end"] = { 1, 1 } } }), 0, 0)
    assert.same(
      { "warning missing-file effect.fs:7", "warning missing-file effect.fs:7" },
      imports.problems(folder:file "effect.fs")
    )
  end)

  it("shows each pass what earlier ones wrote, and keeps persistent targets", function()
    local pixels = render(
      [[/*{ "INPUTS": [{ "NAME": "n", "TYPE": "float", "DEFAULT": 3 }], "PASSES": [
        { "TARGET": "sum", "PERSISTENT": true, "FLOAT": true, "WIDTH": "max(floor($WIDTH / $n), 1)", "HEIGHT": 2 },
        { "TARGET": "bytes" }, { "TARGET": "sum", "FLOAT": 1, "WIDTH": "2 ** 2 - -1" }, { "TARGET": "last", "FLOAT": true }
      ] }*/
      void main() {
        vec4 before = IMG_THIS_PIXEL(sum);
        if (PASSINDEX == 0) gl_FragColor = vec4(before.r + 1.0, RENDERSIZE, 0);
        else if (PASSINDEX == 1) gl_FragColor = vec4(7);
        else if (PASSINDEX == 2) gl_FragColor = vec4(2.0 * before.r, before.g + IMG_THIS_PIXEL(bytes).r, 0, 0);
        else gl_FragColor = vec4(before.rg, IMG_SIZE(sum).x, FRAMEINDEX + TIME + TIMEDELTA);
      }]],
      { size = { 10, 4 } },
      3
    )
    kit.assert_pixel({ 14, 4, 5, 2 + 3 / 60 }, pixels, 5, 2, 1e-4)
  end)

  it("runs version 1, with a vertex shader, an imported image and old GLSL", function()
    imports.ramp(4, 4):save(folder:file "ramp.exr")
    folder:write(
      "effect.vs",
      "varying vec2 left;\nvoid main() { vv_vertShaderInit(); left = vv_FragNormCoord - vec2(0.25, 0); }"
    )
    local pixels = render(
      [[/*{ "PERSISTENT_BUFFERS": ["count"], "PASSES": [{ "TARGET": "count", "FLOAT": true }],
        "IMPORTED": { "ramp": { "PATH": "./ramp.exr" } } }*/
      #if __VERSION__ <= 120
      varying vec2 left;
      float trunc(float x) { return 99.0; }
      #else
      in vec2 left;
      #endif
      uniform float nothing;
      float round(float x) { return 10.0; }
      float sign(vec2 a, vec2 b, vec2 c) { return 100.0; }
      float distance(vec2 a, vec2 b) { return 1000.0; }
      void main() {
        vec4 sample = texture2D(ramp, left), sampler = IMG_THIS_PIXEL(count), texture = _ramp_imgRect;
        float own = round(1.2) + sign(left, left, left) + distance(left, left);
        float built_in = sign(2.0) + trunc(2.5) + distance(vec3(0), vec3(0, 3, 4));
        gl_FragColor = vec4(sample.r, sampler.g + 1.0, own + built_in, texture.z + nothing);
      }]],
      { size = { 4, 4 } },
      2
    )
    kit.assert_pixel({ 1 / 8, 2, 1118, 4 }, pixels, 2, 1, 1e-3)
  end)

  it("is told the date", function()
    folder:write("date.fs", "/*{}*/ void main() { gl_FragColor = DATE; }")
    assert.equal(
      0,
      (folder:shell "TZ=UTC SOURCE_DATE_EPOCH=1000000000 weft run date.fs --size 1x1 --frames 31 -o date.exr")
    )
    kit.assert_pixel({ 2001, 9, 9, 6400.5 }, weft.pixels(folder:file "date.exr"), 0, 0, 1e-3)
  end)

  it("is a subgraph, as often as wanted", function()
    local path = folder:write("effect.fs", FILTER)
    local function half()
      return 0.5
    end
    local pixels = kit.result(function(g)
      local first =
        import(g, path, { inputs = { inputImage = g:image("ramp", { data = imports.ramp(8, 4) }) } })
      g:output("out", import(g, path, { inputs = { inputImage = first }, params = { amount = half } }))
    end)
    kit.assert_pixel({ 7 / 32, 1 / 8 }, pixels, 7, 1)
    assert.equal(
      "unknown-key",
      kit.problem(kit.result, function(g)
        import(g, path, { inputs = { image = g:image "a" } })
      end).code
    )
  end)

  it("has its mistakes shown at its own lines", function()
    for expected, text in pairs {
      ["error shader effect.fs:5"] = FILTER:gsub("%(amount,", "(amuont,"),
      ["error unsupported effect.fs:3"] = FILTER:gsub('"float"', '"matrix"'),
      ["error bad-file effect.fs:3"] = FILTER:gsub('"MIN":', '"MIN" ?'),
      ["error bad-file effect.fs:1"] = "void main() {}",
      ["error bad-file effect.fs:2"] = '/*{ "PASSES": [\n{ "TARGET": "a", "WIDTH": "$depth" }] }*/',
    } do
      assert.equal(expected, imports.problems(folder:write("effect.fs", text))[1])
    end
  end)

  it("never runs as Lua", function()
    local attack = ("io.open([=[%s]=],[=[w]=])"):format(folder:file "ran")
    for _, text in ipairs {
      attack,
      ('/*{ "PASSES": [{ "TARGET": "a", "WIDTH": "%s" }] }*/'):format(attack),
      ('/*{ "INPUTS": [{ "NAME": "a\\"]=%s--", "TYPE": "float" }] }*/'):format(attack),
    } do
      assert.matches("^error bad%-file", imports.problems(folder:write("effect.fs", text))[1])
    end
    local odd =
      '/*{ "IMPORTED": { "a": { "PATH": "\\"..%s..\\"\\n\\u0001shader\\u0002]]" } } }*/ void main() { gl_FragColor = vec4(1); }'
    kit.assert_pixel({ 1 }, imports.render(folder:write('"..os.exit()..".fs', odd:format(attack))), 0, 0)
    assert.is_nil(io.open(folder:file "ran"))
  end)
end)
