-- Gives passes the workgroup shapes and times that `weft tune` has found, or is trying.
local core = require "weft.core"

local workgroups = {}

---@class weft.Tuned
---@field pass string its name then
---@field workgroup? integer[] none if Weft's own was as fast
---@field threads number how many it ran
---@field gpu_ms number

---@class weft.Workgroups
---@field tuned? table<string, weft.Tuned> by shader
---@field trial? table<string, integer[]> the shapes to try instead, by shader
---@field inherited table<string, weft.Tuned> the entries of release 0.1 that have found their shader, by that
---@field tunable table<string, string> each pass's shader, in a trial

---@param tuned? table<string, weft.Tuned>
---@param trial? table<string, integer[]>
---@return weft.Workgroups
function workgroups.new(tuned, trial)
  return { tuned = tuned, trial = trial, inherited = {}, tunable = {} }
end

---@param value any
---@return boolean
local function is_shape(value)
  for axis = 1, 3 do
    if type(value) ~= "table" or not math.type(value[axis]) or value[axis] < 1 or value[axis] > 1024 then
      return false
    end
  end
  return #value == 3
end

---@param desc weft.PassRecord
---@return number? nil if it is left to the shader's images
local function threads_of(desc)
  local sides = desc.threads or desc.to and { desc.to.size.width, desc.to.size.height, desc.to.slices }
  return sides and 1.0 * sides[1] * (sides[2] or 1) * (sides[3] or 1)
end

---It has nothing of Weft's own text, nor of the preprocessor's spacing, so that it outlasts changes to those.
---@param desc weft.PassRecord
---@param program weft.glsl.Program
---@return string
local function key_of(desc, program)
  local target = desc.to and desc.to.format or ""
  if not program.key then
    program.key = "code-" .. core.hash(target .. " " .. program.code:gsub("%s+", ""))
  end
  return program.key
end

---Release 0.1 keyed an entry by a hash, with no prefix, of text that is no longer made. Such an entry goes to
---the pass that it names, and so to the later ones with that shader.
---@param self weft.Workgroups
---@param name string
---@param key string
---@return weft.Tuned?
local function inherit(self, name, key)
  for old_key, entry in pairs(self.inherited[key] and {} or self.tuned) do
    if type(entry) == "table" and entry.pass == name and tostring(old_key):find "^%x+$" then
      self.inherited[key] = entry
    end
  end
  return self.inherited[key]
end

---Gives a pass its shape and its time, if its shader is still the one that was tuned.
---@param build weft.Build
---@param desc weft.PassRecord
---@param program weft.glsl.Program
function workgroups.apply(build, desc, program)
  local self = build.workgroups
  if not program.free_shape or not (self.trial or self.tuned) then
    return
  end
  local key = key_of(desc, program)
  if self.trial then
    self.tunable[desc.name] = key
    desc.workgroup = self.trial[key]
    return
  end
  local entry = self.tuned[key] or inherit(self, desc.name, key)
  if type(entry) == "table" then
    local scale = math.type(entry.threads) and (threads_of(desc) or entry.threads) / entry.threads
    desc.workgroup = is_shape(entry.workgroup) and entry.workgroup or nil
    desc.cost_ms = scale and math.type(entry.gpu_ms) and scale * entry.gpu_ms or nil
  end
end

return workgroups
