-- Each call that a build function made of its `g`, for the next build to be compared with.
local core = require "weft.core"
local sources = require "weft.base.sources"
local texture = require "weft.declare.texture"
local twins = require "weft.declare.twins"

local transcript = {}

---One call, but for its arguments. Builds that differ only in bound values share their steps.
---@class weft.Step
---@field declaration weft.Declaration
---@field name string with its groups
---@field origin weft.Origin
---@field direct weft.Origin the line that made the call, which may be an effect's
---@field before weft.ScalingState
---@field after? weft.ScalingState this and the rest are there once it has succeeded
---@field files? weft.Stamps of all that it read
---@field records? weft.PassRecord[] the passes that have its binds
---@field mould? weft.Mould for its result
---@field returns? string instead: the option whose value it returns

---@class weft.Transcript
---@field known weft.Foreknown
---@field steps weft.Step[]
---@field arguments (table|false)[] a snapshot for each step; false if it failed, or they cannot be compared
---@field ending? weft.ScalingState
local Transcript = {}
Transcript.__index = Transcript

---@param known weft.Foreknown
---@return weft.Transcript
function transcript.new(known)
  return setmetatable({ known = known, steps = {}, arguments = {} }, Transcript)
end

---@param passes weft.PassRecord[]
---@param first integer of those that a declaration has added
---@param name string
---@return weft.PassRecord[]
local function own_records(passes, first, name)
  local records = {}
  for index = first, #passes do
    local record = passes[index]
    if record.name == name or record.name == texture.probe_name(name) then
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
  step.mould = result and not step.returns and twins.mould(result) or nil
end

---Makes a declaration at the build's site, and notes it.
---@param build weft.Build
---@param declaration weft.Declaration
---@param name string
---@param direct weft.Origin
---@param ... any
---@return any result
function Transcript:perform(build, declaration, name, direct, ...)
  local index = #self.steps + 1
  local step = {
    declaration = declaration,
    name = name,
    origin = build.site.origin,
    direct = direct,
    before = build.scaling:state(),
  }
  self.steps[index] = step
  self.arguments[index] = false
  local arguments = core.snapshot(twins.CLASSES, { ... })
  local first = #build.passes.list + 1
  local result
  step.files, result = sources.track(declaration.perform, build, name, ...)
  step.after = build.scaling:state()
  step.records = own_records(build.passes.list, first, name)
  note_result(step, result, (...))
  self.arguments[index] = arguments or false
  return result
end

---@param build weft.Build whose function has returned
function Transcript:finish(build)
  self.ending = build.scaling:state()
end

---@param arguments table[]
---@return weft.Transcript of a build that made the same calls with these arguments
function Transcript:with(arguments)
  local other = { known = self.known, steps = self.steps, arguments = arguments, ending = self.ending }
  return setmetatable(other, Transcript)
end

return transcript
