-- A pass's `bind` table, as the flat list of names that libweft matches to a shader.
local camera = require "weft.media.camera"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local sampler = require "weft.declare.sampler"
local size = require "weft.base.size"

local binds = {}

---@class weft.Frame
---@field index integer from 0
---@field number integer the index plus the lowest file number of the first sequence input
---@field time number seconds
---@field delta number seconds
---@field fps number the run's rate
---@field headroom number the display's peak over its SDR white
---@field date? number seconds since 1970
---@field mouse? number[] as weft_mouse
---@field keys? table<integer, true> those held in the viewer, by a browser's key codes
---@field cameras? table<string, weft.CameraTrace> for the library alone
---@field orbit? { yaw: number, pitch: number, zoom: number, pan: number[] } the viewer's camera

---A resource, a sampler, a number, a boolean, a list, a struct's members, or a function of the frame.
---@alias weft.Value weft.Resource|weft.Fresh|weft.Size|number|boolean|table|fun(frame: weft.Frame): any

---@class weft.Bind
---@field name string as in GLSL: "lights[0].color"
---@field root string the declared name: "lights"
---@field view? weft.Resource
---@field id? integer that view's resource, as it was then
---@field sampler? weft.Sampler
---@field covers? boolean
---@field numbers? number[]
---@field variable? integer
---@field fresh? integer
---@field change? weft.Change
---@field optional_name? string what libweft is told, if the compiled shader may lack the name

---@class weft.Variable
---@field id integer
---@field fn fun(frame: weft.Frame): any
---@field label string
---@field origin weft.Origin

---The functions of the frame that a build's passes bind.
---@class weft.Variables
---@field list weft.Variable[]
---@field ids table<function, integer>
---@field optional table<integer, true> the ids of those that an optional bind has
---@field read? weft.Variable[] those of the list that the next graph reads
---@field reader? weft.core.Graph

-- Deeper than any GLSL type, and what stops a table that holds itself.
local DEEPEST = 12

