-- What fx.shadows draws: mesh draws, with a shader of its own, and passes of the script's, which it repeats
-- with the light in the place of their camera.
local camera = require "weft.media.camera"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local lexer = require "weft.shader.lexer"
local params = require "weft.base.params"

local casters = {}

---@class weft.fx.Casters
---@field draws weft.Draw[]
---@field passes weft.RenderOptions[]

local BIAS = { 1, 1.5 }

-- The keys of a pass or a draw that concern only the picture which it was written for.
local OF_THE_PICTURE = lexer.set_of [[
  color blend blend_constant write_mask alpha_to_coverage depth depth_test depth_write depth_bias stencil cull
  viewport scissor once always signal on_complete
]]

local check_mesh = expect.handle("a mesh from g:mesh", "weft.Mesh")
local check_tables = expect.list_of(expect.table)

---g:render checks the rest of each.
---@type weft.Check
function casters.check(given, key, owner)
  local sorted = { draws = {}, passes = {} }
  for index, entry in ipairs(check_tables(given, key, owner)) do
    local where = ("%s[%d]"):format(key, index)
    if entry.vertex or entry.mesh_shader then
      expect.present(entry, ("%s of %s"):format(where, owner), "draws")
      check_tables(entry.draws, where .. ".draws", owner)
      table.insert(sorted.passes, entry)
    elseif entry.mesh then
      check_mesh(entry.mesh, "the mesh of " .. where, owner)
      table.insert(sorted.draws, entry)
    else
      local message =
        "%s: %s has no mesh, so only its shader can place it; give the options of its g:render instead"
      diagnostic.raise("bad-value", message, owner, where)
    end
  end
  return sorted
end

---@param given table a pass or a draw
---@param change fun(value: any, name: any): any gives what to bind in place of each value
---@return table
local function repeated(given, change)
  local copy = {}
  for key, value in pairs(given) do
    if not OF_THE_PICTURE[key] then
      copy[key] = value
    end
  end
  if type(given.bind) == "table" then
    copy.bind = {}
    for name, value in pairs(given.bind) do
      copy.bind[name] = change(value, name)
    end
  end
  return copy
end

---Whether any draw shows a part whose material cuts holes, which only a fragment shader can leave out.
---@param draws weft.Draw[]
---@return boolean
local function has_holes(draws)
  for _, draw in ipairs(draws) do
    local modes = draw.alpha or "mask"
    local given = type(draw.material) == "table" and draw.material.alpha_mode
    for _, mode in ipairs(type(modes) == "table" and modes or { modes }) do
      if mode == "mask" and (given == "mask" or not given and draw.mesh.masked) then
        return true
      end
    end
  end
  return false
end

---The other names that a draw binds are those of the script's shader.
---@param value any
---@param name any
---@return any
local function if_of_mesh(value, name)
  return tostring(name):find "^weft_" and value or nil
end

---@param g weft.Builder
---@param name string
---@param draws weft.Draw[]
---@param map weft.Image
---@param light weft.fx.Matrix
function casters.draw_meshes(g, name, draws, map, light)
  local plain = {}
  for index, draw in ipairs(draws) do
    plain[index] = repeated(draw, if_of_mesh)
  end
  g:render(name, {
    vertex = "shadow_caster.vert",
    fragment = has_holes(draws) and "shadow_caster.frag" or nil,
    depth = map,
    draws = plain,
    depth_bias = BIAS,
    bind = { light = light },
  })
end

---@param g weft.Builder
---@param draws weft.Draw[]
function casters.warn_of_instances(g, draws)
  for _, draw in ipairs(draws) do
    if type(draw.instances) == "function" or type(draw.instances) == "number" and draw.instances > 1 then
      local message = "fx.shadows puts all the instances of %s in one place, "
        .. "since only their shader knows better; give it the options of their g:render"
      return g:warn("bad-value", message:format(draw.mesh))
    end
  end
end

local SPARE_FORMATS = { float = "r8", uint = "r32ui", int = "r32i" }

---Each output of a fragment shader needs a target, though nothing is written to it.
---@param g weft.Builder
---@param name string
---@param pass weft.RenderOptions
---@param map weft.Image
---@return weft.Image[]?
local function spare_targets(g, name, pass, map)
  local spares = {}
  local check = expect.list_of(expect.handle("an image", "weft.Image"))
  for index, target in ipairs(pass.color and check(pass.color, "color", "fx.shadows") or {}) do
    local format = SPARE_FORMATS[formats.scalar(target.format)]
    spares[index] = g:image(("%s.spare%d"):format(name, index), { size = map.size, format = format })
  end
  return spares[1] and spares or nil
end

---@param g weft.Builder
---@param name string
---@param pass weft.RenderOptions
---@param map weft.Image
---@param light weft.LiveCamera
---@param viewer? weft.LiveCamera the one to replace; default any
function casters.draw_pass(g, name, pass, map, light, viewer)
  local is_lit = false
  local function relit(value)
    local other = camera.counterpart(value, light, viewer)
    is_lit = is_lit or other ~= nil
    return other or value
  end
  local copy = repeated(pass, relit)
  copy.draws = {}
  for index, draw in ipairs(check_tables(pass.draws, "draws", "fx.shadows")) do
    copy.draws[index] = repeated(draw, relit)
  end
  if not is_lit then
    local message = "fx.shadows: a pass in draws must bind the camera, or a matrix of it such as "
      .. "camera.view_projection, so that the light can take its place"
    diagnostic.raise("bad-value", message)
  end
  local color = spare_targets(g, name, pass, map)
  -- The clamp flattens what is nearer the light onto the front of the map.
  local own = { depth = map, depth_bias = BIAS, depth_clamp = true, color = color, write_mask = color and "" }
  g:render(name, params.merge(copy, own))
end

return casters
