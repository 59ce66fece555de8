-- What sets a build apart from the one before, when that is only bound numbers and functions.
local binds = require "weft.declare.binds"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local pose_time = require "weft.declare.pose_time"

local revision = {}

---@class weft.Revision
---@field changes weft.Change[]
---@field variables table<integer, function> the new functions of the frame, by id
---@field successors table<function, function> for each of the script's functions, the one in its place now
---@field retimings table<weft.Pose, weft.Retiming>
local Revision = {}
Revision.__index = Revision

---@return weft.Revision
function revision.new()
  return setmetatable({ changes = {}, variables = {}, successors = {}, retimings = {} }, Revision)
end

---Notes the new value for a name that a pass binds, or one of its draws. It has the old one's shape.
---@param record weft.PassRecord
---@param draw integer its place in the record; 0 for the pass itself
---@param name string
---@param value any
---@return boolean found false if the value was bound under another name, or not at all
function Revision:bind(record, draw, name, value)
  local holder = draw == 0 and record or record.draws[draw]
  local bind = binds.find(holder.binds --[[@as weft.Bind[] ]], name)
  if not bind then
    return type(value) == "table" and not handle.kind(value) and self:bind_members(record, draw, name, value)
  elseif bind.numbers then
    self.changes[#self.changes + 1] = binds.change(bind, record.id, draw, value)
  elseif bind.variable then
    self.variables[bind.variable] = value
  end
  return true
end

---@private
---@param record weft.PassRecord
---@param draw integer
---@param name string
---@param members table a struct, or a list of more than numbers
---@return boolean found
function Revision:bind_members(record, draw, name, members)
  local is_list = expect.is_list(members)
  for key, member in pairs(members) do
    if not self:bind(record, draw, binds.member_name(name, key, is_list), member) then
      return false
    end
  end
  return true
end

---Exchanges the new numbers for those that the graph and its records have, so a second call undoes the first.
---@param native weft.core.Graph
---@return boolean done false if libweft refuses any, as it does a constant's, and then nothing has changed
function Revision:swap(native)
  if not native:rebind(self.changes) then
    return false
  end
  for index = 1, #self.changes do
    binds.exchange(self.changes[index])
  end
  pose_time.exchange(self.retimings)
  return true
end

return revision
