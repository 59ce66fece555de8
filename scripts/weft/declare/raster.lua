-- The fixed-function state of a render pass.
local blends = require "weft.declare.blends"
local core = require "weft.core"
local expect = require "weft.base.expect"
local params = require "weft.base.params"

local raster = {}

---@class weft.Stencil
---@field test? string default "always"
---@field reference? integer
---@field pass? string
---@field fail? string
---@field depth_fail? string
---@field read_mask? integer the bits that the test compares; default 255, as is the next
---@field write_mask? integer
---@field back? weft.Stencil what differs for back faces

---@class weft.RasterState
---@field topology? "triangles"|"lines"|"points"|"triangle_strip"|"line_strip"
---@field cull? "none"|"back"|"front"
---@field front_face? "counter_clockwise"|"clockwise"
---@field wireframe? boolean
---@field line_width? number
---@field viewport? number[]|{ depth: number[] } x, y, width and height, in pixels from the top left
---@field scissor? integer[] likewise
---@field blend? weft.Blend|weft.Blend[] for all the colour targets, or for each
---@field blend_constant? number|number[]
---@field write_mask? string|string[] the channels to write, such as "rgb"
---@field alpha_to_coverage? boolean
---@field depth_test? string "less_equal" and its kin
---@field depth_write? boolean
---@field depth_clamp? boolean
---@field depth_bias? number|number[] a constant, or { constant, slope }
---@field stencil? weft.Stencil

local numbers = expect.list_of(expect.number)

---@param least integer
---@param wanted string
---@return weft.Check
local function up_to_two(least, wanted)
  return function(value, key, owner)
    local list = numbers(value, key, owner)
    if #list < least or #list > 2 then
      expect.fail(value, key, owner, wanted)
    end
    return list
  end
end

local SIDES = { "x", "y", "width", "height" }

---The sides go by place or by name, and the result has them by name.
---@param checks table<string, weft.Check>
---@return weft.Check
local function rectangle(checks)
  local check_named = expect.record(checks)
  return function(value, key, owner)
    if type(value) ~= "table" or #value ~= 4 and #value ~= 0 then
      expect.fail(value, key, owner, "{ x, y, width, height }")
    end
    local named = params.merge(value)
    for place = 1, #value do
      named[SIDES[place]] = value[place]
      named[place] = nil
    end
    named = check_named(named, key, owner)
    expect.present(named, ("%s of %s"):format(key, owner), "width", "height")
    return named
  end
end

local place = expect.integer(-0x80000000, 0x7fffffff)

---The keys that a draw takes too.
---@type table<string, weft.Check>
raster.draw_keys = {
  viewport = rectangle {
    x = expect.number,
    y = expect.number,
    width = expect.positive,
    height = expect.number,
    depth = up_to_two(2, "{ near, far }"),
  },
  scissor = rectangle { x = place, y = place, width = expect.integer(0), height = expect.integer(0) },
}

local operation = expect.one_of(core.names.stencil)
local byte = expect.integer(0, 255)

local STENCIL = {
  test = expect.one_of(core.names.compare),
  reference = byte,
  pass = operation,
  fail = operation,
  depth_fail = operation,
  read_mask = byte,
  write_mask = byte,
}

local USUAL_STENCIL = { test = "always", read_mask = 255, write_mask = 255 }

---@type table<string, weft.Check>
raster.keys = params.merge(params.merge(blends.keys, raster.draw_keys), {
  topology = expect.one_of(core.names.topology),
  cull = expect.one_of(core.names.cull),
  front_face = expect.one_of { "counter_clockwise", "clockwise" },
  wireframe = expect.boolean,
  line_width = expect.positive,
  alpha_to_coverage = expect.boolean,
  depth_test = expect.one_of(core.names.compare),
  depth_write = expect.boolean,
  depth_clamp = expect.boolean,
  depth_bias = up_to_two(1, "a number or { constant, slope }"),
  stencil = expect.record(params.merge(STENCIL, { back = expect.record(STENCIL) })),
})

---Turns checked keys into the fields that weft.core reads.
---@param desc weft.PassRecord
---@param owner string
function raster.complete(desc, owner)
  desc.clockwise = desc.front_face == "clockwise"
  desc.depth_read_only = desc.depth_write == false
  desc.depth_bias, desc.depth_bias_slope = table.unpack(desc.depth_bias --[[@as number[] ]] or {})
  if desc.stencil then
    desc.stencil = params.merge(USUAL_STENCIL, desc.stencil)
    desc.back_stencil = params.merge(desc.stencil, desc.stencil.back)
  end
  blends.complete(desc, owner)
end

return raster
