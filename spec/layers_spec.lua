-- Drawing into several layers in one pass.
local draw_kit = require "spec.draw_kit"
local kit = require "spec.kit"
local params = require "weft.base.params"
local weft = require "weft"

local VERTEX = [[
  #extension GL_ARB_shader_viewport_layer_array : require
  #extension GL_EXT_multiview : require
  flat out int number;
  void main() {
    %s;
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.125 * number, 1);
  }
]]
local BY_LAYER = weft.glsl(VERTEX:format "gl_Layer = number = gl_InstanceIndex")
local BY_VIEW = weft.glsl(VERTEX:format "number = gl_ViewIndex")
local NUMBER = weft.glsl "flat in int number; out vec4 color; void main() { color = vec4(number + 1); }"

-- Pixel x of the output is a pixel of layer x.
local function show_layers(g, image)
  local shader =
    weft.glsl "uniform sampler2DArray layers; vec4 shade(vec2 uv) { return texelFetch(layers, ivec3(1, 1, weft_pixel.x), 0); }"
  g:output(
    "out",
    g:filter("show", { shader = shader, size = { image.layers, 1 }, bind = { layers = image } })
  )
end

local function assert_layers(expected, build)
  kit.assert_image(function(x)
    return expected[x + 1]
  end, kit.result(build, 2))
end

describe("gl_Layer", function()
  local layered = kit.needing "shaderOutputLayer"

  layered("sends each triangle to a face of a cube, with a depth of as many layers", function()
    for shown, expected in pairs { color = { 0, 2, 3, 4, 5, 0 }, depth = { 1, 0.125, 0.25, 0.375, 0.5, 1 } } do
      assert_layers(expected, function(g)
        local images = {
          color = g:image("color", { size = { 4, 4 }, cube = true }),
          depth = g:image("depth", { size = { 4, 4 }, layers = 6, format = "d32f" }),
        }
        local draws = { vertices = 3, instances = 4, first_instance = 1 }
        g:render("faces", params.merge(images, { vertex = BY_LAYER, fragment = NUMBER, draws = draws }))
        show_layers(g, images[shown])
      end)
    end
  end)

  layered("keeps a layer that an earlier pass has written, and clears the others", function()
    assert_layers({ 1, 7, 9 }, function(g)
      local color = g:image("color", { layers = 3, clear = 9 })
      g:filter("middle", { shader = kit.solid, to = color:layer(1), bind = { value = { 7, 7, 7, 7 } } })
      g:render("first", { vertex = BY_LAYER, fragment = NUMBER, color = color, draws = { vertices = 3 } })
      show_layers(g, color)
    end)
  end)
end)

describe("gl_ViewIndex", function()
  local viewed = kit.needing "multiview"

  viewed("runs each draw for every layer, in a pass of thousands too #modern", function()
    for _, count in ipairs { 1, 1100 } do
      assert_layers({ count, 2 * count, 3 * count }, function(g)
        local color, draws = g:image("color", { layers = 3, format = "r32f" }), {}
        for index = 1, count do
          draws[index] = { vertices = 3 }
        end
        g:render("eyes", { vertex = BY_VIEW, fragment = NUMBER, color = color, blend = "add", draws = draws })
        show_layers(g, color)
      end)
    end
  end)

  viewed("may be read by a fragment shader alone, and serves any count of layers #modern", function()
    local fragment = weft.glsl [[
      #extension GL_EXT_multiview : require
      out vec4 color;
      void main() { color = vec4(gl_ViewIndex + 1); }
    ]]
    assert_layers({ 1, 2, 1, 4 }, function(g)
      local two, four = g:image("two", { layers = 2 }), g:image("four", { layers = 4 })
      g:render("two", { fragment = fragment, color = two, always = true })
      g:render("four", { fragment = fragment, color = four })
      g:render("one", { fragment = fragment, color = four:layer(2) })
      show_layers(g, four)
    end)
  end)

  local function refusal(layers)
    return kit.problem(kit.result, function(g)
      local color = g:image("color", { layers = layers })
      g:render("eyes", { vertex = BY_VIEW, fragment = NUMBER, color = color, draws = { vertices = 3 } })
      show_layers(g, color)
    end).code
  end

  viewed("is refused for more layers than the device has views #modern", function()
    assert.equal("limit", refusal(70))
  end)

  kit.lacking "multiview"("is refused by a device that cannot do it", function()
    assert.equal("unsupported", refusal(2))
  end)
end)

it("two layers of one image, as two targets, are each kept or cleared", function()
  assert_layers({ 8, 1 }, function(g)
    local color = g:image("color", { layers = 2 })
    g:filter("first", { shader = kit.solid, to = color:layer(0), bind = { value = { 7, 7, 7, 7 } } })
    g:render("both", {
      fragment = weft.glsl "out vec4 a, b; void main() { a = b = vec4(1); }",
      color = { color:layer(1), color:layer(0) },
      blend = "add",
    })
    show_layers(g, color)
  end)
end)

describe("a pass into several layers is refused", function()
  for name, case in pairs {
    ["if its shader picks none"] = { "bad-value", vertex = weft.glsl(VERTEX:format "number = 0") },
    ["if its shader picks in both ways"] = {
      "shader",
      vertex = weft.glsl(VERTEX:format "gl_Layer = number = gl_ViewIndex"),
    },
    ["if its shader picks a viewport"] = {
      "unsupported",
      vertex = weft.glsl(VERTEX:format "gl_Layer = gl_ViewportIndex = number = 1"),
    },
    ["if its targets differ in layers"] = { "bad-value", vertex = BY_LAYER, depth_layers = 2 },
  } do
    it(name, function()
      local problem = draw_kit.refusal(function(g)
        local color = g:image("color", { layers = 3 })
        local depth = g:image("depth", { layers = case.depth_layers or 3, format = "d32f" })
        g:render(
          "draw",
          { vertex = case.vertex, fragment = NUMBER, color = color, depth = depth, draws = { vertices = 3 } }
        )
        show_layers(g, color)
      end)
      assert.equal(case[1], problem.code)
    end)
  end
end)
