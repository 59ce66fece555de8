uniform mat4 view, projection;
out vec2 uv;
out vec3 normal, to_eye;
out vec4 tangent, tint;

void main() {
  vec4 place = view * weft_model * vec4(weft_position, 1);
  uv = weft_uv;
  tint = weft_color;
  normal = transpose(inverse(mat3(weft_model))) * weft_normal;
  tangent = vec4(mat3(weft_model) * weft_tangent.xyz, weft_tangent.w * sign(determinant(weft_model)));
  to_eye = -place.xyz * mat3(view);
  gl_Position = projection * place;
}
