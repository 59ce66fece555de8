-- `weft precompile`: fills the disk cache with all that a graph's runs can need.

local Driver = require "weft.run.driver"
local diagnostic = require "weft.base.diagnostic"
local flags = require "weft.cli.shared.flags"
local options = require "weft.base.options"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local suggest = require "weft.base.suggest"
local text = require "weft.base.text"
local weft = require "weft"

local precompile = {}

local MOST_COMBINATIONS = 256

---@param parser table
function precompile.configure(parser)
  flags.configure(parser)
end

---Every combination of the boolean and choice parameters that were not set; or if those are too many, each
---choice in turn.
---@param graph weft.Graph
---@param given table<string, weft.ParamValue>
---@return table<string, weft.ParamValue>[]
local function combinations(graph, given)
  local all = { given }
  local single = { given }
  for _, name in ipairs(suggest.keys(graph.params)) do
    local param = graph.params[name]
    local count = #all
    for _, value in
      ipairs(
        given[name] == nil and (param.choices or type(param.default) == "boolean" and { false, true }) or {}
      )
    do
      for index = 1, value ~= param.default and count or 0 do
        all[#all + 1] = #all <= MOST_COMBINATIONS and params.merge(all[index], { [name] = value }) or nil
      end
      single[#single + 1] = value ~= param.default and params.merge(given, { [name] = value }) or nil
    end
  end
  if #all > MOST_COMBINATIONS then
    print(
      ("Over %d combinations: each choice is compiled with the others' defaults"):format(MOST_COMBINATIONS)
    )
  end
  return #all > MOST_COMBINATIONS and single or all
end

---@param driver weft.Driver
---@param build weft.Build
local function compile(driver, build)
  local _ <close> = build
  driver:compile(build)
  diagnostic.check(driver:open():prepare { build.native })
end

---Compiles a graph both as a paced run starts it, and with its variants.
---@param driver weft.Driver
---@param settings weft.Settings
local function compile_both(driver, settings)
  local general = driver:declare(settings, true)
  compile(driver, general)
  if next(general.variants.states) then
    compile(driver, general:specialized())
  end
end

---@param args table
function precompile.main(args)
  local graph = weft.load(args.graph, { timeout = args.timeout })
  local base = options.check(graph, flags.options(args, graph), "weft precompile")
  local driver <close> = Driver.new(graph, base, true)
  local builds = 0
  for _, values in ipairs(combinations(graph, base.params)) do
    for _, state in ipairs(policy.STATES) do
      if state == "nominal" or graph.thermal[state] then
        local settings = params.merge(base, { params = values, thermal = state })
        builds = builds + 1
        compile_both(driver, settings)
      end
    end
  end
  -- Writing a file adds a pass that encodes it.
  for _, name in ipairs(suggest.keys(driver.build.outputs.named)) do
    for _, ending in ipairs { "png", "jpg", "exr", "hdr" } do
      compile(driver, driver:declare(params.merge(base, { outputs = { [name] = "any." .. ending } })))
    end
  end
  local stats = driver:open():stats()
  print(
    ("Compiled %s and %s for %s, on %s"):format(
      text.count(driver.compiles, "shader"),
      text.count(stats.pipeline_compiles, "pipeline"),
      text.count(builds, "build"),
      stats.device
    )
  )
end

return precompile
