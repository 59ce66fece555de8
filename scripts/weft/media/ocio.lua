-- OpenColorIO's transforms, each worked out once for as long as its files stay the same.
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"
local suggest = require "weft.base.suggest"

local ocio = {}

-- A graph that asks for more than this works them out again at each build.
local MOST_CACHED = 256
local MOST_CACHED_BYTES = 256 << 20

---The latest first.
---@type { key: string, program: weft.ocio.Program, stamps: weft.Stamps }[]
local cache = {}

---@param config string
---@return boolean
function ocio.is_built_in(config)
  return config:find "^ocio://" ~= nil
end

---Equal for tables that hold the same.
---@param value any
---@return string
local function key_of(value)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local words = {}
  for index, key in ipairs(suggest.keys(value)) do
    words[index] = ("%q=%s"):format(key, key_of(value[key]))
  end
  return "{" .. table.concat(words, ",") .. "}"
end

---@param request weft.ocio.Request
---@param luts string[]
local function note_files(request, luts)
  if request.config and not ocio.is_built_in(request.config) then
    sources.note(request.config)
  end
  if request.file then
    sources.note(paths.beside(request.file, request.folder))
  end
  for _, path in ipairs(luts) do
    sources.note(path)
  end
end

---The files that a message quotes are noted, so that mending or making one is noticed.
---@param request weft.ocio.Request
---@param problem weft.ocio.Problem
---@param owner string
---@return any never
local function fail(request, problem, owner)
  local quoted = {}
  for _, path in problem.message:gmatch [[(['"])([^'"]*[./][^'"]*)%1]] do
    table.insert(quoted, path)
  end
  note_files(request, quoted)
  local message = problem.message:gsub("%s+", " "):gsub("[ .]+$", "")
  local remedy = problem.known and "; " .. suggest.remedy(problem.name, problem.known) or ""
  return diagnostic.raise(problem.code, "%s: %s%s", owner, message, remedy)
end

---Files are noted before and after they are read, which shows one that was saved meanwhile.
---@param request weft.ocio.Request
---@param luts string[] those that it is likely to read
---@param owner string
---@return weft.ocio.Program
local function translate(request, luts, owner)
  if not package.searchpath("weft.ocio", package.cpath) then
    diagnostic.raise("unsupported", "%s needs OpenColorIO, and this Weft was built without it", owner)
  end
  note_files(request, luts)
  local program, problem = require("weft.ocio").translate(request)
  program = program or fail(request, problem, owner)
  note_files(request, program.files)
  return program
end

---@param key string
---@return table? entry which has left the cache
local function take(key)
  for index, entry in ipairs(cache) do
    if entry.key == key then
      return table.remove(cache, index)
    end
  end
  return nil
end

---@param latest table an entry
local function keep(latest)
  table.insert(cache, 1, latest)
  local bytes = 0
  for index = 2, #cache do
    bytes = bytes + #cache[index].program.texels
    if index > MOST_CACHED or bytes > MOST_CACHED_BYTES then
      cache[index] = nil
    end
  end
end

---The same table for the same request, until one of its files changes. Raises at the user's line.
---@param request weft.ocio.Request
---@param owner string
---@return weft.ocio.Program
function ocio.program(request, owner)
  local key = key_of(request)
  local entry = take(key)
  if not entry or sources.differ(entry.stamps) then
    local stamps, program = sources.track(translate, request, entry and entry.program.files or {}, owner)
    entry = { key = key, program = program, stamps = stamps or {} }
  end
  note_files(request, entry.program.files)
  keep(entry)
  return entry.program
end

return ocio
