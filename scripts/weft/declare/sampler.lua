-- How an image is sampled: the settings of `image:sampled`, and `weft.sampler`, which binds them alone.
local core = require "weft.core"
local expect = require "weft.base.expect"

local sampler = {}

---@alias weft.Wrap "clamp"|"repeat"|"mirror"|"border"

---@class weft.Sampler
---@field filter? "linear"|"nearest"
---@field wrap? weft.Wrap|weft.Wrap[] one for all the axes, or one for each
---@field compare? string for shadow samplers: "less_equal" and its kin
---@field anisotropy? integer from 1 to 16

local Sampler = { __name = "weft.Sampler" }

local one_wrap = expect.one_of(core.names.wrap)
local wraps = expect.list_of(one_wrap)

---@type weft.Check
local function check_wrap(value, key, owner)
  if type(value) ~= "table" then
    return one_wrap(value, key, owner)
  elseif not expect.is_list(value) or #value < 2 or #value > 3 then
    expect.fail(value, key, owner, 'a word, or a list of one for each axis, such as { "repeat", "clamp" }')
  end
  return wraps(value, key, owner)
end

local options = expect.options {
  filter = expect.one_of(core.names.filter),
  wrap = check_wrap,
  compare = expect.one_of(core.names.compare),
  anisotropy = expect.integer(1, 16),
}

---@param value any
---@return boolean
function sampler.is(value)
  return getmetatable(value) == Sampler
end

---@param given any a table of settings, or a sampler
---@param owner string
---@return weft.Sampler settings a plain table of its own
function sampler.settings(given, owner)
  return options(sampler.is(given) and setmetatable(core.copy(given), nil) or given, owner)
end

---@param given? weft.Sampler
---@return weft.Sampler
function sampler.new(given)
  return setmetatable(sampler.settings(given, "weft.sampler"), Sampler)
end

return sampler
