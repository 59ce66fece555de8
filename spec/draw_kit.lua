-- What the specs of draws share: a target whose pixel (x, y) counts the times that vertex x of instance y
-- was drawn, and the same worked out from Vulkan's definition of a draw.
local kit = require "spec.kit"
local weft = require "weft"

local draw_kit = {}

draw_kit.PAINT = weft.glsl "uniform vec4 value = vec4(1); out vec4 color; void main() { color = value; }"

local TALLY = weft.glsl [[
  void main() {
    vec2 pixel = vec2(gl_VertexIndex, gl_InstanceIndex) + 0.5;
    gl_Position = vec4((2.0 * pixel / vec2(weft_size) - 1.0) * vec2(1, -1), 0, 1);
  }
]]

function draw_kit.words(g, name, ...)
  return g:buffer(name, { data = string.pack(("i4"):rep(select("#", ...)), ...) })
end

function draw_kit.tally(g, draws, once)
  local color = g:image "color"
  g:render("tally", {
    vertex = TALLY,
    fragment = draw_kit.PAINT,
    color = color,
    topology = "points",
    blend = "add",
    draws = draws,
    once = once,
  })
  g:output("out", color)
  return color
end

-- Each of `draws` is { vertices, instances, first, base vertex, first instance }.
function draw_kit.assert_tally(draws, indices, pixels)
  local counts = {}
  for _, draw in ipairs(draws) do
    local vertices, instances, first, base, first_instance = table.unpack(draw)
    for instance = first_instance, first_instance + instances - 1 do
      for at = first, first + vertices - 1 do
        local place = instance * pixels.width + (indices and indices[at + 1] + base or at)
        counts[place] = (counts[place] or 0) + 1
      end
    end
  end
  kit.assert_image(function(x, y)
    return counts[y * pixels.width + x] or 0
  end, pixels)
end

-- The first problem that `weft.check` finds in a graph.
function draw_kit.refusal(build)
  return kit.problem(weft.plan, kit.graph(build))
end

return draw_kit
