-- Task and mesh shaders.
local draw_kit = require "spec.draw_kit"
local kit = require "spec.kit"
local params = require "weft.base.params"
local weft = require "weft"

local meshing = kit.needing("meshShader", "taskShader")

-- A mesh shader that covers the pixel `place`, counted from the top left, with two counter-clockwise triangles.
local SQUARE = [[
  #extension GL_EXT_mesh_shader : require
  layout(local_size_x = 4) in;
  layout(triangles, max_vertices = 4, max_primitives = 2) out;
  %s
  void main() {
    uint i = gl_LocalInvocationIndex;
    uvec2 place = gl_WorkGroupID.xy;
    SetMeshOutputsEXT(4, 2);
    %s
    vec2 corner = vec2(place + uvec2(i & 1, i >> 1));
    gl_MeshVerticesEXT[i].gl_Position = vec4((2.0 * corner / vec2(weft_size) - 1.0) * vec2(1, -1), 0.5, 1);
    if (i < 2) gl_PrimitiveTriangleIndicesEXT[i] = i == 0 ? uvec3(0, 2, 1) : uvec3(1, 2, 3);
  }
]]

local function square(declarations, statements)
  return weft.glsl(SQUARE:format(declarations or "", statements or ""))
end

local function task(text)
  return weft.glsl("#extension GL_EXT_mesh_shader : require\n" .. text)
end

-- `options` may be a function of `g`.
local function drawn(options)
  return function(g)
    local color = g:image("color", { format = "rgba32f" })
    local usual = { mesh_shader = square(), fragment = draw_kit.PAINT, color = color, cull = "back" }
    usual.draws = { groups = 1 }
    g:render("draw", params.merge(usual, type(options) == "function" and options(g) or options))
    g:output("out", color)
  end
end

local function assert_block(width, height, pixels)
  kit.assert_image(function(x, y)
    return x < width and y < height and 1 or 0
  end, pixels)
end

