-- Buffer addresses: a pointer among a shader's uniforms is bound to a buffer, which the planner then sees.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

local HEAD = [[
  #extension GL_EXT_buffer_reference2 : require
  #extension GL_EXT_buffer_reference_uvec2 : require
  #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
  layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
  layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
  layout(buffer_reference, buffer_reference_align = 4) readonly buffer Source { uint at[]; };
  #define I gl_GlobalInvocationID.x
]]

local function shader(text)
  return weft.glsl(HEAD .. text)
end

local function words(g, name, ...)
  return g:buffer(name, { data = string.pack(("I4"):rep(select("#", ...)), ...) })
end

local DOUBLE = "void main() { to.at[I] = 2 * from.at[I]; }"

-- A graph whose pass "work" has `from` and `to`.
local function from_to(code)
  return function(g)
    local bind = { from = words(g, "in", 1, 2, 3, 4), to = g:buffer("out", { bytes = 16, clear = 0 }) }
    g:compute("work", { shader = type(code) == "table" and code or shader(code), threads = 4, bind = bind })
    g:output("out", bind.to)
  end
end

local function uses_of(build)
  local pass = kit.named(weft.plan(kit.graph(build)).passes, "work")
  table.sort(pass.reads)
  table.sort(pass.writes)
  return { reads = pass.reads, writes = pass.writes }
end

describe("a pointer", function()
  local it = kit.needing "bufferDeviceAddress"

  for place, declaration in pairs {
    ["a loose uniform"] = "uniform Words from; uniform Words to;",
    ["a push constant"] = "layout(push_constant) uniform P { Words from; Words to; };",
    ["a member of a uniform block"] = "uniform P { Words from; Words to; };",
  } do
    it("that is " .. place .. " leads to the buffer that is bound to it", function()
      assert.same({ 2, 4, 6, 8 }, kit.words(kit.result(from_to(declaration .. DOUBLE))))
      assert.same({ reads = { "in" }, writes = { "out" } }, uses_of(from_to(declaration .. DOUBLE)))
    end)
  end

  it("finds its buffer cleared again once a rebuild takes `covers` away", function()
    local code = shader "uniform Words to; uniform uint count; void main() { if (I < count) to.at[I] = 9; }"
    local run <close> = weft.run(kit.graph(function(g, p)
      local out = g:buffer("out", { bytes = 16, clear = 5 })
      local bind = { to = out, count = p.all and 4 or 2 }
      g:compute("work", { shader = code, threads = 4, bind = bind, covers = p.all and out or nil })
      g:output("out", out)
    end, { params = { all = true } }))
    run:step()
    run:set("all", false)
    run:step()
    assert.same({ 9, 9, 5, 5 }, kit.words(run:read "out"))
  end)

  it("works in a ready module", function()
    local folder <close> = kit.folder()
    local text = "layout(local_size_x = 4) in; layout(push_constant) uniform P { Words from; Words to; };"
    local path = spirv.glsl(folder, "comp", HEAD .. text .. DOUBLE, "--target-env vulkan1.2")
    assert.same({ 2, 4, 6, 8 }, kit.words(kit.result(from_to { path, entry = "main" })))
  end)

  it("is followed through calls, variables and arithmetic", function()
    local build = from_to [[
      uniform Word from;
      uniform Word to;
      Word past(Word start, uint count) { return Word(uint64_t(start) + 4 * count); }
      void pick(out Word picked) { picked = to + I; }
      void main() { Word target; pick(target); atomicAdd(target.value, past(from, 3 - I).value); }
    ]]
    assert.same({ 4, 3, 2, 1 }, kit.words(kit.result(build)))
    assert.same({ reads = { "in", "out" }, writes = { "out" } }, uses_of(build))
  end)

  it("counts as written if a cast drops its readonly", function()
    local code = "uniform Source from; uniform Words to; void main() { Words(from).at[I] = to.at[I] = 1; }"
    assert.same({ "in", "out" }, uses_of(from_to(code)).writes)
  end)

  it("may be one of an array, or of a struct", function()
    local result = kit.result(function(g)
      local out = g:buffer("out", { bytes = 8 })
      g:compute("work", {
        threads = 2,
        bind = { list = { words(g, "a", 10), words(g, "b", 20) }, job = { bias = 3, to = out } },
        shader = shader [[
          struct Job { uint bias; Words to; };
          uniform P { Source list[2]; Job job; };
          void main() { job.to.at[I] = list[I].at[0] + job.bias; }
        ]],
      })
      g:output("out", out)
    end)
    assert.same({ 13, 23 }, kit.words(result))
  end)

  it("reaches the entries of a function table, as an argument or as a uniform", function()
    local result = kit.result(function(g)
      local bind = { from = words(g, "in", 1, 2), to = g:buffer("out", { bytes = 8 }) }
      g:compute("work", {
        threads = 2,
        bind = bind,
        shader = shader "uniform Source from; uniform Words to; void main() { put(int(I), to); }",
        functions = {
          put = {
            signature = "void put(Words target)",
            weft.glsl "void put(Words target) { target.at[0] = 7; }",
            weft.glsl "void put(Words target) { target.at[1] = 10 * from.at[1]; }",
          },
        },
      })
      g:output("out", bind.to)
    end)
    assert.same({ 7, 20 }, kit.words(result))
  end)

  it("follows history from frame to frame", function()
    local function build(g)
      local state = words(g, "state", 1, 2, 3, 4)
      local code = shader("uniform Source from; uniform Words to;" .. DOUBLE)
      g:compute("work", { shader = code, threads = 4, bind = { from = state.previous, to = state } })
      g:output("out", state)
    end
    assert.same({ 1 << 7, 2 << 7, 3 << 7, 4 << 7 }, kit.words(kit.result(build, 7)))
    assert.same({ 1 << 8, 2 << 8, 3 << 8, 4 << 8 }, kit.words(kit.result(build, 8)))
  end)

  it("keeps a chain of passes in order while their buffers share memory", function()
    local function build(g)
      local last = words(g, "in", 1, 2, 3, 4)
      local code = shader("uniform Source from; uniform Words to;" .. DOUBLE)
      for index = 1, 6 do
        local to = g:buffer("step" .. index, { bytes = 16 })
        g:compute(
          "work" .. index,
          { shader = code, threads = 4, bind = { from = last, to = to }, covers = to }
        )
        last = to
      end
      g:output("out", last)
    end
    assert.same({ 64, 128, 192, 256 }, kit.words(kit.result(build, 3)))
    local memory = weft.plan(kit.graph(build)).memory
    assert.is_true(memory.transient_bytes < memory.unaliased_bytes)
  end)

  it("has each draw's own buffer, in both stages", function()
    local block = "layout(push_constant) uniform P { Source column; Source level; };"
    local pixels = kit.result(function(g)
      local image = g:image("image", { format = "r32f", clear = 0 })
      g:render("work", {
        color = image,
        topology = "points",
        vertex = shader(block .. "void main() { gl_Position = vec4(column.at[0] - 0.5, 0, 0, 1); }"),
        fragment = shader(block .. "out float color; void main() { color = level.at[0]; }"),
        draws = {
          { vertices = 1, bind = { column = words(g, "left", 0), level = words(g, "five", 5) } },
          { vertices = 1, bind = { column = words(g, "right", 1), level = words(g, "nine", 9) } },
        },
      })
      g:output("out", image)
    end, 1, { size = { 2, 1 } })
    assert.same({ 5, 9 }, { (pixels:at(0, 0)), (pixels:at(1, 0)) })
  end)

  it("sets off a pass that runs once when it is given another buffer", function()
    local graph = kit.graph(function(g, p)
      local given = { a = words(g, "a", 1), b = words(g, "b", 5) }
      local bind = { from = given[p.source], to = g:buffer("out", { bytes = 4 }) }
      local code = shader("uniform Source from; uniform Words to;" .. DOUBLE)
      g:compute("work", { shader = code, threads = 1, bind = bind, once = true })
      g:output("out", bind.to)
    end, { params = { source = { default = "a", choices = { "a", "b" } } } })
    local run <close> = weft.run(graph)
    run:step(2)
    assert.same({ 2 }, kit.words(run:read "out"))
    run:set("source", "b")
    run:step()
    assert.same({ 10 }, kit.words(run:read "out"))
  end)
end)

