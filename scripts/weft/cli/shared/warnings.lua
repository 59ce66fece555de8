-- Passes on a run's warnings as they come, each of them once.

local warnings = {}

---@class weft.cli.Warnings
---@field private given weft.Diagnostic[] the run's own list of those that its frames give
---@field private shown integer how many of those
---@field private show fun(warning: weft.Diagnostic)
local Warnings = {}
Warnings.__index = Warnings

---Cheap enough for every frame, as run:warnings is not.
function Warnings:catch_up()
  while self.given[self.shown + 1] do
    self.shown = self.shown + 1
    self.show(self.given[self.shown])
  end
end

Warnings.__close = Warnings.catch_up

---Shows those that the run has so far. Closing the result shows the last, also if the run has failed.
---@param running weft.Run
---@param show fun(warning: weft.Diagnostic)
---@return weft.cli.Warnings
function warnings.follow(running, show)
  for _, warning in ipairs(running:warnings()) do
    show(warning)
  end
  local given = running.driver.warnings
  return setmetatable({ given = given, shown = #given, show = show }, Warnings)
end

---Makes a function that prints diagnostics, each only once, however many of a batch's jobs give it.
---@param meter weft.cli.Meter whose line they must not run into
---@return fun(problem: weft.Diagnostic)
function warnings.printer(meter)
  local seen = {}
  return function(problem)
    local key = ("%s %s %s"):format(problem.file, problem.line, problem.message)
    meter.wipe()
    if not seen[key] then
      seen[key] = true
      require "weft.cli.shared.excerpt"(io.stderr, problem)
    end
  end
end

return warnings
