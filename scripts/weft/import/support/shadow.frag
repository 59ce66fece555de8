// Only for the holes that masked materials cut.
in vec2 uv;

void main() {
  weft_material(uv);
}
