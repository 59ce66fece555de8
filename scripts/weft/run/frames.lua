-- A run's frames: submitting them, and acting on their completions.
local binds = require "weft.declare.binds"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local fillers = require "weft.declare.fillers"
local params = require "weft.base.params"
local past = require "weft.run.past"
local paths = require "weft.base.paths"
local pixels = require "weft.media.pixels"
local playhead = require "weft.run.playhead"
local policy = require "weft.base.policy"

local frames = {}

local check = diagnostic.check

---What is wanted of a frame.
---@class weft.Wants
---@field outputs? boolean downloads the outputs, for run:read
---@field numbered? boolean writes the files whose names take a number
---@field single? boolean writes the other files
---@field kept? table<string, true> files that are not to be written after all
---@field at? number when to show it
---@field hold? boolean runs only the overlays; this and the next two are the viewer's
---@field screen? integer
---@field mouse? number[]

---@class weft.Frames
---@field index integer of the next
---@field submitted integer how many so far
---@field shown? weft.Build the one that the last ran
---@field holding? boolean the last ran only its overlays
---@field general_count integer how many ran while their variants were not ready
---@field playhead weft.Playhead
---@field past weft.PastFrames[]
---@field private warning_count integer of libweft's, that have been passed on
---@field private on_finished? function
---@field private pending table<integer, weft.Build> for those whose completions need it, by count from 1
---@field private driver weft.Driver
local Frames = {}
Frames.__index = Frames

---@param driver weft.Driver
---@return weft.Frames
function frames.new(driver)
  local self = {
    driver = driver,
    index = 0,
    submitted = 0,
    general_count = 0,
    warning_count = 0,
    past = {},
    pending = {},
  }
  self.playhead = playhead.new(driver)
  return setmetatable(self, Frames)
end

---@param fn? function to call as each frame finishes
function Frames:report_to(fn)
  self.on_finished = fn
end

---How many have finished.
---@return integer
function Frames:finished()
  return self.submitted - self.driver:open():pending()
end

---Calls a pass's handlers: those of the build that its frame ran, which may since have been replaced.
---@param pass integer
---@param frame integer
---@param gpu_ms number
---@param contents? weft.core.Contents
function Frames:pass_finished(pass, frame, gpu_ms, contents)
  local handlers = self.driver.handlers
  local record = self.pending[self:finished() + 1].passes.handled[pass]
  local info = { pass = record.name, frame = frame, gpu_ms = gpu_ms }
  if record.on_contents then
    handlers:call(record.on_contents, pixels.wrap(contents), info)
  end
  if record.on_complete then
    handlers:call(record.on_complete, info)
  end
end

---Passes on those that libweft has for any frame so far, whether or not Lua has seen that finish.
function Frames:take_warnings()
  while true do
    local warning = self.driver:open():warning(self.warning_count + 1)
    if not warning then
      return
    end
    self.warning_count = self.warning_count + 1
    self.driver:warn(warning)
  end
end

---@param shown weft.Presented nil unless the run is paced
function Frames:frame_finished(shown)
  local driver = self.driver
  local count = self:finished()
  local build = self.pending[count]
  self.pending[count] = nil
  driver.videos:end_frame(count)
  self:take_warnings()
  if driver.live then
    driver.live:presented(shown, build)
  end
  if self.on_finished then
    self.on_finished()
  end
end

---Takes one completion and acts on it.
---@param seconds? number
---@return boolean whether there was one
function Frames:take(seconds)
  local driver = self.driver
  local sinks = driver.videos.sinks[self:finished() + 1]
  local kind, subject, frame, gpu_ms, contents = check(driver:open():next(seconds, sinks))
  if kind == "pass" and not driver.handlers.muted then
    self:pass_finished(subject, frame, gpu_ms, contents)
  elseif kind == "frame" then
    self:frame_finished(subject)
  end
  driver.handlers:notify()
  return kind ~= "none"
end

function Frames:finish()
  repeat
    self:take()
  until self.driver:open():pending() == 0
end

---The next frame's `frame.number`.
---@return integer
function Frames:number()
  local sequence = self.driver.build.timeline.sequence
  return self.index + (sequence and sequence.first or 0)
end

---@param index integer
function Frames:seek(index)
  self.driver:open():seek(index)
  self.index = index
end

---@return weft.Frame
function Frames:describe_next()
  return self.driver.controls:frame(self.index, self:number(), self.driver:open():clock())
end

---@param frame weft.Frame
function Frames:fill_resources(frame)
  local driver = self.driver
  for _, filler in ipairs(driver.build.fillers) do
    local bytes = fillers.bytes(filler, driver.handlers:call(filler.fn, frame))
    check(driver:open():write(filler.upload.id, bytes))
  end
