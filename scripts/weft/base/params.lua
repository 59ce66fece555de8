-- A graph's parameters: their declarations, and the values that they may take.
local collector = require "weft.base.collector"
local expect = require "weft.base.expect"
local suggest = require "weft.base.suggest"

local params = {}

local NONE = {}

---@alias weft.ParamValue number|boolean|string|number[]

---@class weft.Param
---@field default weft.ParamValue its type is the parameter's
---@field min? number
---@field max? number
---@field integer? boolean
---@field choices? (number|boolean|string)[]
---@field choices_of? string an input whose default file has those; with another file, any value will do

---@param param weft.Param
---@param value any
---@param key string
---@param owner string
---@return number
local function check_number(param, value, key, owner)
  expect.number(value, key, owner)
  if param.integer and not math.tointeger(value) then
    expect.fail(value, key, owner, "a whole number")
  elseif param.min and value < param.min then
    expect.fail(value, key, owner, "at least " .. param.min)
  elseif param.max and value > param.max then
    expect.fail(value, key, owner, "at most " .. param.max)
  end
  return param.integer and math.tointeger(value) or value
end

---@param param weft.Param
---@param value any
---@param key string
---@param owner string
---@return number[]
local function check_list(param, value, key, owner)
  if not expect.is_list(value) or #value ~= #param.default then
    expect.fail(value, key, owner, ("a list of %d numbers"):format(#param.default))
  end
  local list = {}
  for index, element in ipairs(value) do
    list[index] = check_number(param, element, "each number of " .. key, owner)
  end
  return list
end

---@param param weft.Param
---@param value any
---@param key string
---@param name string
---@return weft.ParamValue
local function check_value(param, value, key, name)
  local owner = ('parameter "%s"'):format(name)
  local kind = type(param.default)
  if param.choices then
    return expect.one_of(param.choices)(value, key, owner)
  elseif kind == "number" then
    return check_number(param, value, key, owner)
  elseif kind == "table" then
    return check_list(param, value, key, owner)
  end
  return expect[kind](value, key, owner)
end

local plain = expect.that("a number, a boolean or a string", function(value)
  return type(value) == "number" or type(value) == "boolean" or type(value) == "string"
end)

local declaration = expect.options {
  default = function(value, key, owner)
    return expect.is_list(value) and #value > 0 and value or plain(value, key, owner)
  end,
  min = expect.number,
  max = expect.number,
  integer = expect.boolean,
  choices = expect.list_of(plain),
  choices_of = expect.string,
}

---@param name string
---@param given any
---@return weft.Param
local function declare(name, given)
  local owner = ('parameter "%s"'):format(name)
  local bare = type(given) ~= "table" or given[1] ~= nil and expect.is_list(given)
  local param = declaration(bare and { default = given } or given, owner)
  expect.present(param, owner, "default")
  local numeric = type(param.default) == "number" or type(param.default) == "table"
  if not numeric and (param.min or param.max or param.integer) then
    expect.fail(param.default, "with min, max or integer, the default", owner, "a number")
  end
  param.default = check_value(param, param.default, "the default", name)
  return param
end

---Checks the header's `params`.
---@type weft.Check
function params.declare(given, key, owner)
  local declared = {}
  local usable = true
  for _, name in ipairs(suggest.keys(expect.table(given, key, owner))) do
    local ok, param =
      collector.attempt(declare, expect.string(name, "the name of a parameter", owner), given[name])
    declared[name] = param
    usable = usable and ok
  end
  return usable and declared or collector.abandon()
end

---Checks values for some of the parameters.
---@param declared table<string, weft.Param>
---@param given table
---@param inputs? table<string, any> by name, those that are given
---@return table<string, weft.ParamValue>
function params.check(declared, given, inputs)
  expect.known_keys(given, declared, "the graph", "parameter")
  local values = {}
  for _, name in ipairs(suggest.keys(given)) do
    if (inputs or NONE)[declared[name].choices_of] then
      values[name] = plain(given[name], "the value", ('parameter "%s"'):format(name))
    else
      values[name] = check_value(declared[name], given[name], "the value", name)
    end
  end
  return values
end

---A new table with the entries of both; `over` wins.
---@param under? table
---@param over? table
---@return table
function params.merge(under, over)
  local merged = {}
  for name, value in pairs(under or NONE) do
    merged[name] = value
  end
  for name, value in pairs(over or NONE) do
    merged[name] = value
  end
  return merged
end

---@param p table<string, any>
---@param reads table<string, true>
---@return table<string, any>
local function watched(p, reads)
  return setmetatable({}, {
    __newindex = p,
    __index = function(_, name)
      reads[name] = true
      return p[name]
    end,
    __pairs = function()
      for name in pairs(p) do
        reads[name] = true
      end
      return pairs(p)
    end,
  })
end

---The `p` of a build function. It is the script's to change, and reading a misspelt name is an error.
---@param declared table<string, weft.Param>
---@param values table<string, weft.ParamValue>
---@param reads? table<string, true> gathers the names that are read
---@return table<string, any>
function params.for_build(declared, values, reads)
  local p = {}
  for name, param in pairs(declared) do
    local value = values[name]
    if value == nil then
      value = param.default
    end
    p[name] = type(value) == "table" and params.merge(value) or value
  end
  setmetatable(p, {
    __index = function(_, name)
      if type(name) == "string" then
        collector.attempt(expect.known_keys, { [name] = true }, declared, "the graph", "parameter")
        local meant = suggest.nearest(name, suggest.keys(declared))
        return rawget(p, meant or collector.abandon())
      end
    end,
  })
  return reads and watched(p, reads) or p
end

return params
