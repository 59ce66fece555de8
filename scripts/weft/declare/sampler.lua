-- How an image is sampled: the settings of `image:sampled`, and `weft.sampler`, which binds them alone.
local core = require "weft.core"
local expect = require "weft.base.expect"

local sampler = {}

---@alias weft.Wrap "clamp"|"repeat"|"mirror"|"border"

---@class weft.Sampler
---@field filter? "linear"|"nearest"|string[] or one each for magnifying, minifying and between mips
---@field wrap? weft.Wrap|weft.Wrap[] one for all the axes, or one for each
---@field compare? string for shadow samplers: "less_equal" and its kin
---@field anisotropy? integer from 1 to 16

local Sampler = { __name = "weft.Sampler" }

---One of some words, or a list of two or three of them.
---@param words string[]
---@param wanted string what such a list is
---@return weft.Check
local function word_or_list(words, wanted)
  local check_word = expect.one_of(words)
  local check_list = expect.list_of(check_word)
  return function(value, key, owner)
    if type(value) ~= "table" then
      return check_word(value, key, owner)
    elseif not expect.is_list(value) or #value < 2 or #value > 3 then
      expect.fail(value, key, owner, "a word, or " .. wanted)
    end
    return check_list(value, key, owner)
  end
end

local options = expect.options {
  filter = word_or_list(core.names.filter, "a list of one each for magnifying, minifying and mips"),
  wrap = word_or_list(core.names.wrap, 'a list of one for each axis, such as { "repeat", "clamp" }'),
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
