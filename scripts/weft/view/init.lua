-- A graph in a window, paced, and reloaded when any of its files is saved.
local Driver = require "weft.run.driver"
local diagnostic = require "weft.base.diagnostic"
local loader = require "weft.load"
local options = require "weft.base.options"
local panel = require "weft.view.panel"
local params = require "weft.base.params"
local passes = require "weft.view.passes"
local paths = require "weft.base.paths"
local policy = require "weft.base.policy"
local prepare = require "weft.plan.prepare"
local run = require "weft.run"
local size = require "weft.base.size"
local sources = require "weft.base.sources"
local window = require "weft.window"

local view = {}

local PLOTTED = 120
-- The control key, as a browser numbers it.
local CONTROL = 17

-- No display says how bright it is, so an HDR one is taken to reach 1,000 nits.
local HDR_HEADROOM = 1000 / 203

---@class weft.Viewer
---@field path string[]
---@field run weft.Run
---@field driver weft.Driver
---@field report fun(news: string|weft.Diagnostic)
---@field size weft.Size of the window
---@field times number[] the latest frames', in milliseconds
---@field presented? weft.Presented
---@field last_input? weft.window.Input
---@field problem? string
---@field paused? boolean
---@field stepping? boolean
---@field shooting? boolean
---@field hidden? boolean the panel
---@field traced_seconds? number how much of the trace is saved
---@field closed? boolean
local Viewer = {}
Viewer.__index = Viewer

function Viewer:__close()
  if self.run then
    self.run:close()
  end
  window.close()
  sources.stamps = nil
end

---@param name string
---@param extent weft.Size
---@return weft.window.Handles
---@return weft.Size extent the one that the system has granted
local function open_window(name, extent)
  local handles, reason =
    window.open(name .. " - Weft", math.max(extent.width, 320), math.max(extent.height, 240))
  if not handles then
    local message = "cannot open a window (%s); `weft run` renders to files without one"
    error(diagnostic.new({ code = "device", message = message:format(reason) }, {}))
  end
  local input = window.poll()
  return handles, size.new(math.floor(input.width), math.floor(input.height))
end

---What is remembered of the outputs' sizes goes with the table of parameters, so a new size gets a new table.
---@param settings weft.Settings
---@param extent weft.Size
---@return weft.Settings
local function resized(settings, extent)
  return params.merge(settings, { window_size = extent, params = params.merge(settings.params) })
end

---The window takes its size from the graph, so the graph is declared first and completed for the window.
---@param self weft.Viewer
---@param graph weft.Graph
---@param settings weft.Settings
---@return weft.Run
local function start_run(self, graph, settings)
  local asked_refresh = settings.refresh
  -- Declarations ask only whether the run is paced.
  settings.refresh = asked_refresh or 60
  local first <close> = Driver.declare_first(graph, settings)
  local extent = first.scaling:output_size()
  settings.window, self.size = open_window(graph.name, extent)
  settings.window_size = self.size
  settings.refresh = asked_refresh or settings.window.refresh
  if first.scaling.follows_window and self.size ~= extent then
    return run.start(graph, resized(settings, self.size))
  end
  return run.of(prepare.complete(first))
end

---@param self weft.Viewer
---@param graph weft.Graph
---@param settings weft.Settings
local function start(self, graph, settings)
  settings.decorate = passes.add
  settings.frames_in_flight = graph.pacing.frames_in_flight or 2
  function settings.on_present(shown)
    self.presented = shown
    table.insert(self.times, shown.gpu_ms)
    if #self.times > PLOTTED then
      table.remove(self.times, 1)
    end
  end
  self.run = start_run(self, graph, settings)
  self.driver = self.run.driver
  local space = self.driver:open():screen_space()
  if space ~= "srgb" then
    self.driver:change("screen_space", space)
    self.driver.controls.headroom = settings.headroom or HDR_HEADROOM
    self.driver:refresh()
  end
end

---@param path string[]
---@param options_for fun(graph: weft.Graph): weft.Options
---@param report fun(news: string|weft.Diagnostic)
---@return weft.Viewer
function view.open(path, options_for, report)
  sources.stamps = {}
  local graph = loader.load(path)
  local self = setmetatable({ path = path, report = report, times = {} }, Viewer)
  local ok, problem = pcall(start, self, graph, options.check(graph, options_for(graph), "weft view"))
  if not ok then
    self:__close()
    error(problem)
  end
  return self
end

---The parameters that the new script still takes keep their values.
function Viewer:reload()
  local driver = self.driver
  local graph = loader.load(self.path, { timeout = driver.wanted.timeout })
  local kept = {}
  for name, value in pairs(driver.wanted.params) do
    local valid, checked = pcall(params.check, graph.params, { [name] = value })
    kept = params.merge(kept, valid and checked or nil)
  end
  driver:replace(graph, params.merge(driver.wanted, { params = kept, scale = policy.first_scale(graph) }))
  self.problem = nil
  self.stepping = true
  self.report "Reloaded"
