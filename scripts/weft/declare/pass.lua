-- What every pass takes, and the step that hands a pass to libweft.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local events = require "weft.declare.events"
local expect = require "weft.base.expect"
local geometry = require "weft.declare.geometry"
local handle = require "weft.declare.handle"
local lineage = require "weft.declare.lineage"
local params = require "weft.base.params"

local pass = {}

---@class weft.PassInfo
---@field pass string
---@field frame integer the index
---@field gpu_ms number

---@class weft.Pass
---@field channel? "render"|"compute"|"blit"|"download"
---@field device? integer
---@field once? boolean runs on its first frame, and again only when its shader, values or inputs change
---@field always? boolean never culled
---@field wait? weft.Event|weft.Event[]
---@field signal? weft.Event|weft.Event[]
---@field on_complete? fun(info: weft.PassInfo)

---@alias weft.PassMethod "compute"|"render"|"blit"|"load"|"tiles"|weft.TransferMethod
---@alias weft.TransferMethod "upload"|"download"|"download_mips"|"encode"

---A pass as the library holds it: its checked options, completed with what weft.core reads. The module that
---declares it fills it in, and `pass.add` gives it the first five fields here.
---@class weft.PassRecord: weft.ShaderPass, weft.RasterState
---@field id? integer in libweft. An observer changes it, so hold the record and not the id.
---@field method? weft.PassMethod of the graph in weft.core
---@field origin? weft.Origin
---@field overlay? boolean
---@field notify? boolean its completions are reported
---@field name string
---@field kind? string what plans call it, if not its method
---@field wait? weft.Event[]
---@field signal? weft.Event[]
---@field on_contents? fun(contents: weft.Pixels|string, info: weft.PassInfo)
---@field cost_ms? number
---@field from? weft.Resource
---@field to? weft.Resource
---@field file? string
---@field reading? weft.Reading of an input's upload, as are the next two
---@field whole? boolean
---@field shares? weft.PassRecord
---@field entry? string of a load, as are the next two
---@field stride? integer
---@field priority? string
---@field offset? integer in a load's file, or in `indirect`
---@field filter? string of a blit, as is the next
---@field mips? boolean
---@field atlas? weft.Image of a streamed texture, as are the next two
---@field pages? weft.Buffer
---@field wanted? weft.Buffer
---@field shader? string|weft.Source
---@field program? integer its shader in libweft
---@field binds? weft.Bind[]
---@field threads? integer[] of a compute pass, as are the fields down to `per_pixel`
---@field groups? integer[]
---@field groups_variable? integer
---@field workgroup? integer[]
---@field indirect? weft.Buffer
---@field covered? weft.Resource what it writes all of, and does not read
---@field also_covered? table<weft.Resource, true> so it does with these
---@field covers_images? boolean so it does with its other images
---@field per_pixel? boolean
---@field size? weft.Size of a filter's new image, as is the next
---@field format? string
---@field vertex? string|weft.Source of a render pass, as are the rest
---@field task_shader? weft.Shader
---@field mesh_shader? weft.Shader
---@field fragment? string|weft.Source
---@field color? weft.Image[]
---@field depth? weft.Image
---@field draws? weft.DrawRecord[]
---@field serves? string the name of the script's pass, if this one has its binds and some of its draws
---@field covers? boolean
---@field targets? weft.TargetState[]
---@field clockwise? boolean
---@field depth_read_only? boolean
---@field depth_bias_slope? number
---@field back_stencil? weft.Stencil

---A pass that is known to write an image.
---@class weft.ImagePassRecord: weft.PassRecord
---@field to weft.Image

---@class weft.DrawRecord: weft.Draw
---@field alpha? string[]
---@field variables? table<string, integer> for the numbers that were given as functions
---@field part? weft.DrawnPart if it stands for some of a mesh
---@field binds? weft.Bind[]

---@class weft.Passes
---@field list weft.PassRecord[] in the order declared
---@field handled table<integer, weft.PassRecord> those with a function of the script's to call, by id

-- As WEFT_ANY_DEVICE: what Weft adds around inputs and outputs goes wherever those are needed or made.
local ANY_DEVICE = 0xffffffff

local OWN_MARK = ("@"):byte()

---@type table<string, weft.Check>
pass.keys = {
  channel = expect.one_of(core.names.channel),
  device = expect.integer(1, 1024),
  once = expect.boolean,
  always = expect.boolean,
  wait = events.check_waits,
  signal = events.check_signals,
  on_complete = expect.callback,
}

---@param build weft.Build
---@param list? weft.Event[]
local function own_events(build, list)
  if list then
    for _, event in ipairs(list) do
      handle.check_token(build, event.token, event)
    end
  end
end

---@return weft.Passes
function pass.new()
  return { list = {}, handled = {} }
end

---The frames in flight still call the handlers that they began with, so the records are not changed.
---@param passes weft.Passes
---@param successors table<function, function>
---@return weft.Passes those of a build that has each handler's successor in its place
function pass.with_handlers(passes, successors)
  local handled = {}
  for id, record in pairs(passes.handled) do
    local own = { on_complete = successors[record.on_complete], on_contents = successors[record.on_contents] }
    handled[id] = params.merge(record, own)
  end
  return { list = passes.list, handled = handled }
end

---Hands a complete record to libweft, and gives it its id.
---@param build weft.Build
---@param record weft.PassRecord
function pass.append(build, record)
  local self = build.passes
  record.id = build.journal:add_pass(record)
  if record.on_complete or record.on_contents then
    self.handled[record.id] = record
  end
  self.list[#self.list + 1] = record
end

---Adds a pass at the declaration under way.
---@param build weft.Build
---@param method weft.PassMethod
---@param record weft.PassRecord
---@return weft.PassRecord record
function pass.add(build, method, record)
  if record.wait or record.signal then
    own_events(build, record.wait)
    own_events(build, record.signal)
  end
  record.method = method
  record.origin = build.site.origin
  record.overlay = build.site.overlay
  record.notify = record.notify or (record.on_complete or record.on_contents) ~= nil
  record.device = record.device or record.name:byte() == OWN_MARK and ANY_DEVICE or nil
  if build.inputs.has_geometry then
    geometry.pass_on(lineage.views_of(record))
  end
  pass.append(build, record)
  -- libweft has noted why, but a script's loop would go on filling memory.
  if record.id == 0 then
    diagnostic.raise("limit", "the graph has no room for more than its %d passes", #build.passes.list - 1)
  end
  return record
end

return pass
