-- A random program as a graph, run on the GPU.
local shaders = require "spec.random.shaders"
local ways = require "spec.random.ways"
local weft = require "weft"

local function bytes_of(contents)
  return type(contents) == "string" and contents or contents:bytes()
end

local function three()
  return 3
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

  -- A pass before it writes whatever the draw takes from buffers.
  local function describe_draw(step, drawn, bind)
    local made = {}
    if step.indirect or drawn.indexed or drawn.task then
      for _, name in ipairs { "Record", "Count", "Indices" } do
        made[name] = g:buffer(step.name .. name, { bytes = name == "Record" and 20 or 12 })
      end
      made.b = view(step.b)
      g:compute(step.name .. " arguments", { shader = shaders.arguments(drawn), threads = 1, bind = made })
    end
    bind.Indices = drawn.task and made.Indices or nil
    local indices = drawn.indexed and made.Indices or nil
    if step.indirect then
      return { indirect = made.Record, indices = indices, count = drawn.counted and made.Count or nil }
    end
    return drawn.mesh and { groups = 1 } or { vertices = drawn.varies and three or 3, indices = indices }
  end

  local function draw(step, options, to)
    local width, chosen = to.size.width, step.ways or { drawn = ways.drawn[1], confined = ways.confined[1] }
    local rows, resource = math.max(1, step.rows * width // 4), step.to[1]
    local is_layered = chosen.confined.layered
      and resource.layers > 1
      and not step.z
      and step.a[1] ~= resource
    options.fragment, options.shader = options.shader, nil
    options.color = is_layered and handles[resource]:mip(step.to[2]) or to
    options.depth = step.z and depth or nil
    options.scissor = chosen.confined.scissor and { 0, 0, width, rows } or nil
    options.bind.share = options.scissor and 1 or rows / width
    options.bind.z, options.bind.layer = step.z or 0, step.to[3]
    options.draws = describe_draw(step, chosen.drawn, options.bind)
    shaders.add_geometry(options, chosen.drawn, is_layered)
    g:render(step.name, options)
  end

  for _, step in ipairs(program.steps) do
    local kind, to = step.kind, view(step.to)
    local options = { channel = step.channel, device = step.device, signal = events[step.signal] }
    options.wait = step.wait and events[step.wait.event]:lag(step.wait.lag)
    options.shader, options.bind = shaders.of(step, side, view)
    if kind == "filter" or kind == "seed" then
      options.to, options.once = to, kind == "seed"
      g:filter(step.name, options)
    elseif kind == "draw" then
      draw(step, options, to)
    elseif options.shader then
      local width = side >> step.to[2]
      options.threads = { width, (step.rows * width + 3) // 4 }
      g:compute(step.name, options)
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
