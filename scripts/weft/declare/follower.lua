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

---@class weft.Follower: weft.Recipient
---@field private outset weft.Outset
---@field private token table its
---@field private earlier weft.Build
---@field private steps weft.Step[] its
---@field private count integer how many calls have matched
---@field private twins (table|false)[] what those returned
---@field private revision weft.Revision
---@field private match weft.core.Match
---@field private writer? weft.Writer once a call has not matched
local Follower = {}
Follower.__index = Follower

---@param some table
---@param all table
---@param except? string
---@return boolean
local function is_within(some, all, except)
  for key, value in pairs(some) do
    if key ~= except and value ~= all[key] then
      return false
    end
  end
  return true
end

---@param a table
---@param b table
---@param except? string
---@return boolean
local function have_same_entries(a, b, except)
  return is_within(a, b, except) and is_within(b, a, except)
end

---Whether the same calls would make the same graph as they did for `earlier`.
---@param earlier weft.Build
---@param graph weft.Graph
---@param settings weft.Settings
---@param known weft.Foreknown
---@return boolean?
function follower.can_follow(earlier, graph, settings, known)
  local before = earlier.transcript and not earlier.transcript.is_lent and earlier.transcript.known
  return before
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
    token = outset.token,
    earlier = earlier,
    steps = earlier.transcript:lend(),
    count = 0,
    twins = {},
    revision = revision.new(),
  }
  self.match = core.matcher(outset.token, self.revision.successors, self.revision)
  return setmetatable(self, Follower)
end

---@private
---@param step weft.Step one that has matched
---@param twin table|false
function Follower:make_call(step, twin)
  self.site:return_to(step.origin, step.prefix)
  self.scaling:return_to(step.before)
  local _ <close> = caller.pretend(step.origin, step.direct)
  local result =
    self.writer:declare(step.declaration, step.given_name, step.direct, step.arguments:arguments())
  self.build.transcript:keep_snapshot(step)
  if twin and result then
    twins.join(twin, result)
  end
end

---Starts a new build, and brings it to where the script is.
---@private
function Follower:diverge()
  local origin, prefix, state = self.site.origin, self.site.prefix, self.scaling:state()
  self.writer = writer.new(self.outset)
  self.build = self.writer.build
  for index = 1, self.count do
    self:make_call(self.steps[index], self.twins[index])
  end
  self.site:return_to(origin, prefix)
  self.scaling:return_to(state)
end

---@param declaration weft.Declaration
---@param name any
---@param direct weft.Origin
---@param first any
---@param second any
---@param third any
---@return any result
function Follower:declare(declaration, name, direct, first, second, third)
  local step, site = not self.writer and self.steps[self.count + 1], self.site
  local is_alike = step
    and step.arguments
    and step.declaration == declaration
    and step.given_name == name
    and step.prefix == site.prefix
    and step.origin == site.origin
    and step.direct == direct
    and self.scaling:is_in(step.before)
    and self.match(step.arguments, step, first, second, third)
    and not (step.files and sources.differ(step.files))
  if step and is_alike then
    if step.after ~= step.before then
      self.scaling:return_to(step.after)
    end
    local twin = step.cast and step.cast(step.mould, self.token)
    self.count = self.count + 1
    self.twins[self.count] = twin or false
    return twin or step.returns and first[step.returns]
  elseif not self.writer then
    self:diverge()
  end
  return self.writer:declare(declaration, name, direct, first, second, third)
end

---@return weft.Build
function Follower:finish()
  if not self.writer then
    local calls = self.earlier.transcript --[[@as weft.Transcript]]
    local is_whole = self.count == #self.steps and self.scaling:is_in(calls.ending)
    local revised = is_whole and self.earlier:revised(self.outset.settings, self.revision, calls:successor())
    if revised then
      return revised
    end
    self:diverge()
  end
  return self.writer:finish()
end

return follower
