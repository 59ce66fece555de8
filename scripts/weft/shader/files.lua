-- Finds and reads shader sources, each once for as long as its cache table lives.

local directives = require "weft.shader.directives"
local paths = require "weft.base.paths"
local place = require "weft.shader.place"
local sources = require "weft.base.sources"

---@class weft.glsl.File
---@field path string?
---@field line integer of its first line
---@field serial integer no other text at any other place has it
---@field directives weft.glsl.Directive[]
---@field ending string the text after the last of those
---@field bytes integer without its comments
---@field once boolean
---@field original? weft.glsl.File of an entry with aliases in it, held so that a rebuild finds that known
---@field prelude? string code that such an entry needs before it

local files = {}

local MAX_BYTES = 16 << 20

---@param text string
---@param at weft.glsl.Place
local function check_size(text, at)
  if #text > MAX_BYTES then
    place.fail(at, "limit", "this shader is over the limit of %d MiB", MAX_BYTES >> 20)
  end
end

---By place and text, for as long as any shader is made of them. A rebuild then only has to read a file.
---@type table<string, weft.glsl.File>
local known = setmetatable({}, { __mode = "v" })
local serials = 0

---@param text string
---@param path string?
---@param line integer
---@return weft.glsl.File
local function parse(text, path, line)
  local at = { file = path, line = line }
  check_size(text, at)
  local key = ("%s\0%d\0"):format(path, line) .. text
  local file = known[key]
  if file then
    return file
  end
  local list, ending = directives.split(text, at)
  serials = serials + 1
  file = {
    path = path,
    line = line,
    serial = serials,
    directives = list,
    ending = ending,
    bytes = #ending,
    once = false,
  }
  for _, directive in ipairs(list) do
    file.bytes = file.bytes + #directive.before + #directive.text
    file.once = file.once or directive.name == "pragma" and directive.rest:find "^%s*once%s*$" ~= nil
  end
  known[key] = file
  return file
end

---@param path string
---@return string? text
---@return string? reason
local function read(path)
  sources.note(path)
  local handle <close>, refusal = io.open(path, "rb")
  if not handle then
    return nil, tostring(refusal):match "[^:]*$":sub(2)
  end
  local text, failure = handle:read(MAX_BYTES + 1)
  if failure then
    return nil, failure
  end
  check_size(text or "", { file = path, line = 1 })
  return text or ""
end

---@param path string
---@return string
local function simplify(path)
  local parts = {}
  for part in path:gmatch "[^/]+" do
    if part == ".." and #parts > 0 and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return path:match "^/?" .. table.concat(parts, "/")
end

---Every spelling of one path gives the same table, which is how `#pragma once` knows a file.
---@param path string
---@param cache table
---@return weft.glsl.File? file
---@return string? reason
function files.open(path, cache)
  if not cache[path] then
    local text, reason = read(path)
    if not text then
      return nil, reason
    end
    -- Through a symbolic link, "a/../b" need not be "b".
    local simple = simplify(path)
    local name = simple ~= path and read(simple) == text and simple or path
    cache[name] = cache[name] or parse(paths.from_utf16(text), name, 1)
    cache[path] = cache[name]
  end
  return cache[path]
end

---@param source weft.glsl.Source with a path
---@param reason string?
local function fail_missing(source, reason)
  local message = 'cannot read the shader "%s" (%s); check its path'
  place.fail(source.origin or {}, "missing-file", message, source.path, reason)
end

---@param source weft.glsl.Source
---@param cache table
---@return weft.glsl.File
function files.of_source(source, cache)
  if source.text then
    return parse(source.text, source.file, source.line or 1)
  end
  local file, reason = files.open(source.path, cache)
  return file or fail_missing(source, reason) --[[@as weft.glsl.File]]
end

---The bytes of a compiled module.
---@param source weft.glsl.Source with a path
---@return string
function files.spirv(source)
  local bytes, reason = read(source.path)
  return bytes or fail_missing(source, reason) --[[@as string]]
end

---@param beside string a folder as paths.folder gives it
---@param search string[]
---@return string
local function listed(beside, search)
  local first = beside:match "^(.+)/$" or beside == "" and "." or beside
  local folders = { first }
  for _, folder in ipairs(search) do
    folders[#folders + 1] = folder ~= first and folder or nil
  end
  return table.concat(folders, ", ")
end

---Looks beside the including file, and then in each folder of `search`.
---@param name string
---@param includer string?
---@param search string[]
---@param cache table
---@return weft.glsl.File? file
---@return string? reason
function files.find(name, includer, search, cache)
  if name:find "^/" then
    return files.open(name, cache)
  end
  local beside = (includer or ""):match "^.*/" or ""
  local file, reason = files.open(beside .. name, cache)
  for _, folder in ipairs(search) do
    file = file or files.open(folder .. "/" .. name, cache)
  end
  return file, not file and ("%s; looked in %s"):format(reason, listed(beside, search)) or nil
end

return files
