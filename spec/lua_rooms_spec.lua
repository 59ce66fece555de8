-- The require rule, which says which part of the Lua library may see which; and who may write a build.
local kit = require "spec.kit"
local lfs = require "lfs"
local lpeg = require "lpeg"

-- Each room may require itself and those before it.
local ORDER = { "base", "shader", "media", "declare", "plan", "run" }

-- The rest may require these, and themselves.
local ABOVE = {
  -- Effects and importers reach a graph through `g` alone, so they see only the rooms that know no build.
  fx = "base shader media",
  import = "base shader media",
  -- weft/init.lua and weft/load.lua: the public API.
  weft = "core base shader media declare plan run import",
  -- What an imported script has beside it is saved into users' folders, and is a script like any other.
  support = "weft",
  inspect = "core base shader media declare plan run weft",
  view = "core window base shader media declare plan run weft",
  spec = "core base shader media declare plan run weft",
  cli = "core base shader media declare plan run weft import inspect view spec",
}

local NATIVE = { ["weft.core"] = true, ["weft.ocio"] = true, ["weft.text"] = true, ["weft.window"] = true }

-- A script's own `require` goes through this module, and what a script requires is its own affair.
local SCRIPTS_REQUIRE = "weft.base.scripts"

local allowed = {}
for place, room in ipairs(ORDER) do
  allowed[room] = "core " .. table.concat(ORDER, " ", 1, place)
end
allowed.media = allowed.media .. " ocio text"
for room, others in pairs(ABOVE) do
  allowed[room] = others .. " " .. room
end

local function room_of(module)
  if module == "weft" or module == "weft.load" then
    return "weft"
  end
  return module:find "^weft%.import%.support%." and "support" or module:match "^weft%.([^.]+)"
end

local C, Cc, Ct, P, R, S = lpeg.C, lpeg.Cc, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S
local space = S " \t\n" ^ 0
local letter = R("az", "AZ", "09", "__")
local long = lpeg.Cmt("[" * C(P "=" ^ 0) * "[", function(text, at, level)
  return select(2, text:find("]" .. level .. "]", at, true)) + 1
end)
local comment = "--" * (long + (1 - P "\n") ^ 0)
local function quoted(mark, inside)
  return mark * inside(("\\" * P(1) + (1 - P(mark))) ^ 0) * mark
end
local any_string = quoted('"', P) + quoted("'", P) + long
local literal = quoted('"', C) + quoted("'", C)

-- Each use of `require`, as the name that it is given, or the start of that and "*".
local argument = literal
  + "(" * space * literal * space * ")"
  + ("(" * space * literal * space * "..") / "%1*"
  + Cc "*"
local USES = Ct(
  (
    comment
    + any_string
    + ".."
    + S ".:" * letter ^ 1
    + "require" * -letter * space * argument
    + letter ^ 1
    + 1
  ) ^ 0
)
local CODE = lpeg.Cs(((comment + any_string) / " " + 1) ^ 0)

