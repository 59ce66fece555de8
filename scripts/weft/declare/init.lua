-- One build: a graph's build function, run with one set of parameters into a graph of libweft.
local builder = require "weft.declare.builder"
local collector = require "weft.base.collector"
local core = require "weft.core"
local deadline = require "weft.base.deadline"
local diagnostic = require "weft.base.diagnostic"
local nan_scan = require "weft.declare.nan_scan"
local output = require "weft.declare.output"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local standin = require "weft.declare.standin"
local suggest = require "weft.base.suggest"
local tuning = require "weft.plan.tuning"
local watch = require "weft.declare.watch"

local declare = {}

---@class weft.Build
---@field graph weft.Graph
---@field settings weft.Settings
---@field native any the graph in weft.core
---@field token table what this build's handles carry, to be told from another's
---@field scale number
---@field output_size? weft.Size
---@field full_sizes? table<string, weft.Size> the outputs' sizes at scale 1, when the scale is another
---@field origin weft.Origin of the declaration under way
---@field prefix string of the groups that are open
---@field groups table<string, integer> how often each name has been used
---@field shaders weft.ShaderCache
---@field resources table<string, weft.Resource> those that the script named
---@field inputs table<string, boolean> whether each input or mesh has a file
---@field scenes weft.Scene[] kept alive, since their textures may be temporary files
---@field white? weft.Image what a material with no texture samples
---@field warnings weft.Diagnostic[]
---@field captures table<string, integer> their passes
---@field first_image? weft.Resource the first output that is one
---@field encoded? boolean that output is raw, so the graph is taken to hold sRGB's values and not light
---@field overlay? boolean whether the passes now declared run in held frames
---@field view? weft.ViewPasses
---@field general? boolean it leaves every `specialize` undone
---@field variants table<string, "general"|"specialized"> by pass
---@field tuning? table<string, weft.Tuned> for this device, by shader
---@field tunable table<string, string> each pass's shader, while `weft tune` runs
---@field watcher weft.Watcher nil, like the next, unless the build is watched
---@field writes weft.Writes
---@field passes table[] each as it was given to libweft
---@field resource_count? integer
---@field may_fuse? boolean
---@field fused table<string, string> the pass that each has been fused into
---@field refusals? integer declarations that failed, while a check collects mistakes
---@field outputs table<string, { pass: integer, size?: weft.Size }>
---@field events table<string, weft.Event>
---@field saves { pass: integer, path: string, space?: string, numbered: boolean }[]
---@field videos weft.VideoOutput[]
---@field fps? number of the first video input
---@field sound? string the first video input that has any
---@field has_textures? boolean
---@field handlers table<integer, weft.Handlers> by pass
---@field variables weft.Variable[]
---@field variable_of table<function, integer>
---@field sequence? { first: integer, last: integer } the file numbers of the first sequence input
local Build = {}
Build.__index = Build

---By priority.
---@type table<string, any>
local compilers = {}

---The outputs' sizes in the nominal state, by the `params` of the settings that they were built with.
---@type table<table, table<string, weft.Size>>
local nominal_sizes = setmetatable({}, { __mode = "k" })

---How many shaders this Lua state has had compiled.
---@return integer
function declare.compiles()
  local count = 0
  for _, compiler in pairs(compilers) do
    count = count + compiler:count()
  end
  return count
end

---@param level? string
---@return any
function declare.compiler(level)
  level = level or "normal"
  compilers[level] = compilers[level] or diagnostic.check(core.compiler(level))
  return compilers[level]
end

---Frees the graph in libweft. Plans and runs keep what they need of it.
function Build:__close()
  self.native:close()
end

---Notes something that the build goes on without, at the declaration under way.
---@param code string
---@param format string
---@param ... any
function Build:warn(code, format, ...)
  table.insert(
    self.warnings,
    diagnostic.new({ severity = "warning", code = code, message = format:format(...) }, self.origin)
  )
end

