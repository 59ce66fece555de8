-- weft.graph: a checked header and a build function. Nothing is built until it is planned or run.
local caller = require "weft.base.caller"
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local size = require "weft.base.size"
local suggest = require "weft.base.suggest"

local graph = {}

---@class weft.Header
---@field name? string
---@field size? weft.SizeLike the output size
---@field format? "rgba16f"|"rgba32f" the default of every image
---@field params? table<string, weft.ParamValue|weft.Param>
---@field fuse? boolean true fuses filters even where that may round otherwise, and false never
---@field pacing? weft.Pacing
---@field priorities? table<string, string>
---@field thermal? table<string, weft.ThermalTable>
---@field devices? { split?: string, tile?: integer }
---@field on_present? fun(shown: weft.Presented) paced: called as each frame appears
---@field on_thermal? fun(state: weft.ThermalState, before: weft.ThermalState)
---@field on_compile? fun(info: weft.Compiled)
---@field build fun(g: weft.Builder, p: table<string, any>)

---@class weft.Graph
---@field name string
---@field origin weft.Origin
---@field size? weft.Size
---@field format? string
---@field params table<string, weft.Param>
---@field fuse? boolean
---@field pacing weft.Pacing
---@field priorities table<string, string>
---@field thermal table<string, weft.ThermalTable>
---@field devices { split?: string, tile?: integer }
---@field on_present? fun(shown: weft.Presented) paced: called as each frame appears
---@field on_thermal? fun(state: weft.ThermalState, before: weft.ThermalState)
---@field on_compile? fun(info: weft.Compiled)
---@field build fun(g: weft.Builder, p: table<string, any>)
local Graph = { __name = "weft.Graph" }

---@return string
function Graph:__tostring()
  return ('graph "%s"'):format(self.name)
end

local check_header = expect.options(policy.keys, {
  name = expect.string,
  size = size.check,
  format = expect.one_of { "rgba16f", "rgba32f" },
  fuse = expect.boolean,
  params = params.declare,
  build = expect.callback,
})

---A graph is called after its file, or after the folder of a graph.lua.
---@param file string
---@return string
local function default_name(file)
  return file:match "([^/]*[^/.])/graph%.lua$" or file:match "([^/]+)%.lua$" or "graph"
end

---@param header weft.Header
---@return weft.Graph
function graph.new(header)
  local self = check_header(header, "weft.graph")
  expect.present(self, "weft.graph", "build")
  self.origin = caller.user()
  self.name = self.name or default_name(self.origin.file or "")
  for _, key in ipairs { "params", "pacing", "priorities", "thermal", "devices" } do
    self[key] = self[key] or {}
  end
  for _, state in ipairs(suggest.keys(self.thermal)) do
    self.thermal[state].params = params.check(self.params, self.thermal[state].params or {})
  end
  return setmetatable(self, Graph)
end

---@param value any
---@return boolean
function graph.is(value)
  return getmetatable(value) == Graph
end

return graph