---Appends the numbers in a number, a boolean, a size or nested lists of them.
---@param value any
---@param numbers number[]
---@param depth? integer
---@return number[]? numbers nil if the value holds anything else
function binds.flatten(value, numbers, depth)
  local kind = type(value)
  if kind == "number" or kind == "boolean" then
    numbers[#numbers + 1] = value == true and 1 or value or 0
  elseif size.is(value) then
    table.move({ value.width, value.height }, 1, 2, #numbers + 1, numbers)
  elseif depth == DEEPEST or not expect.is_list(value) or #value == 0 then
    return nil
  else
    for index = 1, #value do
      if not binds.flatten(value[index], numbers, (depth or 0) + 1) then
        return nil
      end
    end
  end
  return numbers
end

---@return weft.Variables
function binds.new()
  return { list = {}, ids = {}, optional = {} }
end

---@param variables weft.Variables
---@param functions table<integer, function> by id
---@return weft.Variables those of a build in which these take the place of some
function binds.with_functions(variables, functions)
  local list = {}
  for index, old in ipairs(variables.list) do
    local fn = functions[old.id]
    list[index] = fn and { id = old.id, fn = fn, label = old.label, origin = old.origin } or old
  end
  return { list = list, ids = {}, optional = variables.optional }
end

---The functions to call each frame. One for a name that only another permutation declares is not among them.
---@param build weft.Build a finished one
---@return weft.Variable[]
function binds.functions_read(build)
  local self = build.variables
  if next(self.optional) and self.reader ~= build.native then
    self.read, self.reader = {}, build.native
    for _, variable in ipairs(self.list) do
      local is_read = not self.optional[variable.id] or build.native:reads_variable(variable.id)
      self.read[#self.read + 1] = is_read and variable or nil
    end
  end
  return self.read or self.list
end

---@param build weft.Build
---@param bind weft.Bind
function binds.make_optional(build, bind)
  bind.optional_name = bind.name .. "?"
  if bind.variable then
    build.variables.optional[bind.variable] = true
  end
end

---A function that is bound in several places is still called once a frame.
---@param build weft.Build
---@param fn function
---@param label string
---@param origin? weft.Origin to blame for what it returns; default the declaration under way
---@return integer
function binds.variable(build, fn, label, origin)
  local self = build.variables
  if not self.ids[fn] then
    self.ids[fn] = build.journal:declare "variable"
    table.insert(
      self.list,
      { id = self.ids[fn], fn = fn, label = label, origin = origin or build.site.origin }
    )
  end
  return self.ids[fn]
end

---@param members table that is neither a list nor a struct
---@param key any of it, and no name
---@return string
local function fault_of(members, key)
  local missing, highest = 1, 0
  while members[missing] ~= nil do
    missing = missing + 1
  end
  for each in pairs(members) do
    highest = math.type(each) == "integer" and math.max(highest, each) or highest
  end
  if members[0] == nil and missing < highest then
    return ("lacks element %d"):format(missing)
  end
  return "has the key " .. expect.show(members[0] ~= nil and 0 or key)
end

---@param members table
---@param owner string
---@param where string
---@return string[]
local function sorted_names(members, owner, where)
  local names = {}
  for name in pairs(members) do
    if type(name) ~= "string" then
      local message = "%s: %s must be a list from 1 with no gaps, or have names for keys; it %s"
      diagnostic.raise("bad-value", message, owner, where, fault_of(members, name))
    end
    names[#names + 1] = name
  end
  if names[2] then
    table.sort(names)
  end
  return names
end

---@param build weft.Build
---@param name string
---@param value any
---@param owner string
---@return weft.Bind? bind nil if the value is not one that binds whole
local function single(build, name, value, owner)
  local kind = handle.kind(value)
  local root = name:match "^[%w_]*"
  if kind == "fresh" then
    handle.own(build, value.of)
    return { name = name, root = root, fresh = value.of.resource.id }
  elseif kind then
    handle.own(build, value)
    return {
      name = name,
      root = root,
      view = value,
      id = value.resource.id,
      sampler = rawget(value, "sampler"),
    }
  elseif type(value) == "function" then
    return {
      name = name,
      root = root,
      variable = binds.variable(build, value, ('%s: "%s"'):format(owner, name)),
    }
  end
  local numbers = binds.flatten(value, {})
  if not numbers and sampler.is(value) then
    return { name = name, root = root, sampler = sampler.settings(value, owner) }
  end
  return numbers and { name = name, root = root, numbers = numbers }
end

---GLSL's name for an element of an array, or a member of a struct.
---@param name string
---@param key integer|string
---@param is_element boolean
---@return string
function binds.member_name(name, key, is_element)
  return is_element and ("%s[%d]"):format(name, key - 1) or name .. "." .. key
end

---@param build weft.Build
---@param list weft.Bind[]
---@param name string
---@param value any
---@param owner string
---@param depth integer
local function add(build, list, name, value, owner, depth)
  local bind = single(build, name, value, owner)
  if bind then
    list[#list + 1] = bind
    -- A shader may declare just the members of a camera that it needs.
    if depth > 0 and camera.is_member(value) then
      binds.make_optional(build, bind)
    end
  elseif type(value) == "table" and next(value) == nil and not getmetatable(value) then
    diagnostic.raise(
      "bad-value",
      '%s: the table bound to "%s" is empty; a list needs an element',
      owner,
      name
    )
  elseif
    type(value) ~= "table"
    or next(value) == nil
    or (getmetatable(value) or {}).__name
    or depth == DEEPEST
  then
    local wanted = "a resource, a number, a boolean, a function or a table of those"
    expect.fail(value, ('the value bound to "%s"'):format(name), owner, wanted)
  elseif expect.is_list(value) then
    for index, element in ipairs(value) do
      add(build, list, binds.member_name(name, index, true), element, owner, depth + 1)
    end
  else
    for _, member in ipairs(sorted_names(value, owner, ('"%s"'):format(name))) do
      add(build, list, binds.member_name(name, member, false), value[member], owner, depth + 1)
    end
  end
end

---The binds of a `bind` table, in order of name.
---@param build weft.Build
---@param given? table<string, weft.Value>
---@param owner string
---@return weft.Bind[]
function binds.list(build, given, owner)
  local list = {}
  if given then
    local names = sorted_names(given, owner, "bind")
    for index = 1, #names do
      add(build, list, names[index], given[names[index]], owner, 0)
    end
  end
  return list
end

---The one bind of a complete list that has the name.
---@param list weft.Bind[]|{ by_name?: table<string, weft.Bind|false> }
---@param name string
---@return weft.Bind|false|nil
function binds.find(list, name)
  local by_name = list.by_name
  if not by_name then
    by_name = {}
    for _, bind in ipairs(list) do
      by_name[bind.name] = by_name[bind.name] == nil and bind
    end
    list.by_name = by_name
  end
  return by_name[name]
end

---Other numbers for a bind, which it does not have yet.
---@class weft.Change: weft.core.Rebind
---@field bind weft.Bind

---A bind keeps its change for the next time, so that a number which goes on moving allocates nothing.
---@param bind weft.Bind
---@param pass integer
---@param draw integer
---@param value any of the shape that it was bound with
---@return weft.Change
function binds.change(bind, pass, draw, value)
  local change = bind.change or { pass = pass, draw = draw, name = bind.name, numbers = {}, bind = bind }
  bind.change = change
  if type(value) == "number" then
    change.numbers[1] = value
  else
    change.numbers = binds.flatten(value, {}) --[[@as number[] ]]
  end
  return change
end

---@param change weft.Change whose bind takes its numbers, and gives it the old ones
function binds.exchange(change)
  change.numbers, change.bind.numbers = change.bind.numbers, change.numbers
end

---@type weft.Check
function binds.check(given, key, owner)
  if type(given) ~= "table" or handle.kind(given) or given[1] ~= nil then
    expect.fail(given, key, owner, "a table from the shader's names to values, such as { source = image }")
  end
  return given
end

return binds
