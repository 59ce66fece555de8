#include "media/exr/layers.h"

#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <strings.h>
#include <tuple>

namespace exr {
namespace {

using Channels = std::vector<Channel>;

/* ---- The channels that share a prefix ---- */

template <typename Test> Channel take_if(Channels &channels, Test test) {
  auto found = std::find_if(channels.begin(), channels.end(),
                            [&](const Channel &each) { return test(suffix_of(each.name)); });
  if (found == channels.end())
    return {};
  Channel taken = *found;
  channels.erase(found);
  return taken;
}

Channel take_role(Channels &channels, int role) {
  return take_if(channels, [&](const std::string &suffix) { return role_of(suffix) == role; });
}

Channel take(Channels &channels, const char *wanted) {
  return take_if(channels, [&](const std::string &suffix) { return is_same_word(suffix, wanted); });
}

Channel take_first(Channels &channels) {
  return take_if(channels, [](const std::string &) { return true; });
}

/* Takes the first three channels of a layer from those that are left, and says what they are. */
Model take_picture(Channels &left, std::array<Channel, 4> &taken) {
  if (left.size() == 1) {
    taken[0] = take_first(left);
    return Model::grey;
  }
  for (int role = 0; role < 3; role++)
    taken[role] = take_role(left, role);
  if (taken[0] || taken[1] || taken[2])
    return Model::colour;
  if ((taken[0] = take(left, "X"))) {
    taken[1] = take(left, "Y");
    taken[2] = take(left, "Z");
    taken[3] = taken[3] ? taken[3] : take(left, "W");
    return Model::data;
  }
  if ((taken[0] = take(left, "Y"))) {
    taken[1] = take(left, "RY");
    taken[2] = take(left, "BY");
    return taken[1] || taken[2] ? Model::chroma : Model::grey;
  }
  for (int i = 0; i < 3; i++)
    taken[i] = take_first(left); /* such as U and V, in alphabetical order */
  return Model::data;
}

/* ---- Names ---- */

std::string view_of(const Imf::Header &part) {
  const auto *view = part.findTypedAttribute<Imf::StringAttribute>("view");
  return view ? view->value() : "";
}

/* "rgba.left" and "rgba_left" are the left view's "rgba". */
std::string without_view(const std::string &name, const std::string &view) {
  size_t length = name.size() - view.size();
  bool has_it = !view.empty() && name.size() > view.size() + 1 &&
                name.compare(length, view.size(), view) == 0 && strchr("._", name[length - 1]);
  return has_it ? name.substr(0, length - 1) : name;
}

/* A part may have a view, or list several. Then a prefix ends with one, unless it is of the first. */
void find_view(const Imf::Header &part, const std::string &prefix, Layer &layer) {
  layer.view = view_of(part);
  if (Imf::hasMultiView(part) && !Imf::multiView(part).empty()) {
    const Imf::StringVector &views = Imf::multiView(part);
    auto found = std::find(views.begin(), views.end(), suffix_of(prefix));
    layer.view = found == views.end() ? views[0] : *found;
    layer.is_in_main_view = layer.view == views[0];
  }
  layer.stem = layer.name == layer.view ? "rgba" : without_view(layer.name, layer.view);
}

/* Its attributes name it, and its layers have that name and a number. */
bool is_cryptomatte(const File &file, const Layer &layer) {
  std::string unnumbered = layer.name.substr(0, layer.name.find_last_not_of("0123456789") + 1);
  for (const Imf::Header *part : {&file.parts[layer.part], &file.parts[0]})
    for (auto each = part->begin(); each != part->end(); ++each) {
      const auto *text = dynamic_cast<const Imf::StringAttribute *>(&each.attribute());
      if (text && is_of_cryptomatte(each.name()) && text->value() == unnumbered)
        return true;
    }
  return strcasestr(layer.name.c_str(), "crypto");
}

bool is_luminance(const Layer &layer) {
  bool is_grey = layer.model == Model::grey || layer.model == Model::chroma;
  return is_grey && is_same_word(suffix_of(layer.channels[0].name), "Y");
}

std::string name_without_prefix(const File &file, const Layer &layer) {
  const Imf::Header &part = file.parts[layer.part];
  if (file.parts.size() > 1 && part.hasName())
    return part.name();
  return layer.model == Model::grey && !is_luminance(layer) ? layer.channels[0].name : "rgba";
}

/* Any channel that the prefix's layer has no room for, such as a Z beside R, G and B, is a layer by itself.
 */
void add_layers(const File &file, const std::string &prefix, Channels left, std::vector<Layer> &layers) {
  Layer layer;
  layer.part = left[0].part;
  layer.has_prefix = !prefix.empty();
  if (left.size() > 1)
    layer.channels[3] = take_role(left, 3);
  layer.model = take_picture(left, layer.channels);
  layer.name = layer.has_prefix ? prefix : name_without_prefix(file, layer);
  find_view(file.parts[layer.part], prefix, layer);
  layer.is_cryptomatte = is_cryptomatte(file, layer);
  layers.push_back(layer);
  for (const Channel &channel : left) {
    layer.name = channel.name;
    layer.stem = prefix == layer.view ? suffix_of(channel.name) : channel.name;
    layer.channels = {channel};
    layer.model = Model::grey;
    layers.push_back(layer);
  }
}

void add_part(const File &file, int index, std::vector<Layer> &layers) {
  const Imf::ChannelList &list = file.parts[index].channels();
  std::map<std::string, Channels> by_prefix;
  for (auto channel = list.begin(); channel != list.end(); ++channel)
    by_prefix[prefix_of(channel.name())].push_back({channel.name(), index, channel.channel().type});
  for (const auto &[prefix, channels] : by_prefix)
    add_layers(file, prefix, channels, layers);
}

/* Layers of several parts may share a prefix. Those go by their parts' names. */
void tell_apart(const File &file, std::vector<Layer> &layers) {
  std::map<std::string, int> uses;
  std::map<int, int> in_part;
  for (const Layer &layer : layers) {
    uses[layer.name]++;
    in_part[layer.part]++;
  }
  for (Layer &layer : layers) {
    const Imf::Header &part = file.parts[layer.part];
    if (uses[layer.name] > 1 && file.parts.size() > 1 && part.hasName() && part.name() != layer.name)
      layer.name = in_part[layer.part] == 1 ? part.name() : part.name() + "." + layer.name;
  }
}

/* Of parts that each have a view, the first has the main one. */
void find_main_view(const File &file, std::vector<Layer> &layers) {
  std::string main;
  for (Layer &layer : layers) {
    std::string view = view_of(file.parts[layer.part]);
    main = main.empty() ? view : main;
    layer.is_in_main_view = layer.is_in_main_view && (view.empty() || view == main);
  }
}

/* ---- The beauty ---- */

/* These are a final picture only as a whole name: "diffuse.color" is none. */
bool is_plain_name(const std::string &stem) {
  static const char *const names[] = {"main", "final", "default", "image", "color", "colour"};
  return std::any_of(std::begin(names), std::end(names),
                     [&](const char *name) { return is_same_word(stem, name); });
}

auto merit_of(const Layer &layer) {
  bool is_colour = layer.model == Model::colour || layer.model == Model::chroma;
  bool is_final = is_final_picture(layer);
  bool is_picture = is_colour || (is_luminance(layer) && is_final);
  return std::tuple(is_picture, is_final, is_colour, !layer.is_cryptomatte, !layer.has_prefix,
                    layer.is_in_main_view, layer.channels[3] && !layer.is_cryptomatte);
}

/* RenderMan writes "Ci.r", "Ci.g", "Ci.b" and a bare "a". */
void lend_alpha(std::vector<Layer> &layers) {
  Layer &beauty = layers[0];
  auto bare = std::find_if(layers.begin() + 1, layers.end(), [&](const Layer &layer) {
    return layer.part == beauty.part && role_of(layer.channels[0].name) == 3;
  });
  if (bare != layers.end() && is_final_picture(beauty) && !beauty.channels[3]) {
    beauty.channels[3] = bare->channels[0];
    layers.erase(bare);
  }
}

} // namespace

std::vector<Layer> layers_of(const File &file) {
  std::vector<Layer> layers;
  for (size_t index = 0; index < file.parts.size(); index++)
    if (!is_deep(file.parts[index]))
      add_part(file, static_cast<int>(index), layers);
  if (layers.empty() && is_deep(file.parts[0]))
    throw Refusal(WEFT_UNSUPPORTED, in_quotes(file.path) +
                                        " is a deep OpenEXR file, with a list of samples in "
                                        "each pixel; flatten it first, as `oiiotool --flatten` does");
  if (layers.empty())
    throw std::runtime_error("it has no channels");
  tell_apart(file, layers);
  find_main_view(file, layers);
  auto beauty = std::max_element(layers.begin(), layers.end(),
                                 [](const Layer &a, const Layer &b) { return merit_of(a) < merit_of(b); });
  std::rotate(layers.begin(), beauty, beauty + 1);
  lend_alpha(layers);
  return layers;
}

bool is_final_picture(const Layer &layer) {
  static const char *const names[] = {"rgba",      "rgb", "beauty", "combined",  "RGB color",
                                      "RGB_color", "C",   "Ci",     "FinalImage"};
  std::string word = suffix_of(layer.stem);
  auto is_it = [&](const char *name) { return is_same_word(word, name); };
  return std::any_of(std::begin(names), std::end(names), is_it) || is_plain_name(layer.stem);
}

std::string prefix_of(const std::string &name) {
  size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(0, dot);
}

std::string suffix_of(const std::string &name) {
  return name.substr(name.rfind('.') + 1);
}

bool is_same_word(const std::string &a, const std::string &b) {
  return strcasecmp(a.c_str(), b.c_str()) == 0;
}

int role_of(const std::string &suffix) {
  static const char *const spellings[] = {"r", "g", "b", "a", "red", "green", "blue", "alpha"};
  for (int i = 0; i < 8; i++)
    if (strcasecmp(suffix.c_str(), spellings[i]) == 0)
      return i % 4;
  return -1;
}

} // namespace exr
