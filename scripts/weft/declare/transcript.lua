-- Each call that a build function made of its `g`, for the next build to be compared with.
local core = require "weft.core"
local sources = require "weft.base.sources"
local texture = require "weft.declare.texture"
local twins = require "weft.declare.twins"

local transcript = {}

---One call.
---@class weft.Step
---@field declaration weft.Declaration
---@field prefix string
---@field given_name string
---@field name string in full
---@field origin weft.Origin
---@field direct weft.Origin the line that made the call, which may be an effect's
---@field before weft.ScalingState
---@field after? weft.ScalingState this and the rest are there once it has succeeded
---@field arguments? weft.core.Snapshot none if they cannot be compared
---@field files? weft.Stamps of all that it read
---@field records? weft.PassRecord[] the passes that have its binds
---@field poses? table<integer, weft.Pose> those of its draws that are animated, by draw
---@field mould? table for twins of its result
---@field cast? fun(mould: table, token: table): table
---@field returns? string instead: the option whose value it returns

---@class weft.Transcript
---@field known weft.Foreknown
---@field steps weft.Step[]
---@field ending? weft.ScalingState
---@field is_lent boolean a later build is writing its own arguments over these, or has failed to
local Transcript = {}
Transcript.__index = Transcript

---@param known weft.Foreknown
---@return weft.Transcript
function transcript.new(known)
  return setmetatable({ known = known, steps = {}, is_lent = false }, Transcript)
end

---@param passes weft.PassRecord[]
---@param first integer of those that a declaration has added
---@param name string
---@return weft.PassRecord[]
local function own_records(passes, first, name)
  local records = {}
  for index = first, #passes do
    local record = passes[index]
    local served = record.serves or record.name
    if served == name or served == texture.probe_name(name) then
      records[#records + 1] = record
    end
  end
  return records
end

---@param step weft.Step
---@param result? table
---@param options any
local function note_result(step, result, options)
  if result and type(options) == "table" then
    step.returns = rawget(options, "to") == result and "to"
      or rawget(options, "mips") == result and "mips"
      or nil
  end
  if result and not step.returns then
    step.cast, step.mould = twins.mould(result)
  end
end

---Makes a declaration at the build's site, and notes it.
---@param build weft.Build
---@param declaration weft.Declaration
---@param given_name string
---@param name string in full
---@param direct weft.Origin
---@param ... any
---@return any result
function Transcript:perform(build, declaration, given_name, name, direct, ...)
  local step = {
    declaration = declaration,
    prefix = build.site.prefix,
    given_name = given_name,
    name = name,
    origin = build.site.origin,
    direct = direct,
    before = build.scaling:state(),
  }
  self.steps[#self.steps + 1] = step
  local arguments = core.snapshot(twins.CLASSES, declaration.outline, ...)
  local first = #build.passes.list + 1
  local result
  step.files, result = sources.track(declaration.perform, build, name, ...)
  step.after = build.scaling:state()
  step.records = own_records(build.passes.list, first, name)
  note_result(step, result, (...))
  step.arguments = arguments
  return result
end

---Tables that were made from a snapshot may give their entries in another order than the script's do.
---@param step weft.Step of an earlier build, which the latest step repeats
function Transcript:keep_snapshot(step)
  self.steps[#self.steps].arguments = step.arguments
end

---@param build weft.Build whose function has returned
function Transcript:finish(build)
  self.ending = build.scaling:state()
end

---@return weft.Step[] steps for a follower to bring up to date
function Transcript:lend()
  self.is_lent = true
  return self.steps
end

---@return weft.Transcript of the build that has brought all the steps up to date
function Transcript:successor()
  return setmetatable(
    { known = self.known, steps = self.steps, ending = self.ending, is_lent = false },
    Transcript
  )
end

return transcript
