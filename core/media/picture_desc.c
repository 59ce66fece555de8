#include "media/picture_desc.h"

#include "base/attributes.h"

static weft_metadata copy_metadata(arena *arena, const weft_metadata *from) {
  weft_attribute *attributes = ARENA_NEW(arena, weft_attribute, from->count);
  for (uint32_t i = 0; attributes && i < from->count; i++) {
    weft_attribute each = from->attributes[i];
    each.name = arena_text(arena, each.name);
    each.text = attribute_copy_text(arena, &each);
    if (each.number_count)
      each.numbers = arena_copy(arena, each.numbers, each.number_count, sizeof(double));
    attributes[i] = each;
  }
  return (weft_metadata){attributes, from->count};
}

static void copy_channels(arena *arena, const char *channels[4]) {
  for (int c = 0; c < 4; c++)
    channels[c] = arena_text(arena, channels[c]);
}

static void copy_source(arena *arena, weft_picture_source *source) {
  source->path = arena_text(arena, source->path);
  source->layer.name = arena_text(arena, source->layer.name);
  copy_channels(arena, source->layer.channels);
}

static const weft_written_layer *copy_layers(arena *arena, const weft_written_layer *from, uint32_t count) {
  weft_written_layer *layers = ARENA_NEW(arena, weft_written_layer, count);
  for (uint32_t i = 0; layers && i < count; i++) {
    layers[i] = from[i];
    layers[i].name = arena_text(arena, from[i].name);
    copy_channels(arena, layers[i].channels);
    copy_source(arena, &layers[i].original);
  }
  return layers;
}

weft_picture_desc picture_desc_copy(arena *arena, const weft_picture_desc *from) {
  weft_picture_desc copy = from ? *from : (weft_picture_desc){0};
  copy.compression = arena_text(arena, copy.compression);
  copy.metadata = copy_metadata(arena, &copy.metadata);
  copy.layers = copy_layers(arena, copy.layers, copy.layer_count);
  copy_source(arena, &copy.source);
  return copy;
}
