-- Packs as docs/packs.md lays them out, for the specs that must make wrong ones with right checksums.
local core = require "weft.core"

local packs = {}

local HEADER = 48

local function hash(bytes, seed)
  return tonumber(core.hash(bytes, seed), 16)
end

-- Gives each chunk that can be found the checksum of what it holds now.
local function seal_chunks(bytes, index, chunk_bytes)
  local parts, at = {}, 1
  while at + 15 <= #index and chunk_bytes > 0 do
    local size, name_bytes = ("<jj"):unpack(index, at)
    if size < 0 or name_bytes < 0 or name_bytes > #index then
      break
    end
    local first = at + 16 + (name_bytes // 8 + 1) * 8
    parts[#parts + 1], at = index:sub(at, first - 1), first
    for _ = 1, math.min(-(-size // chunk_bytes), (#index - at + 1) // 24) do
      local offset, stored = ("<jj"):unpack(index, at)
      parts[#parts + 1], at =
        ("<jjj"):pack(offset, stored, hash(bytes:sub(offset + 1, offset + stored))), at + 24
    end
  end
  return table.concat(parts) .. index:sub(at)
end

-- Makes the index's length and every checksum right again.
function packs.seal(bytes)
  if #bytes < HEADER then
    return bytes
  end
  local chunk_bytes, _, offset = ("<I4c8j"):unpack(bytes, 13)
  offset = math.max(HEADER, math.min(offset, #bytes))
  local index = seal_chunks(bytes, bytes:sub(offset + 1), chunk_bytes)
  local head = bytes:sub(1, 24) .. ("<jj"):pack(offset, #index)
  return head .. ("<j"):pack(hash(index, hash(head))) .. bytes:sub(HEADER + 1, offset) .. index
end

return packs