describe("a mesh shader", function()
  meshing(
    "runs for each of a draw's `groups`, with clip y up and counter-clockwise as front #modern",
    function()
      assert_block(5, 3, kit.result(drawn { draws = { { groups = { 5, 3 } }, { groups = { 8, 0 } } } }))
    end
  )

  for name, qualifier in pairs { ["that says so"] = "perprimitiveEXT", ["that does not"] = "" } do
    meshing("gives values by vertex, and by primitive to a fragment shader " .. name .. " #modern", function()
      local pixels = kit.result(drawn {
        draws = { groups = { 8, 4 } },
        mesh_shader = square(
          "perprimitiveEXT out vec2 label[]; out Corner { float x; } corners[]; out float pair[][2];",
          "corners[i].x = place.x + (i & 1); pair[i][0] = 0.0; pair[i][1] = 7.0; if (i < 2) label[i] = place;"
        ),
        fragment = weft.glsl(([[
          #extension GL_EXT_mesh_shader : require
          in float pair[2];
          in Corner { float x; } corner;
          %s in vec2 label;
          out vec4 color;
          void main() { color = vec4(label, corner.x, pair[1]); }
        ]]):format(qualifier)),
      })
      kit.assert_image(function(x, y)
        return x, y, x + 0.5, 7
      end, pixels, 1e-4)
    end)
  end

  meshing("runs where its task shader sends it, by what a compute pass has written #modern", function()
    local pixels = kit.result(drawn(function(g)
      local wanted = g:buffer("wanted", { bytes = 4 * 4 })
      g:compute("choose", {
        threads = 4,
        bind = { Wanted = wanted },
        shader = weft.glsl [[
          writeonly buffer Wanted { uint wanted[]; };
          void main() { wanted[gl_GlobalInvocationID.x] = 2 * gl_GlobalInvocationID.x; }
        ]],
      })
      return {
        draws = { groups = 4 },
        bind = { Wanted = wanted, shift = 1, heights = g:filter("heights", { shader = kit.solid }) },
        task_shader = task [[
          readonly buffer Wanted { uint wanted[]; };
          uniform uint shift, more = 0;
          struct Row { uint y, first; };
          taskPayloadSharedEXT Row row;
          void main() {
            row = Row(gl_WorkGroupID.x, shift);
            EmitMeshTasksEXT(wanted[gl_WorkGroupID.x] + more, 1, 1);
          }
        ]],
        mesh_shader = square(
          "struct Row { uint y, first; }; taskPayloadSharedEXT Row row; uniform uint shift; uniform sampler2D heights;",
          "place = uvec2(place.x + row.first + shift, row.y * uint(texelFetch(heights, ivec2(0), 0).r));"
        ),
      }
    end))
    kit.assert_image(function(x, y)
      return x >= 2 and x < 2 + 2 * y and 1 or 0
    end, pixels)
  end)

  meshing("is drawn indirectly, with a count from a buffer #modern", function()
    local pixels = kit.result(drawn(function(g)
      local records = draw_kit.words(g, "records", 2, 6, 1, 1, 2, 3, 1, 8, 4, 1)
      return { blend = "add", draws = { indirect = records, offset = 4, count = records } }
    end))
    kit.assert_image(function(x, y)
      return (x < 6 and y < 1 and 1 or 0) + (x < 2 and y < 3 and 1 or 0)
    end, pixels)
  end)

  meshing("takes its groups from a function of the frame, up to the device's limit #modern", function()
    local GROUPS = { 3, { 2, 4 }, 0, { 7, 2, 1 }, { 60000, 60000 } }
    local run <close> = weft.run(kit.graph(drawn {
      draws = {
        groups = function(frame)
          return GROUPS[frame.index + 1]
        end,
      },
    }))
    for _, block in ipairs { { 3, 1 }, { 2, 4 }, { 0, 0 }, { 7, 2 } } do
      run:step()
      assert_block(block[1], block[2], run:read "out")
    end
    assert.equal("limit", kit.problem(run.step, run).code)
  end)

  meshing("picks a layer for each primitive #modern", function()
    local pixels = kit.result(function(g)
      local layers = g:image("layers", { layers = 3 })
      g:render("draw", {
        mesh_shader = square("", "if (i < 2) gl_MeshPrimitivesEXT[i].gl_Layer = int(place.x);"),
        fragment = draw_kit.PAINT,
        color = layers,
        draws = { groups = 3 },
      })
      local shader = weft.glsl [[
        uniform sampler2DArray layers;
        vec4 shade(vec2 uv) { return texelFetch(layers, ivec3(weft_pixel.x, 0, weft_pixel.y), 0); }
      ]]
      g:output("out", g:filter("show", { shader = shader, size = { 8, 3 }, bind = { layers = layers } }))
    end)
    kit.assert_image(function(x, layer)
      return x == layer and 1 or 0
    end, pixels)
  end)

  meshing("may write a buffer, with no fragment shader #modern", function()
    local bytes = kit.result(function(g)
      local visits = g:buffer("visits", { bytes = 4 })
      g:render("draw", {
        mesh_shader = square("buffer Visits { uint visits; };", "atomicAdd(visits, 1);"),
        depth = g:image("depth", { format = "d32f" }),
        bind = { Visits = visits },
        draws = { groups = { 3, 2 } },
      })
      g:output("out", visits)
    end)
    assert.same({ 3 * 2 * 4 }, kit.words(bytes))
  end)

  for name, options in pairs {
    groups = { draws = { groups = { 60000, 60000 } } },
    payload = {
      task_shader = task "taskPayloadSharedEXT vec4 p[65536]; void main() { p[0].x = 1; EmitMeshTasksEXT(1, 1, 1); }",
    },
    threads = {
      task_shader = task [[
        layout(local_size_x_id = 1) in;
        layout(constant_id = 1) const uint N = 1;
        void main() { EmitMeshTasksEXT(N, 1, 1); }
      ]],
      constants = { N = 1 << 20 },
    },
  } do
    meshing("is refused past the device's limit of " .. name .. " #modern", function()
      assert.equal(options.draws and "limit" or "unsupported", kit.problem(kit.result, drawn(options)).code)
    end)
  end

  kit.lacking "meshShader"("is refused by a device that has none", function()
    local problem = kit.problem(kit.result, drawn {})
    assert.equal("unsupported", problem.code)
    assert.matches("meshShader", problem.message)
  end)

  local VERTEX = weft.glsl "void main() { gl_Position = vec4(0); }"
  local PAYLOAD = square("taskPayloadSharedEXT uvec2 at;", "place = at;")
  for name, case in pairs {
    ["beside a vertex shader"] = { "bad-value", { vertex = VERTEX } },
    ["with a draw of vertices"] = { "bad-value", { draws = { vertices = 3 } } },
    ["with a topology"] = { "bad-value", { topology = "lines" } },
    ["if it makes points of no size"] = {
      "shader",
      {
        mesh_shader = task "layout(points, max_vertices = 1, max_primitives = 1) out; void main() { SetMeshOutputsEXT(0, 0); }",
      },
    },
    ["with a payload and no task shader"] = { "shader", { mesh_shader = PAYLOAD } },
    ["with a longer payload than its task shader's"] = {
      "shader",
      {
        mesh_shader = PAYLOAD,
        task_shader = task "taskPayloadSharedEXT uint at; void main() { at = 0; EmitMeshTasksEXT(1, 1, 1); }",
      },
    },
    ["if it gives by vertex what is read by primitive"] = {
      "shader",
      {
        mesh_shader = square("out vec4 tint[];", "tint[i] = vec4(1);"),
        fragment = task "perprimitiveEXT in vec4 tint; out vec4 color; void main() { color = tint; }",
      },
    },
  } do
    it("is refused " .. name, function()
      assert.equal(case[1], draw_kit.refusal(drawn(case[2])).code)
    end)
  end

  it("is needed by a draw of groups, and by a task shader", function()
    for _, options in ipairs { { vertex = VERTEX }, { task_shader = task "void main() {}" } } do
      local problem = draw_kit.refusal(function(g)
        local color = g:image "color"
        g:render(
          "draw",
          params.merge({ fragment = draw_kit.PAINT, color = color, draws = { groups = 1 } }, options)
        )
        g:output("out", color)
      end)
      assert.equal("bad-value", problem.code)
    end
  end)
end)
