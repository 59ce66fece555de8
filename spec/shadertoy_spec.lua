local imports = require "spec.import_kit"
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local IDS = { A = "4dXGR8", B = "XsXGR8" }

local function shade(body)
  return "void mainImage(out vec4 O, vec2 U) {\n" .. body .. "\n}"
end

local function tab(type, id, code, ...)
  local inputs = { ... }
  for index, input in ipairs(inputs) do
    input.channel = index - 1
  end
  return { type = type, code = code, inputs = inputs, outputs = { { id = id, channel = 0 } } }
end

local function channel(type, id, sampler)
  return {
    type = type,
    id = id,
    filepath = "/media/a/" .. id,
    sampler = sampler or { filter = "linear", wrap = "clamp", vflip = "true" },
  }
end

describe("a Shadertoy shader #slow", function()
  local folder

  before_each(function()
    folder = kit.folder()
  end)

  after_each(function()
    folder:__close()
  end)

  local function export(...)
    return folder:write("toy.json", json.encode { ver = "0.1", renderpass = { ... } })
  end

  it("runs as a bare file, from the bottom left, opaque, with its uniforms", function()
    local path = folder:write(
      "toy.glsl",
      "uniform float iTime;\n"
        .. shade "O = vec4(U.y / iResolution.y, iTime + iTimeDelta * iFrameRate, iFrame + iMouse.x, 0);"
    )
    kit.assert_pixel(
      { 0.875, 1 + 2 / 60, 12, 1 },
      imports.render(path, { size = { 4, 4 }, params = { mouse = { 10, 0, 0, 0 } } }, 3),
      0,
      0,
      1e-5
    )
  end)

  it("has derivatives, discard, and variables that start at zero each time", function()
    local path = folder:write("toy.glsl", [[
      #define V vec2
      #define REPEAT(n) for (float k; k++ < n;)
      #define MEMBERS float a; float b;
      #define texture2D(s, p) texture(s, p)
      struct S { MEMBERS };
      float total;
      void add(out float x) { x += 1.; }
    ]] .. shade [[
      if (U.x < 1.) discard;
      float table[3], buffer = 5.;
      S s;
      for (int i; i < 3; i++) { V v, w = V(1); highp float f; REPEAT(2.) f++; add(buffer); v += w; total += v.x + f; }
      O += vec4(total + table[1] + s.b, buffer, dFdy(3. * U.y), 0);
    ]])
    local pixels = imports.render(path)
    kit.assert_pixel({ 9, 1, 3 }, pixels, 3, 3)
    kit.assert_pixel({ 0, 0, 0 }, pixels, 0, 3)
  end)

  it("runs its buffers in order, in float, each seeing the latest of the others", function()
    local a, b = "texelFetch(iChannel0, ivec2(U), 0)", "texelFetch(iChannel1, ivec2(U), 0)"
    local function reading(type, id, body)
      return tab(type, id, shade(body), channel("buffer", IDS.A), channel("buffer", IDS.B))
    end
    local path = export(
      reading("image", "4dfGRr", ("O = vec4(%s.x, %s.x, %s.y + iChannelResolution[1].x, 1);"):format(a, b, a)),
      reading("buffer", IDS.B, ("O = TEN * %s;"):format(a)),
      reading("buffer", IDS.A, ("O = vec4(%s.x + 1., U.y, 0, 0);"):format(b)),
      tab("common", "", "#define TEN 10."),
      tab("sound", "XsfGRr", "vec2 mainSound(int s, float t) { return vec2(0); }")
    )
    kit.assert_pixel({ 111, 1110, 3.5 + 4 }, imports.render(path, nil, 3), 0, 0)
    assert.same({ "warning unsupported toy.json:1" }, imports.problems(path))
  end)

  it("samples each channel with its own filter, wrap, flip and mips", function()
    local path = export(
      tab(
        "image",
        "4dfGRr",
        shade "O = vec4(texture(iChannel0, vec2(0.25)).g, texture(iChannel1, vec2(1.3)).g, textureLod(iChannel2, vec2(0), 9.).g, 1);",
        channel("texture", "x"),
        channel("texture", "x", { filter = "nearest", wrap = "repeat", vflip = "false" }),
        channel("texture", "x", { filter = "mipmap", wrap = "clamp", vflip = "true" })
      )
    )
    kit.assert_pixel(
      { 2.5 / 8, 1 / 8, 1.5 / 8 },
      imports.render(path, { size = { 2, 2 }, inputs = { iChannel0 = imports.ramp(4, 4) } }),
      0,
      0,
      1e-3
    )
    assert.same({ "warning missing-file toy.json:1" }, imports.problems(path))
  end)

  it("draws a cube map, in the API's form of the export", function()
    local cube = { ctype = "cubemap", id = 41, src = "/media/previz/cubemap00.png" }
    local passes = {
      tab("image", 37, shade "O = texture(iChannel0, vec3(U - 1., -0.25).yzx);", cube),
      tab("cubemap", 41, "void mainCubemap(out vec4 O, vec2 U, vec3 from, vec3 ray) { O = vec4(ray, 1); }"),
    }
    local pixels = imports.render(
      folder:write("api.json", json.encode { Shader = { renderpass = passes } }),
      { size = { 2, 2 } }
    )
    kit.assert_image(function(x, y)
      return (0.5 - y) / 0.75, -0.25 / 0.75, (x - 0.5) / 0.75
    end, pixels, 3e-3)
  end)

  it("has stand-ins for every kind of media, and an idle keyboard", function()
    local body = "O = vec4(texture(iChannel0, vec3(1)).a >= 0. && texture(iChannel1, vec3(1)).a > 0., "
      .. "texture(iChannel2, vec2(0.5, 0.75)).r, texelFetch(iChannel3, ivec2(65, 0), 0).r + iChannelResolution[3].y, 1);"
    local path = export(
      tab(
        "image",
        "4dfGRr",
        shade(body),
        channel("volume", "v"),
        channel("cubemap", "c"),
        channel("music", "m"),
        channel("keyboard", "k")
      )
    )
    kit.assert_pixel({ 1, 0.5, 3 }, imports.render(path), 0, 0)
  end)

  it("has its mistakes shown by tab and line", function()
    local path =
      export(tab("image", "4dfGRr", shade "O = vec4(1);"), tab("common", "", "\n\nfloat f() { return g; }"))
    assert.same({ "error shader toy.json#Common:3" }, imports.problems(path))
    assert.same(
      { "error unsupported toy.json:1" },
      imports.problems(export(tab("image", "", shade "", channel("laser", "x"))))
    )
    assert.same(
      { "error bad-file toy.json:2" },
      imports.problems(folder:write("toy.json", '{\n"renderpass": ?}'))
    )
    assert.is_table(weft.plan(export(tab("image", "", shade "", channel("buffer", "XdfGR8")))))
  end)
end)
