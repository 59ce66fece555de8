-- A build's default size under the thermal scale, and the size at scale 1 that each output keeps.
local size = require "weft.base.size"

local scaling = {}

local FALLBACK_SIZE = size.new(1280, 720)

---@class weft.Scaling
---@field scale number
---@field unsure boolean some output's size at scale 1 could not be told
---@field follows_window? boolean nothing gave the output size, so a window's would
---@field offered? weft.Size the first input's
---@field is_used? boolean the output size has been asked for
---@field witness weft.SizeWitness
---@field private fixed? weft.Size the output size, once it has been given or asked for
---@field private last_state? weft.ScalingState
---@field private fallback weft.Size
---@field private nominal? table<string, weft.Size> the outputs' sizes in the nominal state, if they are known
local Scaling = {}
Scaling.__index = Scaling

---@param graph weft.Graph
---@param settings weft.Settings
---@param scale number
---@param nominal? table<string, weft.Size>
---@param followed? weft.Scaling of a build whose scaled sizes this one may be given again
---@return weft.Scaling
function scaling.new(graph, settings, scale, nominal, followed)
  local witness = followed and followed.witness or size.witness()
  witness.seen = false
  return setmetatable({
    scale = scale,
    unsure = false,
    witness = witness,
    fixed = settings.size or graph.size,
    fallback = settings.window_size or FALLBACK_SIZE,
    nominal = scale ~= 1 and nominal or nil,
  }, Scaling)
end

---An input's size becomes the output size, unless that is fixed already.
---@param extent weft.Size
function Scaling:offer(extent)
  self.fixed = self.fixed or extent
  self.offered = self.offered or extent
end

---Asking fixes it: an input declared later no longer gives the size.
---@return weft.Size
function Scaling:output_size()
  self.is_used = true
  if not self.fixed then
    self.fixed = self.fallback
    self.follows_window = true
  end
  return self.fixed
end

---@return weft.Size
function Scaling:default_size()
  local full = self:output_size()
  return self.scale == 1 and full or size.scaled(full, self.scale, self.witness)
end

---The library reads sizes as it declares, which tells the script nothing.
---@param seen boolean what the witness said before the declaration
function Scaling:overlook_reads(seen)
  self.witness.seen = seen
end

---All of a scaling that a script can change between declarations.
---@class weft.ScalingState
---@field fixed? weft.Size
---@field seen boolean

---@param state weft.ScalingState
---@return boolean
function Scaling:is_in(state)
  return state.seen == self.witness.seen and state.fixed == self.fixed
end

---@return weft.ScalingState
function Scaling:state()
  if not (self.last_state and self:is_in(self.last_state)) then
    self.last_state = { fixed = self.fixed, seen = self.witness.seen }
  end
  return self.last_state
end

---@param state weft.ScalingState
function Scaling:return_to(state)
  self.fixed = state.fixed
  self.witness.seen = state.seen
end

---The size that an output has at scale 1. A size in plain numbers is the same at any scale, unless the script
---has looked at a scaled size, from which it may have worked them out.
---@param name string
---@param extent weft.Size of its image
---@return weft.Size
function Scaling:full_size(name, extent)
  if self.nominal then
    return self.nominal[name] or extent
  end
  local unscaled = size.unscaled(extent)
  self.unsure = self.unsure or self.witness.seen and not unscaled
  return unscaled or extent
end

return scaling
