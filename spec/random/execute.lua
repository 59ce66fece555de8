-- A random program as a graph, run on the GPU.
local weft = require "weft"

local function shader(text)
  return weft.glsl([[
    uniform uint k;
    uniform int side;
    uint at(usampler2D image, ivec2 p) { return texelFetch(image, p % textureSize(image, 0), 0).x; }
    int word(ivec2 p) { return p.y * side + p.x; }
  ]] .. text)
end

local SHADERS = {
  filter = shader [[
    uniform usampler2D a, b;
    uvec4 shade(vec2 uv) { return uvec4(3u * at(a, weft_pixel) + 5u * at(b, weft_pixel.yx) + k + uint(weft_frame)); }
  ]],
  seed = shader "uvec4 shade(vec2 uv) { return uvec4(k + uint(weft_pixel.x + 9 * weft_pixel.y)); }",
  scatter = shader [[
    uniform uimage2D to;
    readonly buffer B { uint words[]; } b;
    void main() {
      ivec2 p = ivec2(gl_GlobalInvocationID);
      imageStore(to, p, 7u * imageLoad(to, p) + b.words[word(p)] + k);
    }
  ]],
  gather = shader [[
    buffer To { uint words[]; } to;
    uniform usampler2D a;
    void main() {
      ivec2 p = ivec2(gl_GlobalInvocationID);
      to.words[word(p)] = 11u * to.words[word(p)] + at(a, p.yx) + k;
    }
  ]],
  arguments = shader [[
    readonly buffer B { uint words[]; } b;
    writeonly buffer To { uvec4 draw; } to;
    void main() { to.draw = uvec4(3, b.words[0] % 3u == 0u ? 0 : 1, 0, 0); }
  ]],
  -- One triangle that covers the top `share` of the target.
  vertex = weft.glsl [[
    uniform float share, z;
    void main() {
      gl_Position = vec4(gl_VertexIndex == 1 ? 9.0 : -1.0, gl_VertexIndex == 2 ? 9.0 : 1.0 - 2.0 * share, z, 1);
    }
  ]],
  fragment = shader [[
    uniform usampler2D a;
    readonly buffer B { uint words[]; } b;
    out uint value;
    void main() { value = 13u * at(a, ivec2(gl_FragCoord)) + b.words[word(ivec2(gl_FragCoord))] + k; }
  ]],
}

local function bytes_of(contents)
  return type(contents) == "string" and contents or contents:bytes()
end

local function build(g, program, results)
  local side, handles, events = program.side, {}, {}
  local depth = g:image("depth", { format = "d32f" })
  for _, resource in ipairs(program.resources) do
    local options = { clear = resource.clear, keep = resource.keep }
    if resource.buffer then
      options.bytes = 4 * side * side
    else
      options.format, options.mips, options.layers = "r32ui", resource.mips, resource.layers
    end
    handles[resource] = g[resource.buffer and "buffer" or "image"](g, resource.name, options)
  end
  for index = 0, program.events do
    events[index] = g:event("e" .. index, { external = index == 0 })
  end

  local function view(part)
    local handle = part and handles[part[1]]
    handle = part and part[4] and handle.previous or handle
    return part and (part[1].buffer and handle or handle:mip(part[2]):layer(part[3])) or nil
  end

  local function draw(step, options, to)
    local width = to.size.width
    options.vertex, options.fragment, options.color = SHADERS.vertex, SHADERS.fragment, to
    options.bind.share, options.bind.z = math.max(1, step.rows * width // 4) / width, step.z or 0
    options.depth, options.draws = step.z and depth or nil, { vertices = 3 }
    if step.indirect then
      options.draws = { indirect = g:buffer(step.name, { bytes = 16 }) }
      local bind = { b = view(step.b), to = options.draws.indirect }
      g:compute(step.name .. " arguments", { shader = SHADERS.arguments, threads = 1, bind = bind })
    end
    g:render(step.name, options)
  end

  for _, step in ipairs(program.steps) do
    local kind, to = step.kind, view(step.to)
    local options =
      { channel = step.channel, device = step.device, signal = events[step.signal], shader = SHADERS[kind] }
    options.wait = step.wait and events[step.wait.event]:lag(step.wait.lag)
    if options.shader or kind == "draw" then
      options.bind = { a = view(step.a), b = view(step.b), k = step.k, side = side }
    end
    if kind == "filter" or kind == "seed" then
      options.to, options.once = to, kind == "seed"
      g:filter(step.name, options)
    elseif options.shader then
      local width = side >> step.to[2]
      options.bind.to, options.threads = to, { width, (step.rows * width + 3) // 4 }
      g:compute(step.name, options)
    elseif kind == "draw" then
      draw(step, options, to)
    elseif to then
      options.from, options.to, options.filter = view(step.a), to, "nearest"
      g:blit(step.name, options)
    else
      g:readback(step.name, view(step.a), function(contents, info)
        results[info.pass .. "@" .. info.frame] = bytes_of(contents)
      end, options)
    end
  end
  for index, part in ipairs(program.outputs) do
    g:output("out" .. index, view(part))
  end
end

-- Returns the bytes of each readback in each frame, and of each output in the last, by name.
return function(program, options)
  local results = {}
  local graph = weft.graph {
    size = { program.side, program.side },
    build = function(g)
      build(g, program, results)
    end,
  }
  local run <close> = weft.run(graph, options)
  run:event("e0"):signal(program.frames)
  run:step(program.frames)
  for index in ipairs(program.outputs) do
    results["out" .. index] = bytes_of(run:read("out" .. index))
  end
  return results
end
