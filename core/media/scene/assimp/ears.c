#include "media/scene/assimp/ears.h"

#include "media/scene/model.h"

#include <stdlib.h>

/* The corners that are left form a ring, in a plane where it runs counter-clockwise. */
typedef struct ring_corner {
  double x, y;
  struct ring_corner *before, *after;
  bool is_clipped;
} ring_corner;

typedef LIST(const ring_corner *) corner_list;

static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
  return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const ring_corner *corner) {
  return turn(corner->before, corner, corner->after);
}

static bool coincide(const ring_corner *a, const ring_corner *b) {
  return a->x == b->x && a->y == b->y;
}

/* Seen along the axis that is nearest to its normal, which rounds no coordinate. */
static ring_corner *flatten(const vec3 *corners, uint32_t count) {
  vec3 normal = {0};
  for (uint32_t i = 2; i < count; i++)
    normal = vec3_plus(
        normal, vec3_cross(vec3_minus(corners[i - 1], corners[0]), vec3_minus(corners[i], corners[0])), 1);
  const float along[] = {normal.x, normal.y, normal.z};
  int axis = fabsf(along[1]) > fabsf(along[0]);
  axis = fabsf(along[2]) > fabsf(along[axis]) ? 2 : axis;
  ring_corner *ring = MODEL_NEW(ring_corner, count);
  for (uint32_t i = 0; i < count; i++) {
    const float at[] = {corners[i].x, corners[i].y, corners[i].z};
    ring[i] = (ring_corner){.x = at[(axis + 1) % 3],
                            .y = along[axis] < 0 ? -at[(axis + 2) % 3] : at[(axis + 2) % 3],
                            .before = &ring[(i + count - 1) % count],
                            .after = &ring[(i + 1) % count]};
  }
  return ring;
}

/* Only a corner that was not convex at the start can lie within an ear. A bridge to a hole repeats corners.
 */
static bool is_ear(const ring_corner *tip, const corner_list *dents) {
  const ring_corner *a = tip->before, *c = tip->after;
  if (!(turn_at(tip) > 0))
    return false;
  for (uint32_t i = 0; i < dents->count; i++) {
    const ring_corner *dent = dents->items[i];
    if (!dent->is_clipped && turn(c, a, dent) >= 0 && turn(a, tip, dent) >= 0 && turn(tip, c, dent) >= 0 &&
        !coincide(dent, a) && !coincide(dent, tip) && !coincide(dent, c))
      return false;
  }
  return true;
}

/* A polygon that crosses itself or has no area may have no ear. It then loses its flattest corner. */
static ring_corner *next_ear(ring_corner *start, const corner_list *dents) {
  ring_corner *tip = start, *flattest = start;
  while (!is_ear(tip, dents)) {
    flattest = fabs(turn_at(tip)) < fabs(turn_at(flattest)) ? tip : flattest;
    tip = tip->after;
    if (tip == start)
      return flattest;
  }
  return tip;
}

void ears_clip(const vec3 *corners, uint32_t count, uint32_t *triangles) {
  ring_corner *ring = flatten(corners, count), *tip = &ring[1];
  corner_list dents = {0};
  for (uint32_t i = 0; i < count; i++)
    if (turn_at(&ring[i]) <= 0)
      *MODEL_ADD(dents) = &ring[i];
  for (uint32_t left = count; left > 2; left--) {
    tip = next_ear(tip, &dents);
    *triangles++ = (uint32_t)(tip->before - ring);
    *triangles++ = (uint32_t)(tip - ring);
    *triangles++ = (uint32_t)(tip->after - ring);
    tip->is_clipped = true;
    tip->before->after = tip->after;
    tip->after->before = tip->before;
    tip = tip->after;
  }
  free(dents.items);
  free(ring);
}
