-- g:load: bytes of a file or a pack, or what a run's queues have loaded.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local handle = require "weft.declare.handle"
local input = require "weft.declare.input"
local pass = require "weft.declare.pass"
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local sources = require "weft.base.sources"
local timeline = require "weft.declare.timeline"

---@class weft.LoadOptions: weft.Pass
---@field to weft.Resource
---@field file? string with none, the pass takes what requests to run:queue have loaded for it
---@field entry? string of that pack
---@field offset? integer
---@field stride? integer each frame loads from this much further on
---@field priority? "high"|"normal"|"low"

local load_options = expect.options(pass.keys, {
  to = handle.check_resource,
  file = expect.path,
  entry = expect.path,
  offset = expect.integer(0, math.maxinteger),
  stride = expect.integer(1, math.maxinteger),
  priority = expect.one_of(core.names.priority),
})

---@param build weft.Build
---@param desc weft.PassRecord
---@param owner string
local function check_file(build, desc, owner)
  sources.note(desc.file)
  input.note_file(build, desc.file)
  local source <close>, length = core.source(desc.file, desc.entry)
  if not source then
    diagnostic.raise(length.code, "%s: %s", owner, length.message)
  end
  local to = desc.to --[[@as weft.Resource]]
  local bytes = to.bytes or formats.bytes(to.format, to.size.width, to.size.height) * (to.slices or to.layers)
  local spare = length - (desc.offset or 0) - bytes
  if spare < 0 then
    local message = '%s: %s takes %d bytes from offset %d, but "%s" has %d'
    diagnostic.raise("bad-file", message, owner, to, bytes, desc.offset or 0, desc.entry or desc.file, length)
  end
  if desc.stride then
    timeline.offer_range(build, { first = 0, last = spare // desc.stride })
  end
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.LoadOptions
---@return weft.Resource
return function(build, name, owner, options)
  local desc = load_options(options, owner)
  expect.present(desc, owner, "to")
  if desc.entry or desc.offset or desc.stride or desc.priority then
    expect.present(desc, owner, "file")
  end
  desc.name = name
  desc.file = desc.file and paths.beside(desc.file, build.site.origin.file)
  if desc.file then
    check_file(build, desc, owner)
  end
  resources.will_write(build, desc.to, desc.once)
  pass.add(build, "load", desc)
  return desc.to
end
