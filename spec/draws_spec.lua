-- Indices, stencils, comparison samplers, and passes whose draws several threads record.
local kit = require "spec.kit"
local weft = require "weft"

-- A triangle that covers the columns left of `edge`, from 0 to 1.
local LEFT = weft.glsl [[
  uniform float edge = 1.0, z = 0.5;
  void main() { gl_Position = vec4(vec2[](vec2(0, -9), vec2(0, 9), vec2(-9, 0))[gl_VertexID] + vec2(2.0 * edge - 1.0, 0), z, 1); }
]]
local PAINT = weft.glsl "uniform vec4 value = vec4(1); out vec4 color; void main() { color = value; }"

describe("a draw", function()
  it("takes its vertices by index, from `first`", function()
    local pixels = kit.result(function(g)
      local color, indices =
        g:image "color", g:buffer("indices", { data = string.pack("I4I4I4I4", 3, 6, 1, 4) })
      g:render("points", {
        vertex = weft.glsl "void main() { gl_Position = vec4((gl_VertexID - 3.5) / 4.0, 0, 0, 1); }",
        fragment = PAINT,
        color = color,
        topology = "points",
        draws = { indices = indices, first = 1, vertices = 2 },
      })
      g:output("out", color)
    end, 1, { size = { 8, 1 } })
    kit.assert_image(function(x)
      return (x == 1 or x == 6) and 1 or 0
    end, pixels)
  end)

  it("is masked by what earlier passes counted in the stencil", function()
    local pixels = kit.result(function(g)
      local color, depth = g:image "color", g:image("depth", { format = "d32fs8" })
      local draws = { { vertices = 3, bind = { edge = 0.25 } }, { vertices = 3, bind = { edge = 0.75 } } }
      g:render("count", { vertex = LEFT, depth = depth, draws = draws, stencil = { pass = "increment" } })
      g:render("paint", {
        fragment = PAINT,
        color = color,
        depth = depth,
        depth_test = "always",
        stencil = { test = "equal", reference = 1 },
      })
      g:output("out", color)
    end, 2)
    kit.assert_image(function(x)
      return x >= 2 and x < 6 and 1 or 0
    end, pixels)
  end)

  it("leaves a depth that a comparison sampler tests", function()
    local pixels = kit.result(function(g)
      local depth = g:image("depth", { format = "d32f" })
      g:render(
        "depth only",
        { vertex = LEFT, depth = depth, draws = { vertices = 3 }, bind = { edge = 0.5, z = 0.25 } }
      )
      g:output(
        "out",
        g:filter("test", {
          shader = weft.glsl "uniform sampler2DShadow map; vec4 shade(vec2 uv) { return vec4(texture(map, vec3(uv, uv.y))); }",
          bind = { map = depth:sampled { compare = "less", filter = "nearest" } },
        })
      )
    end)
    kit.assert_image(function(x, y)
      return (x >= 4 or y == 0) and 1 or 0
    end, pixels)
  end)

  it("keeps its place among thousands", function()
    local count = 3000
    local pixels = kit.result(function(g)
      local color, draws = g:image("color", { format = "rgba32f" }), {}
      for index = 1, count do
        draws[index] =
          { vertices = 3, bind = { edge = (count + 1 - index) / count, value = { index, 0, 0, 1 } } }
      end
      g:render("many", { vertex = LEFT, fragment = PAINT, color = color, draws = draws })
      g:output("out", color)
    end, 2, { size = { 10, 1 } })
    for x = 0, 9 do
      kit.assert_pixel({ count * (1 - (x + 0.5) / 10) }, pixels, x, 0, 2)
    end
  end)
end)
