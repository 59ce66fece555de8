-- Finds, reads and scans shader sources, each once for as long as its cache table lives.

local place = require "weft.shader.place"
local scan = require "weft.shader.scan"
local sources = require "weft.base.sources"

---@class weft.glsl.File
---@field path string?
---@field line integer of its first line
---@field nodes weft.glsl.Node[]
---@field bytes integer
---@field once boolean

local files = {}

local MAX_BYTES = 16 << 20

---@param text string
---@param at weft.glsl.Place
local function check_size(text, at)
  if #text > MAX_BYTES then
    place.fail(at, "limit", "this shader is over the limit of %d MiB", MAX_BYTES >> 20)
  end
end

---@param text string
---@param path string?
---@param line integer
---@return weft.glsl.File
local function parse(text, path, line)
  local at = { file = path, line = line }
  check_size(text, at)
  local file = { path = path, line = line, bytes = #text, nodes = scan(text, at), once = false }
  for _, node in ipairs(file.nodes) do
    file.once = file.once or node.name == "pragma" and node.rest:find "^%s*once%s*$" ~= nil
  end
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

---A compiled module, as the compiler takes it; nil if it cannot be read.
---@param path string
---@return string?
function files.spirv(path)
  local bytes = read(path)
  return bytes and "#spirv " .. bytes:gsub(".", function(byte)
    return ("%02x"):format(byte:byte())
  end)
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
    cache[name] = cache[name] or parse(text, name, 1)
    cache[path] = cache[name]
  end
  return cache[path]
end

---@param source weft.glsl.Source with `text`
---@param cache table
---@return weft.glsl.File
function files.inline(source, cache)
  local key = ("\0%s\0%d\0"):format(source.file, source.line or 1) .. source.text
  cache[key] = cache[key] or parse(source.text, source.file, source.line or 1)
  return cache[key]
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
  local file, reason = files.open(((includer or ""):match "^.*/" or "") .. name, cache)
  for _, folder in ipairs(search) do
    file = file or files.open(folder .. "/" .. name, cache)
  end
  return file, reason
end

return files
