-- The include rule: which part of the C code may see which.
local lfs = require "lfs"

-- Besides base/, each room includes these, and whatever they may.
local rooms = {
  base = {},
  shader = {},
  graph = { "shader" },
  plan = { "graph" },
  pace = {},
  io = {},
  media = { "io" },
  gpu = { "plan", "shader" },
  store = { "gpu", "plan" },
  feed = { "gpu", "io", "media" },
  run = { "store", "feed", "pace" },
}

local function may_include(room, other)
  for _, next_room in ipairs(rooms[room]) do
    if may_include(next_room, other) then
      return true
    end
  end
  return other == room or other == "base"
end

local function library_of(header)
  local name = header:match "[^/]*$"
  if header:find "vulkan" or name:find "^vk_" then
    return "Vulkan"
  elseif name == "lua.h" or name == "lua.hpp" or name == "lauxlib.h" or name == "lualib.h" then
    return "Lua"
  elseif name == "uv.h" or header:find "^uv/" then
    return "libuv"
  end
end

-- The room that `header` lies in, however the path to it is spelled.
local function room_of(path, header)
  local beside, steps = path:match "^.*/" .. header, 1
  while steps > 0 do
    beside, steps = beside:gsub("[^/.]+/%.%./", "", 1)
  end
  local room = header:find "^%.%./" and beside:match "^core/([^/]+)/" or header:match "^([^/]+)/"
  return rooms[room] and room
end

-- Why the file at `path` may not include `header`, or nil if it may.
local function objection(path, header)
  local top, room = path:match "^[^/]+", path:match "^core/([^/]+)/"
  local library, other = library_of(header), room_of(path, header)
  if library == "Lua" and top ~= "bindings" then
    return "only bindings/ includes Lua"
  elseif top ~= "core" and top ~= "bindings" then
    return nil
  elseif library == "Vulkan" and room ~= "gpu" then
    return "only gpu/ includes Vulkan"
  elseif top == "bindings" then
    return other and "bindings include only public headers"
  elseif room == "include" then
    return (library or other) and "public headers stand alone" or nil
  elseif not rooms[room] then
    return "this file is in no room"
  elseif other and not may_include(room, other) then
    return ("%s/ may not include %s/"):format(room, other)
  end
end

local function violations(sources)
  local found = {}
  for path, text in pairs(sources) do
    for header in ("\n" .. text):gmatch '\n%s*#%s*include%s*["<]([^">]+)' do
      local reason = objection(path, header)
      found[#found + 1] = reason and ("%s includes %s: %s"):format(path, header, reason)
    end
  end
  table.sort(found)
  return found
end

local function read_sources(folder, sources)
  for name in lfs.dir(folder) do
    local path = folder .. "/" .. name
    if name:find "%.[ch]$" or name:find "%.[ch]pp$" then
      local file <close> = assert(io.open(path))
      sources[path] = file:read "a"
    elseif not name:find "^%." and lfs.attributes(path, "mode") == "directory" then
      read_sources(path, sources)
    end
  end
end

describe("the include rule", function()
  it("holds for every C file", function()
    local sources = {}
    for _, folder in ipairs { "core", "bindings", "tools", "spec" } do
      read_sources(folder, sources)
    end
    assert.is_string(sources["core/include/weft/weft.h"])
    assert.same({}, violations(sources))
  end)

  it("lets a room reach through the rooms that it includes", function()
    assert.same({}, violations { ["core/store/a.c"] = '#include "shader/a.h"\n#include "base/a.h"' })
  end)

  for _, case in ipairs {
    { "core/graph/a.c", '"plan/plan.h"' },
    { "core/graph/a.c", '"../plan/plan.h"' },
    { "core/base/a.h", '"shader/program.h"' },
    { "core/feed/a.c", '"store/store.h"' },
    { "core/run/a.c", "<vulkan/vulkan.h>" },
    { "core/run/a.c", "<lua5.4/lua.h>" },
    { "core/attic/a.c", "<stdio.h>" },
    { "tools/a.c", "<lauxlib.h>" },
    { "bindings/a.c", '"base/error.h"' },
    { "bindings/a.c", '"../core/graph/graph.h"' },
    { "core/include/weft/a.h", "<uv.h>" },
    { "core/include/weft/a.h", "<vulkan/vulkan_core.h>" },
    { "core/include/weft/a.h", '"base/clock.h"' },
  } do
    it(("refuses %s in %s"):format(case[2], case[1]), function()
      assert.equal(1, #violations { [case[1]] = "#include " .. case[2] })
    end)
  end
end)
