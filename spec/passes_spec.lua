local kit = require "spec.kit"
local weft = require "weft"

local result, assert_pixel = kit.result, kit.assert_pixel

local coordinates = weft.glsl "vec4 shade(vec2 uv) { return vec4(uv, weft_pixel); }"
local flat = weft.glsl "uniform vec4 value; out vec4 color; void main() { color = value; }"

-- Two triangles over a rectangle of clip space, counter-clockwise unless its corners are swapped.
local quad = weft.glsl [[
  uniform vec4 corners = vec4(-1, -1, 1, 1);
  uniform float z = 0.0;
  const ivec2 AT[6] = ivec2[](ivec2(0, 1), ivec2(2, 1), ivec2(2, 3), ivec2(0, 1), ivec2(2, 3), ivec2(0, 3));
  void main() { gl_Position = vec4(corners[AT[gl_VertexIndex].x], corners[AT[gl_VertexIndex].y], z, 1); }
]]

describe("a filter", function()
  it("has (0, 0) at the top left, and uv at pixel centres", function()
    local pixels = result(function(g)
      g:output("out", g:filter("f", { shader = coordinates, size = { 37, 19 }, format = "rgba32f" }))
    end)
    assert_pixel({ 0.5 / 37, 0.5 / 19, 0, 0 }, pixels, 0, 0, 1e-6)
    assert_pixel({ 36.5 / 37, 18.5 / 19, 36, 18 }, pixels, 36, 18, 1e-6)
  end)

  it("gives the same values when its format makes it raster", function()
    local pixels = result(function(g)
      local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(uv, 0.18, 1); }"
      g:output("out", g:filter("f", { shader = shader, format = "srgba8" }))
    end)
    assert_pixel({ 1.5 / 8, 3.5 / 4, 0.18, 1 }, pixels, 1, 3, 0.008)
  end)

  it("sees the frame's index, time and interval", function()
    local pixels = result(function(g)
      local shader =
        weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_frame, weft_time, weft_delta, weft_size.x); }"
      g:output("out", g:filter("f", { shader = shader, format = "rgba32f" }))
    end, 6, { pacing = { fps = 25 } })
    assert_pixel({ 5, 5 / 25, 1 / 25, 8 }, pixels, 0, 0, 1e-6)
  end)

  it("takes matrices by column, arrays, booleans and integers", function()
    local pixels = result(function(g)
      local shader = weft.glsl [[
        uniform mat3 m; uniform float list[3]; uniform bool on; uniform ivec2 pair;
        vec4 shade(vec2 uv) { return vec4((m * vec3(0, 1, 0)).z, list[2], on, pair.y); }
      ]]
      local bind = { m = { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, list = { 10, 20, 30 }, on = true, pair = { 1, -7 } }
      g:output("out", g:filter("f", { shader = shader, bind = bind }))
    end)
    assert_pixel({ 6, 30, 1, -7 }, pixels, 0, 0)
  end)

  for mode, expected in pairs {
    over = { 0.5 + 0.75 * 2, 0.25 + 0.75 * 1 },
    add = { 2.5, 1.25 },
    multiply = { 1, 0.25 },
    min = { 0.5, 0.25 },
    max = { 2, 1 },
  } do
    it("blends by " .. mode, function()
      local pixels = result(function(g)
        local target = g:image("target", { clear = { 2, 2, 2, 1 } })
        g:filter(
          "f",
          { shader = kit.solid, to = target, blend = mode, bind = { value = { 0.5, 0, 0, 0.25 } } }
        )
        g:output("out", target)
      end, 2)
      local red, _, _, alpha = pixels:at(3, 2)
      assert.same(expected, { red, alpha })
    end)
  end

  it("writes every format that is not compressed, and reads it back", function()
    for _, format in ipairs(require("weft.core").names.format) do
      if not format:find "^bc" then
        local prefix = format:match "(u)i$" or format:match "i$" or ""
        local value = prefix == "" and 0.5 or 77
        local run <close> = weft.run(kit.graph(function(g)
          local text = ("%svec4 shade(vec2 uv) { return %svec4(%s); }"):format(prefix, prefix, value)
          g:output("out", g:filter("f", { shader = weft.glsl(text), format = format }))
        end))
        run:step()
        assert.near(value, run:read("out"):at(7, 3), 0.005, format)
      end
    end
  end)
end)

