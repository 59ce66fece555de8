-- g:compute.
local binds = require "weft.declare.binds"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local pass = require "weft.declare.pass"
local shaders = require "weft.declare.shaders"
local size = require "weft.base.size"

local compute = {}

---@class weft.ComputeOptions: weft.ShaderPass
---@field shader weft.Shader
---@field threads? integer|weft.Size|integer[] default the size of the first image that the shader writes
---@field indirect? weft.Buffer instead of `threads`: three uint32 counts of workgroups
---@field offset? integer of those counts, in bytes
---@field covers? weft.Resource one that it binds, writes all of and does not read, which then needs no clear

local counts = expect.list_of(expect.integer(1))

---@type weft.Check
local function check_threads(value, key, owner)
  local threads = counts(size.is(value) and { value.width, value.height } or value, key, owner)
  if #threads < 1 or #threads > 3 then
    expect.fail(value, key, owner, "a number, a size or { x, y, z }")
  end
  return threads
end

local compute_options = expect.options(pass.keys, shaders.keys, {
  shader = shaders.check,
  threads = check_threads,
  indirect = handle.check_buffer,
  offset = expect.integer(0, math.maxinteger),
  covers = handle.check_resource,
})

---@param desc weft.PassRecord
---@param unit weft.glsl.Unit
---@param owner string
local function check_indirect(desc, unit, owner)
  if desc.indirect and desc.threads then
    diagnostic.raise("bad-value", "%s takes threads or indirect, not both", owner)
  elseif desc.indirect and not unit.has_local_size then
    local message = "%s: indirect counts workgroups, so its shader needs `layout(local_size_x = ...) in;`"
    diagnostic.raise("bad-value", message, owner)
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
  check_indirect(desc, shaders.unit(build, desc, desc.shader, "compute"), owner)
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
