#include "media/exr/selection.h"

#include <algorithm>
#include <climits>
#include <functional>

namespace exr {
namespace {

using Layers = std::vector<Layer>;
using Test = std::function<bool(const Layer &)>;

/* A message has room for this much of a list. */
constexpr size_t longest_list = 1200;

void add_to_list(std::string &list, const std::string &name) {
  if (list.size() < longest_list)
    list += (list.empty() ? "" : ", ") + name;
  else if (list.back() != '.')
    list += ", ...";
}

std::string list_layers(const Layers &layers, const Test &test) {
  std::string list;
  for (const Layer &layer : layers)
    if (test(layer))
      add_to_list(list, layer.name);
  return list;
}

/* ---- Layers ---- */

const Layer *best_of(const Layers &layers, const Test &test) {
  auto merit = [](const Layer *layer) { return std::pair(is_final_picture(*layer), layer->is_in_main_view); };
  const Layer *best = nullptr;
  for (const Layer &layer : layers)
    if (test(layer) && (!best || merit(&layer) > merit(best)))
      best = &layer;
  return best;
}

/* By its own name, its part's or its view's, or as the final picture of one of Blender's view layers. */
const Layer *find_by_name(const File &file, const Layers &layers, const std::string &name) {
  auto is = [&](const std::string &other) { return !other.empty() && is_same_word(name, other); };
  const Test tests[] = {
      [&](const Layer &layer) { return layer.name == name; },
      [&](const Layer &layer) { return is(layer.name); },
      [&](const Layer &layer) {
        return file.parts[layer.part].hasName() && is(file.parts[layer.part].name());
      },
      [&](const Layer &layer) {
        return is(layer.stem) || is(layer.view) || is(layer.stem + "." + layer.view);
      },
      [&](const Layer &layer) { return is(prefix_of(layer.stem)) && is_final_picture(layer); },
  };
  for (const Test &test : tests)
    if (const Layer *found = best_of(layers, test))
      return found;
  return nullptr;
}

/* "Combined" is "ViewLayer.Combined", unless there are several view layers. */
const Layer *find_by_ending(const File &file, const Layers &layers, const std::string &name) {
  Test ends_so = [&](const Layer &layer) { return is_same_word(suffix_of(layer.stem), name); };
  const Layer *found = best_of(layers, ends_so);
  if (found &&
      best_of(layers, [&](const Layer &layer) { return ends_so(layer) && layer.stem != found->stem; }))
    throw Refusal(WEFT_BAD_VALUE, in_quotes(file.path) + " has several layers called " + in_quotes(name) +
                                      "; choose one of " + list_layers(layers, ends_so));
  return found;
}

/* The names that compositors give to channels that have no prefix. */
const Layer *find_by_custom(const Layers &layers, const std::string &name) {
  Layer asked;
  asked.stem = name;
  if (prefix_of(name).empty() && is_final_picture(asked) && is_final_picture(layers[0]))
    return &layers[0];
  return best_of(layers, [&](const Layer &layer) {
    bool is_z = layer.model == Model::grey && layer.channels[0].name == "Z";
    return is_z && (is_same_word(name, "depth") || is_same_word(name, "Z"));
  });
}

const Layer *find_layer(const File &file, const Layers &layers, const std::string &name) {
  const Layer *found = find_by_name(file, layers, name);
  found = found ? found : find_by_custom(layers, name);
  return found ? found : find_by_ending(file, layers, name);
}

const Layer &expect_layer(const File &file, const Layers &layers, const std::string &name) {
  if (const Layer *found = find_layer(file, layers, name))
    return *found;
  for (const Imf::Header &part : file.parts)
    if (is_deep(part) && part.hasName() && is_same_word(part.name(), name))
      throw Refusal(WEFT_UNSUPPORTED, "the part " + in_quotes(name) + " of " + in_quotes(file.path) +
                                          " is deep; flatten it first, as `oiiotool --flatten` does");
  throw Refusal(WEFT_BAD_VALUE, in_quotes(file.path) + " has no layer " + in_quotes(name) + "; it has " +
                                    list_layers(layers, [](const Layer &) { return true; }));
}

/* ---- Channels ---- */

Channel find_in_part(const File &file, int part, const std::string &name) {
  const Imf::Channel *found = file.parts[part].channels().findChannel(name);
  return found ? Channel{name, part, found->type} : Channel{};
}

/* By its suffix in any spelling, or by its whole name in the layer's part. */
Channel find_in_layer(const File &file, const Layer &layer, const std::string &name) {
  for (const Channel &channel : layer.channels) {
    std::string suffix = suffix_of(channel.name);
    if (channel && (is_same_word(suffix, name) || (role_of(name) >= 0 && role_of(name) == role_of(suffix))))
      return channel;
  }
  const Channel &any = *std::find_if(layer.channels.begin(), layer.channels.end(),
                                     [](const Channel &channel) { return bool(channel); });
  std::string prefix = prefix_of(any.name);
  bool is_short = !prefix.empty() && prefix_of(name).empty();
  return find_in_part(file, layer.part, is_short ? prefix + "." + name : name);
}

/* By its whole name, in the beauty if it can be and else in any part; or as "layer.suffix". */
Channel find_in_file(const File &file, const Layers &layers, const std::string &name) {
  if (Channel found = find_in_part(file, layers[0].part, name))
    return found;
  if (Channel found = find_in_layer(file, layers[0], name))
    return found;
  for (bool main_view : {true, false})
    for (const Layer &layer : layers)
      if (Channel found = find_in_part(file, layer.part, name); found && layer.is_in_main_view == main_view)
        return found;
  const Layer *layer = prefix_of(name).empty() ? nullptr : find_layer(file, layers, prefix_of(name));
  return layer ? find_in_layer(file, *layer, suffix_of(name)) : Channel{};
}

Channel expect_channel(const File &file, const Layers &layers, const Layer *within, const std::string &name) {
  if (Channel found = within ? find_in_layer(file, *within, name) : find_in_file(file, layers, name))
    return found;
  std::string holder = (within ? "the layer " + in_quotes(within->name) + " of " : "") + in_quotes(file.path),
              list;
  for (const Layer &layer : layers)
    if (!within || within == &layer)
      add_to_list(list, list_channels(layer));
  throw Refusal(WEFT_BAD_VALUE, holder + " has no channel " + in_quotes(name) + "; it has " + list);
}

/* Channels are a colour only as a layer's own red, green and blue. */
Model model_of(const std::array<Channel, 4> &channels) {
  if (!channels[1])
    return Model::grey;
  for (int c = 0; c < 3; c++)
    if (role_of(suffix_of(channels[c].name)) != c ||
        prefix_of(channels[c].name) != prefix_of(channels[0].name))
      return Model::data;
  return Model::colour;
}

/* ---- What is chosen ---- */

void check_sampling(const File &file, const Selection &selection) {
  for (const Channel &channel : selection.channels) {
    const Imf::Channel *stored = file.parts[channel.part].channels().findChannel(channel.name);
    bool is_whole = !stored || (stored->xSampling == 1 && stored->ySampling == 1);
    if (selection.model == Model::chroma ? channel.part > 0 : !is_whole)
      throw Refusal(WEFT_BAD_FILE, "the channel " + in_quotes(channel.name) + " of " + in_quotes(file.path) +
                                       " is subsampled, and those are read only as the chroma of a first "
                                       "part's picture; convert the file to RGB");
  }
}

Box2i box_from(const weft_picture_box &box) {
  auto last = [](int64_t first, uint32_t count) {
    return static_cast<int>(std::min<int64_t>(first + count - 1, INT_MAX));
  };
  return {{box.x, box.y}, {last(box.x, box.width), last(box.y, box.height)}};
}

void find_windows(const File &file, const weft_picture_layer &wanted, Selection &selection) {
  for (const Channel &channel : selection.channels)
    if (channel)
      selection.data.extendBy(file.parts[channel.part].dataWindow());
  selection.window = wanted.data_window ? selection.data : file.parts[selection.part].displayWindow();
  if (wanted.box.width && wanted.box.height)
    selection.window = box_from(wanted.box);
  check_window(file.path, selection.window);
}

} // namespace

weft_format Selection::format() const {
  auto is_half = [](const Channel &channel) { return channel.type == Imf::HALF; };
  bool halves = model == Model::chroma || std::all_of(channels.begin(), channels.end(), is_half);
  return halves ? WEFT_FORMAT_RGBA16F : WEFT_FORMAT_RGBA32F;
}

Selection select(const File &file, const Layers &layers, const weft_picture_layer &wanted) {
  const Layer *layer = wanted.name ? &expect_layer(file, layers, wanted.name) : nullptr;
  Selection selection;
  if (wanted.channels[0]) {
    for (int c = 0; c < 4 && wanted.channels[c]; c++)
      selection.channels[c] = expect_channel(file, layers, layer, wanted.channels[c]);
    selection.model = model_of(selection.channels);
    selection.part = selection.channels[0].part;
  } else {
    const Layer &whole = layer ? *layer : layers[0];
    selection.channels = whole.channels;
    selection.model = whole.model;
    selection.part = whole.part;
    selection.is_cryptomatte = whole.is_cryptomatte;
  }
  check_sampling(file, selection);
  find_windows(file, wanted, selection);
  return selection;
}

std::string list_channels(const Layer &layer) {
  std::string list;
  for (const Channel &channel : layer.channels)
    if (channel)
      add_to_list(list, channel.name);
  return list;
}

} // namespace exr