describe("a compute pass", function()
  local count = weft.glsl "buffer Counts { uint total; } counts; void main() { atomicAdd(counts.total, 1u); }"

  local function threads_run(options)
    return kit.words(result(function(g)
      local counts = g:buffer("counts", { bytes = 4 })
      options.bind = { counts = counts }
      g:compute("count", options)
      g:output("out", counts)
    end, 2))[1]
  end

  it("runs exactly `threads`, unless its shader has a workgroup size", function()
    assert.equal(1001, threads_run { shader = count, threads = 1001 })
    assert.equal(17 * 9 * 11, threads_run { shader = count, threads = { 17, 9, 11 } })
    local grouped = weft.glsl("layout(local_size_x = 64) in;" .. count.text)
    assert.equal(1024, threads_run { shader = grouped, threads = 1001 })
  end)

  it("takes its workgroups from a buffer that an earlier pass wrote", function()
    local words = kit.words(result(function(g)
      local groups, counts = g:buffer("groups", { bytes = 16 }), g:buffer("counts", { bytes = 4 })
      local plan =
        weft.glsl "buffer G { uvec4 n; } groups; void main() { groups.n = uvec4(0, weft_frame, 2, 1); }"
      g:compute("plan", { shader = plan, threads = 1, bind = { groups = groups } })
      local shader = weft.glsl("layout(local_size_x = 8) in;" .. count.text)
      g:compute("count", { shader = shader, indirect = groups, offset = 4, bind = { counts = counts } })
      g:output("out", counts)
    end, 4))
    assert.same({ 3 * 2 * 8 }, words)
  end)

  it("needs no clear of what it promises to cover", function()
    local shader = weft.glsl [[
      writeonly uniform image2D to;
      void main() { imageStore(to, ivec2(gl_GlobalInvocationID), vec4(1)); }
    ]]
    local function plan(covered)
      return weft.plan(kit.graph(function(g)
        local images = { bound = g:image "bound", other = g:image "other" }
        g:compute("fill", { shader = shader, bind = { to = images.bound }, covers = images[covered] })
        g:output("out", images.bound)
      end))
    end
    assert.is_table(kit.named(plan("neither").passes, "bound (clear)"))
    assert.is_nil(kit.named(plan("bound").passes, "bound (clear)"))
    assert.equal("bad-value", kit.problem(plan, "other").code)
  end)

  it("covers the layers or slices of the image that it writes", function()
    for key, type in pairs { layers = "image2DArray", slices = "image3D" } do
      local pixels = result(function(g)
        local image = g:image("stack", { [key] = 9 })
        local text = "writeonly uniform %s to; void main() { ivec3 p = ivec3(gl_GlobalInvocationID);"
          .. "imageStore(to, p, vec4(p, 1)); }"
        g:compute("fill", { shader = weft.glsl(text:format(type)), bind = { to = image } })
        g:output("out", image)
      end)
      assert.same({ 7, 3, 8, 1 }, { pixels:at(7, 3, 8) })
    end
  end)

  it("reads zero past the end of a buffer or an image, or at least what it holds", function()
    local words = kit.words(result(function(g)
      local out, image = g:buffer("out", { bytes = 8 }), g:image("image", { clear = 0 })
      local shader = weft.glsl [[
        buffer Out { uint words[]; } o; uniform sampler2D image; uniform int far;
        void main() { o.words[far] = 0u; o.words[0] = 5u + uint(texelFetch(image, ivec2(far), 0).r); }
      ]]
      g:compute("stray", { shader = shader, threads = 1, bind = { o = out, image = image, far = 1 << 24 } })
      g:output("out", out)
    end))
    assert.same({ 5, 0 }, words)
  end)

  it("compiles a choice between a struct of its own and one from a block", function()
    local words = kit.words(result(function(g)
      local pairs = g:buffer("pairs", { data = string.pack("I4I4I4I4", 1, 2, 0, 0) })
      local shader = weft.glsl [[
        struct Pair { uint a, b; }; buffer Pairs { Pair first, second; } pairs; uniform bool own;
        void main() {
          Pair mine = Pair(7u, 8u), plain = own ? mine : pairs.first;
          pairs.second = own ? Pair(plain.a + 1u, 0u) : pairs.first;
          pairs.second.b += plain.b;
        }
      ]]
      g:compute("pick", { shader = shader, threads = 1, bind = { pairs = pairs, own = false } })
      g:output("out", pairs)
    end))
    assert.same({ 1, 2, 1, 4 }, words)
  end)
end)

