in vec2 place;
flat in vec2 shape;
flat in vec3 light;
out vec4 color;

void main() {
  float away = length(place - vec2(clamp(place.x, 0.0, shape.x), 0)) / shape.y;
  color = vec4(light * (1.0 - smoothstep(0.0, 1.0, away)), 0);
}
