-- Takes the calls of a `g` and makes each in a new build.
local Build = require "weft.declare.build"

local writer = {}

---What a `g` hands its calls to.
---@class weft.Recipient
---@field site weft.Site
---@field scaling weft.Scaling
---@field build? weft.Build the new one, if there is one yet
---@field declare fun(self, what: weft.Declaration, name: any, direct: weft.Origin, ...): any
---@field finish fun(self: weft.Recipient): weft.Build once the build function has returned

---@class weft.Writer: weft.Recipient
---@field build weft.Build
local Writer = {}
Writer.__index = Writer

---@param outset weft.Outset
---@return weft.Writer
function writer.new(outset)
  return setmetatable({ build = Build.new(outset), site = outset.site, scaling = outset.scaling }, Writer)
end

---@param declaration weft.Declaration
---@param given_name any
---@param direct weft.Origin
---@param ... any
---@return any result
function Writer:declare(declaration, given_name, direct, ...)
  local build = self.build
  local name = declaration.full_name(given_name, self.site.prefix)
  if build.transcript then
    return build.transcript:perform(build, declaration, given_name, name, direct, ...)
  end
  return declaration.perform(build, name, ...)
end

---@return weft.Build
function Writer:finish()
  if self.build.resources.have_changed then
    self.build:interleave(function() end)
  end
  if self.build.transcript then
    self.build.transcript:finish(self.build)
  end
  return self.build
end

return writer
