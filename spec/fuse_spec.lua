-- kit.result compares every mode with --serial, which fuses nothing.
local kit = require "spec.kit"
local weft = require "weft"

local NOISE = weft.glsl [[
  vec4 shade(vec2 uv) {
    vec4 r = fract(sin(dot(uv, vec2(371, 917)) + vec4(1, 2, 3, 4)) * 43758.5);
    return (r - 0.3) * exp2(40.0 * r.yzwx - 24.0);
  }
]]
local STEP = weft.glsl [[
  #define TWICE(x) (2.0 * (x))
  uniform sampler2D a, b;
  uniform float gain = 1.01, lift[2] = float[](0.01, 0.5);
  const vec2 bias = vec2(0.25, GAIN);
  float calls = 0.0;
  vec4 bend(vec4 c) { calls += 1.0; return c * gain + lift[0] * bias.y; }
  vec4 shade(vec2 uv) {
    vec4 c = bend(texelFetch(a, weft_pixel, 0));
    return c.gbra - TWICE(texelFetch(b, weft_pixel, 0).a) * bias.x * calls / float(textureSize(b, 0).x);
  }
]]

local function chain(options)
  return function(g)
    local made = { g:filter("f0", { shader = NOISE, format = options.format }) }
    for index = 1, 4 do
      local bind = { a = made[index], b = made[math.max(1, index - 1)], gain = index > 2 and 0.7 or nil }
      local own =
        { shader = STEP, bind = bind, defines = { GAIN = index + 0.5 }, reach = 0, format = options.format }
      made[index + 1] = g:filter("f" .. index, options.change and options.change(own, index, g) or own)
    end
    g:output("out", made[5])
    return options.after and options.after(g, made)
  end
end

local function fused(build, header, options)
  local names = {}
  for _, pass in ipairs(weft.plan(kit.graph(build, header), options).passes) do
    names[#names + 1] = pass.fuses and table.concat(pass.fuses, " ") .. " " .. pass.name
  end
  return table.concat(names, ", ")
end

describe("fusion", function()
  for _, format in ipairs { "rgba16f", "rgba32f", "rgba8", "rgba16" } do
    it("makes one dispatch of a run of filters, and changes no bit of " .. format, function()
      assert.equal("f0 f1 f2 f3 f4", fused(chain { format = format }))
      assert.same({}, weft.check(kit.graph(chain { format = format })))
      kit.result(chain { format = format }, 2, { size = { 200, 100 } })
    end)
  end

  for name, body in pairs {
    ["a shared input"] = "A * gain + B * 0.2 * gain",
    ["shared products"] = "A * 1.1 + B * 0.3 + A.gbra * 0.3 * 1.1 + B * 1.1",
    ["the pixel's place"] = "A * (uv.x * uv.y + 0.3) + B * length(uv - 0.5) + 0.1 * weft_pixel.x",
    ["the time"] = "A * (weft_time * 1.1 + 0.3) + B * (weft_time * 1.1)",
  } do
    it("keeps the compiler from merging filters' arithmetic on " .. name, function()
      local shader = weft.glsl(
        ("uniform sampler2D a, b; uniform float gain = 1.01; vec4 shade(vec2 uv) { return %s; }"):format(
          (
            body:gsub("%u", function(image)
              return ("texelFetch(%s, weft_pixel, 0)"):format(image:lower())
            end)
          )
        )
      )
      local build = chain {
        format = "rgba32f",
        change = function(own)
          return { shader = shader, bind = own.bind, reach = 0, format = own.format }
        end,
      }
      assert.equal("f0 f1 f2 f3 f4", fused(build))
      kit.result(build, 2, { size = { 50, 30 } })
    end)
  end

  it("finds how this device rounds halves, so that they are fused on it", function()
    local run <close> = weft.run(kit.graph(chain {}))
    assert.is_nil((kit.named(run:stats().passes, "f2")))
    run:step()
    assert.equal(8, run:capture("f2").width)
  end)

  it("is off under --serial and with fuse = false", function()
    assert.equal("", fused(chain {}, nil, { serial = true }))
    assert.equal("", fused(chain {}, { fuse = false }))
  end)

  it("stops at an image that something else needs, and at a filter that it cannot take in", function()
    local function changed(at, key, value)
      return chain {
        change = function(own, index)
          own[key] = index == at and value or index ~= at and own[key] or nil
          return own
        end,
      }
    end
    local OWN_MAX =
      weft.glsl "uniform sampler2D a, b; uniform float gain; float max(float x) { return x; } vec4 shade(vec2 uv) \z
        { return max(texelFetch(a, weft_pixel, 0), max(gain)) + texelFetch(b, weft_pixel, 0); }"
    for _, case in ipairs {
      {
        "f3 f4",
        chain {
          after = function(g, made)
            g:output("more", made[3].previous)
          end,
        },
      },
      { "f0 f1 f2 f3 f4", changed(3, "reach", nil) },
      { "f0 f1 f2 f3 f4", changed(3, "shader", OWN_MAX) },
      { "f3 f4", changed(2, "always", true) },
    } do
      assert.equal(case[1], fused(case[2]))
      kit.result(case[2], 2)
    end
  end)

  it("does not take a filter's word that a read elsewhere is of its own pixel", function()
    local shader =
      weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texelFetch(s, weft_pixel / 2, 0); }"
    local function build(g)
      local first = g:filter("first", { shader = NOISE })
      g:output("out", g:filter("second", { shader = shader, bind = { s = first }, reach = 0 }))
    end
    assert.equal("", fused(build))
    kit.result(build)
  end)

  it("takes texture() for a pixel's own value without being asked to", function()
    local function build(g)
      local first = g:filter("first", { shader = kit.solid, bind = { value = { 0.5, 0.25, 2, 1 } } })
      g:output("out", g:filter("second", { shader = kit.copy, bind = { source = first }, reach = 0 }))
    end
    assert.same({ "first second", "first second" }, { fused(build), fused(build, { fuse = true }) })
    kit.assert_pixel({ 0.5, 0.25, 2, 1 }, kit.result(build, 1, { fuse = true }), 3, 2)
  end)

  it("reports a fused filter's mistake at its own line, and leaves plans easy to assert on", function()
    require "weft.spec"
    local plan = weft.plan(kit.graph(chain {}))
    assert.runs_before(plan, "f1", "f3")
    assert.is_not.culled(plan, "f1")
    local line = kit.here() + 5
    local problems = weft.check(kit.graph(function(g)
      local first = g:filter("first", { shader = kit.solid })
      g:output(
        "out",
        g:filter("second", { shader = kit.add, bind = { source = first, amout = 1 }, reach = 0 })
      )
    end))
    assert.same({ 1, "unknown-binding", line }, { #problems, problems[1].code, problems[1].line })
  end)
end)
