/* A curve's keys, and the slopes that a file leaves to its reader. */
#include "media/scene/assimp/fbx/curve.h"

#include <math.h>
#include <string.h>

enum {
  KEY_CONSTANT = 0x2,
  KEY_CUBIC = 0x8,
  KEY_TAKES_NEXT = 0x100, /* of a constant key */
  KEY_TCB = 0x200,
  KEY_OWN_SLOPES = 0x400,
  KEY_FLAT_BESIDE_EQUAL = 0x1000,
  KEY_BY_NEIGHBOURS_ALONE = 0x2000,
  KEY_NO_OVERSHOOT = 0x4000,
  KEY_WEIGHTED = 0x1000000,
  KEY_NEXT_WEIGHTED = 0x2000000,
};

/* What a run of keys shares. With its own slopes, the first two numbers are the slope out of the key and that
 * into the next. The third holds their weights, in ten-thousandths. */
typedef struct key_style {
  uint32_t flags, weights;
  float numbers[3];
} key_style;

static double chord(const fbx_key *from, const fbx_key *to) {
  return to->time > from->time ? (to->value - from->value) / (to->time - from->time) : 0;
}

/* Kochanek and Bartels's spline. */
static void set_tcb_slopes(fbx_key *key, const fbx_key *before, const fbx_key *after, const float tcb[3]) {
  double tension = tcb[0], continuity = tcb[1], bias = tcb[2];
  double size = (1 - tension) * (before == key || after == key ? 1 : 0.5);
  double past = size * (1 + bias) * chord(before, key), future = size * (1 - bias) * chord(key, after);
  key->in.slope = past * (1 - continuity) + future * (1 + continuity);
  key->out.slope = past * (1 + continuity) + future * (1 - continuity);
}

static double automatic_slope(const fbx_key *key, const fbx_key *before, const fbx_key *after,
                              uint32_t flags) {
  double past = chord(before, key), future = chord(key, after), slope = chord(before, after);
  if (flags & KEY_FLAT_BESIDE_EQUAL && ((before != key && past == 0) || (after != key && future == 0)))
    return 0;
  if (!(flags & KEY_BY_NEIGHBOURS_ALONE) && before->time < key->time && key->time < after->time) {
    double along = (key->time - before->time) / (after->time - before->time);
    slope = (slope + past + (future - past) * along) / 2;
  }
  if (!(flags & KEY_NO_OVERSHOOT))
    return slope;
  double steepest = fmin(fabs(past) / key->in.weight, fabs(future) / key->out.weight);
  return past * future > 0 ? copysign(fmin(fabs(slope), steepest), slope) : 0;
}

static double weight_of(uint32_t is_stated, uint32_t stated) {
  return is_stated ? fmin(stated / 1e4, 1) : 1.0 / 3;
}

/* A key's style also says how the curve comes into the next key. */
static void shape_key(fbx_curve *curve, uint32_t index, key_style style) {
  fbx_key *key = &curve->keys[index], *before = key - (index > 0), *after = key + (index + 1 < curve->count);
  fbx_handle next = {style.numbers[1], weight_of(style.flags & KEY_NEXT_WEIGHTED, style.weights >> 16)};
  key->out = (fbx_handle){style.numbers[0], weight_of(style.flags & KEY_WEIGHTED, style.weights & 0xffff)};
  key->span = FBX_CUBIC;
  if (style.flags & KEY_CONSTANT) {
    key->span = style.flags & KEY_TAKES_NEXT ? FBX_JUMP_AT_ONCE : FBX_HOLD;
    key->out.slope = next.slope = 0;
  } else if (!(style.flags & KEY_CUBIC)) {
    key->span = FBX_LINEAR;
    key->out.slope = next.slope = chord(key, after);
  } else if (style.flags & KEY_TCB) {
    set_tcb_slopes(key, before, after, style.numbers);
    next.slope = 0;
  } else if (!(style.flags & KEY_OWN_SLOPES)) {
    if (fabs(key->out.slope) > 0.01 && !(style.flags & KEY_BY_NEIGHBOURS_ALONE))
      warn_of("unsupported", "the bias of its curves' automatic tangents is left out");
    key->in.slope = key->out.slope = automatic_slope(key, before, after, style.flags);
  }
  if (after != key)
    after->in = next;
  curve->varies |= key->value != after->value || key->out.slope != 0 || key->in.slope != 0;
}

static void shape_keys(fbx_curve *curve, const fbx_record *record) {
  fbx_numbers flags = fbx_child_numbers(record, "KeyAttrFlags");
  fbx_numbers lengths = fbx_child_numbers(record, "KeyAttrRefCount");
  uint32_t word_count, key = 0;
  const uint32_t *words = fbx_child_words(record, "KeyAttrDataFloat", &word_count);
  for (size_t at = 0; at < flags.count && at < lengths.count && at < word_count / 4; at++) {
    key_style style = {.flags = (uint32_t)fbx_whole(flags.items[at]), .weights = words[4 * at + 2]};
    memcpy(style.numbers, &words[4 * at], sizeof style.numbers);
    for (int64_t left = fbx_whole(lengths.items[at]); left > 0 && key < curve->count; left--)
      shape_key(curve, key++, style);
  }
  while (key < curve->count)
    shape_key(curve, key++, (key_style){0});
}

static fbx_beyond beyond_of(const fbx_record *record) {
  const fbx_record *repeats = fbx_child(record, "Repetition");
  return (fbx_beyond){fbx_integer_at(fbx_child(record, "Type"), 0), repeats && fbx_integer_at(repeats, 0) >= 0
                                                                        ? (double)fbx_integer_at(repeats, 0)
                                                                        : INFINITY};
}

static fbx_curve *read_curve(const fbx_file *file, const fbx_record *record) {
  fbx_numbers times = fbx_child_numbers(record, "KeyTime"),
              values = fbx_child_numbers(record, "KeyValueFloat");
  if (times.count != values.count)
    refuse("bad-file", "a curve has %u times and %u values", times.count, values.count);
  fbx_curve *curve = MODEL_NEW(fbx_curve, 1);
  curve->keys = MODEL_NEW(fbx_key, times.count);
  curve->count = times.count;
  for (uint32_t i = 0; i < times.count; i++) {
    if (!isfinite(times.items[i] + values.items[i]) || (i && times.items[i] < times.items[i - 1]))
      refuse("bad-file", "a curve's keys are out of order, or not finite");
    curve->keys[i] = (fbx_key){.time = times.items[i] / file->ticks_per_second, .value = values.items[i]};
  }
  shape_keys(curve, record);
  curve->before = beyond_of(fbx_child(record, "Pre-Extrapolation"));
  curve->after = beyond_of(fbx_child(record, "Post-Extrapolation"));
  return curve;
}

const fbx_curve *fbx_curve_of(const fbx_file *file, fbx_object *object) {
  if (!fbx_is(object, "AnimationCurve", NULL))
    return NULL;
  if (!object->made)
    object->made = read_curve(file, object->record);
  const fbx_curve *curve = object->made;
  return curve->count ? curve : NULL;
}
