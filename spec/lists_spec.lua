-- Passes that bind more than a few resources, and arrays that take a list of any length.
local kit = require "spec.kit"
local weft = require "weft"

local it_with_lists = kit.needing "shaderSampledImageArrayNonUniformIndexing"

-- One-pixel images that hold 1, 2, 3 and so on.
local function counted(g, count, options)
  local images = {}
  for index = 1, count do
    images[index] = g:image((options and options.name or "image ") .. index, {
      size = { 1, 1 },
      format = "r32f",
      clear = index,
      keep = options and options.keep,
    })
  end
  return images
end

local function joined(count, form, separator)
  local terms = {}
  for index = 1, count do
    terms[index] = form:gsub("#", index - 1)
  end
  return table.concat(terms, separator)
end

local function filtered(text, make_binds, size)
  return kit.result(function(g)
    g:output("out", g:filter("f", { shader = weft.glsl(text), bind = make_binds(g), format = "rgba32f" }))
  end, 1, { size = size })
end

local function refusal(text, make_binds)
  return kit.problem(filtered, text, make_binds)
end

local function maps(count)
  return function(g)
    return { maps = counted(g, count) }
  end
end

local PICK = [[
  uniform sampler2D maps[];
  vec4 shade(vec2 uv) { return vec4(texture(maps[weft_pixel.x + weft_size.x * weft_pixel.y], uv).r, maps.length(), 0, 0); }
]]

