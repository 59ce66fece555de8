#include "media/scene/assimp/fbx/curve.h"

#include <math.h>

static double bezier(double a, double b, double c, double d, double t) {
  double s = 1 - t;
  return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

/* Handles of a third of the span leave time even. With others, time is a curve too, which only rises. */
static double parameter_at(double out_weight, double in_weight, double along) {
  if (fabs(out_weight - 1.0 / 3) + fabs(in_weight - 1.0 / 3) < 1e-9)
    return along;
  double t = 0.5;
  for (int halving = 2; halving < 30; halving++)
    t += ldexp(bezier(0, out_weight, 1 - in_weight, 1, t) < along ? 1 : -1, -halving);
  return t;
}

static double between(const fbx_key *from, const fbx_key *to, double time) {
  double length = to->time - from->time, along = (time - from->time) / length;
  switch (from->span) {
  case FBX_HOLD:
    return time < to->time - FBX_JUMP_MARGIN ? from->value : to->value;
  case FBX_JUMP_AT_ONCE:
    return time < from->time + FBX_JUMP_MARGIN ? from->value : to->value;
  case FBX_CUBIC:
    return bezier(from->value, from->value + from->out.slope * from->out.weight * length,
                  to->value - to->in.slope * to->in.weight * length, to->value,
                  parameter_at(from->out.weight, to->in.weight, along));
  default:
    return from->value + (to->value - from->value) * along;
  }
}

static double within(const fbx_curve *curve, double time) {
  uint32_t low = 0, high = curve->count - 1;
  if (time <= curve->keys[low].time || time >= curve->keys[high].time)
    return curve->keys[time < curve->keys[high].time ? low : high].value;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (curve->keys[middle].time <= time)
      low = middle;
    else
      high = middle;
  }
  return between(&curve->keys[low], &curve->keys[high], time);
}

/* `near` is the key at the end that the time lies beyond, and `far` the one at the other. */
static double beyond(const fbx_curve *curve, fbx_beyond rule, const fbx_key *near, const fbx_key *far,
                     double time) {
  if (rule.manner == 'K')
    return near->value + (near < far ? near->out : near->in).slope * (time - near->time);
  double length = near->time - far->time;
  if (length == 0 || rule.repeats == 0 || (rule.manner != 'R' && rule.manner != 'M' && rule.manner != 'A'))
    return near->value;
  double rounds = fmin((time - near->time) / length, rule.repeats);
  double whole = fmin(floor(rounds + 1e-9), rule.repeats - 1), along = rounds - whole;
  bool backward = rule.manner == 'M' && fmod(whole, 2) == 0;
  double gained = rule.manner == 'A' ? (whole + 1) * (near->value - far->value) : 0;
  return within(curve, far->time + length * (backward ? 1 - along : along)) + gained;
}

double fbx_curve_at(const fbx_curve *curve, double time) {
  const fbx_key *first = curve->keys, *last = &curve->keys[curve->count - 1];
  if (time < first->time - FBX_JUMP_MARGIN)
    return beyond(curve, curve->before, first, last, time);
  if (time > last->time + FBX_JUMP_MARGIN)
    return beyond(curve, curve->after, last, first, time);
  return within(curve, time);
}
