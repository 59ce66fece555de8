-- The poses that a build's draws show.
local dynamic = require "weft.declare.dynamic"
local expect = require "weft.base.expect"

local pose = {}

---@class weft.Pose
---@field streams table<string, weft.Buffer> in place of some of the mesh's buffers, and laid out alike
---@field moves boolean whether the matrix of any part changes
---@field previous_positions fun(self: weft.Pose): weft.Buffer
---@field models fun(self: weft.Pose): weft.Buffer for each part, this frame's mat4 and the last one's
---@field model fun(self: weft.Pose, part: table): weft.Matrix|function of one of `scene.parts`

---The keys of a mesh's draw that choose its pose.
---@type table<string, weft.Check>
pose.draw_keys = {
  animation = expect.that("a name, or a number from 1", function(value)
    return type(value) == "string" or type(value) == "number"
  end),
  time = dynamic.check(expect.number),
}

---@param _build weft.Build
---@param _draw weft.DrawRecord
---@param _owner string
---@return weft.Pose? nil if nothing is deformed or moves
function pose.of(_build, _draw, _owner)
  return nil
end

return pose
