-- A model's hierarchy as one animation sees it. The nodes that it moves are the links, and all the still
-- nodes between two of those are one matrix. The GPU and Lua both pose a model from this.
local affine = require "weft.media.affine"

local rig = {}

---A node that the animation moves.
---@class weft.Link
---@field index integer from 0, which is the world's; parents come first
---@field depth integer how many links lead to it
---@field above? weft.Anchor its node's parent; the world has none
---@field node weft.SceneNode
---@field channels table<string, weft.SceneChannel> by path
---@field flips? string the name of a node, at or above it, that the animation turns into its mirror image

---A place that is fixed to a link.
---@class weft.Anchor
---@field link weft.Link
---@field offset weft.Matrix

---The weight of one morph target.
---@class weft.MorphWeight
---@field rest number
---@field target integer from 0
---@field channel? weft.SceneChannel

---@class weft.ModelRig
---@field links weft.Link[]
---@field joints weft.Anchor[] of all the skins in turn, with their inverse bind matrices
---@field first_joints integer[] where each skin's are among those, from 0
---@field parts weft.Anchor[]
---@field weights weft.MorphWeight[]
---@field first_weights table<integer, integer> by node, where its weights are among those, from 0
---@field deforms boolean whether any part is skinned, or has a target that may have weight
---@field moves boolean whether the matrix of any part changes
---@field changes boolean whether that or any vertex does
---@field depth integer of the deepest link
---@field flips? string the name of a node that mirrors a part which is not mirrored at rest, or the reverse
---@field private nodes weft.SceneNode[] the scene's
---@field private link_of table<integer, weft.Link> by node, the nearest at or above it
---@field private anchors table<integer, weft.Anchor> by node, those that have been asked for
local Rig = {}
Rig.__index = Rig

local WORLD_NODE = { translation = { 0, 0, 0 }, rotation = { 0, 0, 0, 1 }, scale = { 1, 1, 1 } }

---How many numbers each of a channel's values has.
---@param channel weft.SceneChannel
---@return integer
function rig.width_of(channel)
  return #channel.values // #channel.times // (channel.interpolation == "cubic" and 3 or 1)
end

---@param node weft.SceneNode
---@return weft.Matrix
local function matrix_of(node)
  return node.matrix or affine.compose(node.translation, node.rotation, node.scale, {})
end

---@param anchor weft.Anchor
---@param matrix weft.Matrix
---@return weft.Anchor
local function below(anchor, matrix)
  return { link = anchor.link, offset = affine.multiply(anchor.offset, matrix, {}) }
end

