// Places on a cube.
#pragma once

// The unit vector through a place on a face, and how much solid angle there is to a unit of its area.
vec4 through(int face, vec2 uv) {
  vec2 p = 2.0 * uv - 1.0;
  float side = face % 2 == 0 ? 1.0 : -1.0, shrink = inversesqrt(1.0 + dot(p, p));
  vec3 at = face < 2   ? vec3(side, -p.y, -side * p.x)
            : face < 4 ? vec3(p.x, side, side * p.y)
                       : vec3(side * p.x, -p.y, side);
  return vec4(at * shrink, 4.0 * shrink * shrink * shrink);
}