-- The library's modules that one requires. A computed name stands for all that it could be.
local function required_by(module, sources)
  local found = {}
  for _, name in ipairs(USES:match(sources[module])) do
    local start = name:match "^(.*)%*$"
    if not start then
      found[#found + 1] = (name == "weft" or name:find "^weft%.") and name or nil
    elseif module ~= SCRIPTS_REQUIRE then
      for other in pairs(sources) do
        found[#found + 1] = other:sub(1, #start) == start and other or nil
      end
    end
  end
  table.sort(found)
  return found
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

local function first_cycle(edges)
  local path, places, cleared = {}, {}, {}
  local function visit(module)
    if places[module] then
      return table.concat(path, " > ", places[module]) .. " > " .. module
    elseif cleared[module] or not edges[module] then
      return nil
    end
    path[#path + 1] = module
    places[module] = #path
    for _, other in ipairs(edges[module]) do
      local cycle = visit(other)
      if cycle then
        return cycle
      end
    end
    path[#path] = nil
    places[module] = nil
    cleared[module] = true
  end
  for _, module in ipairs(sorted_keys(edges)) do
    local cycle = visit(module)
    if cycle then
      return cycle
    end
  end
end

-- All that is wrong with a library, given as its modules' texts by name.
local function objections(sources)
  local found, edges = {}, {}
  for _, module in ipairs(sorted_keys(sources)) do
    local rooms = allowed[room_of(module)]
    edges[module] = required_by(module, sources)
    found[#found + 1] = not rooms and module .. " is in no room" or nil
    for _, other in ipairs(rooms and edges[module] or {}) do
      if not (" " .. rooms .. " "):find(" " .. room_of(other) .. " ", 1, true) then
        found[#found + 1] = module .. " may not require " .. other
      elseif not (sources[other] or NATIVE[other]) then
        found[#found + 1] = module .. " requires " .. other .. ", which does not exist"
      end
    end
  end
  found[#found + 1] = first_cycle(edges)
  return found
end

local function read_library(folder, name, sources)
  for entry in lfs.dir(folder) do
    local stem = entry:match "^(.*)%.lua$"
    if stem then
      sources[stem == "init" and name or name .. "." .. stem] = kit.read(folder .. "/" .. entry)
    elseif not entry:find "^%." and lfs.attributes(folder .. "/" .. entry, "mode") == "directory" then
      read_library(folder .. "/" .. entry, name .. "." .. entry, sources)
    end
  end
  return sources
end

local library = read_library("scripts/weft", "weft", {})

describe("the Lua library's rooms", function()
  it("require only what lies below them, and have no cycle", function()
    assert.is_true(#required_by("weft.declare.declarations", library) > 10)
    assert.same({}, objections(library))
  end)

  it("would notice a require that goes upward, however it is written", function()
    for _, text in ipairs {
      'local run = require "weft.run"',
      "local function later() return require('weft.run').new end",
      'return require ( "weft.run" )',
      'return require("weft.r" .. rest)',
      'return "text" ..require "weft.run"',
    } do
      local sources = { ["weft.plan"] = text, ["weft.run"] = "" }
      assert.same({ "weft.plan may not require weft.run" }, objections(sources), text)
    end
    for _, text in ipairs { "return require(name)", "return pcall(require, name)" } do
      local sources = { ["weft.plan"] = text, ["weft.run"] = "" }
      assert.equal("weft.plan may not require weft.run", objections(sources)[1], text)
    end
  end)

  it("would notice an effect that goes behind g, a stray module, a missing one and a cycle", function()
    assert.same(
      {
        "weft.fx.blur may not require weft.core",
        "weft.fx.blur may not require weft.declare",
        "weft.plan.a requires weft.plan.gone, which does not exist",
        "weft.util is in no room",
        "weft.plan.a > weft.plan.b > weft.plan.a",
      },
      objections {
        ["weft.declare"] = "",
        ["weft.fx.blur"] = 'require "weft.declare" require "weft.core"',
        ["weft.plan.a"] = 'require "weft.plan.b" require "weft.plan.gone"',
        ["weft.plan.b"] = 'return function() return require "weft.plan.a" end',
        ["weft.util"] = "",
      }
    )
  end)

  it("takes no comment or string for a require", function()
    local text = [==[-- require "weft.run"
      return 'require "weft.run"', [[require "weft.run"]], options.required]==]
    assert.same({}, objections { ["weft.plan"] = text, ["weft.run"] = "" })
  end)
end)

-- The module that declares the type of each field of weft.Build.
local function owners_of_parts()
  local homes, owners = {}, {}
  for module, text in pairs(library) do
    for class in text:gmatch "\n%-%-%-@class ([%w.]+)" do
      homes[class] = module
    end
  end
  local fields = library["weft.declare.build"]:match "@class weft%.Build\n(.-)\nlocal"
  for field, class in fields:gmatch "@field ([%w_]+)%?? (%S+)" do
    owners[field] = homes[class] or "weft.declare.build"
  end
  return owners
end

-- What a module writes of a build that is not its own to write.
local function trespasses(module, text, owners)
  local found, code = {}, CODE:match(text)
  local function note(field, rest)
    local owner = rest == "" and "weft.declare.build" or owners[field]
    found[#found + 1] = owner ~= module and ("%s writes build.%s%s"):format(module, field, rest) or nil
  end
  for targets in code:gmatch "\n%s*([%w_.#%[%], +]+) =[^=]" do
    for field, rest in targets:gsub("%b[]", "[]"):gmatch "%f[%w_]build%.([%w_]+)([^, ]*)" do
      note(field, rest)
    end
  end
  for field, rest in code:gmatch "table%.insert%([%w_.]-%f[%w_]build%.([%w_]+)([^,]*)" do
    note(field, rest .. "[]")
  end
  return found
end

describe("each part of a build", function()
  local owners = owners_of_parts()

  it("is written only by the module that has its type", function()
    for module, text in pairs(library) do
      assert.same({}, trespasses(module, text, owners))
    end
  end)

  it("would be seen to be written by another", function()
    local text =
      "\nbuild.extra = 1\na, build.inputs.fps = 1, 2\ntable.insert(build.passes.list, pass)\nx = build.site"
    assert.same({
      "weft.declare.input writes build.extra",
      "weft.declare.input writes build.passes.list[]",
    }, trespasses("weft.declare.input", text, owners))
    assert.equal(3, #trespasses("weft.view", text, owners))
  end)
end)
