-- Finds a graph's script, and runs it with globals and neighbouring modules of its own.
local brackets = require "weft.base.brackets"
local core = require "weft.core"
local deadline = require "weft.base.deadline"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local paths = require "weft.base.paths"
local search = require "weft.base.search"
local sources = require "weft.base.sources"

local scripts = {}

---As loadfile, but a syntax error is a diagnostic, at its cause if that is a shader cut short.
---@param file string
---@param environment table
---@return function? chunk
---@return weft.Diagnostic? problem
function scripts.load(file, environment)
  local chunk, problem = loadfile(file, "t", environment)
  if chunk then
    return chunk
  end
  local digits, message = tostring(problem):match ":(%d+): (.*)$"
  local line = math.tointeger(digits) or 1
  local cause, cause_line = brackets.explain(file, line)
  return nil,
    diagnostic.new {
      code = "script",
      message = cause or message or problem,
      file = file,
      line = cause_line or line,
    }
end

---@param file string
---@param environment table
---@return function
local function compile(file, environment)
  local chunk, problem = scripts.load(file, environment)
  return chunk or error(problem)
end

---@param name string
---@return boolean
local function is_own(name)
  return name == "weft" or name:find "^weft%." ~= nil
end

---@param name string
---@param folder string
local function fail_missing(name, folder)
  local _, tried = search.module(name, folder)
  local message = 'module "%s" is not beside the graph (%s), on WEFT_PATH (%s) or on the Lua path'
  diagnostic.raise("script", message, name, tried[1], tried[2] and table.concat(tried, ", ", 2) or "not set")
end

---A script's `require` of an installed module: Lua's own, without its list of every place that it looked.
---@param name string
---@param folder string
---@return any
function scripts.require(name, folder)
  local known = package.loaded[name] or package.preload[name]
  local file = not known and package.searchpath(name, package.path)
  if not (known or file or package.searchpath(name, package.cpath)) then
    fail_missing(name, folder)
  elseif file and not is_own(name) and not loadfile(file) then
    error((select(2, scripts.load(file, _G))))
  end
  return (require(name))
end

---@param folder string
---@return table
local function new_environment(folder)
  local environment = setmetatable({ coroutine = deadline.coroutine }, { __index = _G })
  local loaded = {}
  local loading = {}

  local function run_module(name, file)
    if loading[name] then
      diagnostic.raise("script", 'module "%s" requires itself, directly or through others', name)
    end
    loading[name] = true
    local _ <close> = setmetatable({}, {
      __close = function()
        loading[name] = nil
      end,
    })
    local result = compile(file, environment)(name, file)
    return result == nil or result
  end

  environment.require = core.anchor(function(name)
    if loaded[expect.string(name, "its argument", "require")] == nil then
      local file = not is_own(name) and search.module(name, folder)
      if not file then
        return scripts.require(name, folder)
      end
      loaded[name] = run_module(name, file)
    end
    return loaded[name]
  end)
  return environment
end

---@param path string a script, or a folder
---@return string
local function script_of(path)
  local is_folder <close> = io.open(path .. "/.")
  return is_folder and path:gsub("/*$", "", 1) .. "/graph.lua" or path
end

---@type weft.Check
local function check_file(path, key, owner)
  local file = script_of(paths.find(expect.path(path, key, owner), function(candidate)
    return paths.readable(script_of(candidate))
  end))
  sources.note(file)
  local readable, reason = paths.readable(file)
  if not readable then
    diagnostic.raise("missing-file", 'cannot read the graph "%s": %s', file, reason)
  end
  return file
end

---One path or several, each of a file or of a folder with a graph.lua.
scripts.check_files = expect.list_of(check_file)

---@param file string
---@param timeout? number
---@return any result what the script returns
function scripts.run(file, timeout)
  return (deadline.call(timeout, compile(file, new_environment(paths.folder(file)))))
end

return scripts
