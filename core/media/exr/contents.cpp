#include "media/exr/contents.h"

#include "media/exr/attributes.h"
#include "media/exr/pixels.h"
#include "media/exr/values.h"

#include <ImfBoxAttribute.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <unistd.h>

#include "base/attributes.h"

namespace exr {
namespace {

constexpr const char *rgba[] = {"R", "G", "B", "A"};

/* So that a window can be moved with no overflow. */
constexpr int64_t farthest = 1 << 28;

bool has_integers(const WrittenLayer &layer) {
  return std::any_of(layer.channels.begin(), layer.channels.end(),
                     [](const WrittenChannel &channel) { return channel.type == Imf::UINT; });
}

void make_room(weft_plane &plane, const Box2i &box, weft_format format, std::vector<uint8_t> &pixels) {
  plane.width = static_cast<uint32_t>(width_of(box));
  plane.height = static_cast<uint32_t>(height_of(box));
  plane.format = format;
  plane.bytes = weft_format_bytes(format, plane.width, plane.height);
  pixels.resize(plane.bytes);
  plane.data = pixels.data();
}

/* Takes the pixel under each one's centre, as a blit does. */
void copy_nearest(const weft_plane &from, const weft_plane &to) {
  size_t bytes = weft_format_bytes(from.format, 1, 1);
  auto *out = static_cast<uint8_t *>(to.data);
  for (size_t y = 0; y < to.height; y++)
    for (size_t x = 0; x < to.width; x++) {
      size_t at = (2 * y + 1) * from.height / (2 * to.height) * from.width +
                  (2 * x + 1) * from.width / (2 * to.width);
      out = std::copy_n(static_cast<const uint8_t *>(from.data) + at * bytes, bytes, out);
    }
}

/* The files that a picture was made from, each of which is opened once. */
class Originals {
public:
  const File &file(const weft_picture_source &source) {
    return files.try_emplace(source.path, source.path).first->second;
  }

  Selection selection(const weft_picture_source &source) {
    const File &opened = file(source);
    std::vector<Layer> &its_layers = layers[&opened];
    if (its_layers.empty())
      its_layers = layers_of(opened);
    return select(opened, its_layers, source.layer);
  }

  Imf::Header attributes(const weft_picture_source &source) {
    return attributes_of(file(source), selection(source).part);
  }

  /* Makes a layer's plane all of its data window, with integers as they are. */
  void read_again(const weft_picture_source &source, Selection selection, WrittenLayer &layer) {
    selection.window = selection.data;
    layer.place = layer.data;
    make_room(layer.plane, layer.place, selection.format(), layer.own);
    requests[&file(source)].push_back({selection, layer.plane, has_integers(layer)});
  }

  /* Gives a layer's plane the nearest pixels of the selection's window, with integers as they are. */
  void read_nearest(const weft_picture_source &source, const Selection &selection, WrittenLayer &layer) {
    weft_plane whole = layer.plane;
    std::vector<uint8_t> pixels;
    make_room(whole, selection.window, selection.format(), pixels);
    read_pixels(file(source), {{selection, whole, true}});
    make_room(layer.plane, layer.place, whole.format, layer.own);
    copy_nearest(whole, layer.plane);
  }