describe("a pass", function()
  it("binds more than 32 images in an array", function()
    local sum = joined(100, "#.0 * texture(maps[#], uv)", " + ")
    local pixels =
      filtered("uniform sampler2D maps[100]; vec4 shade(vec2 uv) { return " .. sum .. "; }", maps(100))
    assert.equal(99 * 100 * 101 / 3, (pixels:at(1, 1)))
  end)

  it("binds more than 32 by name, through functions, each with its own sampler", function()
    local text = joined(40, "uniform sampler2D map#;", "\n")
      .. [[
        float tap(sampler2D image) { return texture(image, vec2(weft_pixel.x > 0 ? 1.25 : 0.5, 0.5)).r; }
        float outer(sampler2D image) { return tap(image); }
      ]]
      .. ("vec4 shade(vec2 uv) { return vec4(%s); }"):format(joined(40, "outer(map#)", " + "))
    local wraps = { "clamp", "repeat", "border" }
    local pixels = filtered(text, function(g)
      local bind = {}
      for index = 0, 39 do
        local data = weft.pixels {
          size = { 2, 1 },
          fill = function(x)
            return index + 100 * x
          end,
        }
        bind["map" .. index] = g:image("map" .. index, { data = data, format = "r32f" })
          :sampled { filter = "nearest", wrap = wraps[index % 3 + 1] }
      end
      return bind
    end)
    local expected = 0
    for index = 0, 39 do
      expected = expected + ({ index + 100, index, 0 })[index % 3 + 1]
    end
    assert.equal(expected, (pixels:at(1, 0)))
  end)

  it("guards an index into an array that a function is handed", function()
    local text = [[
      uniform sampler2D maps[#];
      float tap(sampler2D images[#], int i) { return texture(images[i], vec2(0.5)).r; }
      float outer(sampler2D images[#], int i) { return tap(images, i); }
      uniform int index;
      out vec4 color;
      void main() { color = vec4(outer(maps, index)); }
    ]]
    local function drawing(length, index)
      return function(g)
        local color, bind = g:image "color", { maps = counted(g, 3), index = index }
        g:render("r", { color = color, fragment = weft.glsl((text:gsub("#", length))), bind = bind })
        g:output("out", color)
      end
    end
    assert.equal(2, (kit.result(drawing(3, 1)):at(0, 0)))
    assert.equal(3, (kit.result(drawing(3, 99999999)):at(0, 0)))
    local needs = weft.plan(kit.graph(drawing(200, 1))).needs
    assert.same({ "shaderSampledImageArrayNonUniformIndexing" }, needs.features)
  end)

  it("keeps an index within an array if the compiler has made a constant of it", function()
    local shader = weft.hlsl [[
      Texture2D maps[3];
      float4 tap(int i) { return maps[i].Load(int3(0, 0, 0)); }
      float4 shade(float2 uv) { return tap(99999999); }
    ]]
    local pixels = kit.result(function(g)
      g:output("out", g:filter("f", { shader = shader, bind = { maps = counted(g, 3) } }))
    end)
    assert.equal(3, (pixels:at(1, 1)))
  end)

  it("gives each of its draws more than 32 images and blocks of its own", function()
    local pixels = kit.result(function(g)
      local color, images, draws = g:image("color", { format = "rgba32f" }), counted(g, 50), {}
      for draw = 1, 10 do
        local bind = { a = {}, b = {}, gain = draw }
        for index = 1, 20 do
          bind.a[index], bind.b[index] = images[draw + index], images[draw + 20 + index]
        end
        draws[draw] = { vertices = 3, bind = bind }
      end
      local sum = joined(20, "texture(a[#], uv) + texture(b[#], uv)", " + ")
      g:render("r", {
        color = color,
        blend = "add",
        draws = draws,
        fragment = weft.glsl(
          ("uniform sampler2D a[20], b[20]; uniform float gain; out vec4 c; void main() { c = gain * (%s); }"):format(
            sum
          )
        ),
      })
      g:output("out", color)
    end)
    local expected = 0
    for draw = 1, 10 do
      expected = expected + draw * (40 * draw + 40 * 41 // 2)
    end
    assert.equal(expected, (pixels:at(2, 2)))
  end)

  it("binds 32 images beside one that compares", function()
    local text =
      "uniform sampler2D maps[32]; uniform sampler2DShadow shadow; vec4 shade(vec2 uv) { return %s; }"
    local sum = joined(32, "texture(maps[#], uv)", " + ") .. " + texture(shadow, vec3(uv, 0.25))"
    local pixels = filtered(text:format(sum), function(g)
      return { maps = counted(g, 32), shadow = g:image("shadow", { format = "d32f", clear = 0.5 }) }
    end)
    assert.equal(32 * 33 / 2 + 1, (pixels:at(0, 0)))
  end)

  it("with more samplers than the device allows is refused at its line", function()
    local line = kit.here() + 2
    local problem = kit.problem(kit.result, function(g)
      local out = g:filter("f", {
        bind = { a = counted(g, 1), b = counted(g, 1, { name = "b" }), c = counted(g, 1, { name = "c" }) },
        shader = weft.glsl [=[
          uniform sampler2D a[1000000], b[1000000], c[1000000];
          vec4 shade(vec2 uv) { return texture(a[0], uv) + texture(b[0], uv) + texture(c[0], uv); }
        ]=],
      })
      g:output("out", out)
    end)
    assert.same({ "limit", line }, { problem.code, problem.line })
  end)
end)

describe("an unsized array", function()
  local LAST =
    "uniform sampler2D maps[]; vec4 shade(vec2 uv) { return texture(maps[2], uv) * maps.length(); }"

  it("takes a list of any length, and knows that", function()
    assert.equal(3 * 3, (filtered(LAST, maps(3)):at(0, 0)))
    assert.equal(3 * 17, (filtered(LAST, maps(17)):at(0, 0)))
  end)

  it("of samplers is linear and clamped if it is not bound", function()
    local pixels = filtered(
      [=[
        uniform texture2D ramp;
        uniform sampler samplers[];
        vec4 shade(vec2 uv) { return texture(sampler2D(ramp, samplers[3]), vec2(0.5 + weft_pixel.x, 0.5)); }
      ]=],
      function(g)
        return {
          ramp = g:image("ramp", { size = { 2, 1 }, format = "r16f", data = string.pack("I2I2", 0, 0x3c00) }),
        }
      end
    )
    kit.assert_pixel({ 0.5 }, pixels, 0, 0, 0.01)
    kit.assert_pixel({ 1 }, pixels, 1, 0, 0.01)
  end)

  it("must be bound as far as its constant indexes reach", function()
    local problem = refusal(LAST, maps(2))
    assert.equal("unbound", problem.code)
    assert.matches("maps[2]", problem.message, 1, true)
    assert.equal("unbound", refusal(LAST, function() end).code)
  end)

  it("refuses an element of the wrong kind, by its index", function()
    local problem = refusal(LAST, function(g)
      local list = counted(g, 5)
      list[4] = g:buffer("b", { bytes = 4, clear = 0 })
      return { maps = list }
    end)
    assert.equal("type-mismatch", problem.code)
    assert.matches("maps[3]", problem.message, 1, true)
  end)

  it("shows the planner every element, whatever the shader reads", function()
    local plan = weft.plan(kit.graph(function(g)
      local list = {}
      for index = 1, 6 do
        list[index] = g:filter("maker " .. index, { shader = kit.solid, once = false, channel = "compute" })
      end
      g:output("out", g:filter("f", { shader = weft.glsl(LAST), bind = { maps = list } }))
    end))
    for index = 1, 6 do
      assert.is_table(kit.named(plan.passes, "maker " .. index))
      assert.is_falsy(kit.named(plan.passes, "maker " .. index).culled)
    end
  end)

  it("has an element that no pass writes cleared once, whatever an earlier build left in it", function()
    local graph = kit.graph(function(g, p)
      local list = counted(g, 2)
      list[3] = g:image("third", { size = { 1, 1 }, format = "r32f", clear = 5, keep = p.written })
      if p.written then
        g:filter("write", { shader = kit.solid, to = list[3] })
      end
      g:output("out", g:filter("f", { shader = weft.glsl(LAST), bind = { maps = list } }))
    end, { params = { written = false } })
    for _, pass in ipairs(weft.plan(graph).passes) do
      assert.not_equal("clear", pass.kind)
    end
    local run <close> = weft.run(graph)
    for _, written in ipairs { false, true, false } do
      run:set("written", written)
      run:step(2)
      assert.equal(3 * (written and 1 or 5), (run:read("out"):at(0, 0)))
    end
  end)

  it("suits a pass with no draws", function()
    local pixels = kit.result(function(g)
      local color = g:image("color", { clear = 0.5 })
      local fragment =
        weft.glsl "uniform sampler2D maps[]; out vec4 c; void main() { c = texture(maps[1], uv); }"
      g:render("r", { color = color, fragment = fragment, draws = {}, bind = { maps = counted(g, 3) } })
      g:output("out", color)
    end)
    assert.equal(0.5, (pixels:at(0, 0)))
  end)

  it("may not hold the pass's own target", function()
    local problem = kit.problem(kit.result, function(g)
      local list = counted(g, 4)
      g:output("out", g:filter("f", { shader = weft.glsl(LAST), bind = { maps = list }, to = list[4] }))
    end)
    assert.equal("feedback", problem.code)
  end)

  it_with_lists("gives each thread its own element, of 10,000 #modern #slow", function()
    local run <close> = weft.run(
      kit.graph(function(g)
        local bind = { maps = counted(g, 10000, { keep = true }) }
        g:output("out", g:filter("f", { shader = weft.glsl(PICK), bind = bind, format = "rg32f" }))
      end, { size = { 100, 100 } }),
      { frames_in_flight = 1 }
    )
    run:step()
    kit.assert_image(function(x, y)
      return 1 + x + 100 * y, 10000
    end, run:read "out")
  end)

  it_with_lists(
    "keeps the data of each of 1,500 images, through a rebuild that replaces some #modern",
    function()
      local run <close> = weft.run(kit.graph(function(g, p)
        local list = {}
        for index = 1, 1500 do
          local data = string.pack("f", index % 3 == 0 and index * p.gain or index)
          list[index] = g:image("image " .. index, { size = { 1, 1 }, format = "r32f", data = data })
        end
        g:output("out", g:filter("f", { shader = weft.glsl(PICK), bind = { maps = list }, format = "rg32f" }))
      end, { size = { 50, 30 }, params = { gain = 1 } }))
      for gain = 1, 3 do
        run:set("gain", gain)
        run:step()
        kit.assert_image(function(x, y)
          local index = 1 + x + 50 * y
          return index % 3 == 0 and index * gain or index
        end, run:read "out")
      end
    end
  )

  it_with_lists("gives its last element for any index past its end #modern", function()
    local pixels = filtered(
      [[
        uniform sampler2D maps[];
        float tap(sampler2D image) { return texture(image, vec2(0.5)).r; }
        vec4 shade(vec2 uv) { return vec4(tap(maps[weft_pixel.x * (weft_pixel.y == 0 ? 1 : -99999999)])); }
      ]],
      maps(5),
      { 8, 2 }
    )
    kit.assert_image(function(x, y)
      return x > 0 and y > 0 and 5 or math.min(x + 1, 5)
    end, pixels)
  end)

  it_with_lists("of storage images or of blocks is written element by element #modern", function()
    local pixels = kit.result(function(g)
      local images, buffers = counted(g, 32), {}
      for index = 1, 32 do
        buffers[index] = g:buffer("buffer " .. index, { bytes = 4, clear = 7 })
      end
      g:compute("write", {
        threads = 32,
        bind = { images = images, cells = buffers },
        shader = weft.glsl [=[
          uniform image2D images[];
          buffer Cell { uint value; } cells[];
          void main() {
            uint i = gl_GlobalInvocationID.x;
            cells[i].value += 2 * i;
            imageStore(images[i], ivec2(0), 3 * imageLoad(images[i], ivec2(0)));
          }
        ]=],
      })
      local read = weft.glsl [=[
        uniform sampler2D images[];
        readonly buffer Cell { uint value; } cells[];
        vec4 shade(vec2 uv) {
          int i = weft_pixel.x + 8 * weft_pixel.y;
          return vec4(texture(images[i], uv).r, cells[i].value, 0, 0);
        }
      ]=]
      g:output("out", g:filter("read", { shader = read, bind = { images = images, Cell = buffers } }))
    end)
    kit.assert_image(function(x, y)
      return 3 * (1 + x + 8 * y), 7 + 2 * (x + 8 * y)
    end, pixels)
  end)

  it_with_lists("of textures goes with a sampler, or with a list of them #modern", function()
    local pixels = filtered(
      [=[
        uniform texture2D maps[];
        uniform sampler plain, samplers[];
        vec4 shade(vec2 uv) {
          float outside = texture(sampler2D(maps[weft_pixel.x], samplers[weft_pixel.y]), vec2(2.5)).r;
          return vec4(outside, texture(sampler2D(maps[7 - weft_pixel.x], plain), vec2(2.5)).r, 0, 0);
        }
      ]=],
      function(g)
        return {
          maps = counted(g, 8),
          samplers = { weft.sampler { wrap = "border" }, weft.sampler { wrap = "repeat" } },
        }
      end
    )
    kit.assert_image(function(x, y)
      return y > 0 and x + 1 or 0, 8 - x
    end, pixels)
  end)

  it_with_lists("is one list to both stages, and to the entries of a function table #modern", function()
    local entry = "uniform sampler2D maps[]; float pick(int i) { return %d * texture(maps[i], vec2(0.5)).r; }"
    local pixels = kit.result(function(g)
      local color = g:image("color", { format = "rgba32f" })
      g:render("r", {
        color = color,
        draws = { vertices = 3 },
        bind = { maps = counted(g, 8), others = counted(g, 2, { name = "other" }) },
        functions = {
          pick = { signature = "float pick(int i)", weft.glsl(entry:format(1)), weft.glsl(entry:format(10)) },
        },
        vertex = weft.glsl [=[
          uniform sampler2D others[], maps[];
          flat out float last;
          void main() {
            last = texelFetch(maps[maps.length() - 1], ivec2(0), 0).r + texelFetch(others[1], ivec2(0), 0).r;
            gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1);
          }
        ]=],
        fragment = weft.glsl [=[
          flat in float last;
          out vec4 c;
          void main() { c = vec4(pick(int(gl_FragCoord.y) % 2, int(gl_FragCoord.x)), last, 0, 0); }
        ]=],
      })
      g:output("out", color)
    end)
    kit.assert_image(function(x, y)
      return (x + 1) * (y % 2 == 0 and 1 or 10), 8 + 2
    end, pixels)
  end)

  local GLSL_VERTEX = weft.glsl [=[
    uniform texture2D maps[];
    uniform sampler plain;
    layout(location = 0) out float value;
    void main() {
      value = texelFetch(sampler2D(maps[gl_InstanceIndex + 9], plain), ivec2(0), 0).r;
      gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1);
    }
  ]=]
  local HLSL_FRAGMENT = weft.hlsl [=[
    Texture2D maps[];
    float4 main(float value : TEXCOORD0, float4 at : SV_Position) : SV_Target {
      return float4(value, maps[int(at.x)][uint2(0, 0)].r, 0, 0);
    }
  ]=]
  local HLSL_VERTEX = weft.hlsl [=[
    Texture2D maps[];
    void main(uint i : SV_VertexID, uint n : SV_InstanceID, out float value : TEXCOORD0, out float4 at : SV_Position) {
      value = maps[n + 9][uint2(0, 0)].r;
      at = float4(float2(i & 1, i >> 1) * 4 - 1, 0, 1);
    }
  ]=]
  local GLSL_FRAGMENT = weft.glsl [=[
    uniform texture2D maps[];
    uniform sampler plain;
    layout(location = 0) in float value;
    out vec4 c;
    void main() { c = vec4(value, texelFetch(sampler2D(maps[int(gl_FragCoord.x)], plain), ivec2(0), 0).r, 0, 0); }
  ]=]

  it_with_lists("is one list to stages in different languages #modern", function()
    for _, stages in ipairs { { GLSL_VERTEX, HLSL_FRAGMENT }, { HLSL_VERTEX, GLSL_FRAGMENT } } do
      local pixels = kit.result(function(g)
        local color = g:image "color"
        g:render("r", {
          vertex = stages[1],
          fragment = stages[2],
          color = color,
          draws = { vertices = 3 },
          bind = { maps = counted(g, 5) },
        })
        g:output("out", color)
      end)
      kit.assert_image(function(x)
        return 5, math.min(x + 1, 5)
      end, pixels, 1e-3)
    end
  end)

  it_with_lists("is the pass's list in each draw that has none of its own #modern", function()
    local pixels = kit.result(function(g)
      local color, images = g:image("color", { format = "rgba32f" }), counted(g, 9)
      g:render("r", {
        color = color,
        blend = "add",
        bind = { maps = images },
        draws = {
          { vertices = 3, bind = { gain = 1 } },
          { vertices = 3, bind = { gain = 10, maps = { images[5], images[2] } } },
          { vertices = 3, bind = { gain = 100 } },
        },
        fragment = weft.glsl [=[
          uniform sampler2D maps[];
          uniform float gain;
          out vec4 c;
          void main() { c = gain * texture(maps[int(gl_FragCoord.x)], uv); }
        ]=],
      })
      g:output("out", color)
    end)
    kit.assert_image(function(x)
      return 101 * (x + 1) + (x == 0 and 50 or 20)
    end, pixels)
  end)

  it_with_lists("follows a parameter that changes its list #modern", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local list = counted(g, 4)
      list[2] = list[p.second]
      g:output(
        "out",
        g:filter("f", { shader = weft.glsl(PICK), bind = { maps = table.move(list, 1, p.count, 1, {}) } })
      )
    end, { params = { second = 2, count = 3 } }))
    for _, case in ipairs { { 2, 3 }, { 4, 3 }, { 4, 4 } } do
      run:set("second", case[1])
      run:set("count", case[2])
      run:step()
      kit.assert_pixel(case, run:read "out", 1, 0)
    end
  end)
end)

describe("a long array", function()
  local text = PICK:gsub("%[%]", "[200]")

  it_with_lists("may be bound in part #modern", function()
    kit.assert_image(function(x, y)
      return math.min(1 + x + 8 * y, 20), 200
    end, filtered(text, maps(20)))
  end)

  it("refuses a longer list", function()
    assert.equal("type-mismatch", refusal(text, maps(201)).code)
  end)
end)
