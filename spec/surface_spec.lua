-- spec/data/surface.txt lists all that is public. A line may be added to it, but never taken away or changed.
local cli = require "weft.cli"
local core = require "weft.core"
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local names = {}

local function add(kind, name)
  names[kind .. " " .. name] = true
end

local function add_keys(kind, holder)
  for key in pairs(holder) do
    if not key:find "^__" then
      add(kind, key)
    end
  end
end

-- A key that is not known is refused with the list of those that are.
local function add_accepted(kind, call)
  local expect = require "weft.base.expect"
  local real = expect.known_keys
  expect.known_keys = function(given, known, ...)
    if given.bogus then
      add_keys(kind, known)
    end
    return real(given, known, ...)
  end
  pcall(call, { bogus = 1 })
  expect.known_keys = real
end

local function add_json(kind, value)
  for key, item in pairs(type(value) == "table" and value or {}) do
    if type(key) == "string" then
      add(kind, key)
    end
    add_json(type(key) == "string" and kind .. "." .. key or kind, item)
  end
end

local function add_c()
  local library = package.searchpath("weft.core", package.cpath):gsub("lua/5.4/weft/core.so$", "libweft.so")
  for symbol in select(2, kit.shell("nm -D --defined-only " .. kit.quote(library))):gmatch " T (%S+)" do
    add("c", symbol)
  end
end

local function add_commands(parser, path)
  for _, option in ipairs(parser._options) do
    for _, alias in ipairs(option._aliases) do
      add(path, alias)
    end
  end
  for _, command in ipairs(parser._commands) do
    add_commands(command, path .. " " .. command._name)
  end
end

local function add_lua()
  add_keys("lua weft", weft)
  add_keys("lua weft.math", weft.math)
  add_keys("lua weft.fx", require "weft.fx")
  add_accepted("lua header", weft.graph)
  local graph = kit.graph(function(g)
    local image = g:filter("solid", { shader = kit.solid, signal = g:event "event" })
    for method in ("image buffer input mesh texture event filter compute render blit load"):gmatch "%S+" do
      add_accepted("lua g:" .. method, function(options)
        g[method](g, "name", options)
      end)
    end
    add_accepted("lua g:camera", function(options)
      g:camera(options)
    end)
    add_accepted("lua mesh:pose", function(options)
      g:mesh("posed", { shape = "cube" }):pose(options)
    end)
    add_accepted("lua g:output", function(options)
      g:output("name", image, options)
    end)
    for _, key in ipairs { "readback", "group", "warn", "size", "output_size" } do
      add("lua g", g[key] and key)
    end
    g:output("out", image)
  end)
  add_accepted("lua options", function(options)
    weft.plan(graph, options)
  end)
  local run <close> = weft.run(graph)
  run:step()
  local queue = run:queue()
  for kind, object in pairs {
    run = run,
    event = run:event "event",
    pixels = run:read "out",
    queue = queue,
    batch = queue:load { file = "README.md" },
  } do
    add_keys("lua " .. kind, getmetatable(object))
  end
  add_json("json stats", run:stats())
end

describe("the public surface", function()
  it("has all that it has had, and nothing that is not listed", function()
    add_c()
    add_lua()
    add_commands(cli.parser(true), "weft")
    for _, list in ipairs { "code", "format", "channel" } do
      for _, name in ipairs(core.names[list]) do
        add(list, name)
      end
    end
    add_json("json plan", json.decode((select(2, kit.shell "weft plan graphs/trails --device 0,0 --json"))))
    local listed, removed, added = {}, {}, {}
    for line in kit.read("spec/data/surface.txt"):gmatch "[^\n]+" do
      listed[line], removed[#removed + 1] = true, not names[line] and line or nil
    end
    for name in pairs(names) do
      added[#added + 1] = not listed[name] and name or nil
    end
    table.sort(added)
    assert.equal("", table.concat(removed, "\n"), "these are gone")
    assert.is_nil(added[1], "add these to spec/data/surface.txt:\n" .. table.concat(added, "\n") .. "\n")
  end)

  it("has one version", function()
    local major, minor, patch =
      kit.read("core/include/weft/weft.h"):match "MAJOR (%d+).-MINOR (%d+).-PATCH (%d+)"
    local version = ("%s.%s.%s"):format(major, minor, patch)
    assert.equal("weft " .. version .. "\n", (select(2, kit.shell "weft --version")))
    assert.equal(version, kit.read("CMakeLists.txt"):match "weft VERSION (%S+)")
    assert.matches(version, kit.read(("weft-%s-1.rockspec"):format(version)), 1, true)
  end)
end)
