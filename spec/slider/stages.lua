-- The ways in which a graph may use a parameter. A stage takes an image and a number from 0 to 1, and gives
-- another image. `scene` has what outlasts a build: the folder, a log of the handlers' calls, and a table.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local m = weft.math

local RICH = weft.glsl [[
  struct Light { vec2 at; float power; bool on; };
  uniform sampler2D source;
  uniform Light lights[2];
  uniform mat2 turn;
  uniform int count;
  vec4 shade(vec2 uv) {
    vec4 c = texture(source, uv);
    for (int i = 0; i < 2; i++) c.rg += lights[i].on ? turn * lights[i].at * lights[i].power : vec2(0);
    return c + 0.125 * count;
  }
]]
local DEFINED =
  weft.glsl "uniform sampler2D source; vec4 shade(vec2 uv) { return texture(source, uv) + K / 2; }"
local CONSTANT = weft.glsl [[
  layout(constant_id = 0) const float k = 0.0;
  uniform sampler2D source;
  vec4 shade(vec2 uv) { return texture(source, uv) + k; }
]]
local SUM =
  weft.glsl "uniform sampler2D a, b; vec4 shade(vec2 uv) { return texture(a, uv) + texture(b, uv); }"
local FROM_BUFFER = weft.glsl [[
  readonly buffer Words { float word; } words;
  uniform sampler2D source;
  vec4 shade(vec2 uv) { return texture(source, uv) + words.word; }
]]
local CORNERS = weft.glsl [[
  uniform float reach = 1.0;
  void main() { gl_Position = vec4(4.0 * reach * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1.0, 0, 1); }
]]
local FLAT = weft.glsl "uniform float tint; out vec4 c; void main() { c = vec4(tint); }"
local PLACED =
  weft.glsl "void main() { gl_Position = weft_model * vec4(weft_position, 1); gl_Position.z = 0.5; }"
local PAINTED = weft.glsl [[
  out vec4 c;
  void main() { c = weft_material(vec2(0)).base_color + weft_material(vec2(0)).roughness; }
]]

local function add(g, image, amount, more)
  more = more or {}
  more.shader, more.bind = kit.add, { source = image, amount = amount }
  return g:filter("add", more)
end

local function sum(g, a, b)
  return g:filter("sum", { shader = SUM, bind = { a = a, b = b } })
end

-- 0, 1 or 2, so that some changes of the number leave it as it was.
local function third(x)
  return math.min(math.floor(3 * x), 2)
end

local function draw_mesh(g, image, draws)
  local target = g:image "drawn"
  g:render("draw", { vertex = PLACED, fragment = PAINTED, color = target, draws = draws })
  return sum(g, image, target)
end

-- These change nothing but what is bound.
local values = {}

function values.number(g, image, x)
  return add(g, image, math.sin(x) ^ 2)
end

function values.closure(g, image, x)
  return add(g, image, function(frame)
    return x + frame.index % 2
  end)
end

function values.structs(g, image, x)
  local function power()
    return x
  end
  local lights =
    { { at = { x, 1 }, power = power, on = x > 0.5 }, { at = { 1, -x }, power = power, on = true } }
  local bind = { source = image, lights = lights, turn = { { 1, x }, { 0, 1 } }, count = third(x) }
  return g:filter("rich", { shader = RICH, bind = bind })
end

function values.reused_table(g, image, x, scene)
  local options = scene.kept
  options.shader = kit.add
  options.bind = options.bind or {}
  for index = 1, 3 do
    options.bind.source, options.bind.amount = image, x / index
    image = g:filter("add" .. index, options)
  end
  return image
end

function values.once(g, image, x)
  return sum(
    g,
    image,
    g:filter("baked", { shader = kit.solid, bind = { value = { x, 0, 1, x } }, once = true })
  )
end

function values.given_target(g, image, x)
  local target = g:image("levels", { mips = 2 })
  assert(add(g, image, x, { to = target:mip(0) }).mips == 1)
  assert(g:blit("mips", { mips = target }) == target)
  return sum(g, image, target:mip(1):sampled { filter = "nearest" })
end

function values.written_still(g, image, x, scene)
  local still = g:input(scene.unique(), { file = scene.picture })
  local view = still:sampled { wrap = "repeat" }
  g:filter("over", { shader = kit.solid, bind = { value = { x, x, 0, 0 } }, to = still, blend = "add" })
  return sum(g, image, view)
end

function values.handlers(g, image, x, scene)
  local function note(what)
    return function()
      table.insert(scene.log, what .. x)
    end
  end
  local done = g:event "done"
  image = add(g, image, 0, { on_complete = note "pass ", signal = done })
  g:readback("read", image, note "contents ", { on_complete = note "readback ", wait = done })
  return image
