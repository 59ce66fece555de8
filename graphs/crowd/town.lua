-- A town of square lots. Every third row and column is a street, and the middle is a square.
local town = {}

-- As in town.glsl.
local SIDE, LOT_METRES = 45, 8
local SQUARE_REACH = 3

local PAINTS = {
  { 0.85, 0.62, 0.32 },
  { 0.80, 0.36, 0.24 },
  { 0.88, 0.80, 0.66 },
  { 0.42, 0.58, 0.62 },
  { 0.86, 0.55, 0.46 },
  { 0.62, 0.66, 0.44 },
}

local LOT = "vec3 paint; float height; vec2 centre;"

local all, open = {}, {}
for index = 0, SIDE * SIDE - 1 do
  local x, z = index % SIDE - SIDE // 2, index // SIDE - SIDE // 2
  local dice = (index * index * 2654435761 >> 12) % 600
  local is_open = x % 3 == 0 or z % 3 == 0 or math.max(math.abs(x), math.abs(z)) <= SQUARE_REACH
  local lot = {
    paint = PAINTS[1 + dice // 100],
    height = is_open and 0 or 3 * (2 + dice % 3) + 0.8,
    centre = { x * LOT_METRES, z * LOT_METRES },
  }
  all[#all + 1] = lot
  open[#open + 1] = is_open and lot or nil
end

-- All the lots, row by row, and those with no house.
function town.lots(g)
  return g:buffer("lots", { struct = LOT, data = all }), g:buffer("open_lots", { struct = LOT, data = open })
end

return town
