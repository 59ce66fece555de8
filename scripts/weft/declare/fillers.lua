-- Images and buffers whose `data` is a function of the frame. Each has an upload that the host fills anew.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local pixels = require "weft.media.pixels"
local typed = require "weft.declare.typed"

local fillers = {}

---@class weft.Filler
---@field fn fun(frame: weft.Frame): any
---@field upload weft.PassRecord
---@field desc weft.ResourceDesc
---@field owner string
---@field to_bytes fun(desc: weft.ResourceDesc, value: any, owner: string): string

---@class weft.Fillers
---@field [integer] weft.Filler

local RESULT = "what its data function returns"

---@param desc weft.ResourceDesc
---@param value any
---@param owner string
---@return string
local function buffer_bytes(desc, value, owner)
  if desc.layout and (type(value) == "string" or type(value) == "table" and not expect.class_of(value)) then
    value = typed.pack(desc, value, owner)
  elseif type(value) ~= "string" then
    expect.fail(value, RESULT, owner, desc.layout and "a list of tables, or bytes" or "a string of bytes")
  end
  if #value > desc.bytes then
    diagnostic.raise(
      "bad-value",
      "%s has %d bytes, but its data function returns %d",
      owner,
      desc.bytes,
      #value
    )
  end
  return value
end

---@param desc weft.ResourceDesc
---@param value any
---@param owner string
---@return string
local function image_bytes(desc, value, owner)
  if pixels.is(value) then
    if value.width ~= desc.width or value.height ~= desc.height then
      diagnostic.raise("bad-value", "%s is %s, but its data function returns %s", owner, desc.size, value)
    end
    value = pixels.plane_as(value, desc.format, owner):bytes()
  elseif type(value) ~= "string" then
    expect.fail(value, RESULT, owner, "a string of bytes, or pixels")
  end
  local bytes = formats.bytes(desc.format, desc.width, desc.height) * (desc.slices or desc.layers)
  if #value ~= bytes then
    diagnostic.raise("bad-value", "%s has %d bytes, but its data function returns %d", owner, bytes, #value)
  end
  return value
end

---Takes the data out of checked options, if it is a function.
---@param desc weft.ResourceDesc
---@param owner string
---@return function?
function fillers.take(desc, owner)
  local fn = desc.data
  if type(fn) ~= "function" then
    return nil
  elseif desc.keep or desc.clear then
    local message = "%s is filled anew in each frame by its data function, so it takes no %s"
    diagnostic.raise("bad-value", message, owner, desc.keep and "keep" or "clear")
  end
  desc.data = nil
  return fn
end

---@generic T: weft.Resource
---@param build weft.Build
---@param resource T just declared
---@param fn? function what `fillers.take` returned
---@param owner string
---@return T resource
function fillers.add(build, resource, fn, owner)
  if fn then
    local desc = (resource --[[@as weft.Resource]]).resource.desc
    -- Lua does not know which passes the plan culls, and libweft takes no bytes for one of those.
    local upload = pass.add(build, "upload", { name = "@data:" .. desc.name, to = resource, always = true })
    local to_bytes = desc.format and image_bytes or buffer_bytes
    table.insert(build.fillers, { fn = fn, upload = upload, desc = desc, owner = owner, to_bytes = to_bytes })
  end
  return resource
end

---@param list weft.Fillers
---@param successors table<function, function>
---@return weft.Fillers those of a build that has each function's successor in its place
function fillers.with_functions(list, successors)
  local revised = {}
  for index, filler in ipairs(list) do
    revised[index] = params.merge(filler, { fn = successors[filler.fn] })
  end
  return revised
end

---What to upload for a value that a filler's function has returned. The rest of a buffer is zeros.
---@param filler weft.Filler
---@param value any
---@return string
function fillers.bytes(filler, value)
  local ok, result = pcall(diagnostic.call, filler.to_bytes, filler.desc, value, filler.owner)
  if not ok then
    -- The user's current line is the one that runs the frame, and not to blame.
    local problem = result --[[@as weft.Diagnostic]]
    diagnostic.raise_at(
      caller.of_function(filler.fn) or filler.upload.origin,
      problem.code,
      "%s",
      problem.message
    )
  end
  return result
end

return fillers
