#include "media/scene/assimp/fbx/quaternion.h"

#include <math.h>

quaternion quaternion_of_degrees(const double angles[3], int order) {
  static const int axes[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
  quaternion whole = {{0, 0, 0, 1}};
  for (int i = 0; i < 3; i++) {
    int axis = axes[order >= 0 && order < 6 ? order : 0][i];
    quaternion turn = {{0, 0, 0, cos(angles[axis] * M_PI / 360)}};
    turn.at[axis] = sin(angles[axis] * M_PI / 360);
    whole = quaternion_multiply(turn, whole);
  }
  return whole;
}

quaternion quaternion_multiply(quaternion first, quaternion second) {
  const double *a = first.at, *b = second.at;
  return (quaternion){{a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
                       a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
                       a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
                       a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]}};
}

quaternion quaternion_invert(quaternion rotation) {
  return (quaternion){{-rotation.at[0], -rotation.at[1], -rotation.at[2], rotation.at[3]}};
}

quaternion quaternion_mix(quaternion from, quaternion to, double share) {
  quaternion way = quaternion_multiply(quaternion_invert(from), to);
  double sine = hypot(hypot(way.at[0], way.at[1]), way.at[2]);
  if (sine == 0)
    return from;
  double angle = share * atan(sine / way.at[3]), scale = sin(angle) / sine;
  return quaternion_multiply(
      from, (quaternion){{way.at[0] * scale, way.at[1] * scale, way.at[2] * scale, cos(angle)}});
}

void quaternion_turn(quaternion rotation, double vector[3]) {
  quaternion turned = quaternion_multiply(rotation, (quaternion){{vector[0], vector[1], vector[2], 0}});
  turned = quaternion_multiply(turned, quaternion_invert(rotation));
  for (int i = 0; i < 3; i++)
    vector[i] = turned.at[i];
}
