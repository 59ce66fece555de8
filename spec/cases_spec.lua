-- Cases that have broken other frame graphs. Each plan is proven by the checker, and each result is the same
-- by default, serial and shuffled.
local kit = require "spec.kit"
local weft = require "weft"

local named, result = kit.named, kit.result

local function solid(g, name, value, options)
  options = options or {}
  options.shader, options.bind = kit.solid, { value = { value, 0, 0, 0 } }
  return g:filter(name, options)
end

local function add(g, name, source, options)
  options = options or {}
  options.shader, options.bind = kit.add, { source = source }
  return g:filter(name, options)
end

local function sum(g, name, a, b)
  local shader =
    weft.glsl "uniform sampler2D a, b; vec4 shade(vec2 uv) { return texture(a, uv) + texture(b, uv); }"
  return g:filter(name, { shader = shader, bind = { a = a, b = b } })
end

-- The cases are about passes as they are written, so their plans keep the filters apart.
local function apart(build)
  return kit.graph(build, { fuse = false })
end

-- Checks the first pixel of "out", fused and not, and returns the plan.
local function expect(red, build, frames)
  local contents = result(build, frames or 3)
  assert.equal(red, type(contents) == "string" and kit.words(contents)[1] or contents:at(0, 0))
  result(build, frames or 3, { fuse = false })
  weft.plan(kit.graph(build), { validate = true })
  return weft.plan(apart(build), { validate = true })
end

local function assert_barrier(plan, earlier, later)
  earlier, later = named(plan.passes, earlier), named(plan.passes, later)
  assert.is_true(earlier.group < later.group and later.barriers > 0)
end

local function share_memory(plan, a, b)
  a, b = named(plan.resources, a), named(plan.resources, b)
  return a.heap == b.heap and a.offset < b.offset + b.bytes and b.offset < a.offset + a.bytes
end

local function batch_of(plan, pass)
  local index = named(plan.passes, pass).batch
  return plan.batches[index + 1], index
end

local function red_after(run, frames)
  run:step(frames)
  return (run:read("out"):at(0, 0))
end

local increment = weft.glsl "buffer B { uint n; } b; void main() { b.n = 2u * b.n + 1u; }"
local flat = weft.glsl "uniform float value; out vec4 color; void main() { color = vec4(value); }"

describe("order and barriers:", function()
  it("an image is written, then sampled in the same layout", function()
    assert_barrier(
      expect(3, function(g)
        g:output("out", add(g, "read", solid(g, "write", 2)))
      end),
      "write",
      "read"
    )
  end)

  it("all mips are read, then one is written", function()
    assert_barrier(
      expect(5 + 7, function(g)
        local image = g:image("image", { mips = 3, clear = 5 })
        local deep = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return textureLod(s, uv, 1.0); }"
        local before = g:filter("read", { shader = deep, bind = { s = image } })
        g:output("out", sum(g, "sum", before, solid(g, "write", 7, { to = image:mip(1) })))
      end),
      "read",
      "write"
    )
  end)

  it("one pass reads a mip and writes the next", function()
    local plan = expect(3, function(g)
      local image = g:image("image", { mips = 2 })
      solid(g, "top", 2, { to = image:mip(0) })
      g:output("out", add(g, "down", image:mip(0), { to = image:mip(1) }))
    end)
    assert.same({ "top" }, named(plan.passes, "down").after)
  end)

  it("two compute passes in a row update one transient buffer", function()
    assert_barrier(
      expect(3, function(g)
        local buffer = g:buffer("buffer", { bytes = 4 })
        g:compute("first", { shader = increment, threads = 1, bind = { b = buffer } })
        g:compute("second", { shader = increment, threads = 1, bind = { b = buffer } })
        g:output("out", buffer)
      end),
      "first",
      "second"
    )
  end)

  it("compute writes what a draw reads as vertices and as arguments", function()
    assert_barrier(
      expect(2 * 4, function(g)
        local corners, arguments = g:buffer("corners", { bytes = 24 }), g:buffer("arguments", { bytes = 16 })
        local shader = weft.glsl [[
        writeonly buffer C { vec2 at[3]; } corners; writeonly buffer A { uvec4 draw; } arguments;
        void main() { corners.at = vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3)); arguments.draw = uvec4(3, weft_frame, 0, 0); }
      ]]
        g:compute(
          "make",
          { shader = shader, threads = 1, bind = { corners = corners, arguments = arguments } }
        )
        local target = g:image "target"
        g:render("draw", {
          vertex = weft.glsl "in vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }",
          fragment = flat,
          bind = { corner = corners, value = 4 },
          color = target,
          blend = "add",
          draws = { indirect = arguments },
        })
        g:output("out", target)
      end),
      "make",
      "draw"
    )
  end)

  it("data is uploaded on one channel and first used on another", function()
    local folder <close> = kit.folder()
    weft.pixels({ size = { 8, 4 }, fill = 6 }):save(folder:file "plate.exr")
    local plan = expect(7, function(g)
      g:output(
        "out",
        add(g, "use", g:input("plate", { file = folder:file "plate.exr" }), { channel = "compute" })
      )
    end)
    local upload, index = batch_of(plan, "@upload:plate")
    assert.same({ "blit", { index } }, { upload.channel, batch_of(plan, "use").waits })
  end)

  -- The checker refuses a stage that a channel's queue may lack.
  it("what a draw wrote goes on through the compute and transfer channels", function()
    expect(5, function(g)
      local drawn = g:image "drawn"
      g:render("draw", { fragment = flat, bind = { value = 4 }, color = drawn })
      add(
        g,
        "add",
        g:blit("copy", { from = drawn, to = g:image "copy", channel = "blit" }),
        { to = drawn, channel = "compute" }
      )
      g:output("out", drawn)
    end)
  end)
