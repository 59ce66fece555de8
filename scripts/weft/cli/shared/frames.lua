-- The flags that say which frames to render, and to which files.

local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local weft = require "weft"

local frames = {}

local to_range = flags.converter(
  "--frames",
  "a count from 1, or FIRST-LAST with the lower first",
  function(given)
    local count = flags.whole(given)
    local from, to = given:match "^(%d+)%-(%d+)$"
    local first, last = flags.whole(from), flags.whole(to)
    return count and count > 0 and { count = count }
      or first and last and first <= last and { first = first, last = last }
  end
)

local to_output = flags.converter("--out", "FILE or NAME=FILE", function(given)
  return given:find "^[^=]" and given:find "[^=]$" and given
end)

---@param parser table
---@param help string of --out
function frames.configure(parser, help)
  parser
    :option("--frames", "How many, or an inclusive range; default the input's length, else 1.")
    :argname("N|A-B")
    :convert(to_range)
  parser
    :option("--warmup", "A graph that carries state runs at most this many frames before A; default all.")
    :argname("N")
    :convert(flags.converter("--warmup", "a whole number", flags.whole))
  parser
    :option("--out -o", "Write an output, by default the first, as .png, .jpg, .exr or .hdr. " .. help)
    :argname("[NAME=]FILE")
    :count("*")
    :convert(to_output)
  parser:flag("--strict", "Fail at the first warning, such as of footage that is short or damaged.")
end

---What stands before the "=" of "out/decay=0.5.png" is part of the path, unless an output in a group is
---called so.
---@param name string
---@param graph weft.Graph
---@param options weft.Options
---@return boolean
local function names_output(name, graph, options)
  if not name:find "/" then
    return true
  end
  for _, pass in ipairs(weft.plan(graph, options).passes) do
    if pass.name == "@output:" .. name then
      return true
    end
  end
  return false
end

---@param given string[] the values of --out
---@param graph weft.Graph
---@param options weft.Options
---@return table<string|true, string> outputs
---@return string[] paths in the order given
function frames.outputs(given, graph, options)
  local outputs = {}
  local paths = {}
  for index, value in ipairs(given) do
    local name, path = value:match "^([^=]+)=(.*)$"
    if not (name and names_output(name, graph, options)) then
      name = true
      path = value
    end
    if outputs[name] then
      failure.usage(
        '"%s" and "%s" are for the same output; give each as --out NAME=FILE',
        outputs[name],
        path
      )
    end
    outputs[name] = path
    paths[index] = path
  end
  return outputs, paths
end

return frames
