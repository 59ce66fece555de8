-- The fixed-function state of a render pass. Expected values follow the Vulkan specification's formulas.
local draw_kit = require "spec.draw_kit"
local kit = require "spec.kit"
local params = require "weft.base.params"
local weft = require "weft"

local PAINT = draw_kit.PAINT
local SHOW_UV = weft.glsl "out vec4 color; void main() { color = vec4(uv, gl_FragCoord.z, 1); }"

-- Vertex n lies at `corners[n]`, in pixels from the top left.
local CORNERS = weft.glsl [[
  in vec2 corners;
  uniform float z = 0.5;
  void main() { gl_Position = vec4((2.0 * corners / vec2(weft_size) - 1.0) * vec2(1, -1), z, 1); }
]]

local function corners(g, ...)
  return g:buffer("corners", { data = string.pack(("f"):rep(select("#", ...)), ...) })
end

local function frame_of(build, size)
  local run <close> = weft.run(kit.graph(build, { size = size }))
  run:step()
  return run:read "out"
end

-- One pass into a new image of floats. `options` may be a function of `g`.
local function drawn(options, clear)
  return function(g)
    local color = g:image("color", { format = "rgba32f", clear = clear })
    local given = type(options) == "function" and options(g) or options
    g:render("draw", params.merge({ fragment = PAINT, color = color }, given))
    g:output("out", color)
  end
end

local function inside(x, y, left, top, width, height)
  return x >= left and x < left + width and y >= top and y < top + height
end

describe("a viewport", function()
  it("puts the picture in those pixels from the top left, and its depths in that range", function()
    local viewport = { 2, 1, 4, 2, depth = { 0.25, 0.75 } }
    kit.assert_image(function(x, y)
      if inside(x, y, 2, 1, 4, 2) then
        return (x - 1.5) / 4, (y - 0.5) / 2, 0.25, 1
      end
      return 0, 0, 0, 0
    end, kit.result(drawn { fragment = SHOW_UV, viewport = viewport }), 1e-5)
  end)

  it("may reach past the target, and turn the picture over", function()
    kit.assert_image(function(x, y)
      return (x + 8.5) / 16, (3.5 - y) / 4
    end, frame_of(drawn { fragment = SHOW_UV, viewport = { x = -8, y = 4, width = 16, height = -4 } }), 1e-5)
  end)

  it("may be a draw's own, and the next draw has the pass's again", function()
    local pixels = frame_of(drawn {
      blend = "add",
      viewport = { 0, 0, 2, 4 },
      draws = { { vertices = 3 }, { vertices = 3, viewport = { 5, 2, 3, 1 } }, { vertices = 3 } },
    })
    kit.assert_image(function(x, y)
      return x < 2 and 2 or inside(x, y, 5, 2, 3, 1) and 1 or 0
    end, pixels)
  end)

  it("past the device's bounds is refused", function()
    for _, viewport in ipairs { { 0, 0, 1e7, 4 }, { -1e7, 0, 4, 4 }, { 0, 1e7, 4, -4 } } do
      assert.equal("limit", kit.problem(frame_of, drawn { viewport = viewport }).code)
      assert.equal(
        "limit",
        kit.problem(frame_of, drawn { draws = { vertices = 3, viewport = viewport } }).code
      )
    end
  end)
end)