end)

describe("memory:", function()
  it("images on unordered channels do not share it", function()
    local plan = expect(2 + 11, function(g)
      local left = add(g, "left", solid(g, "a", 1, { channel = "render" }), { channel = "render" })
      local right = add(g, "right", solid(g, "b", 10, { channel = "compute" }), { channel = "compute" })
      g:output("out", sum(g, "sum", left, right))
    end)
    assert.is_false(share_memory(plan, "a", "b"))
  end)

  it("a frame waits for the one before to be done with its bytes on another channel", function()
    local plan = expect(4, function(g)
      local middle = add(g, "middle", add(g, "second", solid(g, "first", 1)))
      g:output("out", add(g, "last", middle, { channel = "compute" }))
    end, 8)
    assert.is_true(share_memory(plan, "first", "middle"))
    assert.same({ select(2, batch_of(plan, "last")) }, batch_of(plan, "first").waits_previous)
  end)

  it("a write to one layer keeps the whole image alive", function()
    local plan = expect(9 + 4, function(g)
      local stack = g:image("stack", { layers = 2 })
      local start = solid(g, "early", 1, { to = stack:layer(0) })
      local late = add(g, "c", add(g, "b", add(g, "a", start)))
      g:output("out", sum(g, "sum", solid(g, "late", 9, { to = stack:layer(1) }), late))
    end)
    assert.is_false(share_memory(plan, "stack", "b"))
  end)

  it("images of one logical size may need different sizes from the driver", function()
    expect(4, function(g)
      local tall = add(g, "tall", solid(g, "wide", 1, { size = { 512, 1 } }), { size = { 1, 512 } })
      g:output("out", add(g, "odd", add(g, "again", tall, { size = { 512, 1 } }), { size = { 16, 32 } }))
    end)
  end)

  it("a partial draw or scatter shows the clear value, not the last tenant", function()
    for _, how in ipairs { "draw", "scatter" } do
      local plan = expect(5 + 1, function(g)
        local source, partial = add(g, "source", solid(g, "tenant", 100)), g:image("partial", { clear = 5 })
        if how == "draw" then
          g:render("part", {
            vertex = weft.glsl "void main() { gl_Position = vec4(0.875, -0.75, 0, 1); }",
            fragment = weft.glsl "uniform sampler2D s; out vec4 c; void main() { c = texture(s, vec2(0)); }",
            bind = { s = source },
            color = partial,
            topology = "points",
            draws = { vertices = 1 },
          })
        else
          local shader = weft.glsl [[
            uniform sampler2D s; writeonly uniform image2D to;
            void main() { imageStore(to, ivec2(7, 3), texture(s, vec2(0))); }
          ]]
          g:compute("part", { shader = shader, threads = 1, bind = { s = source, to = partial } })
        end
        g:output("out", add(g, "show", partial))
      end)
      assert.is_true(how == "scatter" or share_memory(plan, "tenant", "partial"))
    end
  end)
end)

