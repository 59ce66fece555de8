uniform mat4 camera;

vec4 shade(vec2 uv) { return camera[weft_pixel.x]; }
