-- DDS and KTX2 files, put together as their specifications say.
local still_kit = require "spec.still_kit"

local containers = {}

local function words(...)
  return string.pack("<" .. ("I4"):rep(select("#", ...)), ...)
end

-- { width, height, data }, and a `fourcc`, a `dxgi`, or `flags`, `bits` and `masks`. It may also have `mips`,
-- `slices`, `cube`, and with a `dxgi` `layers`, `dimension` and `alpha`.
function containers.dds(file)
  local fourcc = file.dxgi and "DX10" or file.fourcc
  local format = words(32, (file.flags or 0) | (fourcc and 4 or 0))
    .. (type(fourcc) == "string" and fourcc or words(fourcc or 0))
    .. words(file.bits or 0, table.unpack(file.masks or { 0, 0, 0, 0 }))
  local flags = 0x1007 | (file.mips and 0x20000 or 0) | (file.slices and 0x800000 or 0)
  local caps = file.caps or file.cube and 0xfe00 or file.slices and 0x200000 or 0
  local dimension = file.dimension or file.slices and 4 or 3
  return "DDS "
    .. words(124, flags, file.height, file.width, 0, file.slices or 0, file.mips or 0)
    .. ("\0"):rep(44)
    .. format
    .. words(0x1000, caps, 0, 0, 0)
    .. (file.dxgi and words(file.dxgi, dimension, file.cube and 4 or 0, file.layers or 1, file.alpha or 0) or "")
    .. file.data
end

-- Both schemes have a block that holds its bytes as they are.
local SUPERCOMPRESS = {
  [2] = function(bytes)
    return string.pack("<I4BI4I3", 0xfd2fb528, 0xa0, #bytes, #bytes << 3 | 1) .. bytes
  end,
  [3] = still_kit.zlib,
}

local function pairs_of(values)
  local bytes = ""
  for key, value in pairs(values or {}) do
    local pair = string.pack("<s4", key .. "\0" .. value .. "\0")
    bytes = bytes .. pair .. ("\0"):rep(-#pair % 4)
  end
  return bytes
end

-- { vulkan, width, height, levels }, the last a list of strings. It may also have `slices`, `layers`, `cube`,
-- `level_count`, `scheme`, `values`, and the descriptor's `model`, `primaries`, `transfer` and `flags`.
function containers.ktx2(file)
  local descriptor = words(28, 0, 24 << 16 | 2)
    .. string.char(file.model or 1, file.primaries or 1, file.transfer or 1, file.flags or 0)
    .. ("\0"):rep(12)
  local values, start = pairs_of(file.values), 80 + 24 * #file.levels
  local index, data = "", ""
  for mip = #file.levels, 1, -1 do
    local bytes = file.levels[mip]
    local stored = (SUPERCOMPRESS[file.scheme] or tostring)(bytes)
    index = string.pack("<I8I8I8", start + #descriptor + #values + #data, #stored, #bytes) .. index
    data = data .. stored
  end
  return "\xabKTX 20\xbb\r\n\x1a\n"
    .. words(
      file.vulkan,
      1,
      file.width,
      file.height,
      file.slices or 0,
      file.layers or 0,
      file.cube and 6 or 1
    )
    .. words(file.level_count or #file.levels, file.scheme or 0)
    .. words(start, #descriptor, start + #descriptor, #values, 0, 0, 0, 0)
    .. index
    .. descriptor
    .. values
    .. data
end

-- A BC1 block of one colour, given as 5, 6 and 5 bits.
function containers.bc1(red, green, blue)
  return string.pack("<I2I2I4", red << 11 | green << 5 | blue, 0, 0)
end

-- The same bytes for the same seed.
function containers.noise(count, seed)
  local bytes, state = {}, seed or 1
  for index = 1, count do
    state = state * 6364136223846793005 + 1442695040888963407
    bytes[index] = string.char(state >> 56)
  end
  return table.concat(bytes)
end

return containers
