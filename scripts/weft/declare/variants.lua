-- The keys by which one source gives several programs: `constants`, `specialize` and `functions`.
local binds = require "weft.declare.binds"
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local inline = require "weft.shader.inline"
local suggest = require "weft.base.suggest"
local tables = require "weft.shader.tables"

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

---@param check_shader weft.Check
---@return weft.Check
function variants.check_functions(check_shader)
  return function(given, key, owner)
    local list = {}
    for index, name in ipairs(suggest.keys(expect.table(given, key, owner))) do
      local where, named, entries = "functions." .. glsl_name(name, "each key of functions", owner), {}, {}
      for field, value in pairs(expect.table(given[name], where, owner)) do
        named[field] = not (math.type(field) and field >= 1 and field <= #given[name]) and value or nil
      end
      local options, origin = table_options(named, where, owner), caller.user()
      expect.present(options, owner, "signature")
      for at = 1, #given[name] do
        local source = check_shader(given[name][at], ("%s[%d]"):format(where, at), owner)
        entries[at] = inline.is(source) and source or { path = source, origin = origin }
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
      list[index] = tables.signature(options.signature, name)
        or expect.fail(
          options.signature,
          where .. ".signature",
          owner,
          ('a declaration such as "vec3 %s(vec2 uv)"'):format(name)
        )
      list[index].name, list[index].depth, list[index].entries, list[index].origin =
        name, options.depth or 0, entries, origin
    end
    return list[1] and list
  end
end

---libweft binds a specialization constant like any other name.
---@param build weft.Build
---@param desc table
---@param owner string
function variants.add_constants(build, desc, owner)
  local added = binds.list(build, desc.constants, owner)
  table.move(added, 1, #added, #desc.binds + 1, desc.binds)
end

---The values to bake, and the binds that are left. A name that is left at its default is fixed already.
---@param desc table
---@param lists weft.Bind[][] the pass's binds, then each draw's
---@param general weft.glsl.Program
---@param owner string
---@return table<string, number[]>
---@return weft.Bind[]
function variants.split(desc, lists, general, owner)
  local declared, wanted, baked, rest = {}, {}, {}, {}
  for _, declaration in ipairs(general.declarations) do
    declared[declaration.name] = declaration.kind == "value" or nil
  end
  for _, name in ipairs(desc.specialize) do
    wanted[name] = declared[name]
      or diagnostic.raise(
        "unknown-binding",
        '%s specializes "%s", which is not a uniform value of its shader; %s',
        owner,
        name,
        suggest.remedy(name, suggest.keys(declared))
      )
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
      baked[bind.root], rest[#rest + 1] =
        wanted[bind.root] and bind.numbers, index == 1 and not wanted[bind.root] and bind or nil
    end
  end
  return baked, rest
end

return variants
