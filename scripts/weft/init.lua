-- Weft, a frame-graph runtime. This is the whole public Lua API, besides weft.fx, weft.import and weft.spec.
-- What only some programs need is loaded when they first call it.
local caller = require "weft.base.caller"
local loader = require "weft.load"
local locale = require "weft.base.locale"

local weft = {}

---@generic F: function
---@param fn F
---@return F
local function public(fn)
  return caller.anchor(locale.neutral(fn))
end

---A public function whose first argument is a graph, or the path of one.
---@param name string
---@param fn fun(graph: weft.Graph, options: any): any
---@return function
local function of_graph(name, fn)
  return public(function(graph, options)
    return fn(loader.graph_of(graph, name), options)
  end)
end

---Declares a graph.
---@type fun(header: weft.Header): weft.Graph
weft.graph = public(require("weft.declare.graph").new)

---A shader written in the script. Its errors are reported at the script's own lines.
---@type fun(text: string): weft.Source
weft.glsl = caller.anchor(require("weft.shader.inline").maker "glsl")

---The same in HLSL.
---@type fun(text: string): weft.Source
weft.hlsl = caller.anchor(require("weft.shader.inline").maker "hlsl")

---Settings to bind to a separate sampler.
---@type fun(settings?: weft.Sampler): weft.Sampler
weft.sampler = caller.anchor(require("weft.declare.sampler").new)

---Runs a script that returns a graph, or a folder's graph.lua; or imports a model, a shader or mpv hooks.
---@type fun(path: string|string[], options?: { timeout?: number }): weft.Graph
weft.load = public(loader.load)

---Every problem that can be found with no GPU, in every thermal state: errors first.
---@type fun(graph: weft.Graph|string, options?: weft.CheckOptions): weft.Diagnostic[]
weft.check = public(function(graph, given)
  local check = require "weft.plan.check"
  local options = check.options(given)
  if type(graph) ~= "string" then
    return check.graph(loader.graph_of(graph, "weft.check"), options)
  end
  return check.script(function()
    return loader.load(graph, { timeout = options.timeout })
  end, options)
end)

---A graph's schedule and memory. It needs no GPU.
---@type fun(graph: weft.Graph|string, options?: weft.Options): weft.Plan
weft.plan = of_graph("weft.plan", require("weft.plan").new)

---Builds a graph on a GPU, ready for its first frame.
---@type fun(graph: weft.Graph|string, options?: weft.Options): weft.Run
weft.run = of_graph("weft.run", function(graph, options)
  return require("weft.run").new(graph, options)
end)

---Runs the real pacer and governor on a virtual clock, with no GPU.
---@type fun(graph: weft.Graph|string, options?: weft.Simulation): weft.SimulatedFrame[]
weft.simulate = of_graph("weft.simulate", function(graph, options)
  return require "weft.run.simulate"(graph, options)
end)

---Reads a picture as linear light, or makes one: `fill` is a colour or a `function(x, y)` that returns one.
---@type fun(from: string|{ size: weft.SizeLike, fill?: any }, options?: { space?: string }): weft.Pixels
weft.pixels = public(require("weft.media.pixels").new)

---A queue that loads ranges of files and packs to the host. For the GPU, see run:queue.
---@type fun(options?: weft.QueueOptions): weft.Queue
weft.queue = public(require("weft.run.queue").new)

---A function of the frame that counts on from a timecode, such as "01:00:00:00", at the run's rate.
---@type fun(start: string): fun(frame: weft.Frame): string
weft.timecode = public(require("weft.media.timecode").counter)

---Matrices, for cameras and models.
weft.math = require "weft.media.math"

---The devices present.
---@type fun(): weft.DeviceInfo[]
weft.devices = public(require("weft.base.devices").list)

return weft
