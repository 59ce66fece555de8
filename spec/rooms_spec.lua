-- Which part of the C code may see which, and call which.
local kit = require "spec.kit"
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

local function sources_in(...)
  local sources = {}
  for _, folder in ipairs { ... } do
    read_sources(folder, sources)
  end
  return sources
end

-- The room that a file lies in, if any.
local function home_of(path)
  local room = path:match "^core/([^/]+)/"
  return rooms[room] and room
end

local function without_comments(text)
  return (text:gsub("/%*.-%*/", " "):gsub("%s//[^\n]*", " "))
end

local function without_prose(text)
  return (without_comments(text):gsub("\\.", ""):gsub('"[^"\n]*"', '""'))
end

local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

describe("the include rule", function()
  it("holds for every C file", function()
    local sources = sources_in("core", "bindings", "tools", "spec")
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

describe("a room's structs", function()
  -- For each tag, the set of rooms that give it a body.
  local function owners_of_tags(sources)
    local owners = {}
    for path, text in pairs(sources) do
      for tag in without_prose(text):gmatch "%f[%w_]struct%s+([%w_]+)%s*{" do
        owners[tag] = owners[tag] or {}
        owners[tag][home_of(path) or "base"] = true
      end
    end
    return owners
  end

  local function may_name(room, owners)
    for owner in pairs(owners) do
      if may_include(room, owner) then
        return true
      end
    end
    return false
  end

  -- A public handle needs no `struct`, since a public header has declared it.
  local function upward_names(sources)
    local owners, found = owners_of_tags(sources), {}
    for path, text in pairs(sources) do
      local code = home_of(path) and without_prose(text) or ""
      for _, pattern in ipairs { "%f[%w_]struct%s+([%w_]+)", "%f[%w_]weft_[%w_]+" } do
        for tag in code:gmatch(pattern) do
          if owners[tag] and not may_name(home_of(path), owners[tag]) then
            found[("%s names struct %s"):format(path, tag)] = true
          end
        end
      end
    end
    return sorted_keys(found)
  end

  it("are named by no room below it", function()
    assert.same({}, upward_names(sources_in "core"))
  end)

  it("cannot be reached by a forward declaration or a public handle", function()
    assert.same(
      { "core/feed/a.h names struct run_event", "core/io/a.c names struct weft_run" },
      upward_names {
        ["core/run/a.c"] = "struct run_event { struct depot *depot; }; struct weft_run { int a; };",
        ["core/feed/a.h"] = "struct depot { struct run_event *wait; struct stat status; /* weft_run */ };",
        ["core/io/a.c"] = "void tell(weft_run *run);",
      }
    )
  end)
end)

describe("the word `run`", function()
  local NO_TYPES = { ["return"] = true, ["else"] = true, sizeof = true }

  local function misuses(sources)
    local found = {}
    for path, text in pairs(sources) do
      for type, name in without_prose(text):gmatch "([%w_]+) %**([%w_]+) ?[,;=)]" do
        if not NO_TYPES[type] and (type == "weft_run") ~= (name == "run" or name == "weft_run") then
          found[("%s: %s %s"):format(path, type, name)] = true
        end
      end
    end
    return sorted_keys(found)
  end

  it("names weft_run in the core, and nothing else", function()
    assert.same({}, misuses(sources_in "core"))
    assert.same(
      { "a.c: runner run", "a.c: weft_run team" },
      misuses { ["a.c"] = "void f(runner *run, weft_run *team); weft_run **run = g(); return run;" }
    )
  end)
end)

describe("what only Linux has", function()
  local NAMES = [[
    syscall SYS_[%w_]+ gettid prctl prlimit sched_[gs]etaffinity sched_[gs]etattr cpu_set_t SCHED_IDLE SCHED_BATCH
    SCHED_RESET_ON_FORK RUSAGE_THREAD SIGEV_THREAD_ID memfd_create eventfd signalfd timerfd_%w+ epoll_%w+
    inotify_[%w_]+ pidfd_[%w_]+ O_TMPFILE O_DIRECT O_PATH F_OFD_%w+ MAP_POPULATE mremap fallocate statx dladdr1
    sem_clockwait on_exit get_nprocs sysinfo
  ]]
  local patterns = { "<linux/", "<link%.h>", '"/proc%f[/"]', '"/sys%f[/"]' }
  for name in NAMES:gmatch "%S+" do
    patterns[#patterns + 1] = "%f[%w_]" .. name .. "%f[^%w_]"
  end

  local function strays(sources)
    local found = {}
    for path, text in pairs(sources) do
      local code = path:find "_linux%.c$" and "" or without_comments(text)
      for _, pattern in ipairs(patterns) do
        local name = code:match(pattern)
        if name then
          found[("%s uses %s"):format(path, name)] = true
        end
      end
    end
    return sorted_keys(found)
  end

  it("is used only in files named *_linux.c", function()
    assert.same({}, strays(sources_in("core", "bindings")))
  end)

  it("is known by its calls, flags and paths", function()
    local text = 'open("/proc/self", O_TMPFILE | O_DIRECTORY); gettid(); /* prctl */ puts("/system");'
    assert.same(
      { 'a.c uses "/proc', "a.c uses O_TMPFILE", "a.c uses gettid" },
      strays { ["a.c"] = text, ["a_linux.c"] = text }
    )
  end)
end)

describe("the calls between the core's files", function()
  local build = os.getenv "WEFT_BUILD" or "build"

  -- The source of each object file of the rooms' libraries.
  local function built_sources()
    local source_of = {}
    for path in pairs(sources_in "core") do
      local room, rest = path:match "^core/([^/]+)/(.*)$"
      local object = ("%s/core/%s/CMakeFiles/weft_%s.dir/%s.o"):format(build, room, room, rest)
      source_of[object] = lfs.attributes(object) and path
    end
    return source_of
  end

  -- For each source, the set of those whose functions it uses. A table of operations is data, so a call through
  -- one does not count.
  local function read_calls()
    local source_of, command = built_sources(), { "nm -A -P -g" }
    for object in pairs(source_of) do
      command[#command + 1] = kit.quote(object)
    end
    local status, symbols, errors = kit.shell(table.concat(command, " "))
    assert.equal(0, status, errors)
    local definer, calls = {}, {}
    for object, name in symbols:gmatch "([^\n]+): (%S+) T " do
      definer[name] = source_of[object]
    end
    for object, name in symbols:gmatch "([^\n]+): (%S+) U" do
      calls[source_of[object]] = calls[source_of[object]] or {}
      if definer[name] then
        calls[source_of[object]][definer[name]] = true
      end
    end
    return calls
  end

  -- Searches depth first. A call to a file that is still on the way down closes a cycle.
  local function cycles_in(calls)
    local found, way, depth_of, finished = {}, {}, {}, {}
    local function visit(file)
      if depth_of[file] then
        found[#found + 1] = table.concat(way, " > ", depth_of[file]) .. " > " .. file
      elseif not finished[file] then
        way[#way + 1] = file
        depth_of[file] = #way
        for _, callee in ipairs(sorted_keys(calls[file] or {})) do
          visit(callee)
        end
        way[#way] = nil
        depth_of[file] = nil
        finished[file] = true
      end
    end
    for _, file in ipairs(sorted_keys(calls)) do
      visit(file)
    end
    return found
  end

  local when_built = lfs.attributes(build .. "/core") and it or pending

  when_built("form no cycle, and never go up a room", function()
    local calls, upward = read_calls(), {}
    assert.is_true(calls["core/run/runner.c"]["core/run/dispatch.c"])
    for caller, callees in pairs(calls) do
      for callee in pairs(callees) do
        upward[caller .. " > " .. callee] = not may_include(home_of(caller), home_of(callee)) or nil
      end
    end
    assert.same({}, sorted_keys(upward))
    assert.same({}, cycles_in(calls))
  end)

  it("would show a cycle, but not two ways to one file", function()
    local calls = { a = { b = true, c = true }, b = { d = true }, c = { d = true } }
    assert.same({}, cycles_in(calls))
    calls.d = { b = true }
    assert.same({ "b > d > b" }, cycles_in(calls))
  end)
end)
