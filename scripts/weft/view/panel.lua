-- The panel: a control for each parameter, the image picker, the thermal state and the frame times.
local params = require "weft.base.params"
local passes = require "weft.view.passes"
local policy = require "weft.base.policy"
local suggest = require "weft.base.suggest"
local ui = require "weft.window"

local WIDTH = 300
local OUTPUT = "(output)"
local SENSED = "(sensors)"

---@param label string
---@param value number
---@param param weft.Param
---@return number?
local function number(label, value, param)
  local moved = ui.slider(label, value, param.min, param.max, param.integer and "%.0f" or "%.3f")
  moved = moved and math.min(math.max(moved, param.min or -math.huge), param.max or math.huge)
  return moved and param.integer and math.floor(moved + 0.5) or moved
end

---@param name string
---@param value any
---@param param weft.Param
---@return any changed nil if it has not
local function control(name, value, param)
  if param.choices then
    local words = {}
    for index, choice in ipairs(param.choices) do
      words[index] = tostring(choice)
    end
    return param.choices[ui.choice(name, tostring(value), words) or 0]
  elseif type(value) == "boolean" then
    return ui.toggle(name, value)
  elseif type(value) == "number" then
    return number(name, value, param)
  elseif type(value) == "string" then
    return ui.text(name .. ": " .. value)
  end
  local changed
  for index, element in ipairs(value) do
    local moved = number(("%s[%d]"):format(name, index), element, param)
    changed = moved and params.merge(value, { [index] = moved }) or changed
  end
  return changed
end

---@param viewer weft.Viewer
local function pickers(viewer)
  local driver = viewer.driver
  local images = { OUTPUT }
  for _, name in ipairs(suggest.keys(driver.build.resources.named)) do
    images[#images + 1] = passes.can_show(driver.build.resources.named[name]) and name or nil
  end
  local image = images[ui.choice("image", driver.wanted.show or OUTPUT, images) or 0]
  if image then
    driver:change("show", image)
  end
  local states = { SENSED, table.unpack(policy.STATES) }
  local state = states[ui.choice(
    "thermal",
    driver.build.settings.thermal .. (driver.live.pinned and "" or " (sensed)"),
    states
  ) or 0]
  if state then
    viewer.run:thermal(state ~= SENSED and state --[[@as weft.ThermalState]] or nil)
  end
end

---@param viewer weft.Viewer
local function controls(viewer)
  local driver = viewer.driver
  local last = viewer.presented
  for _, name in ipairs(suggest.keys(driver.graph.params)) do
    local param = driver.graph.params[name]
    local value = driver.wanted.params[name]
    local changed = control(name, value == nil and param.default or value or false, param)
    if changed ~= nil then
      viewer.run:set(name, changed)
    end
  end
  pickers(viewer)
  driver.controls.headroom = number("headroom", driver.controls.headroom, { default = 1, min = 1, max = 16 })
    or driver.controls.headroom
  if last then
    ui.plot(
      ("%.1f ms at %.3g fps"):format(last.gpu_ms, 1 / last.interval),
      viewer.times,
      1.25 * math.max(1000 * last.interval, table.unpack(viewer.times))
    )
  end
  local size = passes.of(driver.build).size
  ui.text(("frame %d, %s%s"):format(driver.frames.index, size, viewer.paused and ", paused" or ""))
  ui.text "space pause, right step, r reset time, s screenshot, t trace, tab panel, esc quit"
end

---Returns the triangles, and whether the mouse is the panel's.
---@param viewer weft.Viewer
---@param input weft.window.Input
---@return string
---@return boolean
return function(viewer, input)
  local window = passes.of(viewer.driver.build).window
  local captured = ui.start(window.width, window.height, input.x, input.y, input.left, input.wheel)
  if not viewer.hidden then
    ui.box("controls", 8, WIDTH, function()
      controls(viewer)
    end)
  end
  if viewer.problem then
    ui.box("problem", -8, math.max(window.width - 16, 1), function()
      ui.text(viewer.problem, true)
    end)
  end
  return ui.finish(passes.PANEL_BYTES), captured
end