describe("a scissor", function()
  it("keeps what earlier passes left outside it, and may reach past the target", function()
    local pixels = kit.result(function(g)
      local color = g:filter("under", { shader = kit.solid, bind = { value = { 2, 2, 2, 2 } } })
      g:render("over", { fragment = PAINT, color = color, scissor = { -3, 2, 6, 0xffffffff } })
      g:output("out", color)
    end)
    kit.assert_image(function(x, y)
      return x < 3 and y >= 2 and 1 or 2
    end, pixels)
  end)

  it("may be each draw's own, among thousands, or empty", function()
    local draws = { { vertices = 3, scissor = { 0, 0, 0, 0 } }, { vertices = 3, scissor = { 9, 9, 1, 1 } } }
    for index = 0, 32 * 40 - 1 do
      draws[#draws + 1] = { vertices = 3, scissor = { index % 8, index // 8 % 4, 1, 1 } }
    end
    kit.assert_image(function()
      return 40
    end, frame_of(drawn { blend = "add", draws = draws }))
  end)
end)

describe("a blend", function()
  local SRC, SRC1 = { 0.5, 0.25, 0.75, 0.625 }, { 0.125, 0.875, 0.375, 0.25 }
  local DST, CONSTANT = { 0.25, 0.75, 0.125, 0.5 }, { 0.375, 0.625, 0.875, 0.75 }
  local SOURCES = { src = SRC, src1 = SRC1, dst = DST, constant = CONSTANT }
  local BOTH = weft.glsl [[
    uniform vec4 value, second;
    layout(location = 0, index = 1) out vec4 weight;
    layout(location = 0, index = 0) out vec4 color;
    void main() { color = value; weight = second; }
  ]]

  local function factor(name, channel)
    local source, part = name:match "^(%w+)_(%a+)$"
    if name:find "^one_minus_" then
      return 1 - factor(name:sub(#"one_minus_" + 1), channel)
    elseif name == "src_alpha_saturate" then
      return channel == 4 and 1 or math.min(SRC[4], 1 - DST[4])
    end
    return source and SOURCES[source][part == "alpha" and 4 or channel] or name == "one" and 1 or 0
  end

  local function blended(blend, channel)
    local equation = channel == 4 and blend.alpha or blend
    if equation.op == "min" or equation.op == "max" then
      return math[equation.op](SRC[channel], DST[channel])
    end
    local src, dst =
      SRC[channel] * factor(equation.src, channel), DST[channel] * factor(equation.dst, channel)
    return ({ add = src + dst, subtract = src - dst, reverse_subtract = dst - src })[equation.op or "add"]
  end

  -- Each has a pass and a column of its own.
  local function assert_blends(list, options)
    local pixels = frame_of(function(g)
      local color = g:image("color", { clear = DST })
      for index, blend in ipairs(list) do
        local own = { color = color, blend = blend, scissor = { index - 1, 0, 1, 1 } }
        own.blend_constant = ((blend.src or "") .. (blend.dst or "")):find "constant" and CONSTANT or nil
        g:render("blend" .. index, params.merge(options, own))
      end
      g:output("out", color)
    end, { #list, 1 })
    kit.assert_image(function(x)
      local blend = list[x + 1]
      return blended(blend, 1), blended(blend, 2), blended(blend, 3), blended(blend, 4)
    end, pixels, 2e-3)
  end

  local function with_factors(...)
    local list = {}
    for _, source in ipairs { ... } do
      for _, part in ipairs { "_color", "_alpha" } do
        list[#list + 1] = { src = source .. part, dst = "one_minus_" .. source .. part }
      end
    end
    return list
  end

  it("has each of Vulkan's factors", function()
    local list = with_factors("src", "dst", "constant")
    list[#list + 1] = { src = "src_alpha_saturate", dst = "zero" }
    assert_blends(list, { fragment = PAINT, bind = { value = SRC } })
  end)

  it("has each operation, and alpha may have its own", function()
    assert_blends({
      { src = "one", dst = "src_alpha", op = "subtract", alpha = { op = "max" } },
      { src = "dst_color", dst = "one", op = "reverse_subtract" },
      { op = "min", alpha = { src = "zero", dst = "one_minus_src_alpha" } },
    }, { fragment = PAINT, bind = { value = SRC } })
  end)

  kit.needing "dualSrcBlend"("takes a second source from the output with index 1", function()
    assert_blends(with_factors "src1", { fragment = BOTH, bind = { value = SRC, second = SRC1 } })
  end)

  it("with a second source needs both the factor and the output", function()
    local blend = { src = "one", dst = "src1_color" }
    assert.equal("type-mismatch", draw_kit.refusal(drawn { blend = blend }).code)
    local bind = { value = SRC, second = SRC1 }
    assert.equal("type-mismatch", draw_kit.refusal(drawn { fragment = BOTH, bind = bind }).code)
  end)

  it("serves a filter too", function()
    local blend = { src = "src_alpha", dst = "constant_color" }
    local pixels = frame_of(function(g)
      local to = g:image("to", { clear = DST })
      local bind = { value = SRC }
      g:output(
        "out",
        g:filter(
          "mix",
          { shader = kit.solid, to = to, bind = bind, blend = blend, blend_constant = CONSTANT }
        )
      )
    end)
    kit.assert_pixel({ blended(blend, 1), blended(blend, 2), blended(blend, 3) }, pixels, 0, 0, 2e-3)
  end)
end)

kit.needing "independentBlend"(
  "each target has its own blend and write mask, and one may be of integers",
  function()
    local run <close> = weft.run(kit.graph(function(g)
      local a, b = g:image("a", { clear = 2 }), g:image("b", { clear = 2 })
      local ids = g:image("ids", { format = "rg32ui", clear = 7 })
      g:render("three", {
        fragment = weft.glsl "out vec4 a, b; out uvec4 ids; void main() { a = b = vec4(3); ids = uvec4(9); }",
        color = { a, b, ids },
        blend = { "add", "multiply", "none" },
        write_mask = { "rb", "", "g" },
      })
      g:output("a", a)
      g:output("b", b)
      g:output("ids", ids)
    end))
    run:step()
    kit.assert_pixel({ 5, 2, 5, 2 }, run:read "a", 0, 0)
    kit.assert_pixel({ 2, 2, 2, 2 }, run:read "b", 0, 0)
    kit.assert_pixel({ 7, 9 }, run:read "ids", 0, 0)
  end
)

-- McGuire and Bavoil, "Weighted Blended Order-Independent Transparency", 2013: equations 6 and 10.
kit.needing "independentBlend"("weighted order-independent transparency is one pass, in any order", function()
  local BACKGROUND = { 0.2, 0.4, 0.1 }
  local PANES = {
    { color = { 1, 0, 0, 0.5 }, z = 0.2, scissor = { 0, 0, 5, 4 } },
    { color = { 0, 1, 0.5, 0.25 }, z = 0.5, scissor = { 2, 0, 5, 3 } },
    { color = { 0.2, 0.3, 1, 0.8 }, z = 0.9, scissor = { 3, 1, 4, 3 } },
  }

  local function expected(x, y)
    local sum, weights, revealed = { 0, 0, 0 }, 0, 1
    for _, pane in ipairs(PANES) do
      local alpha = inside(x, y, table.unpack(pane.scissor)) and pane.color[4] or 0
      local weight = alpha * math.max(1e-2, 3e3 * (1 - pane.z) ^ 3)
      for channel = 1, 3 do
        sum[channel] = sum[channel] + pane.color[channel] * alpha * weight
      end
      weights, revealed = weights + alpha * weight, revealed * (1 - alpha)
    end
    for channel = 1, 3 do
      sum[channel] = sum[channel] / math.max(weights, 1e-5) * (1 - revealed) + BACKGROUND[channel] * revealed
    end
    return table.unpack(sum)
  end

  for _, order in ipairs { { 1, 2, 3 }, { 3, 1, 2 } } do
    local pixels = kit.result(function(g)
      local sum, revealed = g:image "sum", g:image("revealed", { format = "r16f", clear = 1 })
      local draws = {}
      for place, index in ipairs(order) do
        local pane = PANES[index]
        draws[place] = { vertices = 3, scissor = pane.scissor, bind = { color = pane.color, z = pane.z } }
      end
      g:render("panes", {
        vertex = CORNERS,
        bind = { corners = corners(g, 0, 0, 20, 0, 0, 20) },
        fragment = weft.glsl [[
          uniform vec4 color;
          out vec4 sum;
          out float revealed;
          void main() {
            float weight = color.a * max(1e-2, 3e3 * pow(1.0 - gl_FragCoord.z, 3.0));
            sum = vec4(color.rgb * color.a, color.a) * weight;
            revealed = color.a;
          }
        ]],
        color = { sum, revealed },
        blend = { "add", { src = "zero", dst = "one_minus_src_color" } },
        draws = draws,
      })
      local resolved = g:filter("resolve", {
        bind = { sum = sum, revealed = revealed, background = BACKGROUND },
        shader = weft.glsl [[
          uniform sampler2D sum, revealed;
          uniform vec3 background;
          vec4 shade(vec2 uv) {
            vec4 total = texture(sum, uv);
            return vec4(mix(total.rgb / max(total.a, 1e-5), background, texture(revealed, uv).r), 1);
          }
        ]],
      })
      g:output("out", resolved)
    end)
    kit.assert_image(expected, pixels, 4e-3)
  end
end)

describe("a strip", function()
  it("of triangles starts again at the highest index, and all its triangles face one way", function()
    local pixels = frame_of(drawn(function(g)
      return {
        vertex = CORNERS,
        topology = "triangle_strip",
        cull = "back",
        bind = { corners = corners(g, 0, 0, 0, 4, 2, 0, 2, 4, 5, 1, 5, 3, 8, 1, 8, 3) },
        draws = { vertices = 9, indices = draw_kit.words(g, "indices", 0, 1, 2, 3, -1, 4, 5, 6, 7) },
      }
    end))
    kit.assert_image(function(x, y)
      return (x < 2 or inside(x, y, 5, 1, 3, 2)) and 1 or 0
    end, pixels)
  end)

  it("of lines joins each vertex to the next", function()
    local pixels = frame_of(drawn(function(g)
      local bind = { corners = corners(g, -1, 0.5, 5.5, 0.5, 5.5, 5) }
      return { vertex = CORNERS, topology = "line_strip", bind = bind, draws = { vertices = 3 } }
    end))
    for _, case in ipairs { { 2, 0, 1 }, { 5, 2, 1 }, { 2, 2, 0 }, { 7, 0, 0 } } do
      kit.assert_pixel({ case[3] }, pixels, case[1], case[2])
    end
  end)
end)

describe("a triangle", function()
  -- Clockwise on the screen, with a level edge through the centres of row 2 and an upright one in column 2.
  local function triangle(options)
    return frame_of(
      drawn(function(g)
        local bind = params.merge({ corners = corners(g, 2.5, 2.5, 14.5, 2.5, 2.5, 14.5) }, options.bind)
        return params.merge(
          params.merge(options, { vertex = CORNERS, draws = { vertices = 3 } }),
          { bind = bind }
        )
      end),
      { 16, 16 }
    )
  end

  kit.needing "fillModeNonSolid"("in wireframe is its edges alone", function()
    local pixels = triangle { wireframe = true }
    assert.same({ 1, 1, 0, 0 }, { pixels:at(7, 2), pixels:at(2, 7), pixels:at(5, 5), (pixels:at(7, 1)) })
  end)

  kit.needing("fillModeNonSolid", "wideLines")("has edges as wide as `line_width`", function()
    local pixels = triangle { wireframe = true, line_width = 3 }
    for y = 0, 4 do
      kit.assert_pixel({ y >= 1 and y <= 3 and 1 or 0 }, pixels, 7, y)
    end
    assert.equal("limit", kit.problem(triangle, { line_width = 1e6 }).code)
  end)

  it("faces as `front_face` says", function()
    assert.equal(0, (triangle({ cull = "back" }):at(5, 5)))
    assert.equal(1, (triangle({ cull = "back", front_face = "clockwise" }):at(5, 5)))
  end)

  kit.needing "depthClamp"("past the far plane is drawn at the far depth with `depth_clamp`", function()
    for clamps, expected in pairs { [false] = 0, [true] = 0.75 } do
      local pixels = frame_of(function(g)
        local depth = g:image("depth", { format = "d32f", clear = 0 })
        g:render("far", {
          vertex = CORNERS,
          bind = { corners = corners(g, 0, 0, 20, 0, 0, 20), z = 3 },
          draws = { vertices = 3 },
          depth = depth,
          depth_test = "always",
          depth_clamp = clamps,
          viewport = { 0, 0, 8, 4, depth = { 0, 0.75 } },
        })
        g:output("out", g:filter("show", { shader = kit.copy, bind = { source = depth } }))
      end)
      kit.assert_pixel({ expected }, pixels, 3, 2)
    end
  end)
end)

it("`alpha_to_coverage` covers no sample at an alpha of 0, all at 1, and more as it rises", function()
  local pixels = frame_of(function(g)
    local samples, color =
      g:image("samples", { samples = 4, format = "rgba8" }), g:image("color", { format = "rgba8" })
    g:render("leaves", {
      fragment = weft.glsl "out vec4 color; void main() { color = vec4(1, 1, 1, floor(gl_FragCoord.x) / 2.0); }",
      color = samples,
      alpha_to_coverage = true,
    })
    g:blit("resolve", { from = samples, to = color })
    g:output("out", color)
  end, { 3, 1 })
  assert.same({ 0, 1 }, { pixels:at(0, 0), (pixels:at(2, 0)) })
  assert.near(0.5, pixels:at(1, 0), 0.26)
end)

describe("a stencil", function()
  -- The values that two triangles leave: one that faces front at the left, and one that faces back at the right.
  local function assert_left_and_right(stencil, start, left, right)
    local pixels = frame_of(function(g)
      local color, depth = g:image "color", g:image("depth", { format = "d32fs8", clear = { 1, start } })
      g:render("mark", {
        vertex = CORNERS,
        bind = { corners = corners(g, 4, -20, -20, 2, 4, 20, 4, -20, 30, 2, 4, 20) },
        draws = { vertices = 6 },
        depth = depth,
        depth_write = false,
        stencil = stencil,
      })
      for index, value in ipairs { left, right } do
        g:render("test" .. index, {
          fragment = PAINT,
          color = color,
          depth = depth,
          depth_write = false,
          scissor = { 4 * index - 4, 0, 4, 4 },
          stencil = { test = "equal", reference = value },
        })
      end
      g:output("out", color)
    end)
    kit.assert_image(function()
      return 1
    end, pixels)
  end

  it("may treat back faces in another way", function()
    assert_left_and_right({ pass = "increment", back = { pass = "decrement" } }, 0, 1, 255)
    assert_left_and_right({ back = { pass = "replace", reference = 9 } }, 4, 4, 9)
  end)

  it("may stop counting at the ends", function()
    assert_left_and_right({ pass = "increment_clamp", back = { pass = "decrement_clamp" } }, 255, 255, 254)
    assert_left_and_right({ pass = "increment_clamp", back = { pass = "decrement_clamp" } }, 0, 1, 0)
  end)

  it("compares the bits of `read_mask`, and changes those of `write_mask`", function()
    local stencil = { test = "equal", reference = 0x05, read_mask = 0x0f, pass = "invert", write_mask = 0x30 }
    stencil.back = { read_mask = 0xff }
    assert_left_and_right(stencil, 0xa5, 0xa5 ~ 0x30, 0xa5)
  end)
end)

describe("render state that cannot be meant", function()
  for name, options in pairs {
    ["a viewport of no width"] = { viewport = { 0, 0, 0, 4 } },
    ["a viewport of no height"] = { draws = { vertices = 3, viewport = { 0, 0, 4, 0 } } },
    ["a viewport of three numbers"] = { viewport = { 0, 0, 4 } },
    ["a viewport that is a function"] = { viewport = os.time },
    ["a viewport deeper than 1"] = { viewport = { 0, 0, 4, 4, depth = { 0, 2 } } },
    ["a scissor between pixels"] = { scissor = { 0.5, 0, 4, 4 } },
    ["a scissor of negative width"] = { scissor = { 4, 0, -4, 4 } },
    ["more blends than targets"] = { blend = { "add", "over" } },
    ["more masks than targets"] = { write_mask = { "r", "g" } },
    ["a mask of other letters"] = { write_mask = "xyz" },
    ["an unknown factor"] = { blend = { src = "source_alpha", dst = "one" } },
    ["one factor alone"] = { blend = { src = "src_alpha" } },
    ["factors for a maximum"] = { blend = { src = "src_alpha", dst = "one", op = "max" } },
    ["a constant factor with no constant"] = { blend = { src = "constant_color", dst = "one" } },
    ["a constant with no such factor"] = { blend = "add", blend_constant = 0.5 },
  } do
    it("is refused at the pass's line: " .. name, function()
      local line
      local problem = draw_kit.refusal(function(g)
        line = kit.here() + 1
        g:render("draw", params.merge({ fragment = PAINT, color = g:image "color" }, options))
        g:output("out", g:image("other", { clear = 0 }))
      end)
      assert.same({ "bad-value", line }, { problem.code, problem.line })
    end)
  end
end)

it("a change of any state between builds shows in the next frame", function()
  local STATES = {
    { {}, { 1, 1 } },
    { { write_mask = "g" }, { 0.5, 1 } },
    { { blend = { src = "constant_color", dst = "zero" }, blend_constant = 0.25 }, { 0.25, 0.25 } },
    { { blend = { src = "constant_color", dst = "zero" }, blend_constant = 0.75 }, { 0.75, 0.75 } },
    { { scissor = { 1, 0, 4, 4 } }, { 0.5, 0.5 } },
    { { scissor = { 0, 0, 4, 4 } }, { 1, 1 } },
    { { viewport = { 1, 0, 4, 4 } }, { 0.5, 0.5 } },
    { { viewport = { 0, 0, 4, 4 } }, { 1, 1 } },
    { { draws = { vertices = 3, scissor = { 0, 0, 4, 4 } } }, { 1, 1 } },
    { { draws = { vertices = 3, scissor = { 1, 0, 4, 4 } } }, { 0.5, 0.5 } },
    { { cull = "back" }, { 1, 1 } },
    { { cull = "back", front_face = "clockwise" }, { 0.5, 0.5 } },
  }
  local run <close> = weft.run(kit.graph(function(g, p)
    drawn(STATES[p.state][1], 0.5)(g)
  end, { params = { state = 1 } }))
  for index, state in ipairs(STATES) do
    run:set("state", index)
    run:step()
    kit.assert_pixel(state[2], run:read "out", 0, 0)
  end
end)

describe("a blend by the source's alpha", function()
  it("is refused for an output that has none", function()
    local problem = draw_kit.refusal(function(g)
      local color = g:image "color"
      local fragment = weft.glsl "out vec3 color; void main() { color = vec3(1); }"
      g:render("r", { fragment = fragment, color = color, blend = { src = "src_alpha", dst = "one" } })
      g:output("out", color)
    end)
    assert.equal("type-mismatch", problem.code)
  end)
end)
