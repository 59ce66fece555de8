-- g:render.
local binds = require "weft.declare.binds"
local depth_direction = require "weft.declare.depth_direction"
local diagnostic = require "weft.base.diagnostic"
local draws = require "weft.declare.draws"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local mesh_draws = require "weft.declare.mesh_draws"
local pass = require "weft.declare.pass"
local raster = require "weft.declare.raster"
local resources = require "weft.declare.resources"
local shaders = require "weft.declare.shaders"
local suggest = require "weft.base.suggest"

local render = {}

---@class weft.RenderOptions: weft.ShaderPass, weft.RasterState
---@field vertex? weft.Shader default one full-screen triangle, which supplies `in vec2 uv`
---@field mesh_shader? weft.Shader instead of `vertex`
---@field task_shader? weft.Shader runs before that
---@field fragment? weft.Shader
---@field color? weft.Image|weft.Image[] matched to the fragment outputs in order of declaration
---@field depth? weft.Image
---@field draws? weft.Draw|weft.Draw[]

local render_options = expect.options(pass.keys, shaders.keys, raster.keys, {
  vertex = shaders.check,
  task_shader = shaders.check,
  mesh_shader = shaders.check,
  fragment = shaders.check,
  color = expect.list_of(handle.check_image),
  depth = handle.check_image,
  draws = draws.check,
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

---@param build weft.Build
---@param desc weft.PassRecord whose draws are plain ones
---@param owner string
---@param meshes? weft.glsl.Meshes
local function add(build, desc, owner, meshes)
  desc.binds = binds.list(build, desc.bind, owner)
  local lists = { desc.binds }
  for index, draw in ipairs(desc.draws) do
    draws.complete(build, draw, owner)
    lists[index + 1] = draw.binds
  end
  local defaults = shaders.attach(build, desc, {
    kind = "render",
    sources = {
      vertex = desc.vertex,
      task = desc.task_shader,
      mesh = desc.mesh_shader,
      fragment = desc.fragment,
    },
    lists = lists,
    meshes = meshes,
  })
  for _, draw in ipairs(desc.draws) do
    add_defaults(draw.binds, defaults or {})
  end
  -- A probe has the binds of the script's pass, but not its fragment shader.
  for _, list in ipairs(meshes and meshes.probe and lists or {}) do
    for _, bind in ipairs(list) do
      binds.make_optional(build, bind)
    end
  end
  pass.add(build, "render", desc)
end

---@param desc weft.PassRecord
---@return boolean
local function draws_a_mesh(desc)
  for _, draw in ipairs(desc.draws) do
    if draw.mesh then
      return true
    end
  end
  return false
end

---@param desc weft.PassRecord
---@param owner string
local function check_stages(desc, owner)
  if desc.vertex and (desc.mesh_shader or desc.task_shader) then
    diagnostic.raise(
      "bad-value",
      "%s takes vertex, or mesh_shader and perhaps task_shader, but not both",
      owner
    )
  elseif desc.task_shader then
    expect.present(desc, owner, "mesh_shader")
  end
  expect.present(desc, owner, (desc.vertex or desc.mesh_shader) and "draws" or "fragment")
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.RenderOptions
function render.declare(build, name, owner, options)
  local desc = render_options(options, owner)
  check_stages(desc, owner)
  desc.name, desc.draws = name, desc.draws or { { vertices = 3 } }
  raster.complete(desc, owner)
  handle.own(build, desc.depth)
  depth_direction.settle(build, desc, owner)
  for _, target in ipairs(desc.color or {}) do
    resources.will_write(build, target, desc.once)
  end
  if not draws_a_mesh(desc) then
    return add(build, desc, owner)
  elseif desc.mesh_shader then
    diagnostic.raise("bad-value", "%s draws a mesh, which needs `vertex`; a mesh_shader makes its own", owner)
  end
  expect.present(desc, owner, "vertex")
  mesh_draws.add(build, desc, owner, function(record, meshes)
    add(build, record, owner, meshes)
  end)
end

return render
