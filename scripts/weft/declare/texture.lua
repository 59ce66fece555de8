-- g:texture: a streamed texture, as an atlas, a page table, and the passes that keep them filled.
--
-- Paced, passes note the pages that they want, and a later frame has them. Offline, each pass that samples it
-- first runs into scratch targets only to note them, and the frame waits for those pages. A page is what the
-- manual and libweft's public names call a tile of a texture.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local input = require "weft.declare.input"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local resources = require "weft.declare.resources"
local shaders = require "weft.declare.shaders"
local size = require "weft.base.size"
local sources = require "weft.base.sources"
local suggest = require "weft.base.suggest"

local texture = {}

---@class weft.TextureOptions
---@field file? string a pack from `weft pack texture`
---@field budget? integer bytes of GPU memory; default 64 MB
---@field wrap? string|string[] "clamp", "repeat" or "mirror": one for both axes, or one for each
---@field tint? boolean shows in magenta where a coarser mip stands in
---@field optional? boolean with no file, `g:texture` returns nil

---@class weft.Texture
---@field name string
---@field size weft.Size
---@field mips integer
---@field sampled fun(self: weft.Texture, sampler: { wrap: string|string[] }): weft.Texture
---@field file string for the library alone, as are the rest
---@field info weft.core.TextureInfo
---@field wrap string[] for each axis
---@field tint boolean
---@field atlas weft.Image
---@field pages weft.Buffer
---@field wanted weft.Buffer
local Texture = { __name = "weft.Texture", __index = {} }

---@class weft.Textures
---@field any boolean whether the build has one, without which no `bind` need be searched

---@return weft.Textures
function texture.new()
  return { any = false }
end

local LEAST_PLACES = 24
local LONGEST_SIDE = 16384
local MOST_MIPS = 18

local probe = sources.cached(function(path)
  local info, problem = core.probe_texture(path)
  return { info = info, problem = problem }
end)

local one_wrap = expect.one_of { "clamp", "repeat", "mirror" }

---@type weft.Check
local function check_wrap(value, key, owner)
  if type(value) ~= "table" then
    return { one_wrap(value, key, owner), value }
  elseif not expect.is_list(value) or #value ~= 2 then
    expect.fail(value, key, owner, 'a word, or a list of one for each axis, such as { "repeat", "clamp" }')
  end
  return expect.list_of(one_wrap)(value, key, owner)
end

local sampled_options = expect.options { wrap = check_wrap }

Texture.__index.sampled = core.anchor(function(self, given)
  expect.receiver(self, Texture, "texture:sampled")
  return setmetatable(params.merge(self, sampled_options(given, "texture:sampled")), Texture)
end)

local texture_options = expect.options {
  file = expect.path,
  wrap = check_wrap,
  budget = expect.integer(1, 1 << 40),
  tint = expect.boolean,
  optional = expect.boolean,
}