describe("a pointer that the planner could not see", function()
  local function problem_of(code, change)
    return weft.check(kit.graph(function(g)
      local bind = { B = g:buffer("b", { bytes = 16, clear = 0 }) }
      if change then
        change(g, bind)
      end
      g:compute("work", { shader = shader(code), threads = 1, bind = bind })
      g:output("out", bind.B)
    end))[1]
  end

  for origin, code in pairs {
    ["a 64-bit number"] = "buffer B { uint64_t n; }; void main() { Word(n).value = 1; }",
    ["two 32-bit numbers"] = "buffer B { uvec2 n; }; void main() { Word(n).value = 1; }",
    ["a buffer"] = "buffer B { Word next; }; void main() { next.value = 1; }",
    ["another pointer's buffer"] = [[
      layout(buffer_reference) buffer Node;
      layout(buffer_reference) buffer Node { Node next; uint value; };
      uniform Node B;
      void main() { B.next.value = 1; }
    ]],
    ["nowhere"] = "buffer B { uint n; }; void main() { Word unset; n = unset.value; }",
  } do
    it("is refused if it comes from " .. origin, function()
      assert.equal("unsupported", problem_of(code).code)
    end)
  end

  it("is refused if its block is bound to a buffer", function()
    assert.equal("unsupported", problem_of("uniform B { Word next; }; void main() { next.value = 1; }").code)
  end)

  it("is refused if it is not bound, or bound to numbers or to too short a buffer", function()
    local code = [[
      layout(buffer_reference) buffer Long { uint at[8]; };
      uniform Long far;
      buffer B { uint n; };
      void main() { n = far.at[7]; }
    ]]
    assert.equal("unbound", problem_of(code).code)
    assert.equal(
      "type-mismatch",
      problem_of(code, function(_, bind)
        bind.far = { 4096, 0 }
      end).code
    )
    assert.equal(
      "type-mismatch",
      problem_of(code, function(g, bind)
        bind.far = words(g, "short", 1, 2)
      end).code
    )
  end)
end)
