-- JSON in and out.

local check_size = require("weft.base.json").check_size
local core = require "weft.core"
local dkjson = require "dkjson"
local failure = require "weft.cli.shared.failure"

local json = {}

local MOST_MIB = 64

---@param value any
---@param keys table<string, true>
---@return table<string, true>
local function collect_keys(value, keys)
  for key, item in pairs(type(value) == "table" and value or {}) do
    if type(key) == "string" then
      keys[key] = true
    end
    collect_keys(item, keys)
  end
  return keys
end

---Keys come in one order, so that two documents can be compared line by line.
---@param value table
---@return string
function json.encode(value)
  local keys = collect_keys(value, {})
  local order = {}
  keys.format = nil
  keys.name = nil
  for key in pairs(keys) do
    order[#order + 1] = key
  end
  table.sort(order)
  return dkjson.encode(value, { indent = true, keyorder = { "format", "name", table.unpack(order) } }) .. "\n"
end

---The file appears whole or not at all, and "-" is standard output.
---@param path string
---@param value table
function json.save(path, value)
  if path == "-" then
    io.stdout:write(json.encode(value))
    return
  end
  local written, problem = core.write(path, json.encode(value))
  if not written then
    error(problem)
  end
end

---@param path string
---@return any
function json.load(path)
  local file <close>, refusal = io.open(path, "rb")
  if not file then
    return failure.raise("missing-file", "cannot read %s", refusal)
  end
  local text = file:read((MOST_MIB << 20) + 1) or ""
  if #text > MOST_MIB << 20 then
    failure.raise("limit", '"%s" is over the limit of %d MiB', path, MOST_MIB)
  end
  check_size(text, path)
  local parsed, value, _, reason = pcall(dkjson.decode, text)
  if not parsed or reason then
    failure.raise("bad-file", '"%s" is not JSON: %s', path, reason or "it is nested too deeply")
  end
  return value
end

return json
