-- What all the people share: a figure turned on a lathe, one unit tall, and the outfits that it may wear.
local figure = {}

local SIDES, OUTFITS = 8, 64

-- Height and radius, from the feet up. No radius may be over RADIUS, in people.glsl.
local PROFILE = {
  { 0, 0.07 },
  { 0.42, 0.125 },
  { 0.68, 0.135 },
  { 0.75, 0.09 },
  { 0.78, 0.04 },
  { 0.83, 0.088 },
  { 0.91, 0.098 },
  { 0.975, 0.066 },
  { 1, 0 },
}

local corners, indices = {}, {}
for ring, point in ipairs(PROFILE) do
  local below, above = PROFILE[ring - 1] or point, PROFILE[ring + 1] or point
  local out, up = above[1] - below[1], below[2] - above[2]
  for side = 0, SIDES do
    local x, z = -math.sin(2 * math.pi * side / SIDES), -math.cos(2 * math.pi * side / SIDES)
    corners[#corners + 1] = {
      position = { x * point[2], point[1], z * point[2] },
      around = side / SIDES,
      normal = { x * out, up, z * out },
    }
    if ring > 1 and side > 0 then
      local here, under = #corners - 1, #corners - 2 - SIDES
      for _, index in ipairs { under - 1, under, here, under - 1, here, here - 1 } do
        indices[#indices + 1] = { index = index }
      end
    end
  end
end

function figure.mesh(g)
  return g:buffer("corners", { struct = "vec3 position; float around; vec3 normal;", data = corners }),
    g:buffer("indices", { struct = "uint index;", data = indices })
end

-- One layer for each outfit.
function figure.outfits(g)
  local outfits =
    g:image("outfits", { size = { 128, 128 }, format = "rgba16f", layers = OUTFITS, mips = "all" })
  g:compute("dress", { shader = "outfit.comp", once = true, bind = { outfits = outfits:mip(0) } })
  g:blit("shrink", { mips = outfits, once = true })
  return outfits
end

return figure