---Compiles the shaders and checks the whole graph.
---@return weft.Diagnostic[]
function Build:problems()
  local problems = {}
  for _, problem in ipairs(self.native:finish()) do
    problem.message = problem.message:gsub("_weft_part%d+", "")
    problems[#problems + 1] = problem.message ~= "" and diagnostic.new(problem, self.graph.origin) or nil
  end
  return problems
end

---Raises the first problem.
function Build:finish()
  local first = self:problems()[1]
  if first then
    error(first)
  end
end

---@param graph weft.Graph
---@param settings weft.Settings
---@return weft.Build
local function new_build(graph, settings)
  return setmetatable({
    graph = graph,
    settings = settings,
    native = diagnostic.check(core.graph(declare.compiler(graph.priorities.compile), graph, settings)),
    token = {},
    passes = {},
    fused = {},
    output_size = settings.size or graph.size,
    prefix = "",
    groups = {},
    shaders = { includes = {}, units = {}, ids = {} },
    resources = {},
    inputs = {},
    warnings = {},
    variants = {},
    tunable = {},
    scenes = {},
    captures = {},
    outputs = {},
    events = {},
    saves = {},
    videos = {},
    handlers = {},
    variables = {},
    variable_of = {},
  }, Build)
end

---Only the build function knows how large an output is at scale 1. So if it has not yet run in the nominal
---state with these parameters, it does now, and the rest of that build is dropped.
---@param graph weft.Graph
---@param settings weft.Settings
---@return table<string, weft.Size>
local function full_sizes(graph, settings)
  if not nominal_sizes[settings.params] then
    local _ <close> = declare.build(graph, params.merge(settings, { thermal = "nominal", scale = 1 }))
  end
  return nominal_sizes[settings.params]
end

---@param build weft.Build
local function remember_sizes(build)
  local sizes = {}
  for name, declared in pairs(build.outputs) do
    sizes[name] = declared.size
  end
  nominal_sizes[build.settings.params] = sizes
end

---A watcher must not bring a culled pass to life, so the graph is first planned without it.
---@param build weft.Build
---@param start weft.Watch
local function start_watching(build, start)
  local plain <close> =
    declare.build(build.graph, params.merge(build.settings, { find_nan = false, watch = false }))
  plain:finish()
  build.writes, build.origin = watch.survey(diagnostic.check(core.plan(plain.native, {}))), build.graph.origin
  build.watcher = start(build, build.writes)
end

---The build function, and what the settings add around it.
---@param build weft.Build
---@param g weft.Builder
---@param p table<string, any>
local function fill(build, g, p)
  local settings = build.settings
  if settings.find_nan or settings.watch then
    start_watching(build, settings.watch or nan_scan)
  end
  if not collector.attempt(deadline.call, settings.timeout, build.graph.build, g, p) then
    standin.pass(build)
  end
  if build.watcher then
    build.watcher.finish()
  end
  for _, name in ipairs(suggest.keys(settings.captures)) do
    if build.resources[name] then
      output.capture(build, name, settings.captures[name])
    end
  end
  if settings.decorate then
    settings.decorate(build)
  end
  if build.may_fuse and build.graph.fuse ~= false and not (settings.serial or settings.unfused) then
    require "weft.plan.fuse"(build)
  end
end

---Runs the build function. The caller closes the result.
---@param graph weft.Graph
---@param settings weft.Settings
---@param general? boolean
---@return weft.Build
function declare.build(graph, settings, general)
  local state = policy.in_state(graph, settings.thermal)
  state.scale = state.scale * (settings.scale or 1)
  local sizes = state.scale ~= 1 and full_sizes(graph, settings) or nil
  local build = new_build(graph, settings)
  build.scale, build.full_sizes, build.general, build.origin = state.scale, sizes, general, graph.origin
  build.tuning = tuning.for_build(build)
  local p = params.for_build(graph.params, params.merge(settings.params, state.params), settings.reads)
  local g = builder.open(build)
  local ok, problem = pcall(fill, build, g, p)
  builder.close(g)
  if not ok then
    build.native:close()
    error(problem)
  elseif settings.thermal == "nominal" and state.scale == 1 then
    remember_sizes(build)
  end
  return build
end

return declare