describe("a render pass", function()
  local function draw(options, header)
    return result(function(g)
      options.vertex, options.fragment, options.color = options.vertex or quad, flat, g:image "target"
      options.depth = options.depth_test and g:image("depth", { format = "d32f" })
      g:render("draw", options)
      g:output("out", options.color)
    end, 2, header)
  end

  local function rectangle(value, corners, z)
    return { vertices = 6, bind = { value = { value, 0, 0, 1 }, corners = corners, z = z } }
  end

  it("has clip y pointing up, and leaves the clear value where it does not draw", function()
    local pixels = draw { draws = { rectangle(3, { -1, 0, 0, 1 }) } }
    assert.same({ 3, 0, 0 }, { pixels:at(0, 0), pixels:at(0, 3), (pixels:at(7, 0)) })
  end)

  it("takes counter-clockwise as front", function()
    local draws = { rectangle(1, { -1, -1, 0, 1 }), rectangle(2, { 1, -1, 0, 1 }) }
    for cull, expected in pairs { none = { 1, 2 }, back = { 1, 0 }, front = { 0, 2 } } do
      local pixels = draw { draws = draws, cull = cull }
      assert.same(expected, { pixels:at(0, 0), (pixels:at(7, 0)) }, cull)
    end
  end)

  it("tests and writes depth as asked", function()
    local draws = { rectangle(1, nil, 0.5), rectangle(2, nil, 0.25), rectangle(3, nil, 0.75) }
    assert.equal(2, (draw({ draws = draws, depth_test = "less" }):at(0, 0)))
    assert.equal(3, (draw({ draws = draws, depth_test = "always" }):at(0, 0)))
    assert.equal(0, (draw({ draws = draws, depth_test = "greater" }):at(0, 0)))
  end)

  it("draws instances, points and lines", function()
    assert.equal(
      5,
      (
        draw({ blend = "add", bind = { value = { 1, 0, 0, 0 } }, draws = { vertices = 6, instances = 5 } }):at(
          0,
          0
        )
      )
    )
    local ends = weft.glsl "void main() { gl_Position = vec4(1.75 * gl_VertexIndex - 0.875, 0.25, 0, 1); }"
    for topology, middle in pairs { points = 0, lines = 4 } do
      local pixels = draw {
        vertex = ends,
        topology = topology,
        bind = { value = { 4, 0, 0, 0 } },
        draws = { vertices = 2 },
      }
      assert.equal(middle, (pixels:at(4, 1)), topology)
      assert.equal(0, (pixels:at(4, 2)), topology)
      assert.is_true(middle > 0 or pixels:at(0, 1) == 4 and pixels:at(7, 1) == 4)
    end
  end)

  it("fills several targets in the order of its outputs", function()
    local pixels = result(function(g)
      local first, second = g:image "first", g:image("second", { format = "r32ui" })
      local fragment = weft.glsl "in vec2 uv; out vec4 a; out uint b; void main() { a = uv.xyxy; b = 9u; }"
      g:render("draw", { fragment = fragment, color = { first, second } })
      local join = weft.glsl [[
        uniform sampler2D a; uniform usampler2D b;
        vec4 shade(vec2 uv) { return vec4(texture(a, uv).xy, texture(b, uv).x, 0); }
      ]]
      g:output("out", g:filter("join", { shader = join, bind = { a = first, b = second } }))
    end)
    assert_pixel({ 2.5 / 8, 0.5 / 4, 9 }, pixels, 2, 0, 1e-3)
  end)

  it("resolves a multisampled target to its coverage", function()
    local pixels = result(function(g)
      local target = g:image("target", { samples = 4 })
      g:render(
        "draw",
        { vertex = quad, fragment = flat, color = target, draws = { rectangle(1, { -1, -1, 0.125, 1 }) } }
      )
      g:output("out", target)
    end)
    assert.same({ 1, 0.5, 0 }, { pixels:at(3, 1), pixels:at(4, 1), (pixels:at(5, 1)) })
  end)
end)

