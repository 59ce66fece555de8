-- Has `weft test` load specs and their modules as a graph's are loaded: from WEFT_PATH too, and with the
-- cause of a syntax error where Weft knows it.
local scripts = require "weft.base.scripts"
local search = require "weft.base.search"

local loading = {}

---@param file string
---@return string? problem its syntax error
local function problem_in(file)
  local chunk, problem = scripts.load(file, _G)
  return not chunk and tostring(problem) or nil
end

---@param name string
---@return function|string? loader or where it looked
---@return string? file
local function from_weft_path(name)
  local file, tried = search.module(name)
  if not file then
    return tried[1] and ("no file '%s'"):format(table.concat(tried, "'\n\tno file '"))
  end
  local chunk, problem = scripts.load(file, _G)
  return chunk or error(tostring(problem), 0), file
end

---@param searcher function Lua's own, for modules in Lua
---@return function
local function explained(searcher)
  return function(name)
    local ok, loader, file = pcall(searcher, name)
    if not ok then
      error(problem_in(package.searchpath(name, package.path) --[[@as string]]) or loader, 0)
    end
    return loader, file
  end
end

---WEFT_PATH comes last here, so that nothing on it can take the place of a module of Busted's.
function loading.install()
  package.searchers[2] = explained(package.searchers[2])
  table.insert(package.searchers, from_weft_path)

  local lua_files = require "busted.modules.files.lua"
  local load_file = lua_files.load
  function lua_files.load(busted, file)
    local problem = problem_in(file)
    if not problem then
      return load_file(busted, file)
    end
    busted.publish({ "error", "file" }, { descriptor = "file", name = file }, nil, problem, {})
  end
end

return loading
