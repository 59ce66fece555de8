-- While a check collects mistakes, a declaration that failed leaves something in its place, so that the
-- rest of the graph is still checked and nothing is reported that only follows from that mistake.
local events = require "weft.declare.events"
local handle = require "weft.declare.handle"
local mesh = require "weft.declare.mesh"
local pass = require "weft.declare.pass"
local posed = require "weft.declare.posed"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"

local standin = {}

local DEEPEST = 6
local PASSES = { filter = true, compute = true, render = true, blit = true, readback = true, load = true }

---@param check weft.Check
---@param value any
---@return any value nil if it fails the check
local function if_valid(check, value)
  local ok, result = pcall(check, value, "", "")
  return ok and result or nil
end

---@param build weft.Build
---@param value any
---@param record weft.PassRecord
---@param depth integer
local function gather(build, value, record, depth)
  if type(value) ~= "table" or depth == DEEPEST or handle.kind(value) == "fresh" then
    return
  elseif handle.kind(value) then
    record.binds[#record.binds + 1] = value.resource.token == build.token
        and { name = "", root = "", view = value }
      or nil
  elseif events.is(value) then
    record.signal[#record.signal + 1] = value.token == build.token and value or nil
  elseif not getmetatable(value) then
    for key, item in next, value do
      gather(build, key ~= "wait" and item, record, depth + 1)
    end
  end
end

---@param build weft.Build
---@return string name that no pass has yet
local function spare_name(build)
  return "@refused" .. #build.passes.list
end

---A pass that libweft takes for broken: it may have written and signalled all that `mentioned` holds.
---@param build weft.Build
---@param name? string
---@param mentioned any
function standin.pass(build, name, mentioned)
  local record = {
    method = "compute",
    name = name or spare_name(build),
    origin = build.site.origin,
    binds = {},
    signal = {},
    always = true,
  }
  gather(build, mentioned, record, 0)
  build.journal:declare "refuse"
  pass.append(build, record)
end

---@param build weft.Build
---@param name string
---@param options table
---@return weft.Image
local function image(build, name, options)
  local desc = { name = name, mips = 1, layers = 1, samples = 1 }
  desc.size = if_valid(size.check, options.size) or build.scaling:default_size()
  desc.format = if_valid(resources.check_format, options.format) or "rgba16f"
  return handle.image { id = 0, token = build.token, desc = desc }
end

---What `g:method(name, ...)` returns when it has failed.
---@param build weft.Build
---@param method string
---@param name string
---@param ... any
---@return any
function standin.declare(build, method, name, ...)
  local options = type((...)) == "table" and not getmetatable((...)) and (...) or {}
  standin.pass(build, PASSES[method] and name or nil, { ... })
  if method == "event" then
    return events.declare(build, name, "", { external = true })
  elseif method == "mesh" then
    return mesh.declare(build, spare_name(build), "", { shape = "cube" })
  elseif method == "pose" then
    return posed.declare(build, name, "", (...))
  elseif method == "buffer" then
    return handle.buffer {
      id = 0,
      token = build.token,
      desc = { name = name, bytes = 4, count = 1, stride = 4 },
    }
  end
  return if_valid(handle.check_resource, options.to or options.mips) or image(build, name, options)
end

return standin