describe("culling:", function()
  it("a pass with only a side effect survives, and so do its inputs", function()
    for key, value in pairs { always = true, on_complete = function() end, signal = true } do
      local plan = weft.plan(kit.graph(function(g)
        add(g, "effect", solid(g, "input", 1), { [key] = key == "signal" and g:event "done" or value })
      end))
      assert.same({ 2, 0 }, { #plan.passes, #plan.culled })
    end
  end)

  it("a culled reader, or an image never used, leaves no trace", function()
    local function plan_with(extras)
      local plan = expect(2, function(g)
        local image = solid(g, "image", 1)
        if extras then
          g:image("never", { size = { 4096, 4096 } })
          g:blit("spare", { from = image, to = g:image "spare", channel = "blit" })
        end
        g:output("out", add(g, "add", image))
      end)
      return { plan.passes, plan.batches, plan.resources, plan.memory }
    end
    assert.same(plan_with(false), plan_with(true))
  end)

  it("the plan says why each pass vanished", function()
    local culled = weft.plan(kit.graph(function(g)
      add(g, "unread", solid(g, "feeder", 1))
      g:output("out", solid(g, "winner", 2, { to = solid(g, "loser", 1) }))
    end)).culled
    assert.matches('"unread", which is culled', named(culled, "feeder").reason)
    assert.matches("no output", named(culled, "unread").reason)
    assert.matches('"winner" overwrites', named(culled, "loser").reason)
  end)
end)

describe("history and rebuilds:", function()
  it("the last pass writes the output and reads it as .previous", function()
    expect(9, function(g)
      local image = g:image "image"
      g:output("out", add(g, "add", image.previous, { to = image }))
    end, 9)
  end)

  it("a kept image gains a new kind of use, or sits out, and keeps its contents", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local kept = p.use ~= "absent" and g:image("kept", { keep = true })
      if p.use == "store" then
        solid(g, "fill", 5, { to = kept })
      elseif p.use == "draw" then
        solid(g, "fill", 2, { to = kept, blend = "add" })
      end
      g:output("out", p.use == "previous" and kept.previous or kept or solid(g, "other", -1))
    end, { params = { use = "store" } }))
    for _, step in ipairs { { "store", 5 }, { "draw", 7 }, { "absent", -1 }, { "previous", 7 }, { "draw", 9 } } do
      run:set("use", step[1])
      assert.equal(step[2], red_after(run), step[1])
    end
  end)

  it("a second pass into the output keeps the first one's pixels", function()
    expect(3 + 4, function(g)
      g:output("out", solid(g, "second", 4, { to = solid(g, "first", 3), blend = "add" }))
    end)
  end)

  it("the size changes while a branch is switched off", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local count = g:image "count"
      g:output("out", p.on and add(g, "count", count.previous, { to = count }) or solid(g, "off", 0))
    end, { params = { on = true }, thermal = { fair = { scale = 0.5 } } }))
    assert.equal(3, red_after(run, 3))
    run:set("on", false)
    run:thermal "fair"
    assert.equal(0, red_after(run))
    run:set("on", true)
    assert.equal(4, red_after(run))
    run:thermal "nominal"
    assert.same({ 5, 5 }, { red_after(run), (run:read("out"):at(7, 3)) })
  end)

  it("an error in a frame or a rebuild leaks nothing, and the run goes on", function()
    local function usage()
      collectgarbage()
      local pages, files = kit.read("/proc/self/statm"):match "%d+ (%d+)", 0
      for _ in require("lfs").dir "/proc/self/fd" do
        files = files + 1
      end
      return pages * 4096, files
    end
    local folder <close> = kit.folder()
    weft.pixels({ size = { 8, 8 }, fill = 1 }):save(folder:file "whole.exr")
    local failing, cut = false, folder:write("cut.exr", kit.read(folder:file "whole.exr"):sub(1, -9))
    local run <close> = weft.run(kit.graph(function(g, p)
      local count = g:image "count"
      local function amount()
        return failing and error "no value" or 1
      end
      g:output(
        "out",
        g:filter(
          "count",
          { shader = kit.add, to = count, bind = { source = count.previous, amount = amount } }
        )
      )
      if p.broken then
        -- The picture is decoded only after these 32 MiB are allocated.
        solid(g, "large", 1, { size = { 2048, 2048 }, always = true })
        g:output("cut", g:input("cut", { file = cut }))
      end
    end, { params = { broken = false } }))
    local bytes, files
    for round = 1, 20 do
      failing = true
      assert.equal("script", kit.problem(run.step, run).code)
      failing = false
      run:set("broken", true)
      assert.equal("bad-file", kit.problem(run.step, run).code)
      assert.equal(round, red_after(run))
      if round == 4 then
        bytes, files = usage()
      end
    end
    local later_bytes, later_files = usage()
    assert.equal(files, later_files)
    assert.is_true(later_bytes - bytes < 32 << 20)
  end)
