-- Takes the calls of a `g` and only compares them with those of an earlier build. If they differ in nothing
-- but bound values, the result is that build, revised. At the first that differs in more, it makes all the
-- calls so far in a new build and goes on there, so the build function runs once either way.
local caller = require "weft.base.caller"
local core = require "weft.core"
local revision = require "weft.declare.revision"
local sources = require "weft.base.sources"
local twins = require "weft.declare.twins"
local writer = require "weft.declare.writer"

local follower = {}

-- After the name, as in g:readback.
local MOST_ARGUMENTS = 3

---@class weft.Follower: weft.Recipient
---@field private outset weft.Outset
---@field private earlier weft.Build
---@field private transcript weft.Transcript its
---@field private arguments table[] a snapshot for each call that has matched
---@field private twins table<integer, table> what those returned
---@field private revision weft.Revision
---@field private differences any[] in the call under way: a reviser and its last three arguments for each
---@field private match weft.core.Match
---@field private writer? weft.Writer once a call has not matched
local Follower = {}
Follower.__index = Follower

---@param a table
---@param b table
---@param except? string
---@return boolean
local function have_same_entries(a, b, except)
  for _, pair in ipairs { { a, b }, { b, a } } do
    for key, value in pairs(pair[1]) do
      if key ~= except and value ~= pair[2][key] then
        return false
      end
    end
  end
  return true
end

---Whether the same calls would make the same graph as they did for `earlier`.
---@param earlier weft.Build
---@param graph weft.Graph
---@param settings weft.Settings
---@param known weft.Foreknown
---@return boolean
function follower.can_follow(earlier, graph, settings, known)
  local before = earlier.transcript and earlier.transcript.known
  return before ~= nil
    and earlier.graph == graph
    and have_same_entries(earlier.settings, settings, "params")
    and have_same_entries(before, known, "nominal_sizes")
    and (
      earlier.scaling.scale == 1 or have_same_entries(before.nominal_sizes or {}, known.nominal_sizes or {})
    )
end

---@param outset weft.Outset
---@param earlier weft.Build an open one that it can follow
---@return weft.Follower
function follower.new(outset, earlier)
  local self = {
    site = outset.site,
    scaling = outset.scaling,
    outset = outset,
    earlier = earlier,
    transcript = earlier.transcript,
    arguments = {},
    twins = {},
    revision = revision.new(),
    differences = {},
  }
  self.match = core.matcher(twins.CLASSES, outset.token, self.revision.successors, self.differences)
  return setmetatable(self, Follower)
end

---@private
---@param step weft.Step
---@return boolean whether the revision could take them all
function Follower:take_differences(step)
  local list = self.differences
  for at = #list - 3, 1, -4 do
    local ok, taken = pcall(list[at], self.revision, step, list[at + 1], list[at + 2], list[at + 3])
    if not (ok and taken) then
      return false
    end
    list[at], list[at + 1], list[at + 2], list[at + 3] = nil, nil, nil, nil
  end
  return true
end

---@private
---@param index integer of the step that the call would be
---@param arguments table
---@return table? snapshot of the arguments, unless the call has to be made
function Follower:compare(index, arguments)
  local step = self.transcript.steps[index]
  local before = self.transcript.arguments[index]
  local snapshot = before
    and step.origin == self.site.origin
    and self.scaling:is_in(step.before)
    and self.match(before, arguments, step.declaration.outline)
  if snapshot and not (step.files and sources.differ(step.files)) then
    return (not self.differences[1] or self:take_differences(step)) and snapshot or nil
  end
end

---@private
---@param index integer
function Follower:make_call(index)
  local step = self.transcript.steps[index]
  self.site:move_to(step.origin)
  self.scaling:return_to(step.before)
  local _ <close> = caller.pretend(step.origin, step.direct)
  local result = self.writer:declare(
    step.declaration,
    step.name,
    step.direct,
    table.unpack(self.arguments[index], 1, MOST_ARGUMENTS)
  )
  if self.twins[index] and result then
    twins.join(self.twins[index], result)
  end
end

---Starts a new build, and brings it to where the script is.
---@private
function Follower:diverge()
  local origin, state = self.site.origin, self.scaling:state()
  self.writer = writer.new(self.outset)
  self.build = self.writer.build
  for index = 1, #self.arguments do
    self:make_call(index)
  end
  self.site:move_to(origin)
  self.scaling:return_to(state)
end

---@param declaration weft.Declaration
---@param name string
---@param direct weft.Origin
---@param ... any
---@return any result
function Follower:declare(declaration, name, direct, ...)
  if self.writer then
    return self.writer:declare(declaration, name, direct, ...)
  end
  local index = #self.arguments + 1
  local step = self.transcript.steps[index]
  local is_alike = step and step.declaration == declaration and step.name == name and step.direct == direct
  self.arguments[index] = is_alike and self:compare(index, { ... }) or nil
  if not self.arguments[index] then
    self:diverge()
    return self.writer:declare(declaration, name, direct, ...)
  end
  self.scaling:return_to(step.after)
  if step.returns then
    return (...)[step.returns]
  end
  self.twins[index] = step.mould and step.mould(self.outset.token)
  return self.twins[index]
end

---@return weft.Build
function Follower:finish()
  if not self.writer then
    local is_whole = #self.arguments == #self.transcript.steps and self.scaling:is_in(self.transcript.ending)
    local transcript = self.transcript:with(self.arguments)
    local revised = is_whole and self.earlier:revised(self.outset.settings, self.revision, transcript)
    if revised then
      return revised
    end
    self:diverge()
  end
  return self.writer:finish()
end

return follower