---@param node? integer none for the world
---@return weft.Anchor
function Rig:anchor(node)
  local still = {}
  while node and not self.anchors[node] do
    still[#still + 1] = node
    node = self.nodes[node + 1].parent
  end
  local anchor = self.anchors[node] or { link = self.links[1], offset = affine.IDENTITY }
  for place = #still, 1, -1 do
    anchor = below(anchor, matrix_of(self.nodes[still[place] + 1]))
    self.anchors[still[place]] = anchor
  end
  return anchor
end

---@param node? integer
---@return boolean
function Rig:moves_node(node)
  return self.link_of[node] ~= nil
end

---@param node weft.SceneNode
---@param channel? weft.SceneChannel of its scale
---@return boolean whether any key is a mirror image of the node at rest
local function has_mirrored_key(node, channel)
  local is_mirrored = node.scale[1] * node.scale[2] * node.scale[3] < 0
  local is_cubic = channel and channel.interpolation == "cubic"
  for at = is_cubic and 13 or 1, channel and #channel.values or 0, is_cubic and 36 or 12 do
    local x, y, z = string.unpack("fff", (channel or {}).values, at)
    if x * y * z ~= 0 and (x * y * z < 0) ~= is_mirrored then
      return true
    end
  end
  return false
end

---@private
---@param index integer of a node
---@param channels table<string, weft.SceneChannel>
function Rig:add_link(index, channels)
  local node = self.nodes[index + 1]
  local above = self:anchor(node.parent)
  local link = {
    index = #self.links,
    depth = above.link.depth + 1,
    above = above,
    node = node,
    channels = channels,
    flips = above.link.flips or has_mirrored_key(node, channels.scale) and node.name or nil,
  }
  self.links[#self.links + 1] = link
  self.link_of[index] = link
  self.anchors[index] = { link = link, offset = affine.IDENTITY }
  self.depth = math.max(self.depth, link.depth)
end

---@private
---@param channels table<integer, table<string, weft.SceneChannel>> by node and path
function Rig:add_links(channels)
  for place, node in ipairs(self.nodes) do
    local own = channels[place - 1]
    if own and (own.translation or own.rotation or own.scale) then
      self:add_link(place - 1, own)
    else
      self.link_of[place - 1] = self.link_of[node.parent]
    end
  end
end

---@private
---@param skin weft.SceneSkin
---@return boolean whether any of its joints moves
function Rig:add_skin(skin)
  local moves = false
  self.first_joints[#self.first_joints + 1] = #self.joints
  for place, node in ipairs(skin.joints) do
    local inverse_bind = { string.unpack(("f"):rep(16), skin.inverse_binds, 64 * place - 63) }
    self.joints[#self.joints + 1] = below(self:anchor(node), inverse_bind)
    moves = moves or self:moves_node(node)
  end
  return moves
end

---@private
---@param part weft.ScenePart one with targets
---@param channel? weft.SceneChannel of its node's weights
function Rig:add_weights(part, channel)
  local rest = self.nodes[part.node + 1].weights or {}
  self.first_weights[part.node] = #self.weights
  for target = 0, math.max(part.targets, #rest) - 1 do
    local weight = { rest = rest[target + 1] or 0, target = target }
    weight.channel = channel and target < rig.width_of(channel) and channel or nil
    self.weights[#self.weights + 1] = weight
    self.deforms = self.deforms or weight.rest ~= 0 or weight.channel ~= nil
    self.changes = self.changes or weight.channel ~= nil
  end
end

---A skinned part is placed by its joints alone.
---@private
---@param part weft.ScenePart
function Rig:add_part(part)
  local anchor = { link = self.links[1], offset = part.model }
  if not part.skin and self:moves_node(part.node) then
    anchor = below(self:anchor(part.node), part.instance or affine.IDENTITY)
    self.moves = true
    self.changes = true
    self.flips = self.flips or part.topology == "triangles" and anchor.link.flips or nil
  end
  self.parts[#self.parts + 1] = anchor
end

---@param animation? weft.SceneAnimation
---@return table<integer, table<string, weft.SceneChannel>> by node and path
local function channels_of(animation)
  local channels = {}
  for _, channel in ipairs(animation and animation.channels or {}) do
    channels[channel.node] = channels[channel.node] or {}
    channels[channel.node][channel.path] = channel
  end
  return channels
end

---@package
---@param scene weft.Scene
---@param channels table<integer, table<string, weft.SceneChannel>>
function Rig:fill(scene, channels)
  self:add_links(channels)
  local skin_moves = {}
  for place, skin in ipairs(scene.skins) do
    skin_moves[place - 1] = self:add_skin(skin)
  end
  for _, part in ipairs(scene.parts) do
    self:add_part(part)
    self.deforms = self.deforms or part.skin ~= nil
    self.changes = self.changes or skin_moves[part.skin] or false
    if (part.targets or 0) > 0 and not self.first_weights[part.node] then
      self:add_weights(part, (channels[part.node] or {}).weights)
    end
  end
end

---By animation, or by scene for one at rest. They last as long as the scene does.
---@type table<table, weft.ModelRig>
local rigs = setmetatable({}, { __mode = "k" })

---@param scene weft.Scene
---@param animation? weft.SceneAnimation one of the scene's; none for the model at rest
---@return weft.ModelRig
function rig.of(scene, animation)
  if not rigs[animation or scene] then
    local self = setmetatable({
      nodes = scene.nodes,
      links = { { index = 0, depth = 0, node = WORLD_NODE, channels = {} } },
      link_of = {},
      anchors = {},
      joints = {},
      first_joints = {},
      parts = {},
      weights = {},
      first_weights = {},
      deforms = false,
      moves = false,
      changes = false,
      depth = 0,
    }, Rig)
    self:fill(scene, channels_of(animation))
    rigs[animation or scene] = self
  end
  return rigs[animation or scene]
end

return rig
