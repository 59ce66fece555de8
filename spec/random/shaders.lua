-- The shader of each kind of step, for the ways in which that touches its resources.
local ways = require "spec.random.ways"
local weft = require "weft"

local shaders = {}

local COMMON = "uniform uint k; uniform int side; int word(ivec2 p) { return p.y * side + p.x; }\n"

-- Each names its resources, with the first way of the kind that each is.
local KINDS = {
  filter = {
    { "a", ways.sampled },
    { "b", ways.sampled },
    text = "uvec4 shade(vec2 uv) { return uvec4(3u * at_a(weft_pixel) + 5u * at_b(weft_pixel.yx) + k + uint(weft_frame)); }",
  },
  seed = { text = "uvec4 shade(vec2 uv) { return uvec4(k + uint(weft_pixel.x + 9 * weft_pixel.y)); }" },
  scatter = {
    { "to", ways.stored },
    { "b", ways.buffer },
    text = "void main() { ivec2 p = ivec2(gl_GlobalInvocationID); store_to(p, 7u * load_to(p) + load_b(word(p)) + k); }",
  },
  gather = {
    { "to", ways.buffer },
    { "a", ways.sampled },
    text = [[void main() {
      ivec2 p = ivec2(gl_GlobalInvocationID);
      store_to(word(p), 11u * load_to(word(p)) + at_a(p.yx) + k);
    }]],
  },
  draw = {
    { "a", ways.sampled },
    { "b", ways.buffer },
    text = "out uint value; void main() { ivec2 p = ivec2(gl_FragCoord); value = 13u * at_a(p) + load_b(word(p)) + k; }",
  },
}

-- Equal texts share a source, which is then read once.
local sources = setmetatable({}, {
  __index = function(known, text)
    known[text] = weft.glsl(text)
    return known[text]
  end,
})

-- Nothing for a step with no shader. `view` gives the handle of a part.
function shaders.of(step, side, view)
  local kind = KINDS[step.kind]
  if not kind then
    return nil
  end
  local texts, bind = { COMMON }, { k = step.k, side = side }
  for _, resource in ipairs(kind) do
    local name = resource[1]
    local way = step.ways and step.ways[name] or resource[2][1]
    texts[#texts + 1] = way.text:gsub("@", name):gsub("ACCESS", name == "to" and "" or "readonly")
    bind[name] = way.bind(view(step[name]), step.others and view(step.others[name]))
  end
  return sources[table.concat(texts, "\n") .. kind.text], bind
end

-- Writes the record of an indirect draw and its count, so that a third of them draw nothing.
function shaders.arguments(drawn)
  return sources[([[
    readonly buffer B { uint words[]; } b;
    writeonly buffer Record { uint record[]; };
    writeonly buffer Count { uint count; };
    writeonly buffer Indices { uint indices[3]; };
    void main() {
      uint n = b.words[0] %% 3u == 0u ? 0 : 1, words[] = uint[](%s);
      for (int i = 0; i < words.length(); i++) record[i] = words[i];
      count = n;
      indices = uint[](2, 0, 1);
    }
  ]]):format(drawn.record)]
end

-- One triangle that covers the top `share` of the target.
local CORNER = [[
  uniform float share, z;
  uniform int layer;
  vec4 corner(int i) { return vec4(i == 1 ? 9.0 : -1.0, i == 2 ? 9.0 : 1.0 - 2.0 * share, z, 1); }
]]

local VERTEX = "void main() { gl_Position = corner(gl_VertexIndex); %s }"

local MESH = [[
  #extension GL_EXT_mesh_shader : require
  layout(local_size_x = 1) in;
  layout(triangles, max_vertices = 3, max_primitives = 1) out;
  void main() {
    SetMeshOutputsEXT(3, 1);
    for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = corner(i);
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
    %s
  }
]]

-- It reads a buffer that a pass has just written, and draws only if that is as the pass left it.
local TASK = [[
  #extension GL_EXT_mesh_shader : require
  layout(local_size_x = 1) in;
  readonly buffer Indices { uint indices[3]; };
  void main() { EmitMeshTasksEXT(indices[0] == 2u ? 1 : 0, 1, 1); }
]]

-- Adds the stages before the fragment shader to a render pass's options.
function shaders.add_geometry(options, drawn, is_layered)
  if drawn.mesh then
    options.mesh_shader =
      sources[CORNER .. MESH:format(is_layered and "gl_MeshPrimitivesEXT[0].gl_Layer = layer;" or "")]
    options.task_shader = drawn.task and sources[TASK] or nil
  else
    local extension = is_layered and "#extension GL_ARB_shader_viewport_layer_array : require\n" or ""
    options.vertex = sources[extension .. CORNER .. VERTEX:format(is_layered and "gl_Layer = layer;" or "")]
  end
end

return shaders
