#include "galaxy.glsl"

writeonly buffer After {
  Body core;
  Body stars[];
} after;

uniform float speed;

const int STEPS = 2;

void drift(inout Body body, float dt) {
  body.position += dt * body.velocity;
}

// Leapfrog. Every thread moves the cores for itself, so that no thread waits for another.
void main() {
  uint index = gl_GlobalInvocationID.x;
  Body core = last_core(), star = last_star(index);
  float dt = speed * weft_delta / STEPS;
  for (int i = 0; i < STEPS; i++) {
    drift(core, 0.5 * dt);
    drift(star, 0.5 * dt);
    core.velocity += dt * pull(-2.0 * core.position);
    star.velocity += dt * (pull(core.position - star.position) + pull(-core.position - star.position));
    drift(core, 0.5 * dt);
    drift(star, 0.5 * dt);
  }
  after.stars[index] = star;
  if (index == 0u) after.core = core;
}
