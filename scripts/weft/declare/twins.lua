-- The handles that a script gets for declarations which are skipped. Each build has handles of its own, so
-- one that is kept for a later build is still refused, and a script cannot tell that anything was skipped.
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"

local twins = {}

local VIEW = { "resource", "name", "first_mip", "mips", "first_layer", "layers", "is_previous", "sampler" }

---How a snapshot treats each class. For a handle, these are the fields that tell it from others of its build.
twins.CLASSES = {
  ["weft.Image"] = VIEW,
  ["weft.Buffer"] = { "resource", "name", "is_previous", "texel_format" },
  ["weft.Fresh"] = { "of" },
  ["weft.Event"] = { "token", "name", "frames_behind" },
  ["weft.Mesh"] = { "token", "name" },
  ["weft.MeshPose"] = { "token", "name", "animation" },
  ["weft.Texture"] = { "atlas", "wrap" },
  ["weft.Sampler"] = "value",
  ["weft.Size"] = "value",
  ["weft.SizeWitness"] = "identity",
  ["weft.Source"] = "identity",
  ["weft.Pixels"] = "identity",
}

---Whether a field of a handle belongs to its build, as the handles and plain tables in it do.
---@param key any
---@param value any
---@return boolean
local function is_own(key, value)
  return type(value) == "table"
    and key ~= "scene"
    and (not getmetatable(value) or type(twins.CLASSES[expect.class_of(value)]) == "table")
end

---@param original table
---@param token table
---@param made table<table, table> the copies so far
---@return table
local function copy(original, token, made)
  local twin = {}
  made[original] = twin
  for key, value in next, original do
    if key == "token" then
      value = token
    elseif key == "resource" then
      made[value] = made[value] or { id = value.id, token = token, desc = value.desc }
      value = made[value]
    elseif is_own(key, value) then
      value = made[value] or copy(value, token, made)
    end
    twin[key] = value
  end
  return setmetatable(twin, getmetatable(original))
end

---@param original table
---@param token table
---@return table
local function full_twin(original, token)
  return copy(original, token, {})
end

---How to make twins of what a declaration has just returned, whatever the script then does to that.
---@param result table
---@return fun(mould: table, token: table): table cast
---@return table mould
function twins.mould(result)
  local image = handle.whole_image_like(result)
  return image and handle.blank_image or full_twin, image or full_twin(result, {})
end

---@param twin table
---@param real table
---@param seen table<table, true>
local function join(twin, real, seen)
  seen[twin] = true
  for key, value in next, real do
    local own = twin[key]
    if type(own) == "table" and not seen[own] then
      if key == "resource" then
        seen[own] = true
        own.id, own.token, own.desc = nil, nil, nil
        setmetatable(own, { __index = value, __newindex = value })
      elseif key ~= "token" and is_own(key, value) then
        join(own, value, seen)
      end
    end
  end
end

---When the declaration is made after all, this has the twin, and every view of it, name the real resources.
---@param twin table
---@param real table
function twins.join(twin, real)
  join(twin, real, {})
end

return twins