describe("a blit", function()
  it("fills a mip chain with averages", function()
    local pixels = result(function(g)
      local image = g:image("image", { size = { 8, 8 }, mips = "all", format = "rgba32f" })
      g:filter("fill", { shader = coordinates, to = image })
      g:blit("mips", { mips = image })
      g:output("out", image:mip(3))
    end)
    assert_pixel({ 0.5, 0.5, 3.5, 3.5 }, pixels, 0, 0, 1e-5)
  end)

  it("scales with either filter", function()
    for filter, expected in pairs { nearest = 0, linear = 1 } do
      local pixels = result(function(g)
        local from =
          g:image("from", { size = { 2, 1 }, format = "r16f", data = string.pack("I2I2", 0, 0x4400) })
        g:output(
          "out",
          g:blit("grow", { from = from, to = g:image("to", { size = { 4, 1 } }), filter = filter })
        )
      end)
      assert_pixel({ expected }, pixels, 1, 0, 0.02)
    end
  end)

  it("copies between buffers and images on every channel", function()
    for _, channel in ipairs { "render", "compute", "blit", "download" } do
      local data = string.pack("I4I4I4I4", 1, 2, 3, 4)
      assert.equal(
        data .. string.pack("I4", 9),
        result(function(g)
          local image = g:image("image", { size = { 2, 2 }, format = "r32ui" })
          g:blit("in", { from = g:buffer("from", { data = data }), to = image, channel = channel })
          g:output(
            "out",
            g:blit("out", { from = image, to = g:buffer("to", { bytes = 20, clear = 9 }), channel = channel })
          )
        end, 3)
      )
    end
  end)
end)

describe("a sampler", function()
  it("wraps as its read says", function()
    for wrap, expected in pairs { clamp = 4, ["repeat"] = 2, mirror = 3, border = 0 } do
      local pixels = result(function(g)
        local ramp =
          g:image("ramp", { size = { 4, 1 }, format = "r32f", data = string.pack("ffff", 1, 2, 3, 4) })
        local shader =
          weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, vec2(1.375, 0.5)); }"
        g:output("out", g:filter("f", { shader = shader, bind = { s = ramp:sampled { wrap = wrap } } }))
      end)
      assert.equal(expected, (pixels:at(0, 0)), wrap)
    end
  end)

  it("finds a cube's faces in the order +X -X +Y -Y +Z -Z", function()
    local pixels = result(function(g)
      local cube = g:image("cube", { size = { 2, 2 }, cube = true })
      for face = 0, 5 do
        g:filter(
          "face" .. face,
          { shader = kit.solid, to = cube:layer(face), bind = { value = { face, 0, 0, 0 } } }
        )
      end
      local shader = weft.glsl [[
        uniform samplerCube cube;
        vec4 shade(vec2 uv) {
          vec3 toward = vec3(0);
          toward[weft_pixel.x / 2 % 3] = weft_pixel.x % 2 == 0 ? 1.0 : -1.0;
          return texture(cube, toward);
        }
      ]]
      g:output("out", g:filter("look", { shader = shader, bind = { cube = cube } }))
    end)
    for face = 0, 5 do
      assert.equal(face, (pixels:at(face, 0)))
    end
  end)

  it("may be one of an array", function()
    local pixels = result(function(g)
      local shader = weft.glsl [[
        uniform sampler2D maps[2];
        vec4 shade(vec2 uv) { return 10.0 * texture(maps[0], uv) + texture(maps[1], uv); }
      ]]
      local maps = { g:image("a", { clear = 4 }), g:image("b", { clear = 2 }) }
      g:output("out", g:filter("f", { shader = shader, bind = { maps = maps } }))
    end)
    assert_pixel({ 42 }, pixels, 0, 0)
  end)
end)

describe("the device's limits", function()
  local function refusal(build)
    return kit.problem(weft.run, kit.graph(build))
  end

  it("refuse an image that is too wide, at its line", function()
    local line = kit.here() + 2
    local problem = refusal(function(g)
      g:output("out", g:image("wide", { size = { 40000, 1 }, clear = 1 }))
    end)
    assert.same({ "limit", line }, { problem.code, problem.line })
  end)

  it("refuse a graph past the device's memory at once, naming its largest resources", function()
    local problem = refusal(function(g)
      for index = 1, 2000 do
        local side = index == 1234 and 8192 or 8000
        local image = g:image("vast" .. index, { size = { side, side }, format = "rgba32f", keep = true })
        g:filter("fill" .. index, { shader = kit.solid, to = image, always = true })
      end
    end)
    assert.equal("limit", problem.code)
    assert.matches('"vast1234" (1024 MiB)', problem.message, 1, true)
  end)

  it("refuse a workgroup that is too large", function()
    assert.equal(
      "unsupported",
      refusal(function(g)
        local shader = weft.glsl "layout(local_size_x = 1024, local_size_y = 2) in; void main() {}"
        g:compute("huge", { shader = shader, threads = 1, always = true })
      end).code
    )
  end)
end)
