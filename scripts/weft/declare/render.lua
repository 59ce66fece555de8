-- g:render.
local binds = require "weft.declare.binds"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local mesh = require "weft.declare.mesh"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local resources = require "weft.declare.resources"
local shaders = require "weft.declare.shaders"
local suggest = require "weft.base.suggest"

local render = {}

---@class weft.Draw
---@field vertices? integer
---@field instances? integer default 1
---@field indices? weft.Buffer of uint32, which `vertices` and `first` then count
---@field first? integer vertex
---@field mesh? weft.Mesh instead of `vertices`
---@field alpha? string|string[] the mesh's parts to draw: "opaque", "mask" or "blend"; default all
---@field transform? weft.Matrix|function goes before the mesh's own
---@field material? table replaces the mesh's base_color, metallic, roughness or emissive
---@field indirect? weft.Buffer instead: records of vertices, instances, first vertex and first instance
---@field offset? integer of the first record, in bytes
---@field count? integer of records; default 1
---@field bind? table<string, weft.Value> goes before the pass's own

---@class weft.RenderOptions: weft.ShaderPass
---@field vertex? weft.Shader default one full-screen triangle, which supplies `in vec2 uv`
---@field fragment? weft.Shader
---@field color? weft.Image|weft.Image[] matched to the fragment outputs in order of declaration
---@field depth? weft.Image
---@field draws? weft.Draw|weft.Draw[]
---@field topology? "triangles"|"lines"|"points"
---@field cull? "none"|"back"|"front"
---@field blend? "none"|"over"|"add"|"multiply"|"min"|"max"
---@field depth_test? string "less_equal" and its kin
---@field depth_write? boolean
---@field depth_bias? number|number[] a constant, or { constant, slope }
---@field stencil? { test?: string, reference?: integer, pass?: string, fail?: string, depth_fail?: string }

local draw_options = expect.record(params.merge(mesh.draw_keys, {
  vertices = expect.integer(0),
  instances = expect.integer(0),
  indices = handle.check_buffer,
  first = expect.integer(0),
  indirect = handle.check_buffer,
  offset = expect.integer(0, math.maxinteger),
  count = expect.integer(1),
  bind = binds.check,
}))

render.draw_options = draw_options

-- The keys that go with each kind of draw.
local DRAW_KINDS = {
  vertices = { vertices = true, instances = true, indices = true, first = true, bind = true },
  indirect = { indirect = true, offset = true, count = true, bind = true },
  mesh = { mesh = true, instances = true, alpha = true, transform = true, material = true, bind = true },
}

---@type weft.Check
local function check_draw(value, key, owner)
  if type(value) ~= "table" or value[1] ~= nil then
    expect.fail(value, key, owner, "a draw with named keys, such as { vertices = 3 }")
  end
  local draw = draw_options(value, key, owner)
  local kind = draw.mesh and "mesh" or draw.indirect and "indirect" or draw.vertices and "vertices"
  if not kind then
    diagnostic.raise("bad-value", "%s: %s needs vertices, mesh or indirect", owner, key)
  end
  for _, name in ipairs(suggest.keys(draw)) do
    if not DRAW_KINDS[kind][name] then
      diagnostic.raise("bad-value", "%s: %s has %s, so it cannot take %s", owner, key, kind, name)
    end
  end
  -- To libweft, 0 instances means the default.
  draw.vertices = draw.vertices and draw.instances == 0 and 0 or draw.vertices
  return draw
end

local numbers = expect.list_of(expect.number)

---@type weft.Check
local function check_bias(value, key, owner)
  local bias = numbers(value, key, owner)
  if #bias < 1 or #bias > 2 then
    expect.fail(value, key, owner, "a number or { constant, slope }")
  end
  return bias
end

render.check_draws = expect.list_of(check_draw)

local stencil_operation = expect.one_of(core.names.stencil)

local render_options = expect.options(pass.keys, shaders.keys, {
  vertex = shaders.check,
  fragment = shaders.check,
  color = expect.list_of(handle.check_image),
  depth = handle.check_image,
  draws = render.check_draws,
  topology = expect.one_of(core.names.topology),
  cull = expect.one_of(core.names.cull),
  blend = expect.one_of(core.names.blend),
  depth_test = expect.one_of(core.names.compare),
  depth_write = expect.boolean,
  depth_bias = check_bias,
  stencil = expect.record {
    test = expect.one_of(core.names.compare),
    reference = expect.integer(0, 255),
    pass = stencil_operation,
    fail = stencil_operation,
    depth_fail = stencil_operation,
  },
})

---Gives a draw the shader's default for each name that only other draws bind.
---@param list weft.Bind[]
---@param defaults table<string, number[]>
local function add_defaults(list, defaults)
  local bound = {}
  for _, bind in ipairs(list) do
    bound[bind.root] = true
  end
  for _, name in ipairs(suggest.keys(defaults)) do
    if not bound[name] then
      list[#list + 1] = { name = name, root = name, numbers = defaults[name] }
    end
  end
end

---How much of the mesh contract the shaders get.
---@param draws weft.DrawRecord[]
---@param fragment? weft.glsl.Unit
---@return ("geometry"|"material"|"masked")?
local function mesh_features(draws, fragment)
  for _, draw in ipairs(draws) do
    if draw.mesh then
      local reads = fragment and fragment.code:find "weft_material%f[^%w_]"
      return not reads and "geometry" or mesh.any_masked(draws) and "masked" or "material"
    end
  end
end

---@param build weft.Build
---@param desc weft.PassRecord
---@param owner string
local function attach_shader(build, desc, owner)
  local fragment = desc.fragment and shaders.unit(build, desc, desc.fragment, "fragment")
  local meshes = mesh_features(desc.draws, fragment)
  if meshes then
    expect.present(desc, owner, "vertex")
    desc.draws = mesh.expand(build, desc.draws, meshes ~= "geometry", owner)
  end
  desc.binds = binds.list(build, desc.bind, owner)
  local lists = { desc.binds }
  for index, draw in ipairs(desc.draws) do
    handle.own(build, draw.indirect)
    handle.own(build, draw.indices)
    draw.binds = binds.list(build, draw.bind, owner)
    lists[index + 1] = draw.binds
  end
  local defaults = shaders.attach(build, desc, {
    kind = "render",
    sources = { vertex = desc.vertex, fragment = desc.fragment },
    lists = lists,
    meshes = meshes,
  })
  for _, draw in ipairs(desc.draws) do
    add_defaults(draw.binds, defaults or {})
  end
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.RenderOptions
function render.declare(build, name, owner, options)
  local desc = render_options(options, owner)
  expect.present(desc, owner, desc.vertex and "draws" or "fragment")
  desc.name, desc.draws = name, desc.draws or { { vertices = 3 } }
  desc.depth_read_only = desc.depth_write == false
  desc.depth_bias, desc.depth_bias_slope = table.unpack(desc.depth_bias or {})
  desc.stencil = desc.stencil and params.merge({ test = "always" }, desc.stencil)
  handle.own(build, desc.depth)
  for _, target in ipairs(desc.color or {}) do
    resources.will_write(build, target, desc.once)
  end
  attach_shader(build, desc, owner)
  pass.add(build, "render", desc)
end

return render
