-- Weft, a frame-graph runtime. This is the whole public Lua API, besides weft.fx and weft.spec.
local anchor = require("weft.core").anchor

local weft = {}

---Declares a graph.
---@type fun(header: weft.Header): weft.Graph
weft.graph = anchor(require("weft.declare.graph").new)

---A shader written in the script. Its errors are reported at the script's own lines.
---@type fun(text: string): weft.Source
weft.glsl = anchor(require("weft.shader.inline").new)

---Runs a script that returns a graph, or a folder's graph.lua; or imports a shader, or a list of mpv hooks.
---@type fun(path: string|string[], options?: { timeout?: number }): weft.Graph
weft.load = anchor(require("weft.load").load)

---Every problem that can be found with no GPU, in every thermal state: errors first.
---@type fun(graph: weft.Graph|string, options?: weft.CheckOptions): weft.Diagnostic[]
weft.check = anchor(require("weft.plan.check").run)

---A graph's schedule and memory. It needs no GPU.
---@type fun(graph: weft.Graph|string, options?: weft.Options): weft.Plan
weft.plan = anchor(require("weft.plan").new)

---Builds a graph on a GPU, ready for its first frame.
---@type fun(graph: weft.Graph|string, options?: weft.Options): weft.Run
weft.run = anchor(require("weft.run").new)

---Runs the real pacer and governor on a virtual clock, with no GPU.
---@type fun(graph: weft.Graph|string, options?: weft.Simulation): weft.SimulatedFrame[]
weft.simulate = anchor((require "weft.run.simulate"))

---Reads a picture as linear light, or makes one: `fill` is a colour or a `function(x, y)` that returns one.
---@type fun(from: string|{ size: weft.SizeLike, fill?: any }, options?: { space?: string }): weft.Pixels
weft.pixels = anchor(require("weft.media.pixels").new)

---A queue that loads ranges of files and packs to the host. For the GPU, see run:queue.
---@type fun(options?: weft.QueueOptions): weft.Queue
weft.queue = anchor(require("weft.run.queue").new)

---Matrices, for cameras and models.
weft.math = require "weft.media.math"

---The devices present.
---@type fun(): weft.DeviceInfo[]
weft.devices = anchor(require("weft.run.devices").list)

return weft
