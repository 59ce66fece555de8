-- The `g` of a build function. Every declaration comes through `declaration`, the one place where its
-- mistake can be caught without ending the build.
local blit = require "weft.declare.blit"
local caller = require "weft.base.caller"
local collector = require "weft.base.collector"
local compute = require "weft.declare.compute"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local events = require "weft.declare.events"
local expect = require "weft.base.expect"
local filter = require "weft.declare.filter"
local input = require "weft.declare.input"
local mesh = require "weft.declare.mesh"
local output = require "weft.declare.output"
local render = require "weft.declare.render"
local resources = require "weft.declare.resources"
local standin = require "weft.declare.standin"
local suggest = require "weft.base.suggest"
local texture = require "weft.declare.texture"

local builder = {}

---@class weft.Builder
---@field size weft.Size the output size times the thermal scale: the default for images and filters
---@field output_size weft.Size
---@field image fun(g: weft.Builder, name: string, options?: weft.ImageOptions): weft.Image
---@field buffer fun(g: weft.Builder, name: string, options: weft.BufferOptions): weft.Buffer
---@field input fun(g: weft.Builder, name: string, options?: weft.InputOptions): weft.Image
---@field mesh fun(g: weft.Builder, name: string, options?: weft.MeshOptions): weft.Mesh
---@field texture fun(g: weft.Builder, name: string, options?: weft.TextureOptions): weft.Texture
---@field load fun(g: weft.Builder, name: string, options: weft.LoadOptions): weft.Resource
---@field output fun(g: weft.Builder, name: string, resource: weft.Resource, options?: weft.OutputOptions)
---@field event fun(g: weft.Builder, name: string, keys?: { external?: boolean, shared?: string }): weft.Event
---@field filter fun(g: weft.Builder, name: string, options: weft.FilterOptions): weft.Image
---@field compute fun(g: weft.Builder, name: string, options: weft.ComputeOptions)
---@field render fun(g: weft.Builder, name: string, options: weft.RenderOptions)
---@field blit fun(g: weft.Builder, name: string, options: weft.BlitOptions): weft.Resource
---@field readback fun(g: weft.Builder, name: string, from: weft.Resource, fn: function, options?: weft.Pass)
---@field warn fun(g: weft.Builder, code: string, message: string)
---@field group fun(g: weft.Builder, name: string, fn: fun(g: weft.Builder): ...): ...
local methods = {}

local Builder = { __name = "weft.Builder" }

---Builds by their `g`, for as long as the build function runs.
---@type table<weft.Builder, weft.Build>
local builds = setmetatable({}, { __mode = "k" })

---@param g any
---@param method string
---@return weft.Build
local function build_of(g, method)
  if not builds[g] then
    expect.receiver(g, Builder, "g:" .. method)
    diagnostic.raise("bad-value", "this g belongs to a build that has ended; use g only while build runs")
  end
  return builds[g]
end

-- What Weft adds to a graph is named "@role:name", which no name of the user's can equal.
local check_name = expect.that('a string that is not empty and does not begin with "@"', function(name)
  return type(name) == "string" and name:find "^[^@\0][^\0]*$"
end)

---@param method string
---@param declare fun(build: weft.Build, name: string, owner: string, ...): any
---@param unprefixed? boolean
local function declaration(method, declare, unprefixed)
  local call = "g:" .. method
  methods[method] = core.anchor(function(g, name, ...)
    local build = build_of(g, method)
    check_name(name, "the name", call)
    name = unprefixed and name or build.site.prefix .. name
    build.site:move_to(caller.user(3))
    local seen = build.scaling.witness.seen
    local ok, result = collector.attempt(declare, build, name, method .. ' "' .. name .. '"', ...)
    build.scaling:overlook_reads(seen)
    if not ok then
      return standin.declare(build, method, name, ...)
    end
    return result
  end)
end

declaration("image", resources.image)
declaration("buffer", resources.buffer)
declaration("input", input.declare, true)
declaration("output", output.declare)
declaration("readback", output.readback)
declaration("event", events.declare)
declaration("filter", texture.sampling(filter.declare))
declaration("compute", texture.sampling(compute.declare))
declaration("render", texture.sampling(render.declare))
declaration("blit", blit.declare)
declaration("mesh", mesh.declare, true)
declaration("load", require "weft.declare.load")
declaration("texture", texture.declare, true)

methods.group = core.anchor(function(g, name, fn)
  local site = build_of(g, "group").site
  name = site.prefix .. check_name(name, "the name", "g:group")
  expect.callback(fn, "the second argument", ('group "%s"'):format(name))
  return site:in_group(name, fn, g)
end)

local check_code = expect.one_of(core.names.code)

methods.warn = core.anchor(function(g, code, message)
  local build = build_of(g, "warn")
  build.site:move_to(caller.user(3))
  build:warn(check_code(code, "the code", "g:warn"), "%s", expect.string(message, "the message", "g:warn"))
end)

function Builder.__index(g, key)
  if methods[key] then
    return methods[key]
  elseif key == "size" then
    return build_of(g, key).scaling:default_size()
  elseif key == "output_size" then
    return build_of(g, key).scaling:output_size()
  elseif type(key) == "string" then
    local known = { "size", "output_size", table.unpack(suggest.keys(methods)) }
    diagnostic.raise("script", 'g has no "%s"; %s', key, suggest.remedy(key, known))
  end
end

function Builder.__newindex(_, key)
  diagnostic.raise("script", "g.%s cannot be set; a graph's size belongs in its header", tostring(key))
end

---@return string
function Builder.__tostring()
  return "g"
end

function Builder.__close(g)
  builds[g] = nil
end

---A `g` that declares into this build until it is closed.
---@param build weft.Build
---@return weft.Builder
function builder.open(build)
  local g = setmetatable({}, Builder)
  builds[g] = build
  return g
end

return builder
