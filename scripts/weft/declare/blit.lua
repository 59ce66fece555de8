-- g:blit. What Vulkan cannot blit on every device becomes filters.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local inline = require "weft.shader.inline"
local pass = require "weft.declare.pass"
local resources = require "weft.declare.resources"

local blit = {}

---@class weft.BlitOptions: weft.Pass
---@field from? weft.Resource
---@field to? weft.Resource
---@field filter? "linear"|"nearest"
---@field mips? weft.Image instead: fills this image's later mips from its first

local PREFIXES = { float = "", uint = "u", int = "i" }

local COPY = [[
uniform %ssampler%s source;
%svec4 shade(vec2 uv) {
  ivec2 at = ivec2((vec2(weft_pixel) + 0.5) * vec2(textureSize(source%s).xy) / vec2(weft_size));
  %s
}
]]

local AVERAGE = "vec4 c = vec4(0.0); for (int i = 0; i < %d; i++) c += texelFetch(source, at, i) / %d.0;"

---@param from weft.Image
---@return boolean
local function interpolates(from)
  return handle.scalar(from) == "float" and not handle.is_depth(from)
end

---GLSL that declares `c`, the source's value for this pixel.
---@param from weft.Image
---@param smooth boolean
---@return string
local function fetch(from, smooth)
  if from.samples > 1 and interpolates(from) then
    return AVERAGE:format(from.samples, from.samples)
  elseif smooth and interpolates(from) then
    return "vec4 c = texture(source, uv);"
  end
  return PREFIXES[handle.scalar(from)] .. "vec4 c = texelFetch(source, at, 0);"
end

---@param from weft.Image
---@param to weft.Image
---@param smooth boolean
---@return weft.Source
local function copy_shader(from, to, smooth)
  local source, target = handle.scalar(from), handle.scalar(to)
  local value = source == "float" and target ~= "float" and "round(c)" or "c"
  if target == "uint" and source ~= "uint" then
    value = ("max(%s, 0)"):format(value)
  end
  local body = ("%s return %svec4(%s);"):format(fetch(from, smooth), PREFIXES[target], value)
  local shape = from.samples > 1 and "2DMS" or "2D"
  local level = from.samples > 1 and "" or ", 0"
  return inline.generated(COPY:format(PREFIXES[source], shape, PREFIXES[target], level, body))
end

---@param from weft.Image
---@param to weft.Image
---@return boolean
local function needs_shader(from, to)
  if from.format == to.format and from.size == to.size and from.samples == to.samples then
    return false
  elseif from.samples > 1 or to.samples > 1 then
    return not (to.samples == 1 and from.format == to.format and from.size == to.size and interpolates(from))
  end
  local depth = handle.is_depth(from) or handle.is_depth(to)
  local is_no_target = to.format == "r11g11b10f"
    or core.formats[to.format].numeric == "snorm" and not to.slices
  return depth or is_no_target or handle.scalar(from) ~= handle.scalar(to)
end

---The pairs of single mips and layers that a blit copies, in order.
---@param desc weft.ImagePassRecord
---@param owner string
---@return weft.Image[][]
local function steps_of(desc, owner)
  local from = (desc.from or desc.to) --[[@as weft.Image]]
  local to = desc.to
  local steps = {}
  if from.slices or to.slices then
    diagnostic.raise("unsupported", "%s cannot blit %s to %s in a 3D image", owner, from.format, to.format)
  elseif from.layers ~= to.layers then
    local message = "%s: %s has %d layers and %s has %d; choose one with :layer(n)"
    diagnostic.raise("bad-value", message, owner, from, from.layers, to, to.layers)
  end
  for mip = desc.mips and 1 or 0, desc.mips and to.mips - 1 or 0 do
    for layer = 0, to.layers - 1 do
      steps[#steps + 1] = { from:mip(math.max(mip - 1, 0)):layer(layer), to:mip(mip):layer(layer) }
    end
  end
  return steps
end

---Every step waits as the blit would; the last has its name, and signals and reports for it.
---@param build weft.Build
---@param desc weft.ImagePassRecord
---@param owner string
local function as_filters(build, desc, owner)
  local steps = steps_of(desc, owner)
  local can_run = desc.channel == "render" or desc.channel == "compute" and not filter.needs_raster(desc.to)
  for index, step in ipairs(steps) do
    local from = step[1]
    local to = step[2]
    local last = index == #steps
    filter.add(build, {
      name = last and desc.name or ("@step%d:%s"):format(index, desc.name),
      kind = "blit",
      shader = copy_shader(from, to, desc.filter ~= "nearest" and from.size ~= to.size),
      bind = {
        source = from:sampled { filter = interpolates(from) and "linear" or "nearest", wrap = "clamp" },
      },
      to = to,
      channel = can_run and desc.channel or nil,
      once = desc.once,
      always = desc.always or not last and (desc.signal or desc.on_complete) ~= nil,
      wait = desc.wait,
      signal = last and desc.signal or nil,
      on_complete = last and desc.on_complete or nil,
    }, owner)
  end
end

---Adds a blit from checked options. With `mips = true` it fills the mips of `to`.
---@param build weft.Build
---@param desc weft.PassRecord
---@param owner string
---@return weft.Resource
function blit.add(build, desc, owner)
  ---@cast desc weft.ImagePassRecord
  local from = desc.from --[[@as weft.Image]]
  local to = desc.to
  if desc.mips then
    from = to.mips > 1 and to:mip(1) or to
  end
  local images = handle.kind(from) == "image" and handle.kind(to) == "image"
  if images and needs_shader(from, to) then
    as_filters(build, desc, owner)
  else
    desc.filter = images and not interpolates(from) and "nearest" or desc.filter
    pass.add(build, "blit", desc)
  end
  return to
end

local blit_options = expect.options(pass.keys, {
  from = handle.check_resource,
  to = handle.check_resource,
  filter = expect.one_of(core.names.filter),
  mips = handle.check_image,
})

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.BlitOptions
---@return weft.Resource
function blit.declare(build, name, owner, options)
  local desc = blit_options(options, owner)
  if not desc.mips then
    expect.present(desc, owner, "from", "to")
  elseif desc.from or desc.to then
    diagnostic.raise("bad-value", "%s takes mips, or from and to, not both", owner)
  end
  local to = desc.to or options.mips --[[@as weft.Resource]]
  handle.own(build, desc.from)
  resources.will_write(build, to, desc.once)
  desc.name = name
  desc.to = to
  desc.mips = desc.mips ~= nil
  return blit.add(build, desc, owner)
end

return blit