---@param build weft.Build
---@param self weft.Texture
---@param name string
---@return weft.Buffer
local function add_wanted(build, self, name)
  return resources.buffer(
    build,
    "@wanted:" .. name,
    "texture",
    { bytes = (self.info.tiles + 31) // 32 * 4, clear = 0 }
  )
end

---@param build weft.Build
---@param self weft.Texture
---@param name string
---@param wanted weft.Buffer
local function add_paging(build, self, name, wanted)
  pass.add(
    build,
    "tiles",
    { name = "@tiles:" .. name, file = self.file, atlas = self.atlas, pages = self.pages, wanted = wanted }
  )
end

---The grid that uses most of the budget, beside the tables: four bytes and a few bits a page.
---@param info weft.core.TextureInfo
---@param budget integer
---@param owner string
---@return weft.Size
local function atlas_size(info, budget, owner)
  local tables = info.tiles * 9 // 2
  local places = math.min((budget - tables) // info.tile_bytes, info.tiles * 5 // 4 + LEAST_PLACES)
  local best = { 0, 0 }
  if places < LEAST_PLACES then
    expect.fail(
      budget,
      "budget",
      owner,
      ("at least %d bytes"):format(tables + LEAST_PLACES * info.tile_bytes)
    )
  end
  for columns = 1, LONGEST_SIDE // info.tile_width do
    local rows = math.min(places // columns, LONGEST_SIDE // info.tile_height)
    best = columns * rows > best[1] * best[2] and rows <= 4 * columns and { columns, rows } or best
  end
  return size.new(best[1] * info.tile_width, best[2] * info.tile_height)
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options? weft.TextureOptions
---@return weft.Texture?
function texture.declare(build, name, owner, options)
  local desc = texture_options(options, owner)
  local path = input.source(build, name, owner, desc)
  if not path then
    return nil
  end
  local probed = probe(expect.path(path, "its file", owner))
  local info = diagnostic.check_for(owner, probed.info, probed.problem)
  local self = {
    name = name,
    size = size.new(info.width, info.height),
    mips = info.own_mips or info.mips,
    file = path,
    info = info,
    wrap = desc.wrap or { "clamp", "clamp" },
    tint = desc.tint or false,
  }
  self.atlas = resources.add_image(build, {
    name = "@atlas:" .. name,
    size = atlas_size(info, desc.budget or 64000000, owner),
    format = info.format,
  })
  self.pages = resources.buffer(build, "@pages:" .. name, owner, { bytes = info.tiles * 4 })
  self.wanted = add_wanted(build, self, name)
  build.textures.any = true
  if build.settings.refresh then
    add_paging(build, self, name, self.wanted.previous)
  end
  return setmetatable(self, Texture)
end

---How many pages lie along one side of a mip.
---@param info weft.core.TextureInfo
---@param mip integer
---@param side integer of mip 0
---@param tile integer
---@return integer
local function pages_along(info, mip, side, tile)
  local last = info.own_mips and math.max((side >> mip) - 1, 0) or (side - 1) >> mip
  return last // tile + 1
end

---Pages are numbered through all the mips. This is the number of each mip's first.
---@param info weft.core.TextureInfo
---@return integer[]
local function first_pages(info)
  local firsts = { 0 }
  for mip = 0, MOST_MIPS - 2 do
    local columns = pages_along(info, mip, info.width, info.tile_width)
    firsts[mip + 2] = firsts[mip + 1] + columns * pages_along(info, mip, info.height, info.tile_height)
  end
  return firsts
end

---@param self weft.Texture
---@param wrap string
---@return integer[] 1 for each axis that has it
local function axes_with(self, wrap)
  return { self.wrap[1] == wrap and 1 or 0, self.wrap[2] == wrap and 1 or 0 }
end

---Gives `bind` what STREAMED(key) declares.
---@param bind table
---@param key string
---@param self weft.Texture
---@param wanted? weft.Buffer with none, it notes nothing
local function spell_out(bind, key, self, wanted)
  local info = self.info
  bind[key] = nil
  bind[key .. "_firsts"] = first_pages(info)
  bind[key .. "_atlas"] = self.atlas
  bind[key .. "_pages"] = self.pages
  bind[key .. "_wanted"] = wanted or self.wanted
  bind[key .. "_about"] = {
    size = self.size,
    tile_bits = { math.log(info.tile_width, 2), math.log(info.tile_height, 2) },
    repeats = axes_with(self, "repeat"),
    mirrors = axes_with(self, "mirror"),
    mips = self.mips,
    stored_mips = info.mips,
    rounds_down = info.own_mips ~= nil,
    columns = self.atlas.size.width // info.tile_width,
    record = wanted ~= nil,
    tint = self.tint,
  }
end

---@param build weft.Build
---@param view any
---@param name string
---@return any
local function scratch(build, view, name)
  if handle.kind(view) == "buffer" then
    return resources.buffer(build, name, "texture", { bytes = view.bytes })
  elseif handle.kind(view) ~= "image" then
    return view
  end
  return resources.add_image(build, {
    name = name,
    size = view.size,
    format = view.format,
    layers = view.layers,
    slices = view.slices,
    samples = view.samples,
    clear = view.resource.desc.clear or { 0 },
  })
end

---The options of a pass, with everything that it writes replaced.
---@param build weft.Build
---@param name string the probe's
---@param owner string
---@param options table
---@return table
local function probing(build, name, owner, options)
  local own =
    params.merge(options, { bind = params.merge(options.bind), to = scratch(build, options.to, name) })
  own.signal, own.on_complete, own.always, own.once = nil, nil, nil, nil
  own.depth = options.depth_write ~= false and scratch(build, own.depth, name .. ":depth") or own.depth
  for index, target in ipairs(handle.kind(options.color) and { options.color } or options.color or {}) do
    own.color = index == 1 and {} or own.color
    own.color[index] = scratch(build, target, name .. ":" .. index)
  end
  for _, key in ipairs { "shader", "vertex", "task_shader", "mesh_shader", "fragment" } do
    local unit = own[key] and shaders.unchecked_unit(build, own, key, owner)
    for _, declared in ipairs(unit and unit.declarations or {}) do
      local texture_key = declared.name:match "^(.*)_[Ww]anted$"
      local is_textures = getmetatable(options.bind[texture_key]) == Texture
      if declared.access == "both" and not is_textures then
        local message =
          '%s samples a streamed texture, so offline it runs twice, and "%s" must be readonly or writeonly'
        diagnostic.raise("unsupported", message, owner, declared.name)
      elseif declared.access == "write" then
        own.bind[declared.name] = scratch(build, own.bind[declared.name], name .. ":" .. declared.name)
      end
    end
  end
  return own
end

---The name of the pass that runs first, offline, to note the pages that one wants.
---@param name string
---@return string
function texture.probe_name(name)
  return "@probe:" .. name
end

---Lets the passes of a declaration bind textures.
---@param declare function
---@return function
function texture.sampling(declare)
  return function(build, name, owner, options)
    if not (build.textures.any and type(options) == "table" and type(options.bind) == "table") then
      return declare(build, name, owner, options)
    end
    local given = options.bind
    local keys = {}
    for _, key in ipairs(suggest.keys(given)) do
      keys[#keys + 1] = getmetatable(given[key]) == Texture and key or nil
    end
    if not keys[1] then
      return declare(build, name, owner, options)
    end
    local bind = params.merge(given)
    local notes = {}
    local first = not build.settings.refresh and probing(build, texture.probe_name(name), owner, options)
    for _, key in ipairs(keys) do
      local self = given[key]
      spell_out(bind, key, self, not first and self.wanted or nil)
      if first then
        notes[self.name] = notes[self.name] or add_wanted(build, self, name .. ":" .. key)
        spell_out(first.bind, key, self, notes[self.name])
      end
    end
    if first then
      declare(build, texture.probe_name(name), owner, first)
    end
    for _, key in ipairs(first and keys or {}) do
      add_paging(build, given[key], name .. ":" .. key, notes[given[key].name])
    end
    return declare(build, name, owner, params.merge(options, { bind = bind }))
  end
end

return texture
