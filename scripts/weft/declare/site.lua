-- Where the declaration under way stands: at which line, and in which groups.
local site = {}

---@class weft.Site
---@field origin weft.Origin
---@field prefix string of the names in the groups that are open
---@field overlay boolean whether the passes now declared run in held frames too
---@field private uses table<string, integer> how often each group's name has been used
local Site = {}
Site.__index = Site

---@param origin weft.Origin
---@return weft.Site
function site.new(origin)
  return setmetatable({ origin = origin, prefix = "", overlay = false, uses = {} }, Site)
end

---@param origin weft.Origin
function Site:move_to(origin)
  self.origin = origin
end

---@param origin weft.Origin
---@param prefix string
function Site:return_to(origin, prefix)
  self.origin = origin
  self.prefix = prefix
end

---Calls `fn` inside a group. A name that has been used before gets a number.
---@param name string with the prefix of the groups around it
---@param fn function
---@param ... any
---@return any ...
function Site:in_group(name, fn, ...)
  local outer = self.prefix
  local count = (self.uses[name] or 0) + 1
  self.uses[name] = count
  self.prefix = name .. (count > 1 and "#" .. count or "") .. "/"
  local _ <close> = setmetatable({}, {
    __close = function()
      self.prefix = outer
    end,
  })
  return fn(...)
end

---@param overlay boolean
function Site:set_overlay(overlay)
  self.overlay = overlay
end

return site
