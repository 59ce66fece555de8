-- g:compute.
local binds = require "weft.declare.binds"
local diagnostic = require "weft.base.diagnostic"
local dynamic = require "weft.declare.dynamic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local pass = require "weft.declare.pass"
local shaders = require "weft.declare.shaders"
local size = require "weft.base.size"

local compute = {}

---@class weft.ComputeOptions: weft.ShaderPass
---@field shader weft.Shader
---@field threads? integer|weft.Size|integer[] default the size of the first image that the shader writes
---@field groups? integer|weft.Size|integer[]|function workgroups, instead of `threads`
---@field indirect? weft.Buffer instead of `threads`: three uint32 counts of workgroups
---@field offset? integer of those counts, in bytes
---@field subgroup_size? integer the threads that each subgroup must have; default the driver's choice
---@field covers? weft.Resource one that it binds, writes all of and does not read, which then needs no clear

local counts = expect.list_of(expect.integer(1))

---@type weft.Check
local function check_extent(value, key, owner)
  local extent = counts(size.is(value) and { value.width, value.height } or value, key, owner)
  if #extent < 1 or #extent > 3 then
    expect.fail(value, key, owner, "a number, a size or { x, y, z }")
  end
  return extent
end

local compute_options = expect.options(pass.keys, shaders.keys, {
  shader = shaders.check,
  threads = check_extent,
  groups = dynamic.check(check_extent),
  indirect = handle.check_buffer,
  offset = expect.integer(0, math.maxinteger),
  subgroup_size = expect.integer(1, 128),
  covers = handle.check_resource,
})

---@param desc weft.PassRecord
---@param unit weft.glsl.Unit
---@param owner string
local function check_dispatch(desc, unit, owner)
  local counter = desc.groups and "groups" or desc.indirect and "indirect"
  if counter and desc.threads or desc.groups and desc.indirect then
    diagnostic.raise("bad-value", "%s takes only one of threads, groups and indirect", owner)
  elseif counter and not unit.has_local_size then
    local message = "%s: %s counts workgroups, so its shader needs %s"
    local wanted = unit.hlsl and "[numthreads(x, y, z)] before its function"
      or "`layout(local_size_x = ...) in;`"
    diagnostic.raise("bad-value", message, owner, counter, wanted)
  elseif desc.offset and not desc.indirect then
    diagnostic.raise("bad-value", "%s: offset is a place in the indirect buffer, and there is none", owner)
  end
end

---@param desc weft.PassRecord
---@param owner string
local function mark_covered(desc, owner)
  local is_bound = false
  for _, bind in ipairs(desc.binds) do
    bind.covers = bind.view == desc.covered
      or desc.also_covered and desc.also_covered[bind.view]
      or desc.covers_images and handle.kind(bind.view) == "image"
      or false
    is_bound = is_bound or bind.view == desc.covered
  end
  if not is_bound then
    diagnostic.raise("bad-value", "%s covers %s, so bind must have that same handle", owner, desc.covered)
  end
end

---Adds a pass from checked options. `covered` is a resource that it writes all of, and does not read.
---@param build weft.Build
---@param desc weft.PassRecord
---@param owner string
function compute.add(build, desc, owner)
  check_dispatch(desc, shaders.unit(build, desc, desc.shader, "compute"), owner)
  desc.groups_variable = dynamic.take(build, desc, "groups", owner)
  desc.binds = binds.list(build, desc.bind, owner)
  if desc.covered then
    mark_covered(desc, owner)
  end
  shaders.attach(
    build,
    desc,
    { kind = "compute", sources = { compute = desc.shader }, lists = { desc.binds } }
  )
  pass.add(build, "compute", desc)
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.ComputeOptions
function compute.declare(build, name, owner, options)
  local desc = compute_options(options, owner)
  expect.present(desc, owner, "shader")
  handle.own(build, desc.indirect)
  desc.name = name
  desc.covered = options.covers
  desc.covers = nil
  compute.add(build, desc, owner)
end

return compute