end

---@param frame weft.Frame
function Frames:set_variables(frame)
  local driver = self.driver
  for _, variable in ipairs(binds.functions_read(driver.build)) do
    local value = driver.handlers:call(variable.fn, frame)
    local numbers = binds.flatten(value, {})
    if not numbers then
      local message = "%s is bound to a function, which must return a number, a boolean or a list, not %s"
      return diagnostic.raise_at(variable.origin, "bad-value", message, variable.label, expect.show(value))
    end
    local ok, problem = driver:open():set(variable.id, numbers)
    if not ok then
      error(diagnostic.new(problem, variable.origin))
    end
  end
end

---@param wants weft.Wants
function Frames:follow_inputs(wants)
  if self.playhead:is_scripted() then
    self.playhead:pick(self.index)
  end
  if wants.numbered then
    self.playhead:check(self.index, 1)
  end
end

---@param wants weft.Wants
function Frames:name_files(wants)
  local driver = self.driver
  for _, save in ipairs(driver.build.outputs.saves) do
    local path = wants[save.numbered and "numbered" or "single"]
      and paths.filled(
        core.sequence_path(save.path, self:number()) or save.path,
        driver.build.settings.fields
      )
    if path and not (wants.kept and wants.kept[path]) then
      check(driver:open():save(save.pass.id, path, save.space, self.playhead:describe(save, self.index)))
    end
  end
  local written = wants.numbered and not driver.handlers.muted
  driver.videos:begin_frame(self.submitted + 1, driver.build, self.index, written, wants.kept)
end

---@param count integer just submitted
function Frames:count(count)
  local driver = self.driver
  if not driver.live then
    local settings = driver.build.settings
    local headroom = driver.controls.headroom
    local entry = { settings = settings, index = self.index, count = count, headroom = headroom }
    past.note(self.past, entry, driver.stateful)
  end
  self.submitted = self.submitted + count
  self.index = self.index + count
  self.shown = driver.build
end

---Waits for room for a frame and rebuilds for it. A handler that runs meanwhile may change the settings.
function Frames:make_ready()
  local driver = self.driver
  repeat
    while driver:open():full() do
      self:take()
    end
    if driver.live then
      driver.live:before_frame()
    end
    driver:refresh()
  until not driver:open():full()
end

---Submits a frame to a run that is ready.
---@param wants weft.Wants
function Frames:start(wants)
  local driver = self.driver
  local build = driver.build
  if (build.variables.list[1] or build.fillers[1]) and not wants.hold then
    local frame = self:describe_next()
    self:set_variables(frame)
    self:fill_resources(frame)
  end
  if driver.live and driver.graph.pacing.present_at and not wants.at and not wants.hold then
    local at = driver.handlers:call(policy.present_at, driver.graph, self:describe_next())
    wants = params.merge(wants, { at = at })
  end
  if not wants.hold then
    self:follow_inputs(wants)
  end
  self:name_files(wants)
  check(driver:open():submit(wants, driver.controls.headroom))
  self:count(1)
  self.holding = wants.hold
  if wants.hold then
    self.index = self.index - 1
  end
  if build.variants.general and next(build.variants.states) then
    self.general_count = self.general_count + 1
  end
  if driver.live or next(build.passes.handled) then
    self.pending[self.submitted] = build
  end
end

---@param wants weft.Wants
function Frames:submit(wants)
  self:make_ready()
  self:start(wants)
end

---Whether neither the next frames nor the pending ones need Lua.
---@param wants weft.Wants
---@return boolean
function Frames:are_steady(wants)
  local driver = self.driver
  local build = driver.build
  for _, save in ipairs(build.outputs.saves) do
    if save.numbered and wants.numbered then
      return false
    end
  end
  local scripted = build.variables.list[1]
    or build.fillers[1]
    or self.playhead:is_scripted()
    or next(build.passes.handled)
    or build.outputs.videos[1]
  local awaited = next(self.pending) or next(driver.videos.sinks) or driver.handlers:waiting()
  return driver.wanted == build.settings and not (scripted or awaited or self.on_finished or driver.live)
end

---Submits frames whose outputs nobody will read. Steady ones are left to a loop in C.
---@param count integer
---@param wants weft.Wants
function Frames:advance(count, wants)
  while count > 0 do
    local done = 1
    if self:are_steady(wants) then
      if wants.numbered then
        self.playhead:check(self.index, count)
      end
      done = check(self.driver:open():spin(count, self.driver.controls.headroom))
      self:count(done)
    else
      self:submit(wants)
    end
    count = count - done
  end
end

return frames
