-- One pass for each kind of shader. Each writes a value, and then its workgroup's shape times `reveal`.
local weft = require "weft"

local PLAIN = weft.glsl [[
  uniform float reveal;
  vec4 shade(vec2 uv) { return vec4(weft_pixel.x, reveal * vec3(gl_WorkGroupSize)); }
]]

local DEFAULTS = weft.glsl [[
  uniform float reveal, given = 1.0, left = 0.5;
  uniform vec2 pair[] = vec2[](vec2(1, 2), vec2(3, 4));
  vec4 shade(vec2 uv) { return vec4(given + left + pair[1].x, reveal * vec3(gl_WorkGroupSize)); }
]]

local COMPUTE = weft.glsl [[
  uniform float reveal;
  writeonly uniform image2D target;
  layout(constant_id = 0) const float gain = 1.0;
  void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    imageStore(target, at, vec4(gain * float(at.y), reveal * vec3(gl_WorkGroupSize)));
  }
]]

local STEP = [[
  uniform float reveal;
  uniform sampler2D source;
  vec4 shade(vec2 uv) { return vec4(texelFetch(source, weft_pixel, 0).r %s, reveal * vec3(gl_WorkGroupSize)); }
]]

return weft.graph {
  size = { 6, 3 },
  params = { reveal = 0 },
  build = function(g, p)
    local function filter(name, pass)
      pass.format = "rgba32f"
      pass.bind = pass.bind or {}
      pass.bind.reveal = p.reveal
      local image = g:filter(name, pass)
      g:output(name, image)
      return image
    end
    local plain = filter("plain", { shader = PLAIN })
    filter("included", { shader = "included.glsl" })
    filter("conditions", { shader = "conditions.glsl", defines = { MODE = 2, SCALE = 0.25 } })
    filter("defaults", { shader = DEFAULTS, bind = { given = 7 } })

    local added = filter("add", { shader = weft.glsl(STEP:format "+ 1.0"), bind = { source = plain }, reach = 0 })
    filter("double", { shader = weft.glsl(STEP:format "* 2.0"), bind = { source = added }, reach = 0 })

    local target = g:image("compute", { format = "rgba32f" })
    g:compute("compute", { shader = COMPUTE, bind = { target = target, reveal = p.reveal }, constants = { gain = 4 } })
    g:output("compute", target)
  end,
}
