-- The ways in which a step may touch its resources. None changes what the step means.
local kit = require "spec.kit"

local ways = {}

-- A way has the GLSL that declares a resource, with @ for its name, and the value to bind. `other` is a bystander
-- that the step could also have used.
local function itself(view)
  return view
end

local function second_of(view, other)
  return { other, view, other }
end

local AT = "uint at_@(ivec2 p) { return texelFetch(%s, p %% textureSize(%s, 0), 0).x; }"

local function image(declaration, expression, bind, needs)
  return { text = declaration .. AT:format(expression, expression), bind = bind, needs = needs }
end

-- Each gives `at_@(p)`.
ways.sampled = {
  image("uniform usampler2D @;", "@", itself),
  image("uniform utexture2D @; uniform sampler @_sampler;", "usampler2D(@, @_sampler)", itself),
  image("uniform usampler2D @[];", "@[1]", second_of),
  image("uniform usampler2D @[];", "@[min(side, 1)]", second_of, "shaderSampledImageArrayNonUniformIndexing"),
  image("uniform usampler2D @[40];", "@[39]", function(view, other)
    local list = {}
    for index = 1, 40 do
      list[index] = index == 40 and view or other
    end
    return list
  end),
}

-- Each gives `load_@(p)` and `store_@(p, value)`.
local STORED =
  "\n#define load_@(p) imageLoad(%s, p).x\n#define store_@(p, value) imageStore(%s, p, uvec4(value))\n"

ways.stored = {
  { text = "uniform uimage2D @;" .. STORED:format("@", "@"), bind = itself },
  { text = "uniform uimage2D @[];" .. STORED:format("@[1]", "@[1]"), bind = second_of },
  {
    text = "uniform uimage2D @[];" .. STORED:format("@[min(side, 1)]", "@[min(side, 1)]"),
    bind = second_of,
    needs = "shaderStorageImageArrayNonUniformIndexing",
  },
}

local function block(declaration, expression, bind, needs)
  local words = "\n#define load_@(i) %s.words[i]\n#define store_@(i, value) %s.words[i] = value\n"
  return { text = declaration .. words:format(expression, expression), bind = bind, needs = needs }
end

-- Each gives `load_@(i)` and `store_@(i, value)`. ACCESS is `readonly` or nothing.
ways.buffer = {
  block("ACCESS buffer Block_@ { uint words[]; } @;", "@", itself),
  block("ACCESS buffer Block_@ { uint words[]; } @[3];", "@[1]", second_of),
  block(
    "ACCESS buffer Block_@ { uint words[]; } @[];",
    "@[min(side, 1)]",
    second_of,
    "shaderStorageBufferArrayNonUniformIndexing"
  ),
  block(
    "\n#extension GL_EXT_buffer_reference : require\n"
      .. "layout(buffer_reference) ACCESS buffer Block_@ { uint words[]; }; uniform Pointers_@ { Block_@ @; };",
    "@",
    itself,
    "bufferDeviceAddress"
  ),
  { text = "layout(r32ui) ACCESS uniform uimageBuffer @;" .. STORED:format("@", "@"), bind = itself },
  {
    text = "uniform usamplerBuffer @;\n#define load_@(i) texelFetch(@, i).x\n",
    bind = function(view)
      return view:texels "r32ui"
    end,
    only_reads = true,
  },
}

-- How a draw gets its triangle. `record` is the GLSL of the words that make an indirect one draw `n` times, and
-- `counted` puts that `n` in a buffer of its own.
ways.drawn = {
  { record = "3, n, 0, 0" },
  { record = "3, n, 0, 0, 0", indexed = true },
  { record = "3, 1, 0, 0", counted = true, needs = "drawIndirectCount" },
  { record = "3, 1, 0, 0, 0", indexed = true, counted = true, needs = "drawIndirectCount" },
  { record = "3, n, 0, 0", varies = true },
  { record = "n, 1, 1", mesh = true, needs = "meshShader" },
  { record = "1, 1, 1", mesh = true, task = true, counted = true, needs = "taskShader" },
}

-- How a draw keeps to its rows, and to its layer.
ways.confined = {
  {},
  { scissor = true },
  { layered = true, needs = "shaderOutputLayer" },
}

local function choose(roll, list, writes)
  while true do
    local way = list[roll(#list) + 1]
    if (not way.needs or kit.has(way.needs)) and not (writes and way.only_reads) then
      return way
    end
  end
end

-- Gives each step of a program ways at random, of those that the device has.
function ways.vary(program, roll)
  local function bystander(part, step)
    local resource
    repeat
      resource = program.resources[roll(#program.resources) + 1]
    until resource.buffer == part[1].buffer
    return { resource, roll(resource.mips), roll(resource.layers), part ~= step.to and resource == step.to[1] }
  end

  for _, step in ipairs(program.steps) do
    if step.to then
      step.ways = { drawn = choose(roll, ways.drawn), confined = choose(roll, ways.confined) }
      step.others = {}
      for _, key in ipairs { "a", "b", "to" } do
        local part = step[key]
        if part then
          local list = part[1].buffer and ways.buffer or key == "to" and ways.stored or ways.sampled
          step.ways[key], step.others[key] = choose(roll, list, key == "to"), bystander(part, step)
        end
      end
    end
  end
  return program
end

return ways
