-- Which filters fuse, and what they then compute. kit.result compares every mode with --serial.
local core = require "weft.core"
local kit = require "spec.kit"
local weft = require "weft"

local function shade(declarations, body)
  return weft.glsl(("uniform sampler2D s; %s\nvec4 shade(vec2 uv) { %s }"):format(declarations, body))
end

-- Each step is the options of a filter that reads the one before as `s`.
local function chain(steps, format)
  return function(g)
    local image =
      g:filter("f0", { shader = kit.solid, bind = { value = { 0.25, 0.5, 0.75, 1 } }, format = format })
    for index, step in ipairs(steps) do
      local own = { format = format }
      for key, value in pairs(step) do
        own[key] = value
      end
      own.bind = step.bind and step.bind(g) or {}
      own.bind.s = image
      image = g:filter("f" .. index, own)
    end
    g:output("out", image)
  end
end

local function dispatches(build)
  local names = {}
  for _, pass in ipairs(weft.plan(kit.graph(build)).passes) do
    names[#names + 1] = pass.kind == "filter" and pass.name or nil
  end
  return table.concat(names, " ")
end

local HALVE = { shader = shade("", "return 0.5 * texture(s, uv);") }

describe("ordinary filters", function()
  for format, expected in pairs {
    rgba16f = { 0.0625, 0.125, 0.1875, 0.25 },
    rg32f = { 0.0625, 0.125 },
    r16f = { 0.0625 },
  } do
    it("fuse with no promise, in " .. format, function()
      assert.equal("f2", dispatches(chain({ HALVE, HALVE }, format)))
      kit.assert_pixel(expected, kit.result(chain({ HALVE, HALVE }, format)), 3, 2)
    end)
  end

  it("fuse whatever their names, macros and scopes", function()
    local steps = {
      { shader = shade("\n#define rgb bgr\n", "return vec4(texture(s, uv).rgb, 1);") },
      {
        shader = shade(
          "struct T { float k; }; T t = T(2.0);",
          "\n#define GAIN t.k\nreturn GAIN * texture(s, uv);"
        ),
      },
      {
        shader = shade(
          "struct T { vec4 k; }; T t = T(texelFetch(s, weft_pixel, 0));",
          "\n#define GAIN 0.25\nreturn GAIN * t.k;"
        ),
      },
      {
        shader = shade(
          "uniform sampler2D mask; vec4 fetch(sampler2D s) { return texelFetch(s, weft_pixel, 0); }",
          "return fetch(s) * fetch(mask);"
        ),
        bind = function(g)
          return { mask = g:image("mask", { clear = 0.5 }) }
        end,
      },
    }
    assert.equal("f4", dispatches(chain(steps)))
    kit.assert_pixel({ 0.75 / 4, 0.5 / 4, 0.25 / 4, 0.25 }, kit.result(chain(steps)), 1, 1)
  end)

  it("keep their own constants, blocks and tables when fused", function()
    local scaled = shade("layout(constant_id = 0) const float k = 1.0;", "return k * texture(s, uv);")
    local function adding(amount)
      return {
        shader = shade("uniform Block { float amount; };", "return texture(s, uv) + amount + extra(0);"),
        functions = { extra = { signature = "float extra()", weft.glsl "float extra() { return amount; }" } },
        bind = function()
          return { amount = amount }
        end,
      }
    end
    local steps = { { shader = scaled, constants = { k = 4 } }, adding(1), { shader = scaled }, adding(8) }
    assert.equal("f4", dispatches(chain(steps)))
    kit.assert_pixel({ 0.25 * 4 + 2 + 16 }, kit.result(chain(steps)), 0, 0)
  end)

  -- `sum` reads both filters before it, and `first` reads an image.
  local function reads(name, other_uv, shows_second)
    local sum =
      shade("uniform sampler2D other;", ("return texture(s, uv) + texture(other, %s);"):format(other_uv))
    local plan = weft.plan(kit.graph(function(g)
      local first =
        g:filter("first", { shader = HALVE.shader, bind = { s = g:image("plate", { clear = 1 }) } })
      local second = g:filter("second", { shader = HALVE.shader, bind = { s = first } })
      g:output("out", g:filter("sum", { shader = sum, bind = { s = second, other = first } }))
      if shows_second then
        g:output("shown", second)
      end
    end))
    return kit.named(plan.passes, name).reads
  end

  it("are not done again for an image that has to be stored anyway", function()
    assert.same({ "plate" }, reads("sum", "uv"))
    assert.same({ "first" }, reads("sum", "uv * 0.5"))
    assert.same({ "first" }, reads("second", "uv", true))
  end)

  it("round a half towards zero, and keep what is too large finite", function()
    local values = { 1 + 2 ^ -10 - 2 ^ -20, -1e9, 3 * 2 ^ -24 + 2 ^ -25, math.huge }
    local function build(g)
      local first = g:filter("first", { shader = kit.solid, bind = { value = values } })
      g:output(
        "out",
        g:filter("second", { shader = kit.copy, bind = { source = first }, format = "rgba32f" })
      )
    end
    assert.equal("second", dispatches(build))
    assert.same({ 1, -65504, 3 * 2 ^ -24, math.huge }, { kit.result(build):at(0, 0) })
  end)

  it("round so at every size, whatever the other channels hold", function()
    math.randomseed(1)
    local function any()
      local size = math.random(4) == 1 and 0.0 or (1 + math.random()) * 2.0 ^ math.random(-40, 18)
      return math.random(2) == 1 and size or -size
    end
    local function cut(value)
      local size, step = math.min(math.abs(value), 65504), 2 ^ -24
      while size >= 2048 * step do
        step = 2 * step
      end
      return (value < 0 and -step or step) * (size // step)
    end
    local plate = weft.pixels {
      size = { 64, 32 },
      fill = function()
        return any(), any(), any(), any()
      end,
    }
    local pixels = kit.result(function(g)
      local first =
        g:filter("first", { shader = kit.copy, bind = { source = g:image("plate", { data = plate }) } })
      g:output(
        "out",
        g:filter("second", { shader = kit.copy, bind = { source = first }, format = "rgba32f" })
      )
    end, 1, { size = { 64, 32 } })
    kit.assert_image(function(x, y)
      local r, g, b, a = plate:at(x, y)
      return cut(r), cut(g), cut(b), cut(a)
    end, pixels)
  end)

  it("do their arithmetic alike whether they are fused or not", function()
    local regroupable = shade(
      "uniform vec4 tint;",
      "vec4 c = (texture(s, uv) + uv.xyxy) * 0.802; c.y -= c.x * 1.424; c *= tint; c.y *= 1.5; return c;"
    )
    local function tinted()
      return { tint = { 1.049, 0.894, 0.683, 1.091 } }
    end
    local build = chain({ { shader = regroupable, bind = tinted }, HALVE }, "rgba32f")
    assert.equal("f2", dispatches(build))
    kit.result(build, 1, { size = { 19, 18 } })
  end)

  it("multiply out a small whole power, which shaders count on for a negative base", function()
    local powers = shade(
      "uniform float four = 4.0; float raised(float x, float n) { return pow(x, n); }",
      [[
        float x = -6.0 * texture(s, uv).r;
        vec2 pair = pow(vec2(x, -x), vec2(2, 0.5));
        return vec4(pair.x + pow(x, 1.0), raised(x, 3.0), pow(x, four), pair.y);
      ]]
    )
    local build = chain({ { shader = powers }, HALVE }, "rgba32f")
    assert.equal("f2", dispatches(build))
    local x = -6 * 0.25
    local expected = { (x ^ 2 + x) / 2, x ^ 3 / 2, x ^ 4 / 2, math.sqrt(-x) / 2 }
    local pixels = kit.result(build)
    kit.assert_pixel(expected, pixels, 0, 0, 1e-5)
  end)

  it("take a power alike whether its exponent comes from a fused filter or from an image", function()
    local constant = { shader = shade("", "return texture(s, uv).r > 0.0 ? vec4(1, 2, 3, 4) : vec4(2);") }
    local plain = { shader = shade("", "vec4 unused = texture(s, uv); return vec4(1, 2, 3, 4);") }
    local power = { shader = shade("", "return pow(vec4(0.1 + 3.0 * uv.x), texture(s, uv));") }
    for _, exponents in ipairs { constant, plain } do
      local build = chain({ exponents, power, HALVE }, "rgba32f")
      assert.equal("f3", dispatches(build))
      kit.assert_pixel({ 0.2875 / 2, 0.2875 ^ 2 / 2 }, kit.result(build), 0, 0, 1e-5)
    end
  end)

  it("name their own pass when a bound function gives the wrong numbers", function()
    local function wrong()
      return {
        tint = function()
          return { 1, 2 }
        end,
      }
    end
    local build =
      chain { { shader = shade("uniform vec4 tint;", "return tint * texture(s, uv);"), bind = wrong }, HALVE }
    assert.equal("f2", dispatches(build))
    assert.matches('pass "f1" binds 2 numbers to "tint"', kit.problem(kit.result, build).message)
  end)

  it("are fused with no run of Weft's own", function()
    local spied = spy.on(core, "run")
    finally(function()
      spied:revert()
    end)
    local run <close> = weft.run(kit.graph(chain { HALVE, HALVE }))
    assert.is_nil((kit.named(run:stats().passes, "f1")))
    assert.spy(spied).called(1)
  end)
end)

describe("filters stay apart", function()
  it("if one writes a buffer, which it then does once for each pixel", function()
    local function build(g)
      local count = g:buffer("count", { bytes = 4, clear = 0 })
      local shader = shade("buffer Count { uint n; };", "atomicAdd(n, 1u); return texture(s, uv);")
      local first = g:filter("first", { shader = kit.solid })
      local second = g:filter("second", { shader = shader, bind = { s = first, Count = count } })
      g:output("image", g:filter("third", { shader = kit.copy, bind = { source = second } }))
      g:output("out", count)
    end
    assert.equal("first second third", dispatches(build))
    assert.same({ 8 * 4 }, kit.words(kit.result(build)))
  end)

  it("if one can tell the shape of its workgroup", function()
    local step = { shader = shade("", "return texture(s, uv) + float(gl_LocalInvocationID.x);") }
    assert.equal("f0 f1 f2", dispatches(chain { step, HALVE }))
  end)

  it("if their loops together might be cut short, but not if those are known to be short", function()
    local function counting(bound, declaration)
      local body = ("float n = 0.0; for (int i = 0; i < %s; i++) n += 1.0; return texture(s, uv) + n;"):format(
        bound
      )
      return {
        shader = shade(declaration or "", body),
        bind = declaration and function()
          return { turns = 40000 }
        end,
      }
    end
    local long =
      chain({ counting("turns", "uniform int turns;"), counting("turns", "uniform int turns;") }, "r32f")
    assert.equal("f1 f2", dispatches(long))
    kit.assert_pixel({ 80000.25 }, kit.result(long), 0, 0)
    assert.equal("f2", dispatches(chain { counting(3), counting(5) }))
  end)

  it("if one has much arithmetic", function()
    local step =
      { shader = shade("", "vec4 c = texture(s, uv); for (int i = 0; i < 300; i++) c = sin(c); return c;") }
    assert.equal("f0 f1 f2", dispatches(chain { step, HALVE }))
  end)

  it("if together they need more samplers than every device has", function()
    local function maps(g)
      local list = {}
      for index = 1, 9 do
        list[index] = g:group("map", function()
          return g:image("one", { size = { 1, 1 }, clear = 1 })
        end)
      end
      return { maps = list }
    end
    local body = "vec4 c = texture(s, uv); for (int i = 0; i < 9; i++) c += texture(maps[i], uv); return c;"
    local step = { shader = shade("uniform sampler2D maps[9];", body), bind = maps }
    assert.equal("f1 f2", dispatches(chain { step, step }))
  end)

  it("if the image between them is small beside what it is made from and into", function()
    local function build(format)
      return function(g)
        local plate = g:filter("plate", { shader = kit.solid, channel = "render" })
        local mask = g:filter("mask", { shader = kit.copy, bind = { source = plate }, format = format })
        g:output("out", g:filter("last", { shader = kit.copy, bind = { source = mask } }))
      end
    end
    assert.same({ "plate mask last", "plate last" }, { dispatches(build "r8"), dispatches(build "rg16") })
  end)

  it("if their fused shader cannot be made, and still give the right pixels", function()
    local constants, terms = {}, {}
    for index = 1, 200 do
      constants[index] = ("layout(constant_id = %d) const int k%d = 1;"):format(index, index)
      terms[index] = "k" .. index
    end
    -- A shader may have 256 constants.
    local body = ("return texture(s, uv) + float(%s);"):format(table.concat(terms, " + "))
    local step = { shader = shade(table.concat(constants), body), constants = { k7 = 2 } }
    assert.equal("f1", dispatches(chain { step }))
    assert.equal("f0 f1 f2", dispatches(chain { step, step }))
    kit.assert_pixel({ 0.25 + 2 * 201 }, kit.result(chain { step, step }), 0, 0)
  end)
end)

describe("a spec about memory", function()
  it("goes on holding for an image that is never stored", function()
    require "weft.spec"
    local plan = weft.plan(kit.graph(chain { HALVE, HALVE }))
    assert.share_memory(plan, "f0", "f2")
    assert.is_not.share_memory(plan, "f0", "f1")
    assert.matches("no resource", select(2, pcall(assert.share_memory, plan, "f0", "f9")))
  end)
end)
