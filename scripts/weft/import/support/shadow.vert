uniform mat4 key_view;
out vec2 uv;

void main() {
  uv = weft_uv;
  gl_Position = key_view * weft_model * vec4(weft_position, 1);
}