end)

describe("working with it:", function()
  it("frames 300 to 600 of a feedback effect match those of a full run", function()
    local seen = {}
    do
      local run <close> = weft.run(kit.graph(function(g)
        local state = g:image("state", { format = "r32ui", size = { 1, 1 } })
        local shader =
          weft.glsl "uniform usampler2D s; uvec4 shade(vec2 uv) { return 31u * texture(s, uv) + uint(weft_frame); }"
        g:readback(
          "look",
          g:filter("mix", { shader = shader, to = state, bind = { s = state.previous } }),
          function(pixels, info)
            seen[info.frame] = pixels:at(0, 0)
          end
        )
      end))
      run:render { first = 300, last = 600 }
    end
    local value = 0
    for frame = 0, 600 do
      value = 31 * value + frame & 0xffffffff
      assert.is_true(frame < 300 or seen[frame] == value)
    end
  end)

  it("an unsupported format fails loudly", function()
    local function code(options, path)
      return kit.problem(
        weft.run,
        kit.graph(function(g)
          g:output("out", g:image("image", options))
        end),
        { outputs = { out = path } }
      ).code
    end
    assert.equal("bad-value", code { format = "rgb8", clear = 1 })
    assert.equal("unsupported", code { samples = 64, clear = 1 })
    assert.equal("unsupported", code({ clear = 1 }, "picture.docx"))
  end)

  it("a screenshot shows the frame that was asked for", function()
    local folder <close> = kit.folder()
    local run <close> = weft.run(
      kit.graph(function(g)
        g:output(
          "out",
          g:filter("index", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_frame); }" })
        )
      end),
      { outputs = { out = folder:file "shot.exr" } }
    )
    for _, frame in ipairs { 17, 3 } do
      run:render { first = frame }
      assert.equal(frame, (weft.pixels(folder:file "shot.exr"):at(0, 0)))
    end
  end)

  it(
    "an error in an included file names that file and line, and an edit is seen by the next build",
    function()
      local folder <close> = kit.folder()
      local main =
        folder:write("main.glsl", '#include "lib/part.glsl"\nvec4 shade(vec2 uv) { return part(); }')
      local graph = kit.graph(function(g)
        g:output("out", g:filter("f", { shader = main }))
      end)
      local part = folder:write("lib/part.glsl", "vec4 part() {\n  return oops;\n}")
      local problem = kit.problem(weft.run, graph)
      assert.same({ "shader", part, 2 }, { problem.code, problem.file, problem.line })
      folder:write("lib/part.glsl", "vec4 part() { return vec4(8); }")
      local run <close> = weft.run(graph)
      assert.equal(8, red_after(run))
    end
  )

  it("two passes read one image with different samplers", function()
    expect(100 + 0, function(g)
      local image = g:image("image", { clear = 100 })
      local outside = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv + 5.0); }"
      local clamped = g:filter("clamped", { shader = outside, bind = { s = image } })
      g:output(
        "out",
        sum(
          g,
          "sum",
          clamped,
          g:filter("bordered", { shader = outside, bind = { s = image:sampled { wrap = "border" } } })
        )
      )
    end)
  end)

  it("history stays in float, so a slow fade goes on falling", function()
    local pixels = result(function(g)
      local light = g:image("light", { clear = 1 })
      local fade = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return 0.98 * texture(s, uv); }"
      g:output("out", g:filter("fade", { shader = fade, to = light, bind = { s = light.previous } }))
    end, 400)
    assert.near(0.98 ^ 400, pixels:at(0, 0), 0.25 * 0.98 ^ 400)
  end)

  it("depth is tested and sampled in one pass that does not write it", function()
    expect(0.5, function(g)
      local depth, color = g:image("depth", { format = "d32f" }), g:image "color"
      solid(g, "depth", 0.5, { to = depth })
      g:render("both", {
        fragment = weft.glsl "uniform sampler2D d; in vec2 uv; out vec4 c; void main() { c = texture(d, uv); }",
        bind = { d = depth },
        color = color,
        depth = depth,
        depth_write = false,
      })
      g:output("out", color)
    end)
  end)

  it("a storage buffer can be dumped to a file", function()
    local folder <close> = kit.folder()
    local run <close> = weft.run(
      kit.graph(function(g)
        local buffer = g:buffer("buffer", { bytes = 8, clear = 3 })
        g:compute("change", { shader = increment, threads = 1, bind = { b = buffer } })
        g:output("out", buffer)
      end),
      { outputs = { out = folder:file "dump.bin" } }
    )
    run:render()
    assert.same({ 7, 3 }, kit.words(kit.read(folder:file "dump.bin")))
  end)

  it("varyings declared in another order in each stage still match", function()
    expect(10 * 2 + 3, function(g)
      local color = g:image "color"
      g:render("draw", {
        vertex = weft.glsl [[
          flat out float tens; flat out float ones;
          void main() { tens = 2.0; ones = 3.0; gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0, 1); }
        ]],
        fragment = weft.glsl "flat in float ones; flat in float tens; out vec4 c; void main() { c = vec4(10.0 * tens + ones); }",
        color = color,
        draws = { vertices = 3 },
      })
      g:output("out", color)
    end)
  end)
