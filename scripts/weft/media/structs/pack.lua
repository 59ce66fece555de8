-- From Lua's tables to the bytes of structs. Each type becomes a function once, so that a million elements
-- cost no more than their values.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local format_of = require "weft.media.structs.format"
local size = require "weft.base.size"
local suggest = require "weft.base.suggest"

local type, next = type, next

---Puts a value's scalars into `flat`, after the `count` that are there, and returns the new count. On a
---mistake it returns nil, the way from the value to that, and what is wrong there.
---@alias weft.Flattener fun(value: any, flat: number[], count: integer): integer?, string?, weft.Mistake?

---@class weft.Mistake
---@field code? string
---@field text string

---@param wanted string
---@param value any
---@return nil, string, weft.Mistake
local function refuse(wanted, value)
  local is_list = type(value) == "table" and rawlen(value) > 0
  local found = is_list and ("a list of %d"):format(#value) or expect.show(value)
  return nil, "", { text = value == nil and "is missing" or ("must be %s, not %s"):format(wanted, found) }
end

---@param scalar weft.ScalarType
---@return weft.Flattener
local function scalar_flattener(scalar)
  local encode = scalar.encode
  return function(value, flat, count)
    local number = encode(value)
    if not number then
      return refuse(scalar.wanted, value)
    end
    flat[count + 1] = number
    return count + 1
  end
end

---@param flatten weft.Flattener of each element
---@param length integer
---@param wanted string
---@return weft.Flattener
local function list_flattener(flatten, length, wanted)
  return function(value, flat, count)
    if type(value) ~= "table" or #value ~= length then
      if length ~= 2 or not size.is(value) then
        return refuse(wanted, value)
      end
      value = { value.width, value.height }
    end
    for index = 1, length do
      local after, path, mistake = flatten(value[index], flat, count)
      if not after then
        return nil, ("[%d]%s"):format(index, path), mistake
      end
      count = after
    end
    return count
  end
end

---@param names string[]
---@param flatteners weft.Flattener[]
---@return weft.Flattener
local function struct_flattener(names, flatteners)
  local known, wanted = {}, ("a table of %s"):format(table.concat(names, ", "))
  for _, name in ipairs(names) do
    known[name] = true
  end
  return function(value, flat, count)
    if type(value) ~= "table" or value[1] ~= nil then
      return refuse(wanted, value)
    end
    for key in next, value do
      if not known[key] then
        local text = ("has the key %s, which its struct lacks; %s"):format(
          expect.show(key),
          suggest.remedy(key, names)
        )
        return nil, "", { code = "unknown-key", text = text }
      end
    end
    for index = 1, #names do
      local after, path, mistake = flatteners[index](value[names[index]], flat, count)
      if not after then
        return nil, "." .. names[index] .. path, mistake
      end
      count = after
    end
    return count
  end
end

---A matrix, or any other list of lists of scalars, may also be given flat, as it is to a uniform.
---@param layout weft.Layout
---@return weft.Flattener
local function flattener_of(layout)
  if layout.members then
    local names, flatteners = {}, {}
    for index, member in ipairs(layout.members) do
      names[index], flatteners[index] = member.name, flattener_of(member.layout)
    end
    return struct_flattener(names, flatteners)
  elseif not layout.element then
    return scalar_flattener(layout.scalar)
  end
  local has_flat_form = layout.scalar and layout.element.element
  local wanted = has_flat_form
      and ("a list of %d lists, or of %d values"):format(layout.count, layout.scalar_count)
    or ("a list of %d"):format(layout.count)
  local nested = list_flattener(flattener_of(layout.element), layout.count, wanted)
  if not has_flat_form then
    return nested
  end
  local whole = list_flattener(scalar_flattener(layout.scalar), layout.scalar_count, wanted)
  return function(value, flat, count)
    return (type(value) == "table" and type(value[1]) ~= "table" and whole or nested)(value, flat, count)
  end
end

-- Joining a few thousand strings at a time keeps few of them alive.
local ELEMENTS_A_CHUNK = 4096

---@param layout weft.Layout of a struct
---@param elements table[]
---@param owner string
---@return string
return function(layout, elements, owner)
  local flatten, format, flat = flattener_of(layout), format_of(layout), {}
  local chunks, pieces = {}, {}
  for first = 1, #elements, ELEMENTS_A_CHUNK do
    local last = math.min(first + ELEMENTS_A_CHUNK - 1, #elements)
    for index = first, last do
      local count, path, mistake = flatten(elements[index], flat, 0)
      if mistake then
        diagnostic.raise(mistake.code or "bad-value", "%s: data[%d]%s %s", owner, index, path, mistake.text)
      end
      pieces[index - first + 1] = format:pack(table.unpack(flat, 1, count))
    end
    chunks[#chunks + 1] = table.concat(pieces, "", 1, last - first + 1)
  end
  return table.concat(chunks)
end