  void finish_reading() {
    for (const auto &[file, its_requests] : requests)
      read_pixels(*file, its_requests);
  }

private:
  std::map<std::string, File> files;
  std::map<const File *, std::vector<Layer>> layers;
  std::map<const File *, std::vector<Request>> requests;
};

/* ---- Windows ---- */

std::optional<Box2i> window_in(const weft_metadata &metadata, const char *name) {
  const double *corners = metadata_numbers(&metadata, name, 4);
  if (!corners)
    return std::nullopt;
  auto box = attribute_from(Numbers(corners, corners + 4), "box2i");
  if (!box || Imf::Box2iAttribute::cast(*box).value().isEmpty())
    throw Refusal(WEFT_BAD_VALUE,
                  in_quotes(name) + " must be whole numbers: the least x and y, and the most");
  return Imf::Box2iAttribute::cast(*box).value();
}

bool has_size_of(const weft_plane &plane, const Box2i &box) {
  return width_of(box) == plane.width && height_of(box) == plane.height;
}

struct Windows {
  Box2i display, data;
  Box2i place; /* of the plane */
};

/* The plane is the data window if it has that size. Else it is the display window, and is cropped. */
Windows windows_of(const weft_plane &plane, const weft_metadata &metadata) {
  Box2i whole({0, 0}, {static_cast<int>(plane.width) - 1, static_cast<int>(plane.height) - 1});
  Box2i display = window_in(metadata, "display_window").value_or(whole);
  Box2i data = window_in(metadata, "data_window").value_or(has_size_of(plane, display) ? display : whole);
  if (has_size_of(plane, data))
    return {display, data, data};
  if (!has_size_of(plane, display) || !covers(display, data))
    throw Refusal(WEFT_BAD_VALUE, "the picture must be the size of its \"data_window\", or else that of its "
                                  "\"display_window\" with the data window inside");
  return {display, data, display};
}

Windows windows_of(const weft_picture_source &beauty, Originals &originals) {
  Selection selection = originals.selection(beauty);
  return {originals.file(beauty).parts[selection.part].displayWindow(), selection.window, selection.window};
}

/* ---- Layers ---- */

std::string channel_name(const weft_written_layer &given, const std::string &suffix) {
  return given.name ? given.name + ("." + suffix) : suffix;
}

/* A lone channel that has its layer's name, as "Z" may, needs no other. */
void shorten_name(const weft_written_layer &given, WrittenLayer &layer) {
  std::string &first = layer.channels[0].name;
  bool is_lone = std::all_of(layer.channels.begin() + 1, layer.channels.end(),
                             [](const WrittenChannel &channel) { return channel.name.empty(); });
  if (given.name && is_lone && suffix_of(given.name) == suffix_of(first) && role_of(suffix_of(first)) < 0)
    first = given.name;
}

Imf::PixelType type_of(uint32_t bits) {
  return bits > 16 ? Imf::FLOAT : Imf::HALF;
}

void name_channels(const weft_written_layer &given, WrittenLayer &layer) {
  uint32_t bits = given.bits ? given.bits : layer.plane.format == WEFT_FORMAT_RGBA16F ? 16 : 32;
  if (given.integers && layer.plane.format != WEFT_FORMAT_RGBA32F)
    throw Refusal(WEFT_BAD_VALUE, "a layer of integers needs a plane of rgba32f");
  for (int c = 0; c < 4; c++)
    if (given.channels[c])
      layer.channels[c] = {channel_name(given, given.channels[c]),
                           given.integers ? Imf::UINT : type_of(bits)};
}

/* A layer that becomes the beauty is R, G and B, as the graph saw it, and so are channels picked one by one.
 */
bool keeps_suffixes(const weft_written_layer &given, const Selection &selection) {
  const weft_picture_layer &chosen = given.original.layer;
  if (given.name)
    return selection.model != Model::chroma && !chosen.channels[1];
  return (selection.model == Model::grey || selection.model == Model::data) && !chosen.name &&
         !chosen.channels[0];
}

void keep_channels(const weft_written_layer &given, const Selection &selection, WrittenLayer &layer) {
  bool keeps_them = keeps_suffixes(given, selection);
  for (int c = 0; c < 4; c++) {
    bool is_spread = !keeps_them && c < 3 && selection.model == Model::grey;
    const Channel &channel = selection.channels[is_spread ? 0 : c];
    Imf::PixelType type = selection.model == Model::chroma ? Imf::HALF : channel.type;
    std::string own = given.name ? suffix_of(channel.name) : channel.name;
    if (channel || (!keeps_them && !given.name && c < 3))
      layer.channels[c] = {channel_name(given, keeps_them ? own : rgba[c]),
                           given.bits ? type_of(given.bits) : type};
  }
}

/* The plane lacks any overscan, and has rounded any integers. Then the values come from the file. */
void keep_original(const weft_written_layer &given, Originals &originals, WrittenLayer &layer) {
  Selection selection = originals.selection(given.original);
  if (!has_size_of(layer.plane, selection.window))
    throw Refusal(WEFT_BAD_FILE, in_quotes(given.original.path) + " has changed its size since it was read");
  keep_channels(given, selection, layer);
  Box2i both = selection.window;
  both.extendBy(selection.data);
  if (width_of(both) > farthest || height_of(both) > farthest)
    throw Refusal(WEFT_LIMIT, "the windows of " + in_quotes(given.original.path) + " lie too far apart");
  Imath::V2i shift = layer.place.min - selection.window.min;
  layer.data = {selection.data.min + shift, selection.data.max + shift};
  if (has_integers(layer) || !covers(layer.place, layer.data))
    originals.read_again(given.original, selection, layer);
}

void keep_resampled(const weft_written_layer &given, Originals &originals, WrittenLayer &layer) {
  Selection selection = originals.selection(given.original);
  keep_channels(given, selection, layer);
  if (has_integers(layer))
    originals.read_nearest(given.original, selection, layer);
}

std::vector<weft_written_layer> layers_in(const weft_plane &from, const weft_picture_desc &desc) {
  if (desc.layer_count > std::max(from.layers, 1u) ||
      desc.layer_count * weft_format_bytes(from.format, from.width, from.height) > from.bytes)
    throw Refusal(WEFT_BAD_VALUE, "the plane has fewer layers than are named");
  if (desc.layer_count)
    return {desc.layers, desc.layers + desc.layer_count};
  weft_written_layer beauty{};
  std::copy_n(rgba, desc.no_alpha ? 3 : 4, beauty.channels);
  beauty.bits = desc.bits;
  return {beauty};
}

void declare_channels(const WrittenLayer &layer, Imf::ChannelList &list) {
  for (const WrittenChannel &channel : layer.channels) {
    if (channel.name.size() > Imf::Name::MAX_LENGTH)
      throw Refusal(WEFT_BAD_VALUE, "the name of a channel is past the limit of 255 bytes");
    if (list.findChannel(channel.name))
      throw Refusal(WEFT_BAD_VALUE, "two channels would be called " + in_quotes(channel.name));
    if (!channel.name.empty())
      list.insert(channel.name, Imf::Channel(channel.type));
  }
}

/* ---- The rest of the header ---- */

/* DWA's level is the error that it allows. It halves with every ten of quality, and 90 is the usual 45. */
void set_compression(const weft_picture_desc &desc, Imf::Header &header) {
  static const char *const names[] = {"none",  "rle", "zips", "zip",  "piz",
                                      "pxr24", "b44", "b44a", "dwaa", "dwab"};
  std::string wanted = desc.compression ? desc.compression : "zip";
  const auto *found = std::find(std::begin(names), std::end(names), wanted);
  if (found == std::end(names))
    throw Refusal(WEFT_BAD_VALUE, "OpenEXR has no compression " + in_quotes(wanted));
  header.compression() = static_cast<Imf::Compression>(found - std::begin(names));
  if (header.compression() >= Imf::DWAA_COMPRESSION) {
    float level = 45 * std::exp2((90.0f - static_cast<float>(desc.quality ? desc.quality : 90)) / 10);
    header.insert("dwaCompressionLevel", Imf::FloatAttribute(level));
  }
}

void set_primaries(weft_space space, Imf::Header &header) {
  const double *xy = weft_space_primaries(space);
  if (xy != weft_space_primaries(WEFT_SPACE_LINEAR))
    header.insert("chromaticities", *attribute_from(Numbers(xy, xy + 8), "chromaticities"));
}

/* The list of views still holds if the beauty is the first, and each of the others has a layer. */
void keep_views(const std::vector<weft_written_layer> &given, const Imf::Header &from, Imf::Header &to) {
  const weft_picture_layer &chosen = given[0].original.layer;
  if (!Imf::hasMultiView(from) || Imf::multiView(from).empty() || chosen.name || chosen.channels[0])
    return;
  auto is_written = [&](const std::string &view) {
    return std::any_of(given.begin(), given.end(), [&](const weft_written_layer &layer) {
      return layer.name && suffix_of(layer.name) == view;
    });
  };
  if (std::all_of(Imf::multiView(from).begin() + 1, Imf::multiView(from).end(), is_written))
    Imf::addMultiView(to, Imf::multiView(from));
}

/* A picture that was only made from a file may outlive it, and then its attributes get their usual types. */
void add_attributes(const std::vector<weft_written_layer> &given, const weft_picture_desc &desc,
                    Originals &originals, Imf::Header &header) {
  if (given[0].original.path) {
    Imf::Header attributes = originals.attributes(given[0].original);
    inherit_attributes(attributes, true, header);
    keep_views(given, attributes, header);
  } else if (desc.source.path && access(desc.source.path, R_OK) == 0) {
    inherit_attributes(originals.attributes(desc.source), false, header);
  }
  set_attributes(desc.metadata, header);
  for (const weft_written_layer &layer : given)
    if (layer.name && layer.original.path && originals.selection(layer.original).is_cryptomatte)
      inherit_manifests(originals.attributes(layer.original), header);
}

} // namespace

Contents contents_of(const std::string &path, const weft_plane &from, const weft_picture_desc &desc) {
  std::vector<weft_written_layer> given = layers_in(from, desc);
  Originals originals;
  const weft_picture_source &beauty = given[0].original;
  Windows windows =
      beauty.path && !given[0].is_resampled ? windows_of(beauty, originals) : windows_of(from, desc.metadata);
  check_window(path, windows.place);
  Contents contents = {Imf::Header(windows.display, windows.data), std::vector<WrittenLayer>(given.size())};
  Imf::Header &header = contents.header;
  header.dataWindow().makeEmpty();
  for (size_t i = 0; i < given.size(); i++) {
    WrittenLayer &layer = contents.layers[i];
    layer.plane = from;
    layer.plane.data =
        static_cast<uint8_t *>(from.data) + i * weft_format_bytes(from.format, from.width, from.height);
    layer.place = windows.place;
    layer.data = windows.data;
    if (!given[i].original.path)
      name_channels(given[i], layer);
    else if (given[i].is_resampled)
      keep_resampled(given[i], originals, layer);
    else
      keep_original(given[i], originals, layer);
    shorten_name(given[i], layer);
    declare_channels(layer, header.channels());
    header.dataWindow().extendBy(layer.data);
  }
  add_attributes(given, desc, originals, header);
  set_primaries(from.space, header);
  set_compression(desc, header);
  check_window(path, header.dataWindow());
  check_window(path, header.displayWindow());
  header.sanityCheck();
  originals.finish_reading();
  return contents;
}

} // namespace exr
