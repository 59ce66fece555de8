-- The draws of a render pass.
local binds = require "weft.declare.binds"
local diagnostic = require "weft.base.diagnostic"
local dynamic = require "weft.declare.dynamic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local params = require "weft.base.params"
local parts = require "weft.declare.mesh_draws.parts"
local raster = require "weft.declare.raster"

local draws = {}

---@alias weft.DrawNumber integer|fun(frame: weft.Frame): integer

---@class weft.Draw
---@field vertices? weft.DrawNumber
---@field instances? weft.DrawNumber default 1
---@field indices? weft.Buffer of uint32, which `vertices` and `first` then count
---@field first? weft.DrawNumber vertex
---@field base_vertex? weft.DrawNumber is added to each index
---@field first_instance? weft.DrawNumber
---@field groups? integer|integer[]|function instead of `vertices`, for task and mesh shaders
---@field mesh? weft.Mesh instead of `vertices`
---@field alpha? string|string[] the mesh's parts to draw: "opaque", "mask" or "blend"; default all
---@field transmits? boolean only its parts with transmission, or only those without
---@field animation? string|integer
---@field time? number|fun(frame: weft.Frame): number in that, in seconds
---@field transform? weft.Matrix|function goes before the mesh's own
---@field material? table replaces factors of the mesh's materials
---@field indirect? weft.Buffer records that hold the numbers
---@field offset? integer of the first record, in bytes
---@field stride? integer from one record to the next; default a record's size
---@field count? weft.DrawNumber|weft.Buffer of records; default 1
---@field count_offset? integer of the uint32 in a `count` that is a buffer
---@field max_count? integer for a `count` that varies; default all the records that there are
---@field viewport? number[] in place of the pass's, as is the next
---@field scissor? integer[]
---@field bind? table<string, weft.Value> goes before the pass's own

---The keys whose value may be a function of the frame.
draws.NUMBERS = { "vertices", "instances", "first", "base_vertex", "first_instance", "groups", "count" }

-- The bytes of a mesh shader's.
local LEAST_RECORD = 12

local whole = dynamic.check(expect.integer(0))
local some = expect.integer(1)
local offset = expect.integer(0, math.maxinteger)
local counts = expect.list_of(expect.integer(0))

---@type weft.Check
local function check_groups(value, key, owner)
  local groups = counts(value, key, owner)
  if #groups < 1 or #groups > 3 then
    expect.fail(value, key, owner, "a number, { x, y, z } or a function of the frame")
  end
  -- To libweft, 0 along y or z means the default.
  return (groups[2] == 0 or groups[3] == 0) and { 0 } or groups
end

---@type weft.Check
local function check_count(value, key, owner)
  return (type(value) == "table" and handle.check_buffer or expect.integer(0))(value, key, owner)
end

draws.options = expect.record(params.merge(params.merge(parts.draw_keys, raster.draw_keys), {
  vertices = whole,
  instances = whole,
  indices = handle.check_buffer,
  first = whole,
  base_vertex = dynamic.check(expect.integer(-0x80000000, 0x7fffffff)),
  first_instance = whole,
  groups = dynamic.check(check_groups),
  indirect = handle.check_buffer,
  offset = offset,
  stride = some,
  count = dynamic.check(check_count),
  count_offset = offset,
  max_count = some,
  bind = binds.check,
}))

---@param ... string words with spaces between them
---@return table<string, true>
local function key_set(...)
  local set = {}
  for key in table.concat({ "bind viewport scissor", ... }, " "):gmatch "%S+" do
    set[key] = true
  end
  return set
end

local OF_MESH = "mesh alpha transmits transform material animation time"
local OF_RECORDS = "indirect offset stride count count_offset max_count"