end)

describe("the schedule", function()
  local function branches(g)
    local drawn = g:image "drawn"
    g:render("raster", { fragment = flat, bind = { value = 1 }, color = drawn })
    g:output("out", sum(g, "join", drawn, add(g, "second", solid(g, "first", 1))))
  end

  it("puts independent passes behind one barrier, and none between two reads", function()
    local plan = weft.plan(apart(function(g)
      local source = solid(g, "source", 1)
      g:output("out", sum(g, "sum", add(g, "left", source), add(g, "right", source)))
    end))
    assert.equal(named(plan.passes, "left").group, named(plan.passes, "right").group)
  end)

  it("moves compute beside raster work only when that promises a gain", function()
    local function channel(size, times)
      local stats = times
        and { passes = { { name = "raster", gpu_ms = times }, { name = "first", gpu_ms = times } } }
      return named(weft.plan(apart(branches), { size = size, stats = stats }).passes, "first").channel
    end
    assert.same({ "render", "compute" }, { channel { 8, 8 }, channel { 3840, 2160 } })
    assert.equal("compute", channel({ 8, 8 }, 5))
  end)

  it("drops a wait that another implies", function()
    local plan = weft.plan(kit.graph(function(g)
      local first = solid(g, "first", 1, { channel = "compute" })
      g:output(
        "out",
        sum(g, "last", first, g:blit("copy", { from = first, to = g:image "copy", channel = "blit" }))
      )
    end))
    assert.same({ select(2, batch_of(plan, "copy")) }, batch_of(plan, "last").waits)
  end)
end)
