-- weft.load: runs a graph's script, with globals and neighbouring modules of its own.
local core = require "weft.core"
local deadline = require "weft.base.deadline"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local graph = require "weft.declare.graph"
local inline = require "weft.shader.inline"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"

local loader = {}

---@param file string
---@param environment table
---@return function
local function compile(file, environment)
  local chunk, problem = loadfile(file, "t", environment)
  if not chunk then
    local line, message = tostring(problem):match ":(%d+): (.*)$"
    diagnostic.raise_at({ file = file, line = tonumber(line) or 1 }, "script", "%s", message or problem)
  end
  return chunk --[[@as function]]
end

---@param name string
---@param folder string
---@return string?
local function find_module(name, folder)
  if name == "weft" or name:find "^weft%." then
    return nil
  end
  local stem = folder .. name:gsub("%.", "/")
  for _, file in ipairs { stem .. ".lua", stem .. "/init.lua" } do
    sources.note(file)
    if paths.readable(file) then
      return file
    end
  end
end

---Lua's own require, without its list of every place that it looked.
---@param name string
---@param folder string
---@return any
local function require_installed(name, folder)
  local known = package.loaded[name] or package.preload[name]
  if not (known or package.searchpath(name, package.path) or package.searchpath(name, package.cpath)) then
    local file = folder .. name:gsub("%.", "/") .. ".lua"
    diagnostic.raise("script", 'module "%s" is not beside the graph (%s) or on the Lua path', name, file)
  end
  return (require(name))
end

---@param folder string
---@return table
local function new_environment(folder)
  local environment, loaded, loading =
    setmetatable({ coroutine = deadline.coroutine }, { __index = _G }), {}, {}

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
      local file = find_module(name, folder)
      if not file then
        return require_installed(name, folder)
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

local load_options = expect.options { timeout = expect.positive }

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

loader.check_files = expect.list_of(check_file)

---@param path string|string[] a script, a shader to import, or a chain of mpv hooks
---@param options? { timeout?: number }
---@return weft.Graph
function loader.load(path, options)
  local timeout = load_options(options, "weft.load").timeout
  local files = loader.check_files(path, "its argument", "weft.load")
  local file = files[1] or expect.fail(path, "its argument", "weft.load", "a path")
  inline.forget()
  if files[2] or not file:lower():find "%.lua$" then
    return (require "weft.import.translate"(files):run())
  end
  local result = deadline.call(timeout, compile(file, new_environment(paths.folder(file))))
  if not graph.is(result) then
    local message = "the script must end with `return weft.graph { ... }`, but it returned %s"
    diagnostic.raise_at({ file = file, line = 1 }, "script", message, expect.show(result))
  end
  return result
end

---@param value weft.Graph|string
---@param owner string
---@return weft.Graph
function loader.graph_of(value, owner)
  if type(value) == "string" then
    return loader.load(value)
  elseif not graph.is(value) then
    expect.fail(value, "the first argument", owner, "a graph or the path of one")
  end
  return value
end

return loader
