-- From a graph and its settings to a build that is ready to finish. Runs, plans and checks all come this way:
-- the script declares, and then Weft's own steps are applied to what it has declared.
local declare = require "weft.declare"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local fuse = require "weft.plan.fuse"
local output = require "weft.declare.output"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"
local tuning = require "weft.plan.tuning"

local prepare = {}

---The outputs' sizes in the nominal state, by the `params` of the settings that they were built with.
---@type table<table, table<string, weft.Size>>
local nominal_sizes = setmetatable({}, { __mode = "k" })

---The graphs with an output whose size at scale 1 only their nominal state can tell.
---@type table<weft.Graph, true>
local needs_nominal = setmetatable({}, { __mode = "k" })

---What a run asks of a build.
---@class weft.Purpose
---@field general? boolean leaves every `specialize` undone
---@field transcribed? boolean it may be the `earlier` of another
---@field earlier? weft.Build an open one, which is revised if the two differ only in bound values

---@param graph weft.Graph
---@param settings weft.Settings
---@param purpose weft.Purpose
---@return weft.Build
local function declare_state(graph, settings, purpose)
  local tuned, complaint = tuning.entries(graph, settings)
  local known = {
    general = purpose.general,
    transcribed = purpose.transcribed,
    tuned = tuned,
    complaint = complaint,
    nominal_sizes = nominal_sizes[settings.params],
  }
  local build = declare.build(graph, settings, known, purpose.earlier)
  if complaint and not build.revision then
    build.site:move_to(graph.origin)
    build:warn("bad-file", "%s", complaint)
  end
  if settings.thermal == "nominal" and build.scaling.scale == 1 then
    nominal_sizes[settings.params] = output.sizes(build)
  end
  return build
end

---Has the script declare the graph. The caller completes the result, and closes it.
---
---A scaled size knows what it would be at scale 1, but numbers that a script has worked out from one do not.
---If an output has such a size, the scaled graph cannot be declared until the nominal one has been.
---@param graph weft.Graph
---@param settings weft.Settings
---@param purpose? weft.Purpose
---@return weft.Build
function prepare.declare(graph, settings, purpose)
  purpose = purpose or {}
  if not needs_nominal[graph] then
    local build = declare_state(graph, settings, purpose)
    if not build.scaling.unsure then
      return build
    end
    build:close()
    needs_nominal[graph] = true
  end
  local is_nominal = settings.thermal == "nominal" and (settings.scale or 1) == 1
  if not is_nominal and not nominal_sizes[settings.params] then
    declare_state(graph, params.merge(settings, { thermal = "nominal", scale = 1 }), {}):close()
  end
  return declare_state(graph, settings, purpose)
end

---@param build weft.Build
local function add_captures(build)
  local captures = build.settings.captures
  for _, name in ipairs(suggest.keys(captures)) do
    if build.resources.named[name] then
      output.capture(build, name, captures[name])
    end
  end
end

---What a capture, the window or an observer reads has to be stored, so fusion hides nothing from them.
---@param build weft.Build
local function apply_steps(build)
  local settings = build.settings
  add_captures(build)
  if settings.decorate then
    settings.decorate(build)
  end
  if settings.watch or settings.find_nan then
    require("weft.plan.watch").apply(build, settings.watch or require "weft.plan.nan_scan")
  end
  fuse.allow(build)
end

---Adds what the settings ask for to a declared build. On failure the build is closed.
---@param build weft.Build
---@return weft.Build build
function prepare.complete(build)
  return build.revision and build or build:guard(apply_steps)
end

---A declared and completed build, for the caller to finish and close.
---@param graph weft.Graph
---@param settings weft.Settings
---@param purpose? weft.Purpose
---@return weft.Build
function prepare.build(graph, settings, purpose)
  return prepare.complete(prepare.declare(graph, settings, purpose))
end

---Refuses inputs, captures and outputs that the graph does not have. Only a first build is held to this,
---since a parameter may switch one off later.
---@param build weft.Build
function prepare.check_names(build)
  local settings = build.settings
  expect.known_keys(settings.inputs, build.inputs.named, "the graph", "input")
  expect.known_keys(settings.captures, build.resources.named, "the graph", "resource")
  local named = params.merge(settings.outputs)
  named[true] = nil
  expect.known_keys(named, build.outputs.named, "the graph", "output")
  if settings.outputs[true] and not next(build.outputs.named) then
    local message = 'there is no output to write to "%s"; declare one with g:output'
    diagnostic.raise_at(build.graph.origin, "no-output", message, settings.outputs[true])
  end
end

-- These warn of a shader's code, which `weft check` judges, and not of something that is left unhonoured.
local REMARKS = { shader = true, ["type-mismatch"] = true }

---Raises a finished build's first warning as an error, if the settings are strict.
---@param build weft.Build
function prepare.check_strictly(build)
  for _, warning in ipairs(build.settings.strict and build.warnings or {}) do
    if not REMARKS[warning.code] then
      error(diagnostic.new(params.merge(warning, { severity = "error" })))
    end
  end
end

return prepare
