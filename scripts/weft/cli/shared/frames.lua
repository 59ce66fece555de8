-- The flags that say which frames to render, and to which files.

local check_options = require("weft.base.options").check
local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local prepare = require "weft.plan.prepare"
local ranges = require "weft.run.range"
local text = require "weft.base.text"
local weft = require "weft"

local frames = {}

---@param given string
---@return weft.Range?
local function range_of(given)
  local count = flags.whole(given)
  if count then
    return count > 0 and { count = count } or nil
  end
  local from, to, rest = given:match "^(%d+)%-(%d+)(.*)$"
  local first, last = flags.whole(from), flags.whole(to)
  local step = rest == "" and 1 or flags.whole(rest and rest:match "^[xX](.*)$")
  if first and last and step and first <= last and step > 0 then
    return { first = first, last = last, step = step }
  end
end

frames.to_range = flags.converter(
  "--frames",
  "a count from 1, or FIRST-LAST with the lower first, or FIRST-LASTxSTEP",
  range_of
)

---Refuses a count that looks like a frame's number: too many for the input, and among its numbers.
---@param range? weft.Range as --frames gave it
---@param build weft.Build
function frames.check_count(range, build)
  local count, input = range and range.count, build.timeline.sequence
  if not (count and input) or count < input.first or count > input.last then
    return
  end
  local length = input.last - input.first + 1
  if count > length then
    failure.usage(
      "--frames %d is a count, but the input has only %s, from %d; "
        .. "did you mean %d-%d? For that many, give %d-%d",
      count,
      text.count(length, "frame"),
      input.first,
      count,
      count,
      input.first,
      input.first + count - 1
    )
  end
end

---For the commands that always start at the input's first frame: how many it takes to reach a range's last.
---@param range? weft.Range as --frames gave it
---@param graph weft.Graph
---@param given weft.Options
---@return integer?
function frames.count_through(range, graph, given)
  if not range then
    return nil
  elseif (range.step or 1) > 1 then
    failure.usage "this command runs every frame, so --frames takes no step"
  end
  local build <close> = prepare.declare(graph, check_options(graph, given, "--frames"))
  frames.check_count(range, build)
  return range.count or ranges.resolve(build, range).last + 1
end

local to_output = flags.converter("--out", "FILE or NAME=FILE", function(given)
  return given:find "^[^=]" and given:find "[^=]$" and given
end)

---@param parser table
---@param help string
function frames.add_out(parser, help)
  parser:option("--out -o", help):argname("[NAME=]FILE"):count("*"):convert(to_output)
end

---@param parser table
---@param help string of --out
function frames.configure(parser, help)
  parser
    :option("--frames", "How many, or an inclusive range with any step; default the input's length, else 1.")
    :argname("N|A-B[xS]")
    :convert(frames.to_range)
  parser
    :option("--warmup", "A graph that carries state runs at most this many frames before A; default all.")
    :argname("N")
    :convert(flags.converter("--warmup", "a whole number", flags.whole))
  frames.add_out(parser, "Write an output, by default the first, as .png, .exr, .tif or the like. " .. help)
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
      local remedy = name == true and "give each as --out NAME=FILE"
        or "for two files, run it twice, or call g:output twice with two names"
      failure.usage('"%s" and "%s" are for the same output; %s', outputs[name], path, remedy)
    end
    outputs[name] = path
    paths[index] = path
  end
  return outputs, paths
end

return frames
