-- The keys by which one source gives several programs: `constants`, `specialize` and `functions`.
local binds = require "weft.declare.binds"
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local languages = require "weft.shader.languages"
local params = require "weft.base.params"
local references = require "weft.declare.references"
local signature = require "weft.shader.signature"
local suggest = require "weft.base.suggest"

local variants = {}

local MOST_ENTRIES, MOST_CALLS = 1024, 4096

local glsl_name = expect.that("a GLSL name", function(value)
  return type(value) == "string" and value:find "^[%a_][%w_]*$"
end)

variants.check_specialize = expect.list_of(glsl_name)

---@type weft.Check
function variants.check_constants(given, key, owner)
  for name, value in pairs(expect.table(given, key, owner)) do
    if type(value) ~= "boolean" then
      expect.number(value, "constants." .. glsl_name(name, "each key of constants", owner), owner)
    end
  end
  return given
end

local table_options = expect.record { signature = expect.string, depth = expect.integer(0, 32) }

---@param value any
---@param key string
---@param owner string
---@param origin weft.Origin
---@return weft.glsl.Source
local function check_entry(value, key, owner, origin)
  local source = references.source(references.check(value, key, owner), origin)
  if languages.of(source) ~= "glsl" then
    diagnostic.raise("unsupported", "%s: %s is not GLSL, and a function table takes nothing else", owner, key)
  elseif source.entry then
    local message = "%s: %s runs the function that the table's signature names, so leave `entry` out"
    diagnostic.raise("bad-value", message, owner, key)
  end
  return source
end

---@type weft.Check
function variants.check_functions(given, key, owner)
  local list = {}
  for index, name in ipairs(suggest.keys(expect.table(given, key, owner))) do
    local where, named, entries = "functions." .. glsl_name(name, "each key of functions", owner), {}, {}
    for field, value in pairs(expect.table(given[name], where, owner)) do
      named[field] = not (math.type(field) and field >= 1 and field <= #given[name]) and value or nil
    end
    local options, origin = table_options(named, where, owner), caller.user()
    expect.present(options, owner, "signature")
    for at = 1, #given[name] do
      entries[at] = check_entry(given[name][at], ("%s[%d]"):format(where, at), owner, origin)
    end
    if #entries > MOST_ENTRIES or #entries * ((options.depth or 0) + 1) > MOST_CALLS then
      diagnostic.raise(
        "limit",
        "%s: %s may have %d entries, and %d over all its levels",
        owner,
        where,
        MOST_ENTRIES,
        MOST_CALLS
      )
    end
    if not signature.parse(options.signature, name) then
      local wanted = ('a declaration such as "vec3 %s(vec2 uv)"'):format(name)
      expect.fail(options.signature, where .. ".signature", owner, wanted)
    end
    list[index] = {
      name = name,
      text = options.signature,
      depth = options.depth or 0,
      entries = entries,
      origin = origin,
    }
  end
  return list[1] and list
end

---libweft binds a specialization constant like any other name.
---@param build weft.Build
---@param desc weft.PassRecord
---@param owner string
function variants.add_constants(build, desc, owner)
  local added = binds.list(build, desc.constants, owner)
  table.move(added, 1, #added, #desc.binds + 1, desc.binds)
end

---The values to bake. A name that is left at its default is fixed already.
---@param desc weft.PassRecord
---@param lists weft.Bind[][] the pass's binds, then each draw's
---@param general weft.glsl.Program
---@param owner string
---@param optional? weft.Optional
---@return table<string, number[]>
function variants.baked(desc, lists, general, owner, optional)
  local declared, wanted, baked = {}, {}, {}
  for _, declaration in ipairs(general.declarations) do
    declared[declaration.name] = declaration.kind == "value" or nil
  end
  for _, name in ipairs(desc.specialize) do
    wanted[name] = declared[name]
    if not (declared[name] or optional and optional:allows(name)) then
      local message = '%s specializes "%s", which is not a uniform value of its shader; %s'
      diagnostic.raise("unknown-binding", message, owner, name, suggest.remedy(name, suggest.keys(declared)))
    end
  end
  for index, list in ipairs(lists) do
    for _, bind in ipairs(list) do
      if wanted[bind.root] and (index > 1 or not bind.numbers or bind.name ~= bind.root) then
        diagnostic.raise(
          "bad-value",
          '%s specializes "%s", so the pass itself must bind it to plain numbers',
          owner,
          bind.root
        )
      end
      baked[bind.root] = wanted[bind.root] and bind.numbers
    end
  end
  return baked
end

---@class weft.Variants
---@field general boolean the build leaves every `specialize` undone
---@field states table<string, "general"|"specialized"> of the passes that have a variant, by name
---@field undone table<weft.PassRecord, { program: weft.glsl.Program, baked: table<string, number[]> }>

---@param general? boolean
---@return weft.Variants
function variants.new(general)
  return { general = general or false, states = {}, undone = {} }
end

---@param list weft.Bind[]
---@param baked table<string, number[]>
---@return weft.Bind[]
local function without_baked(list, baked)
  local rest = {}
  for _, bind in ipairs(list) do
    rest[#rest + 1] = not baked[bind.root] and bind or nil
  end
  return rest
end

---Gives a pass its variant; or in a general build, keeps that for later.
---@param build weft.Build
---@param desc weft.PassRecord
---@param program weft.glsl.Program the variant
---@param baked table<string, number[]>
---@return weft.glsl.Program? program if the pass is to use it now
function variants.offer(build, desc, program, baked)
  local self = build.variants
  self.states[desc.name] = self.general and "general" or "specialized"
  if self.general then
    self.undone[desc] = { program = program, baked = baked }
    return nil
  end
  desc.binds = without_baked(desc.binds, baked)
  return program
end

---A pass of a general build as its specialized copy has it.
---@param copy weft.Build
---@param record weft.PassRecord
---@return weft.PassRecord
function variants.specialize(copy, record)
  local variant = copy.variants.undone[record]
  if not variant then
    return record
  end
  return params.merge(record, {
    program = copy.journal:declare("shader", variant.program, record),
    binds = without_baked(record.binds, variant.baked),
  })
end

---@param general weft.Variants
---@return weft.Variants those of the specialized copy
function variants.all_specialized(general)
  local self = variants.new(false)
  for name in pairs(general.states) do
    self.states[name] = "specialized"
  end
  return self
end

return variants
