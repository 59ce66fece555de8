-- The `g` of a build function. It finds each call's place, and hands it to a recipient.
local caller = require "weft.base.caller"
local camera = require "weft.declare.camera"
local core = require "weft.core"
local declarations = require "weft.declare.declarations"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local live_camera = require "weft.media.camera"
local mesh = require "weft.declare.mesh"
local posed = require "weft.declare.posed"
local suggest = require "weft.base.suggest"

local builder = {}

---@class weft.Builder
---@field size weft.Size the output size times the thermal scale: the default for images and filters
---@field output_size weft.Size
---@field image fun(g: weft.Builder, name: string, options?: weft.ImageOptions): weft.Image
---@field buffer fun(g: weft.Builder, name: string, options: weft.BufferOptions): weft.Buffer
---@field input fun(g: weft.Builder, name: string, options?: weft.InputOptions): weft.Image
---@field mesh fun(g: weft.Builder, name: string, options?: weft.MeshOptions): weft.Mesh
---@field camera fun(g: weft.Builder, options?: weft.CameraOptions): weft.LiveCamera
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

---By their `g`, for as long as the build function runs.
---@type table<weft.Builder, weft.Recipient>
local recipients = setmetatable({}, { __mode = "k" })

---@type table<table, weft.Builder>
local by_token = setmetatable({}, { __mode = "kv" })

---@param g any
---@param method string
---@return weft.Recipient
local function recipient_of(g, method)
  if not recipients[g] then
    expect.receiver(g, Builder, "g:" .. method)
    diagnostic.raise("bad-value", "this g belongs to a build that has ended; use g only while build runs")
  end
  return recipients[g]
end

for method, declaration in pairs(declarations.named) do
  local condense = declaration.condense
  methods[method] = core.anchor(function(g, name, first, second, third)
    local recipient = recipients[g] or recipient_of(g, method)
    local origin, direct = caller.of_public()
    recipient.site:move_to(origin)
    if condense then
      first = condense(first)
    end
    return (recipient:declare(declaration, name, direct, first, second, third))
  end)
end

methods.group = core.anchor(function(g, name, fn)
  local site = recipient_of(g, "group").site
  name = site.prefix .. declarations.check_name(name, "the name", "g:group")
  expect.callback(fn, "the second argument", ('group "%s"'):format(name))
  return site:in_group(name, fn, g)
end)

methods.camera = core.anchor(function(g, options)
  local recipient = recipient_of(g, "camera")
  local origin, direct = caller.of_public()
  recipient.site:move_to(origin)
  local made, warning = camera.new(recipient.site, recipient.scaling, options)
  recipient:declare(declarations.camera, "camera", direct, live_camera.reverses(made))
  if warning then
    recipient:declare(declarations.warning, "limit", direct, warning)
  end
  return made
end)

local check_code = expect.one_of(core.names.code)

methods.warn = core.anchor(function(g, code, message)
  local recipient = recipient_of(g, "warn")
  local origin, direct = caller.of_public()
  recipient.site:move_to(origin)
  check_code(code, "the code", "g:warn")
  recipient:declare(declarations.warning, code, direct, expect.string(message, "the message", "g:warn"))
end)

---The next two are here because they declare passes, as the methods of `g` do.
---@param receiver table a handle
---@param token table its build's
---@param method string
---@return weft.Recipient
local function recipient_for(receiver, token, method)
  local recipient = recipients[by_token[token]]
  if not recipient then
    local message = "%s belongs to a build that has ended; call :%s only while build runs"
    diagnostic.raise("bad-value", message, receiver, method)
  end
  return recipient
end

handle.image_methods.at = core.anchor(function(image, frames)
  handle.check_receiver(image, "input:at")
  local recipient = recipient_for(image, image.resource.token, "at")
  local origin, direct = caller.of_public()
  recipient.site:move_to(origin)
  return (recipient:declare(declarations.at, image.name, direct, image, frames))
end)

mesh.methods.pose = core.anchor(function(model, options)
  expect.receiver(model, mesh.class, "mesh:pose")
  local recipient = recipient_for(model, model.token, "pose")
  local origin, direct = caller.of_public()
  recipient.site:move_to(origin)
  return posed.complete(
    recipient:declare(declarations.pose, model.name, direct, model, options),
    model,
    options
  )
end)

function Builder.__index(g, key)
  if methods[key] then
    return methods[key]
  elseif key == "size" then
    return recipient_of(g, key).scaling:default_size()
  elseif key == "output_size" then
    return recipient_of(g, key).scaling:output_size()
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
  recipients[g] = nil
end

---A `g` that hands its calls to the recipient until it is closed.
---@param recipient weft.Recipient
---@param token table of its build
---@return weft.Builder
function builder.open(recipient, token)
  local g = setmetatable({}, Builder)
  by_token[token] = g
  recipients[g] = recipient
  return g
end

return builder
