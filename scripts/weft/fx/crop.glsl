uniform sampler2D source;
uniform ivec2 corner;

vec4 shade(vec2 uv) { return texelFetch(source, weft_pixel + corner, 0); }
