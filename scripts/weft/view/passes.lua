-- The passes that put a graph in a window. They are overlays, which go on while the graph is paused: all but
-- the one that keeps a copy of the image on show.
local blit = require "weft.declare.blit"
local color = require "weft.media.color"
local core = require "weft.core"
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local inline = require "weft.shader.inline"
local pass = require "weft.declare.pass"
local render = require "weft.declare.render"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"

local passes = { PANEL_BYTES = 16 + 36 * 24000 }

---@class weft.ViewPasses
---@field screen integer the resource to show
---@field panel weft.PassRecord the upload of the panel's triangles
---@field picture weft.PassRecord the download of the image on show
---@field size weft.Size of that image
---@field fit number window pixels to one of its own
---@field window weft.Size

---By the token of their build.
---@type table<table, weft.ViewPasses>
local added = setmetatable({}, { __mode = "k" })

local FIT = ([[
uniform sampler2D picture;
uniform float fit;
uniform bool grey, encoded;
vec4 shade(vec2 uv) {
  vec2 at = 0.5 + (uv - 0.5) * vec2(weft_size) / (fit * vec2(textureSize(picture, 0)));
  vec3 v = texture(picture, at).rgb;
  if (at != clamp(at, 0.0, 1.0)) return vec4(0.08, 0.08, 0.08, 1);
  if (any(isnan(v))) return vec4(1, 0, 1, 1);
  v = clamp(grey ? v.rrr : v, 0.0, weft_headroom);
  if (!encoded) %s
  return vec4(v, 1);
}
]]):format(color.spaces.srgb.encode)

-- The picture and the panel meet in sRGB, which goes on above 1. An HDR window then needs them in its own
-- terms.
local FOR_HDR = [[
uniform sampler2D source;
vec4 shade(vec2 uv) { vec4 c = texelFetch(source, weft_pixel, 0); %s %s return c; }
]]
local HDR_ENCODERS = { pq = color.encoder(color.spaces.pq), linear = "c.rgb *= 203.0 / 80.0;" }

local PANEL_VERTEX = [[
readonly buffer Panel { uvec4 draw; uint words[]; } panel;
flat out vec4 clip;
out vec2 uv;
out vec4 tint;
vec2 pair(int at) { return uintBitsToFloat(uvec2(panel.words[at], panel.words[at + 1])); }
void main() {
  int at = 9 * gl_VertexIndex;
  clip = vec4(pair(at), pair(at + 2));
  gl_Position = vec4((2.0 * pair(at + 4) / vec2(weft_size) - 1.0) * vec2(1, -1), 0, 1);
  uv = pair(at + 6);
  tint = unpackUnorm4x8(panel.words[at + 8]);
}
]]

local PANEL_FRAGMENT = [[
uniform sampler2D font;
flat in vec4 clip;
in vec2 uv;
in vec4 tint;
out vec4 color;
void main() {
  bool inside = gl_FragCoord.xy == clamp(gl_FragCoord.xy, clip.xy, clip.zw);
  color = vec4(tint.rgb, 1) * tint.a * texture(font, uv).r * float(inside);
}
]]

---@param resource? weft.Resource
---@return boolean
function passes.can_show(resource)
  return handle.kind(resource) == "image" and not (resource --[[@as weft.Image]]).slices
end

---@param build weft.Build
---@param source? weft.Image
---@return weft.Image
local function keep_picture(build, source)
  local format = source and source.format:find "32" and "rgba32f" or nil
  local picture = resources.add_image(
    build,
    { name = "@picture", size = source and source.size, format = format, keep = true }
  )
  if source then
    blit.add(
      build,
      { name = "@picture", from = source:mip(0):layer(0), to = picture, channel = "render" },
      "view"
    )
  end
  return picture
end

---@param build weft.Build
---@param screen weft.Image
---@return weft.PassRecord upload
local function add_panel(build, screen)
  local width, height, atlas = require("weft.window").font()
  local font = resources.add_image(
    build,
    { name = "@font", size = size.new(width, height), format = "r8", data = atlas }
  )
  local triangles = resources.buffer(build, "@panel", "view", { bytes = passes.PANEL_BYTES })
  local upload = pass.add(build, "upload", { name = "@triangles", to = triangles })
  render.declare(build, "@panel", "view", {
    vertex = inline.generated(PANEL_VERTEX),
    fragment = inline.generated(PANEL_FRAGMENT),
    bind = { panel = triangles, font = font },
    color = screen,
    blend = "over",
    draws = { indirect = triangles },
  })
  return upload
end

---@param build weft.Build
function passes.add(build)
  local window = build.settings.window_size --[[@as weft.Size]]
  local picked = build.resources.named[build.settings.show]
  local source = (
    passes.can_show(picked) and picked
    or passes.can_show(build.outputs.first_image) and build.outputs.first_image
    or nil
  ) --[[@as weft.Image?]]
  build.site:move_to(build.graph.origin)
  local picture = keep_picture(build, source)
  local fit = math.min(window.width / picture.size.width, window.height / picture.size.height)
  local encoder = HDR_ENCODERS[build.settings.screen_space]
  local screen = resources.add_image(
    build,
    { name = "@screen", size = window, format = encoder and "rgba16f" or "rgba8", keep = true }
  )
  build.site:set_overlay(true)
  filter.add(build, {
    name = "@screen",
    shader = inline.generated(FIT),
    to = screen,
    channel = "render",
    bind = {
      picture = picture:sampled { filter = fit >= 3 and "nearest" or "linear" },
      fit = fit,
      encoded = build.outputs.encoded == true,
      grey = source ~= nil and core.formats[source.format].channels == 1,
    },
  }, "view")
  local panel = add_panel(build, screen)
  if encoder then
    local shader = inline.generated(FOR_HDR:format(color.decoder(color.spaces.srgb), encoder))
    local hdr = resources.add_image(build, { name = "@hdr", size = window, keep = true })
    screen = filter.add(
      build,
      { name = "@hdr", shader = shader, bind = { source = screen }, to = hdr, channel = "render" },
      "view"
    )
  end
  added[build.token] = {
    screen = screen.resource.id,
    panel = panel,
    picture = pass.add(build, "download", { name = "@screenshot", kind = "output", from = picture }),
    size = picture.size,
    fit = fit,
    window = window,
  }
  build.site:set_overlay(false)
end

---@param build weft.Build one that `passes.add` was given, or a copy of it
---@return weft.ViewPasses
function passes.of(build)
  return added[build.token]
end

return passes
