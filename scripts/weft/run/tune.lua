-- Finds each shader's fastest workgroup shape. Passes run one at a time, so that each is timed alone.
local Driver = require "weft.run.driver"
local diagnostic = require "weft.base.diagnostic"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"

-- By how many axes a pass's threads span.
local SHAPES = {
  { { 32 }, { 64 }, { 128 }, { 256 }, { 512 }, { 1024 } },
  {
    { 8, 4 },
    { 8, 8 },
    { 32, 2 },
    { 16, 8 },
    { 32, 4 },
    { 128, 1 },
    { 16, 16 },
    { 32, 8 },
    { 64, 4 },
    { 32, 16 },
    { 32, 32 },
  },
  { { 4, 4, 4 }, { 8, 4, 4 }, { 8, 8, 2 }, { 16, 8, 1 }, { 8, 8, 4 }, { 32, 4, 2 }, { 8, 8, 8 } },
}

-- A shape must be this much faster than Weft's own to replace it, since timings are noisy.
local MARGIN = 0.97
local ROUNDS = 5

---@class weft.Trial
---@field shape? integer[] nil for Weft's own
---@field gpu_ms number
---@field code? weft.PassCode of the first pass
---@field changes? boolean the output

---@class weft.Curve
---@field key string of the shader
---@field passes string[]
---@field threads number of them all
---@field axes integer
---@field trials weft.Trial[]
---@field best weft.Trial

---One run of the graph.
---@class weft.Measured
---@field times table<string, number> by pass: the median round's
---@field codes table<string, weft.PassCode> by pass
---@field outputs string

---@param driver weft.Driver
---@return table<string, weft.PassCode>
local function codes_of(driver)
  local codes = diagnostic.check(driver:open():codes())
  local named = {}
  for index, pass in ipairs(driver:open():stats().passes) do
    named[pass.name] = codes[index]
  end
  return named
end

---@param graph weft.Graph
---@param settings weft.Settings
---@param workgroups table<string, integer[]>
---@param frames integer
---@return weft.Measured
local function measure(graph, settings, workgroups, frames)
  local driver <close> = Driver.new(graph, params.merge(settings, { workgroups = workgroups }), true)
  local rounds = {}
  local totals = {}
  local times = {}
  local outputs = {}
  driver:signal_all()
  for round = 0, ROUNDS do
    driver.frames:advance(frames - 1, {})
    driver.frames:submit { outputs = round == ROUNDS }
    driver.frames:finish()
    for _, pass in ipairs(driver:open():stats().passes) do
      -- The stats give the mean so far, from which this round's own time follows.
      local total = (pass.gpu_ms or 0) * (round + 1)
      rounds[pass.name] = rounds[pass.name] or {}
      rounds[pass.name][round] = total - (totals[pass.name] or 0)
      totals[pass.name] = total
    end
  end
  for name, list in pairs(rounds) do
    table.sort(list)
    times[name] = list[(ROUNDS + 1) // 2]
  end
  for index, name in ipairs(suggest.keys(driver.build.outputs.named)) do
    local contents = driver:read(driver.build.outputs.named[name].pass)
    outputs[index] = type(contents) == "string" and contents or contents:bytes()
  end
  return { times = times, codes = codes_of(driver), outputs = table.concat(outputs) }
end

---@param graph weft.Graph
---@param settings weft.Settings
---@return weft.Curve[]
local function find_curves(graph, settings)
  local driver <close> = Driver.new(graph, params.merge(settings, { workgroups = {} }), true)
  local curves = {}
  local by_key = {}
  for _, pass in ipairs(driver:open():plan().passes) do
    local key = not pass.culled and not pass.once and driver.build.workgroups.tunable[pass.name]
    if key and not pass.name:find "^@" then
      by_key[key] = by_key[key] or { key = key, passes = {}, threads = 0, axes = 1, trials = {} }
      local curve = by_key[key]
      local x = pass.size[1]
      local y = pass.size[2] or 1
      local z = pass.size[3] or 1
      curves[#curves + 1] = not curve.passes[1] and curve or nil
      curve.threads = curve.threads + x * y * z
      curve.axes = math.max(curve.axes, z > 1 and 3 or y > 1 and 2 or 1)
      table.insert(curve.passes, pass.name)
    end
  end
  return curves
end

---@param curve weft.Curve
---@param shape? integer[]
---@param measured weft.Measured
---@return weft.Trial
local function add_trial(curve, shape, measured)
  local trial = { shape = shape, gpu_ms = 0, code = measured.codes[curve.passes[1]] }
  for _, name in ipairs(curve.passes) do
    trial.gpu_ms = trial.gpu_ms + measured.times[name]
  end
  table.insert(curve.trials, trial)
  return trial
end

---All the shaders try their n-th shape together, and one by one only if that changes the output.
---@param graph weft.Graph
---@param settings weft.Settings
---@param frames integer a round
---@return weft.Curve[]
return function(graph, settings, frames)
  settings = params.merge(settings, { serial = true, timing = true })
  local curves = find_curves(graph, settings)
  local usual = measure(graph, settings, {}, frames)
  local expected = usual.outputs
  if measure(graph, settings, {}, frames).outputs ~= expected then
    diagnostic.raise_at(
      graph.origin,
      "unsupported",
      "two runs of this graph differ, so a shape cannot be checked; look for a race in a shader"
    )
  end
  for _, curve in ipairs(curves) do
    curve.best = add_trial(curve, nil, usual)
  end
  for index = 1, curves[1] and #SHAPES[2] or 0 do
    local workgroups = {}
    for _, curve in ipairs(curves) do
      local shape = SHAPES[curve.axes][index]
      workgroups[curve.key] = shape and { shape[1], shape[2] or 1, shape[3] or 1 }
    end
    local tried = measure(graph, settings, workgroups, frames)
    for _, curve in ipairs(curves) do
      local shape = workgroups[curve.key]
      local trial = shape and add_trial(curve, shape, tried)
      if trial then
        trial.changes = tried.outputs ~= expected
          and measure(graph, settings, { [curve.key] = shape }, frames).outputs ~= expected
        local wins = not trial.changes
          and trial.gpu_ms < math.min(curve.best.gpu_ms, MARGIN * curve.trials[1].gpu_ms)
        curve.best = wins and trial or curve.best
      end
    end
  end
  return curves
end
