-- `weft pack texture`: a picture, or a grid of a sequence's or a graph's frames, as a streamed texture.
-- A DDS or a KTX2 keeps its own blocks and mips if it can.

local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local flags = require "weft.cli.shared.flags"
local pack_container = require "weft.cli.pack_container"
local progress = require "weft.cli.shared.progress"
local suggest = require "weft.base.suggest"
local tagged_space = require "weft.media.tagged_space"
local tags = require "weft.media.tags"
local weft = require "weft"

local pack_texture = {}

local check = diagnostic.check

---@param parser table
function pack_texture.configure(parser)
  parser:option("--tile", "The tiles' size; default 64."):argname("KIB"):choices { "16", "64", "256" }
  parser
    :option(
      "--format",
      "Default srgba8, rgba16f for floats, or a DDS's or KTX2's own; rgba8 keeps the values of normals."
    )
    :choices { "srgba8", "rgba8", "rgba16f" }
  parser
    :option("--grid", "Lay out this many frames of a sequence or a graph, row by row.")
    :argname("COLUMNSxROWS")
    :convert(flags.pair("--grid", "COLUMNSxROWS, such as 8x8"))
  flags.configure(parser)
end

---@param path string
---@param info weft.core.PictureInfo
---@param index integer
---@return weft.core.Plane plane
---@return string space
local function read_picture(path, info, index)
  local plane = diagnostic.call(core.plane, info)
  check(plane:read(info.sequence and core.sequence_path(path, info.first + index) or path))
  local usual, own = color.storage[info.format].space, select(2, tags.split(info.metadata))
  local space = tagged_space.of(info, own, path)
  if space ~= usual then
    return tagged_space.on_host(plane, space, own), "linear"
  end
  return plane, usual.native
end

---@param running weft.Run
---@return weft.core.Plane plane
---@return string space
local function render(running)
  local build = running.driver.build
  running:step()
  for _, name in ipairs(suggest.keys(build.outputs.named)) do
    if build.outputs.named[name].size then
      return running:read(name).plane, "linear"
    end
  end
  error(
    diagnostic.new(
      { code = "no-output", message = "a texture needs an output that is an image" },
      build.graph.origin
    )
  )
end

---@param args table
function pack_texture.write(args)
  local path = args.graph[1]
  local columns, rows = table.unpack(args.grid or { 1, 1 })
  local info = path:find "%.%w+$" and color.names_picture(path) and check(core.probe(path))
  if info and pack_container(args, info) then
    return
  end
  local graph = not info and weft.load(args.graph, { timeout = args.timeout })
  local running <close> = graph and weft.run(graph, flags.options(args, graph))
  local meter <close> = progress.start()
  local writer
  for index = 0, columns * rows - 1 do
    local plane, space
    if running then
      plane, space = render(running)
    else
      plane, space = read_picture(path, info --[[@as table]], index)
    end
    local width, height, _, own = plane:shape()
    local format = args.format or core.formats[own].numeric == "float" and "rgba16f" or "srgba8"
    local desc = {
      width = width * columns,
      height = height * rows,
      format = format,
      tile = (tonumber(args.tile) or 0) * 1024,
      codec = args.codec,
    }
    writer = writer or check(core.texture_writer(args.pack, desc))
    local as_is = own == format or own == "rgba8" and format == "srgba8" and space == "srgb"
    check(
      writer:add(
        as_is and plane or plane:convert(format == "rgba8" and "linear" or space, format, "linear"),
        format
      )
    )
    meter.update(index + 1, columns * rows)
  end
end

return pack_texture