-- The keys that go with each kind of draw.
local KINDS = {
  vertices = key_set "vertices instances indices first base_vertex first_instance",
  groups = key_set "groups",
  indirect = key_set(OF_RECORDS, "indices"),
  mesh = key_set(OF_MESH, "instances first_instance"),
  ["mesh and indirect"] = key_set(OF_MESH, OF_RECORDS),
}

---@param draw weft.DrawRecord
---@return string?
local function kind_of(draw)
  if draw.mesh then
    return draw.indirect and "mesh and indirect" or "mesh"
  end
  return draw.indirect and "indirect" or draw.groups and "groups" or draw.vertices and "vertices" or nil
end

---@param draw weft.DrawRecord
---@param allowed table<string, true>
---@return string? key the first in order of name, so that a message is the same in every run
local function first_stray(draw, allowed)
  local first
  for key in next, draw do
    if not allowed[key] and (not first or key < first) then
      first = key
    end
  end
  return first
end

---Leaves `count` only where it varies, and else makes it the `max_count`.
---@param draw weft.DrawRecord an indirect one
---@param key string
---@param owner string
local function settle_count(draw, key, owner)
  local count = draw.count or 1
  if draw.count_offset and type(count) ~= "table" then
    diagnostic.raise("bad-value", "%s: %s has count_offset, so its count must be a buffer", owner, key)
  elseif type(count) == "number" then
    if draw.max_count then
      local message = "%s: %s has max_count, so its count must be a buffer or a function of the frame"
      diagnostic.raise("bad-value", message, owner, key)
    end
    draw.max_count = count
    draw.count = nil
  end
end

---The elements of a typed buffer are its records, unless they are too short for any, such as single words.
---@param buffer weft.Buffer
---@return integer?
local function stride_of(buffer)
  return (buffer.count or 0) > 1 and buffer.stride >= LEAST_RECORD and buffer.stride or nil
end

---To libweft, 0 records means the default. So this makes it a direct draw of nothing.
---@param draw weft.DrawRecord
local function drop_records(draw)
  for key in (OF_RECORDS .. " indices"):gmatch "%S+" do
    draw[key] = nil
  end
  draw.vertices = not draw.mesh and 0 or nil
  draw.instances = 0
end

---@type weft.Check
local function check_draw(value, key, owner)
  if expect.class_of(value) == "weft.Mesh" then
    expect.fail(value, key, owner, "a draw, such as { mesh = ... }")
  elseif type(value) ~= "table" or value[1] ~= nil then
    expect.fail(value, key, owner, "a draw with named keys, such as { vertices = 3 }")
  end
  local draw = draws.options(value, key, owner)
  local kind = kind_of(draw)
  if not kind then
    diagnostic.raise("bad-value", "%s: %s needs vertices, groups, mesh or indirect", owner, key)
  end
  local stray = first_stray(draw, KINDS[kind])
  if stray then
    diagnostic.raise("bad-value", "%s: %s has %s, so it cannot take %s", owner, key, kind, stray)
  end
  if draw.indirect then
    settle_count(draw, key, owner)
    draw.stride = draw.stride or stride_of(draw.indirect)
  end
  if draw.max_count == 0 then
    drop_records(draw)
  end
  -- To libweft, 0 instances means the default.
  draw.vertices = draw.vertices and draw.instances == 0 and 0 or draw.vertices
  return draw
end

draws.check = expect.list_of(check_draw)

---Makes a plain draw ready for libweft.
---@param build weft.Build
---@param draw weft.DrawRecord
---@param owner string
function draws.complete(build, draw, owner)
  for index = 1, #draws.NUMBERS do
    local key = draws.NUMBERS[index]
    if draw[key] and type(draw[key]) == "function" then
      draw.variables = draw.variables or {}
      draw.variables[key] = dynamic.take(build, draw, key, owner)
    end
  end
  handle.own(build, draw.indirect)
  handle.own(build, draw.indices)
  handle.own(build, draw.count --[[@as weft.Buffer?]])
  draw.binds = binds.list(build, draw.bind, owner)
end

return draws
