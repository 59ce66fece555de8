-- Checks for keys and values. Each returns the value in its normal form, or raises at the user's line.
local caller = require "weft.base.caller"
local collector = require "weft.base.collector"
local diagnostic = require "weft.base.diagnostic"
local suggest = require "weft.base.suggest"

local expect = {}

local type = type

---`key` and `owner` say where the value was found, such as `mips` and `image "half"`.
---@alias weft.Check fun(value: any, key: string, owner: string): any

expect.UINT32_MAX = 0xffffffff

---How a message shows a value.
---@param value any
---@return string
function expect.show(value)
  local kind = type(value)
  if kind == "string" then
    return '"' .. (#value > 60 and value:sub(1, 57) .. "..." or value):gsub("%c", " ") .. '"'
  elseif kind == "table" then
    local meta = getmetatable(value)
    return type(meta) == "table" and meta.__tostring and tostring(value) or "a table"
  end
  return (kind == "number" or kind == "boolean" or kind == "nil") and tostring(value) or "a " .. kind
end

---@param value any
---@param key string
---@param owner string
---@param wanted string
---@param code? string
---@return any never
function expect.fail(value, key, owner, wanted, code)
  return diagnostic.raise(
    code or "bad-value",
    "%s: %s must be %s, not %s",
    owner,
    key,
    wanted,
    expect.show(value)
  )
end

---@param wanted string
---@param test fun(value: any): any
---@return weft.Check
function expect.that(wanted, test)
  return function(value, key, owner)
    if not test(value) then
      expect.fail(value, key, owner, wanted)
    end
    return value
  end
end

---The name of a value's class, such as "weft.Image".
---@param value any
---@return string?
function expect.class_of(value)
  local meta = getmetatable(value)
  return type(meta) == "table" and meta.__name or nil
end

local HANDLES = { ["weft.Image"] = true, ["weft.Buffer"] = true, ["weft.Fresh"] = true }

---A handle of one class, or of either of two. A handle of another is a `type-mismatch`.
---@param wanted string
---@param class string
---@param other_class? string
---@return weft.Check
function expect.handle(wanted, class, other_class)
  return function(value, key, owner)
    local found = expect.class_of(value)
    if found ~= class and (found ~= other_class or not found) then
      expect.fail(value, key, owner, wanted, HANDLES[found] and "type-mismatch" or nil)
    end
    return value
  end
end

---@param kind type
---@param wanted string
---@return weft.Check
local function of_type(kind, wanted)
  return expect.that(wanted, function(value)
    return type(value) == kind
  end)
end

expect.boolean = of_type("boolean", "true or false")
expect.string = of_type("string", "a string")
expect.table = of_type("table", "a table")
expect.callback = of_type("function", "a function")

expect.number = expect.that("a finite number", function(value)
  return type(value) == "number" and math.abs(value) < math.huge
end)

---@param least number
---@param most number
---@return weft.Check
function expect.between(least, most)
  return expect.that(("a number from %g to %g"):format(least, most), function(value)
    return type(value) == "number" and value >= least and value <= most
  end)
end

expect.positive = expect.that("a number above 0", function(value)
  return type(value) == "number" and value > 0 and value < math.huge
end)

expect.path = expect.that("the path of a file", function(value)
  return type(value) == "string" and value ~= "" and not value:find("\0", 1, true)
end)

---@type weft.Check
function expect.anything(value)
  return value
end

---A whole number. One past `most` is `limit`.
---@param least integer
---@param most? integer
---@return weft.Check
function expect.integer(least, most)
  most = most or expect.UINT32_MAX
  return function(value, key, owner)
    if type(value) ~= "number" or value % 1 ~= 0 or value < least then
      expect.fail(value, key, owner, ("a whole number, %d or more"):format(least))
    elseif value > most then
      expect.fail(value, key, owner, ("at most %d"):format(most), "limit")
    end
    return math.tointeger(value)
  end
end

---@param choices any[]
---@return weft.Check
function expect.one_of(choices)
  return function(value, key, owner)
    for _, choice in ipairs(choices) do
      if value == choice then
        return choice
      end
    end
    local remedy = suggest.remedy(value, choices)
    diagnostic.raise("bad-value", "%s: %s cannot be %s; %s", owner, key, expect.show(value), remedy)
  end
end

---Whether a value is a table with the keys 1 to n and no others.
---@param value any
---@return boolean
function expect.is_list(value)
  if type(value) ~= "table" then
    return false
  end
  local count = 0
  for _ in next, value do
    count = count + 1
    if rawget(value, count) == nil then
      return false
    end
  end
  return true
end

---A list of `item`. Anything else is taken as a list of one.
---@param item weft.Check
---@return weft.Check
function expect.list_of(item)
  return function(value, key, owner)
    if type(value) ~= "table" or getmetatable(value) and rawlen(value) == 0 then
      return { item(value, key, owner) }
    elseif not expect.is_list(value) then
      if rawlen(value) > 0 then
        diagnostic.raise("bad-value", "%s: %s must be a list with no gaps and no named keys", owner, key)
      end
      return { item(value, key, owner) }
    end
    local list = {}
    for index, element in ipairs(value) do
      list[index] = item(element, ("%s[%d]"):format(key, index), owner)
    end
    return list
  end
end

local numbers = expect.list_of(expect.number)

---One number for all four channels, or a list of up to four; missing ones are 0, and alpha 1.
---@type weft.Check
function expect.color(value, key, owner)
  if type(value) == "number" then
    return { value, value, value, value }
  elseif not expect.is_list(value) or #value < 1 or #value > 4 then
    expect.fail(value, key, owner, "a number or { r, g, b, a }")
  end
  local color = numbers(value, key, owner)
  return { color[1], color[2] or 0, color[3] or 0, color[4] or 1 }
end

---A list of just so many numbers.
---@param count integer
---@param wanted string
---@return weft.Check
local function exactly(count, wanted)
  return expect.that(wanted, function(value)
    if type(value) ~= "table" or #value ~= count then
      return false
    end
    for index = 1, count do
      if type(value[index]) ~= "number" then
        return false
      end
    end
    return true
  end)
end

expect.matrix = exactly(16, "a matrix of 16 numbers")
expect.vector = exactly(3, "{ x, y, z }")

---What `check` takes, or a function of the frame that returns it.
---@param check weft.Check
---@return weft.Check
function expect.varying(check)
  return function(value, key, owner)
    if type(value) ~= "function" then
      return check(value, key, owner)
    end
    return function(frame)
      local ok, result = pcall(check, value(frame), key, owner)
      if ok then
        return result
      end
      -- The user's current line is the one that runs the frame, and not to blame.
      local origin = type(result) == "table" and caller.of_function(value)
      error(origin and diagnostic.new({ code = result.code, message = result.message }, origin) or result, 0)
    end
  end
end

---Refuses the first key of `given` that `known` lacks.
---@param given table
---@param known table
---@param owner string
---@param noun string what the keys are
function expect.known_keys(given, known, owner, noun)
  for _, key in ipairs(suggest.keys(given)) do
    if known[key] == nil then
      local remedy = suggest.remedy(key, suggest.keys(known))
      diagnostic.raise("unknown-key", "%s has no %s %s; %s", owner, noun, expect.show(key), remedy)
    end
  end
end

---Notes every mistake in a table of options. A misspelt key is then taken for the one that was meant.
---@param options table
---@param checks table<string, weft.Check>
---@param owner string
---@return table
local function collect_options(options, checks, owner)
  local result = {}
  local usable = true
  for _, key in ipairs(suggest.keys(options)) do
    local known = collector.attempt(expect.known_keys, { [key] = true }, checks, owner, "key")
    local meant = known and key or suggest.nearest(key, suggest.keys(checks))
    if known or meant and options[meant] == nil then
      local ok, value = (known and collector.attempt or pcall)(checks[meant], options[key], meant, owner)
      result[meant or key] = value
      usable = usable and ok
    end
  end
  if not usable then
    collector.abandon()
  end
  return result
end

---Makes a check for a table of options from the checks of its keys. Its result is a new table.
---@param ... table<string, weft.Check>
---@return fun(options: any, owner: string): table
function expect.options(...)
  local checks = {}
  for _, part in ipairs { ... } do
    for key, check in pairs(part) do
      checks[key] = check
    end
  end
  local keys = suggest.keys(checks)
  local function check_all(options, owner)
    local result = {}
    for key in next, options do
      if not checks[key] then
        expect.known_keys(options, checks, owner, "key")
      end
    end
    -- In order of name, so that of two mistakes the same one always comes first.
    for index = 1, #keys do
      local key = keys[index]
      local value = options[key]
      if value ~= nil then
        result[key] = checks[key](value, key, owner)
      end
    end
    return result
  end
  return function(options, owner)
    if options == nil then
      return {}
    elseif type(options) ~= "table" or getmetatable(options) and getmetatable(options).__name then
      expect.fail(options, "the options", owner, "a table of keys and values")
    elseif not collector.active() then
      return check_all(options, owner)
    end
    -- Most tables are right, and collecting key by key is slow.
    local ok, result = pcall(check_all, options, owner)
    return ok and result or collect_options(options, checks, owner)
  end
end

---A table of options that is itself the value of a key.
---@param checks table<string, weft.Check>
---@return weft.Check
function expect.record(checks)
  local check = expect.options(checks)
  return function(value, key, owner)
    return check(expect.table(value, key, owner), ("%s of %s"):format(key, owner))
  end
end

---@param options table
---@param owner string
---@param ... string the keys that must be there
function expect.present(options, owner, ...)
  for index = 1, select("#", ...) do
    local key = select(index, ...)
    if options[key] == nil then
      diagnostic.raise("bad-value", '%s needs the key "%s"', owner, key)
    end
  end
end

---The `self` of a method, which a call with a dot instead of a colon gets wrong.
---@param self any
---@param class table its metatable
---@param example string
function expect.receiver(self, class, example)
  if getmetatable(self) ~= class then
    diagnostic.raise("script", "call this with a colon, as in %s(...)", example)
  end
end

return expect
