-- While a check collects mistakes, a declaration that failed leaves something in its place, so that the
-- rest of the graph is still checked and nothing is reported that only follows from that mistake.
local events = require "weft.declare.events"
local handle = require "weft.declare.handle"
local mesh = require "weft.declare.mesh"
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
---@param pass table
---@param depth integer
local function gather(build, value, pass, depth)
  if type(value) ~= "table" or depth == DEEPEST or handle.kind(value) == "fresh" then
    return
  elseif handle.kind(value) then
    pass.binds[#pass.binds + 1] = value.resource.token == build.token and { name = "", view = value } or nil
  elseif events.is(value) then
    pass.signal[#pass.signal + 1] = value.token == build.token and value or nil
  elseif not getmetatable(value) then
    for key, item in next, value do
      gather(build, key ~= "wait" and item, pass, depth + 1)
    end
  end
end

---A pass that libweft takes for broken: it may have written and signalled all that `mentioned` holds.
---@param build weft.Build
---@param name? string
---@param mentioned any
function standin.pass(build, name, mentioned)
  build.refusals = (build.refusals or 0) + 1
  build.native:refuse()
  local pass = { name = name or ("@refused" .. build.refusals), binds = {}, signal = {}, always = true }
  pass.origin = build.origin
  gather(build, mentioned, pass, 0)
  build.native:compute(pass)
end

---@param build weft.Build
---@param name string
---@param options table
---@return weft.Image
local function image(build, name, options)
  local desc = { name = name, mips = 1, layers = 1, samples = 1 }
  desc.size = if_valid(size.check, options.size) or resources.default_size(build)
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
    return mesh.declare(build, "@refused" .. build.refusals, "", { shape = "cube" })
  elseif method == "buffer" then
    return handle.buffer { id = 0, token = build.token, desc = { name = name, bytes = 4 } }
  end
  return if_valid(handle.check_resource, options.to or options.mips) or image(build, name, options)
end

return standin
