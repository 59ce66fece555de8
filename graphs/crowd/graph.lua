-- A hundred thousand people fill a town, and the GPU works out which of them can be seen. The houses are
-- drawn first, and their depth becomes a pyramid. Each person's box is tested against that, those that pass
-- are listed, and one indirect call draws the list. The host never learns how long it is.
--
--     weft run graphs/crowd --out out/crowd.png
--     weft view graphs/crowd --set careless=on
local figure = require "figure"
local fx = require "weft.fx"
local town = require "town"
local weft = require "weft"

local m = weft.math

local GROUP = 128

-- The people are placed once, on the lots that have no house.
local function gather_people(g, count, open_lots)
  local people =
    g:buffer("people", { struct = "vec3 feet; float height; float heading; uint outfit;", count = count })
  g:compute(
    "place",
    { shader = "place.comp", once = true, threads = count, bind = { people = people, lots = open_lots } }
  )
  return people
end

-- A flag for each person: 1 if they may be seen. Without OCCLUSION the shader has no pyramid, so its passes
-- never run.
local function cull(g, p, people, camera, depth)
  local pyramid = fx.pyramid(g, depth, { mode = p.careless and "min" or "max" })
  local seen = g:buffer("seen", { struct = "uint flag;", count = people.count })
  g:compute("cull", {
    shader = "cull.comp",
    groups = math.ceil(people.count / GROUP),
    defines = { GROUP = GROUP, FRUSTUM = p.cull ~= "none", OCCLUSION = p.cull == "occlusion" },
    bind = { people = people, seen = seen, camera = camera, pyramid = pyramid },
    covers = seen,
  })
  return seen
end

-- The running total of the flags gives each person a place in the list. An atomic counter would do that too,
-- but in any order, and where two people have the same depth the order decides who shows.
local function list_seen(g, seen, indices)
  local list = g:buffer("list", { struct = "uint person;", count = seen.count })
  local draw = g:buffer("draw", {
    struct = "uint indices, instances, first; int base_vertex; uint first_instance;",
    data = { indices = indices.count, instances = 0, first = 0, base_vertex = 0, first_instance = 0 },
  })
  g:compute("list", {
    shader = "list.comp",
    threads = seen.count,
    bind = { seen = seen, totals = fx.prefix_sum(g, seen), list = list, draw = draw },
  })
  return list, draw
end

return weft.graph {
  name = "crowd",
  params = {
    count = { default = 100000, min = 1, max = 2000000, integer = true },
    cull = { default = "occlusion", choices = { "none", "frustum", "occlusion" } },
    -- Keeps the nearest depth in the pyramid, not the farthest, so that people vanish beside the houses.
    careless = false,
    speed = { default = 1, min = 0, max = 2000 },
  },
  build = function(g, p)
    local lens = m.perspective(0.75, g.size.width / g.size.height, 0.5, 600)
    local function camera(frame)
      local angle = 0.22 + 0.05 * p.speed * frame.time
      local x, z = math.cos(angle), math.sin(angle)
      return m.multiply(
        lens,
        m.orbit(frame, { 24 * x, 7 + 2 * math.sin(3 * angle - 0.6), 24 * z }, { 0, 1, 0 })
      )
    end

    local color = g:filter("sky", { shader = "sky.glsl" })
    local depth = g:image("depth", { format = "d32f" })
    local lots, open_lots = town.lots(g)
    g:render("houses", {
      vertex = "house.vert",
      fragment = "house.frag",
      bind = { lots = lots, camera = camera },
      color = color,
      depth = depth,
      cull = "back",
      draws = { mesh = g:mesh("box", { shape = "cube" }), instances = lots.count },
    })

    local people = gather_people(g, p.count, open_lots)
    local corners, indices = figure.mesh(g)
    local list, draw = list_seen(g, cull(g, p, people, camera, depth), indices)
    g:render("people", {
      vertex = "person.vert",
      fragment = "person.frag",
      bind = {
        people = people,
        list = list,
        corners = corners,
        outfits = figure.outfits(g),
        lots = lots,
        camera = camera,
      },
      color = color,
      depth = depth,
      cull = "back",
      draws = { indirect = draw, indices = indices },
    })

    g:output("color", fx.fxaa(g, fx.tonemap(g, color)))
    g:output("draw", draw)
  end,
}
