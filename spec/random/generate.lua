-- Random programs over integer images and buffers, as plain data.
local ways = require "spec.random.ways"

local function generator(seed)
  local state = seed * 0x9e3779b97f4a7c15 | 1
  return function(count)
    state = state ~ state << 13
    state = state ~ state >> 7
    state = state ~ state << 17
    return (state >> 20) % count
  end
end

local KINDS = { "filter", "filter", "scatter", "gather", "draw", "draw", "copy", "grow", "seed", "readback" }
local SHADING, ANYWHERE = { "render", "compute" }, { "render", "compute", "blit", "download" }

-- A part is { resource, mip, layer, previous }, and is `side >> mip` words a side.
-- With `varied`, its steps touch their resources in all the ways that the device has.
return function(seed, side, varied)
  local roll = generator(seed)
  local program = { side = side, resources = {}, steps = {}, outputs = {}, frames = 3 + roll(4) }
  local images, buffers, signalled = {}, {}, 0

  local function pick(list)
    return list[roll(#list) + 1]
  end

  local function add_resource(list, resource)
    resource.name, resource.clear, resource.keep = "r" .. #program.resources, roll(100), roll(5) == 0
    table.insert(program.resources, resource)
    table.insert(list, resource)
  end

  local function part(list, reading, mip)
    local resource = pick(list)
    return { resource, mip or roll(resource.mips), roll(resource.layers), reading and roll(5) == 0 }
  end

  -- A pass cannot read the part that it writes, so such a read goes to the frame before.
  local function source(list, target, mip)
    local from = part(list, true, mip)
    from[4] = from[4]
      or target ~= nil and from[1] == target[1] and from[2] == target[2] and from[3] == target[3]
    return from
  end

  local function add_step(index)
    local step = { kind = pick(KINDS), name = "p" .. index, k = roll(1000), rows = 1 + roll(4) }
    local kind, channels = step.kind, SHADING
    if kind == "gather" then
      step.to = part(buffers)
    elseif kind == "copy" then
      step.to, channels = part(roll(3) == 0 and buffers or images, false, 0), ANYWHERE
      step.a = source(roll(3) == 0 and buffers or images, step.to, 0)
    elseif kind == "grow" then
      step.to, channels = part(images, false, 0), ANYWHERE
      step.a = source({ images[1] }, step.to, 1)
    elseif kind == "readback" then
      step.a, channels = source(program.resources), ANYWHERE
    else
      step.to = part(images)
    end
    if kind == "filter" or kind == "gather" or kind == "draw" then
      step.a = source(images, step.to)
    end
    step.b = kind == "filter" and source(images, step.to)
      or (kind == "scatter" or kind == "draw") and source(buffers)
    if kind == "draw" then
      channels, step.indirect = { "render" }, roll(3) == 0
      step.z = step.to[2] == 0 and roll(2) == 0 and roll(8) / 8
    end
    step.channel = roll(2) == 0 and pick(channels) or nil
    step.wait = roll(5) == 0 and { event = roll(signalled + 1), lag = roll(3) } or nil
    if roll(6) == 0 then
      signalled = signalled + 1
      step.signal = signalled
    end
    table.insert(program.steps, step)
  end

  for index = 1, 3 + roll(8) do
    add_resource(images, { mips = (index == 1 or roll(4) == 0) and 3 or 1, layers = roll(4) == 0 and 2 or 1 })
  end
  for _ = 1, 1 + roll(3) do
    add_resource(buffers, { mips = 1, layers = 1, buffer = true })
  end
  for index = 1, 4 + roll(24) do
    add_step(index)
  end
  for index = 1, 1 + roll(4) do
    program.outputs[index] = program.steps[#program.steps + 1 - index].to or part(images)
  end
  -- Event 0 is the host's.
  program.events = signalled
  return varied and ways.vary(program, roll) or program
end
