uniform mat4 light;
out vec2 uv;

void main() {
  uv = weft_uv;
  gl_Position = light * weft_model * vec4(weft_position, 1);
  gl_Position.z = max(gl_Position.z, 0.0);
}
