-- g:camera. It adds nothing to a build until a pass binds it, so each call makes a new one, even in a build
-- that is only compared with the last.
local collector = require "weft.base.collector"
local diagnostic = require "weft.base.diagnostic"
local distant = require "weft.media.distant"
local enclosure = require "weft.media.enclosure"
local expect = require "weft.base.expect"
local live_camera = require "weft.media.camera"
local matrices = require "weft.media.matrices"
local mesh_pose = require "weft.declare.mesh_pose"
local posed = require "weft.declare.posed"
local shot = require "weft.media.shot"
local size = require "weft.base.size"

local camera = {}

---@alias weft.VaryingNumber number|fun(frame: weft.Frame): number
---@alias weft.VaryingList number[]|fun(frame: weft.Frame): number[]

---@class weft.CameraOptions
---@field eye? weft.VaryingList
---@field target? weft.VaryingList
---@field up? weft.VaryingList
---@field view? weft.VaryingList in place of `eye`
---@field fov? weft.VaryingNumber vertical, in radians
---@field width? weft.VaryingNumber this and the next make it orthographic
---@field height? weft.VaryingNumber
---@field aspect? weft.VaryingNumber of what must be seen
---@field near? weft.VaryingNumber
---@field far? weft.VaryingNumber
---@field projection? weft.VaryingList in place of the six above
---@field frame? table what to fit: anything with `bounds`, a mesh draw, or a list of those
---@field size? weft.SizeLike of the picture; default g.size
---@field jitter? boolean
---@field reverse_z? boolean
---@field orbit? boolean false keeps it from following the mouse

local OWNER = "g:camera"

---@param check weft.Check of a list's length
---@return weft.Check
local function finite(check)
  return function(list, key, owner)
    for index = 1, #check(list, key, owner) do
      if math.abs(list[index]) == math.huge or list[index] ~= list[index] then
        expect.fail(list[index], "each number of " .. key, owner, "finite")
      end
    end
    return list
  end
end

local vector, matrix = finite(expect.vector), expect.varying(finite(expect.matrix))
local positive = expect.varying(expect.positive)

---@type weft.Check
local function check_up(up, key, owner)
  vector(up, key, owner)
  if up[1] == 0 and up[2] == 0 and up[3] == 0 then
    expect.fail(0, "the length of " .. key, owner, "above 0")
  end
  return up
end

local check_fov = expect.that("an angle in radians, below pi", function(fov)
  return type(fov) == "number" and fov >= 0 and fov < math.pi
end)

local check_far = expect.that("a number, or math.huge", function(far)
  return type(far) == "number" and far > -math.huge
end)

---@param thing table
---@return any
local function bounds_of(thing)
  if thing.animation and expect.class_of(thing.mesh) == "weft.Mesh" then
    return posed.bounds(thing.mesh.scene, (mesh_pose.animation(thing.mesh, thing.animation, OWNER)))
  end
  return thing.bounds or type(thing.mesh) == "table" and thing.mesh.bounds
end

---@type weft.Check
local function check_box(thing, key, owner)
  local bounds = type(thing) == "table" and bounds_of(thing)
  if type(bounds) ~= "table" then
    expect.fail(thing, key, owner, "a mesh, a draw of one, or a table with bounds")
  end
  return {
    min = vector(bounds.min, "bounds.min of " .. key, owner),
    max = vector(bounds.max, "bounds.max of " .. key, owner),
    transform = thing.transform and matrix(thing.transform, "the transform of " .. key, owner),
  }
end

local check_boxes = expect.list_of(check_box)

---@type weft.Check
local function check_frame(things, key, owner)
  local boxes = check_boxes(things, key, owner)
  if not boxes[1] then
    diagnostic.raise("bad-value", "%s: %s is an empty list, so there is nothing to fit", owner, key)
  end
  return enclosure.new(boxes)
end

local check_keys = expect.options {
  eye = expect.varying(vector),
  target = expect.varying(vector),
  up = expect.varying(check_up),
  view = matrix,
  projection = matrix,
  fov = expect.varying(check_fov),
  width = positive,
  height = positive,
  aspect = positive,
  near = expect.varying(expect.number),
  far = expect.varying(check_far),
  frame = check_frame,
  size = size.check,
  jitter = expect.boolean,
  reverse_z = expect.boolean,
  orbit = expect.boolean,
  -- A model's own camera has these two.
  name = expect.string,
  node = expect.integer(0),
}

-- Each key, and then those that it takes the place of.
local RIVALS = {
  { "view", "eye" },
  { "fov", "width", "height" },
  { "projection", "fov", "width", "height", "aspect", "near", "far", "frame" },
}

---@param options table
---@return boolean
local function varies(options)
  for _, option in pairs(options) do
    if type(option) == "function" then
      return true
    end
  end
  return options.frame ~= nil and options.frame.moves
end

---@param given any
---@return table
local function check_options(given)
  local options = check_keys(given, OWNER)
  for _, keys in ipairs(RIVALS) do
    for index = 2, options[keys[1]] and #keys or 0 do
      if options[keys[index]] then
        diagnostic.raise("bad-value", "%s takes %s or %s, but not both", OWNER, keys[1], keys[index])
      end
    end
  end
  local complaint = not varies(options) and shot.new():compose(options, 1)
  if complaint then
    diagnostic.raise("bad-value", "%s: %s", OWNER, complaint)
  end
  if options.reverse_z == nil and type(options.projection) ~= "function" then
    local lens = shot.new()
    lens:compose({ projection = options.projection }, 1)
    options.reverse_z = lens.far_depth == 0
  end
  return options
end

---The default size is asked for only once the build is over, since an input that comes later may still give
---it.
---@param scaling weft.Scaling
---@param given? weft.Size
---@return fun(): number, integer, integer
local function picture_of(scaling, given)
  local aspect, width, height
  return function()
    if not aspect then
      local seen = scaling.witness.seen
      local extent = given or scaling:default_size()
      -- A scaled size is rounded, and is stretched back to the whole one's shape.
      local whole = size.unscaled(extent) or extent
      aspect, width, height = whole.width / whole.height, extent.width, extent.height
      scaling:overlook_reads(seen)
    end
    return aspect, width, height
  end
end

---How many cameras each line has made, by the site of their build.
---@type table<weft.Site, table<string, integer>>
local counts = setmetatable({}, { __mode = "k" })

---A camera has no name, so it is known by where it is made.
---@param site weft.Site
---@return string
local function key_of(site)
  local place = ("%s:%s:%s"):format(site.prefix, site.origin.file, site.origin.line)
  local made = counts[site] or {}
  counts[site] = made
  made[place] = (made[place] or 0) + 1
  return place .. ":" .. made[place]
end

---@param framed? weft.Enclosure
---@return string?
local function warning_of(framed)
  local complaint = framed
    and not framed.moves
    and distant.complaint(matrices.length(table.unpack(framed.centre)), framed.radius)
  local message = "%s: what it frames %s; draw and frame it with a transform that brings it to the origin"
  return complaint and message:format(OWNER, complaint) or nil
end

---@param site weft.Site
---@param scaling weft.Scaling
---@param given? weft.CameraOptions
---@return weft.LiveCamera
---@return string? warning
function camera.new(site, scaling, given)
  local origin = site.origin
  local ok, options = collector.attempt(check_options, given)
  options = ok and options or {}
  local made = live_camera.new {
    options = options,
    key = key_of(site),
    picture = picture_of(scaling, options.size),
    refuse = function(complaint)
      diagnostic.raise_at(origin, "bad-value", "%s: %s", OWNER, complaint)
    end,
  }
  return made, warning_of(options.frame)
end

return camera
