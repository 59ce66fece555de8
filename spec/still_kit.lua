-- What the specs of stills share: files made byte by byte, and ways to read and write them.
local assert = require "luassert"
local kit = require "spec.kit"
local weft = require "weft"

local still_kit = {}

function still_kit.from_srgb(v)
  return v <= 0.04045 and v / 12.92 or ((v + 0.055) / 1.055) ^ 2.4
end

local function crc32(bytes)
  local crc = 0xffffffff
  for index = 1, #bytes do
    crc = crc ~ bytes:byte(index)
    for _ = 1, 8 do
      crc = crc >> 1 ~ (crc & 1) * 0xedb88320
    end
  end
  return crc ~ 0xffffffff
end

-- A zlib stream of blocks that are only stored.
function still_kit.zlib(bytes)
  local low, high, parts = 1, 0, { "\x78\x01" }
  for index = 1, #bytes do
    low = (low + bytes:byte(index)) % 65521
    high = (high + low) % 65521
  end
  for at = 1, #bytes, 0xffff do
    local block = bytes:sub(at, at + 0xfffe)
    table.insert(
      parts,
      string.pack("<BI2I2", at + #block > #bytes and 1 or 0, #block, ~#block & 0xffff) .. block
    )
  end
  return table.concat(parts) .. string.pack(">I2I2", high, low)
end

function still_kit.chunk(kind, data)
  return string.pack(">I4", #data) .. kind .. data .. string.pack(">I4", crc32(kind .. data))
end

-- Of 8-bit RGB. `rows` are strings, and the chunks come before and after the pixels.
function still_kit.png(rows, before, after, chunk_bytes)
  local chunk, stream, pixels = still_kit.chunk, still_kit.zlib("\0" .. table.concat(rows, "\0")), {}
  for at = 1, #stream, chunk_bytes or #stream do
    table.insert(pixels, chunk("IDAT", stream:sub(at, at + (chunk_bytes or #stream) - 1)))
  end
  return "\x89PNG\r\n\x1a\n"
    .. chunk("IHDR", string.pack(">I4I4BBxxx", #rows[1] // 3, #rows, 8, 2))
    .. (before or "")
    .. table.concat(pixels)
    .. (after or "")
    .. chunk("IEND", "")
end

-- The data of a PNG's chunks, by type.
function still_kit.chunks(path)
  local bytes, found, at = kit.read(path), {}, 9
  while at < #bytes do
    local length, kind = string.unpack(">I4c4", bytes, at)
    found[kind] = bytes:sub(at + 8, at + 7 + length)
    at = at + 12 + length
  end
  return found
end

function still_kit.exif(orientation)
  return string.pack(">c4I4I2 I2I2I4I2xx I4", "MM\0*", 8, 1, 0x112, 3, 1, orientation, 0)
end

-- The output of a command that must succeed.
function still_kit.tool(folder, command)
  local status, output, errors = folder:shell(command)
  assert.equal(0, status, errors)
  return output
end

-- What g:input makes of a file: its pixels, its handle, and the graph's warnings.
function still_kit.read(path, options)
  local image
  local graph = weft.graph {
    format = "rgba32f",
    build = function(g)
      image = g:input("picture", options)
      g:output("out", image)
    end,
  }
  local run <close> = weft.run(graph, { inputs = { picture = path } })
  run:step()
  return run:read "out", image, run:warnings()
end

-- Passes a file straight to others. `outputs` has each one's options, by its path.
function still_kit.pass(path, outputs, options, range)
  local files = {}
  for to in pairs(outputs) do
    files[to:match "[^/]*$"] = to
  end
  local graph = weft.graph {
    build = function(g)
      local image = g:input("picture", options)
      for name, to in pairs(files) do
        g:output(name, image, outputs[to])
      end
    end,
  }
  local run <close> = weft.run(graph, { inputs = { picture = path }, outputs = files })
  run:render(range)
end

function still_kit.raw(path)
  return weft.pixels(path, { space = "raw" })
end

return still_kit
