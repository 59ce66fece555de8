-- `blend`, `blend_constant` and `write_mask`: what a pass does to each of its colour targets.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local params = require "weft.base.params"

local blends = {}

---The target becomes (src * fragment) op (dst * target).
---@class weft.Equation
---@field src? string a factor, such as "one" or "src_alpha"
---@field dst? string
---@field op? "add"|"subtract"|"reverse_subtract"|"min"|"max"
---@field alpha? weft.Equation default the same as for the colour

---@alias weft.Blend "none"|"over"|"add"|"multiply"|"min"|"max"|weft.Equation

---@class weft.TargetState
---@field blend? weft.Blend
---@field unwritten? integer bits, from 1 for red

local factor = expect.one_of(core.names.factor)
local EQUATION = { src = factor, dst = factor, op = expect.one_of(core.names.blend_op) }

---@param check_keys weft.Check
---@return weft.Check
local function equation_of(check_keys)
  return function(value, key, owner)
    local equation = check_keys(value, key, owner)
    if equation.op ~= "min" and equation.op ~= "max" then
      expect.present(equation, ("%s of %s"):format(key, owner), "src", "dst")
    elseif (equation.src or "one") ~= "one" or (equation.dst or "one") ~= "one" then
      local message = '%s: %s has the op "%s", which takes no factors; leave out src and dst'
      diagnostic.raise("bad-value", message, owner, key, equation.op)
    end
    return equation
  end
end

local IS_FACTOR = {}
for _, name in ipairs(core.names.factor) do
  IS_FACTOR[name] = true
end

local check_name = expect.one_of(core.names.blend)
local check_equation =
  equation_of(expect.record(params.merge(EQUATION, { alpha = equation_of(expect.record(EQUATION)) })))

---@type weft.Check
function blends.check(value, key, owner)
  if type(value) == "string" and IS_FACTOR[value] then
    local message = '%s: %s is the factor "%s", which goes in an equation, as in { src = "%s", dst = "one" }'
    diagnostic.raise("bad-value", message, owner, key, value, value)
  end
  return (type(value) == "table" and check_equation or check_name)(value, key, owner)
end

local CHANNELS = { r = 1, g = 2, b = 4, a = 8 }

---Gives the channels that are left out, as bits.
---@type weft.Check
local function check_mask(value, key, owner)
  if type(value) ~= "string" or value:find "[^rgba]" then
    expect.fail(value, key, owner, 'the channels to write, such as "rgb", or "" for none')
  end
  local unwritten = 15
  for letter in value:gmatch "." do
    unwritten = unwritten & ~CHANNELS[letter]
  end
  return unwritten
end

---One value for all the targets stays as it is, so that it can be told from a list of one.
---@param check weft.Check
---@return weft.Check
local function by_target(check)
  local check_list = expect.list_of(check)
  return function(value, key, owner)
    return (type(value) == "table" and value[1] ~= nil and check_list or check)(value, key, owner)
  end
end

---@type table<string, weft.Check>
blends.keys = {
  blend = by_target(blends.check),
  blend_constant = expect.color,
  write_mask = by_target(check_mask),
}

---@param desc weft.PassRecord
---@param key "blend"|"write_mask"
---@param index integer of a target
---@param owner string
---@return any
local function for_target(desc, key, index, owner)
  local value = desc[key]
  if type(value) ~= "table" or value[1] == nil then
    return value
  elseif #value ~= #desc.color then
    local message = "%s: %s is a list of %d, but color has %d; give one for each target, or one for all"
    diagnostic.raise("bad-value", message, owner, key, #value, #desc.color)
  end
  return value[index]
end

---@param equation? weft.Blend
---@return boolean
local function takes_constant(equation)
  return type(equation) == "table"
    and (
      ((equation.src or "") .. (equation.dst or "")):find "constant" ~= nil or takes_constant(equation.alpha)
    )
end

---Gives a record its `targets`, if it needs any.
---@param desc weft.PassRecord
---@param owner string
function blends.complete(desc, owner)
  local needs_constant = false
  if desc.blend or desc.write_mask then
    desc.targets = {}
    for index in ipairs(desc.color or {}) do
      local blend = for_target(desc, "blend", index, owner)
      desc.targets[index] = { blend = blend, unwritten = for_target(desc, "write_mask", index, owner) }
      needs_constant = needs_constant or takes_constant(blend)
    end
  end
  if needs_constant ~= (desc.blend_constant ~= nil) then
    local message =
      '%s: blend_constant and a factor such as "constant_color" go together; give both or neither'
    diagnostic.raise("bad-value", message, owner)
  end
end

return blends