end

function values.draws(g, image, x)
  local target = g:image "drawn"
  local draws = { { vertices = 3 }, { vertices = 3, bind = { reach = x, tint = 1 - x } } }
  g:render("draw", { vertex = CORNERS, fragment = FLAT, color = target, draws = draws, bind = { tint = x } })
  return sum(g, image, target)
end

function values.mesh(g, image, x, scene)
  local cube = g:mesh(scene.unique(), { shape = "cube" })
  cube.bounds.max[1] = cube.bounds.max[1] * x
  return draw_mesh(g, image, {
    { mesh = cube, alpha = "blend", transform = m.scale(x) },
    { mesh = cube, transform = m.translate { cube.bounds.max[1], 0, 0 }, material = { base_color = x } },
    { mesh = cube, transform = m.scale(x), bind = { weft_model = m.translate { -1, x, 0 } } },
  })
end

function values.animated_mesh(g, image, x, scene)
  return draw_mesh(g, image, {
    mesh = g:mesh(scene.unique(), { shape = "cube" }),
    transform = function()
      return m.scale(1 + x)
    end,
    material = {
      roughness = function()
        return x
      end,
    },
  })
end

function values.effect(g, image, x)
  return fx.tonemap(g, image, { exposure = x })
end

function values.memo_by_handle(g, image, x, scene)
  scene.memo[image] = scene.memo[image] or add(g, image, x)
  return scene.memo[image]
end

-- These may change the graph itself.
local shapes = {}

function shapes.length(g, image, x)
  for index = 1, third(x) do
    image = g:filter("add" .. index, { shader = kit.add, bind = { source = image, amount = x } })
  end
  return image
end

function shapes.size(g, image, x)
  return sum(
    g,
    image,
    g:filter("small", { shader = kit.copy, bind = { source = image }, size = g.size / (1 + third(x)) })
  )
end

function shapes.wiring(g, image, x)
  local other = add(g, image, 1)
  return sum(g, other, x > 0.5 and image or other)
end

function shapes.sampler(g, image, x)
  local source = image:sampled { filter = x > 0.5 and "linear" or "nearest" }
  return sum(g, image, g:filter("big", { shader = kit.copy, bind = { source = source }, size = { 13, 7 } }))
end

function shapes.define(g, image, x)
  return g:filter(
    "defined",
    { shader = DEFINED, bind = { source = image }, defines = { K = x > 0.5 and 1 or 1.0 } }
  )
end

function shapes.constant(g, image, x)
  return g:filter("constant", { shader = CONSTANT, bind = { source = image, k = third(x) } })
end

function shapes.specialized(g, image, x)
  return add(g, image, third(x), { specialize = "amount" })
end

function shapes.contents(g, image, x)
  local words = g:buffer("words", { data = string.pack("f", third(x)) })
  image = g:filter("read", { shader = FROM_BUFFER, bind = { source = image, words = words } })
  return sum(g, image, g:image("cleared", { clear = x }))
end

function shapes.number_or_closure(g, image, x)
  return add(g, image, x > 0.5 and x or function()
    return -x
  end)
end

function shapes.shared_closure(g, image, x, scene)
  local function counter(amount)
    return function()
      table.insert(scene.log, "called")
      return amount
    end
  end
  local first = counter(x)
  return g:group("second", function()
    return add(
      g,
      g:group("first", function()
        return add(g, image, first)
      end),
      x > 0.5 and first or counter(1)
    )
  end)
end

function shapes.inherited_options(g, image, x)
  local defaults = { shader = kit.add, bind = { source = image, amount = x } }
  return g:filter("add", setmetatable({}, { __index = defaults }))
end

function shapes.other_mesh(g, image, x, scene)
  return draw_mesh(g, image, { mesh = g:mesh(scene.unique(), { shape = x > 0.5 and "cube" or "sphere" }) })
end

function shapes.written_shader(g, image, x, scene)
  local text = "uniform sampler2D source; vec4 shade(vec2 uv) { return texture(source, uv) + %d.0; }"
  local path = scene.folder:write(scene.unique() .. ".glsl", text:format(third(x)))
  return g:filter("written", { shader = path, bind = { source = image } })
end

function shapes.failure(g, image, x)
  local ok, result = pcall(add, g, image, x, { reach = x > 0.5 and 0 or -1 })
  return ok and result or image
end

function shapes.warning(g, image, x)
  g:warn("unused", "it is " .. third(x))
  return image
end

return { values = values, shapes = shapes }