end

---@param ending string
---@return string path that no file has
function Viewer:new_path(ending)
  local number = 0
  local name = self.driver.graph.name:gsub("[/#%%]", "_")
  repeat
    number = number + 1
  until not paths.readable(("%s-%03d.%s"):format(name, number, ending))
  return ("%s-%03d.%s"):format(name, number, ending)
end

function Viewer:save_trace()
  local path = self:new_path "trace.json"
  self.run:save_trace(path, { last = self.traced_seconds })
  self.report("Wrote " .. path)
end

function Viewer:screenshot()
  local path = self:new_path "png"
  self.driver.frames:finish()
  local shown = self.driver.frames.shown --[[@as weft.Build]]
  local picture = self.driver:read(passes.of(shown).picture)
  picture:save(path, { space = shown.outputs.encoded and "raw" or nil })
  self.report("Wrote " .. path)
end

---@type table<string, fun(self: weft.Viewer)>
local KEYS = {
  space = function(self)
    self.paused = not self.paused
  end,
  right = function(self)
    self.paused = true
    self.stepping = true
  end,
  r = function(self)
    self.driver.frames:seek(0)
    self.stepping = true
  end,
  s = function(self)
    self.shooting = true
  end,
  t = function(self)
    self:attempt(self.save_trace, self)
  end,
  tab = function(self)
    self.hidden = not self.hidden
  end,
  escape = function(self)
    self.closed = true
  end,
}

---The script's mistakes are shown, and only a run that cannot go on ends the viewer.
---@param fn function
---@param ... any
---@return boolean ok
function Viewer:attempt(fn, ...)
  local ok, problem = pcall(diagnostic.call, fn, ...)
  if ok then
    return true
  elseif problem.message:find "interrupted!$" or self.driver:open():failed() then
    error(problem)
  elseif self.problem ~= tostring(problem) then
    self.problem = tostring(problem)
    self.report(problem)
  end
  return false
end

---@param input weft.window.Input
function Viewer:take_input(input)
  self.driver.controls.keys = input.held
  for _, key in ipairs(input) do
    if KEYS[key] and (not self.driver.controls.reads_keys or input.held[CONTROL] or key == "escape") then
      KEYS[key](self)
    end
  end
  self.closed = self.closed or input.closed
  local extent = size.new(math.floor(input.width), math.floor(input.height))
  if extent ~= self.size and input.width * input.height > 0 then
    self.size = extent
    self.driver:want(resized(self.driver.wanted, extent))
  end
end

---@param input weft.window.Input
---@return number[] mouse in the pixels of the image on show
function Viewer:mouse_in_picture(input)
  local shown = passes.of(self.driver.build)
  local x = (input.x - shown.window.width / 2) / shown.fit + shown.size.width / 2
  local y = (input.y - shown.window.height / 2) / shown.fit + shown.size.height / 2
  return { x, y, input.left, input.right }
end

---Dragging turns, dragging with the right button pans, and the wheel zooms.
---@param input weft.window.Input
---@param last weft.window.Input the frame before's
function Viewer:move_orbit(input, last)
  local orbit = self.driver.controls.orbit
  local x = (input.x - last.x) / self.size.height
  local y = (input.y - last.y) / self.size.height
  local turn = math.pi * input.left * last.left
  local pan = input.right * last.right
  orbit.yaw = orbit.yaw + turn * x
  orbit.pitch = orbit.pitch + turn * y
  orbit.zoom = orbit.zoom * 1.1 ^ input.wheel
  orbit.pan = { orbit.pan[1] + pan * x, orbit.pan[2] - pan * y }
end

---@param triangles string
function Viewer:submit(triangles)
  local driver = self.driver
  local shooting = self.shooting
  local holding = self.paused and not self.stepping
  self.shooting = false
  self.stepping = false
  diagnostic.check(driver:open():write(passes.of(driver.build).panel.id, triangles))
  driver.frames:start {
    outputs = shooting,
    hold = holding,
    mouse = driver.controls.mouse,
    screen = passes.of(driver.build).screen,
  }
  if shooting then
    self:screenshot()
  end
end

---Shows one frame.
function Viewer:frame()
  local driver = self.driver
  while driver:open():full() do
    self:attempt(driver.frames.take, driver.frames)
  end
  local input = window.poll()
  local rebuilds = driver.rebuilds
  self:take_input(input)
  local triangles, captured = panel(self, input)
  if not captured then
    driver.controls.mouse = self:mouse_in_picture(input)
    self:move_orbit(input, self.last_input or input)
  end
  self.last_input = input
  if sources.changed() then
    self:attempt(self.reload, self)
  end
  self:attempt(driver.frames.make_ready, driver.frames)
  self.stepping = self.stepping or driver.rebuilds > rebuilds
  -- A bound function that fails would fail again in every frame.
  self.paused = not self:attempt(self.submit, self, triangles) or self.paused
end

return view
