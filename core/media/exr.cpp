/* OpenEXR, by its C++ library. No exception leaves this file. */
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfXdr.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <strings.h>
#include <vector>

/* Last, because its `fail` macro is also the name of a method of the standard streams. */
#include "media/codec.h"

namespace {

using Imath::Box2i;
using Names = std::vector<std::string>;

/* Rows are decoded into a strip that stays in cache and then copied out whole. The library stores one
 * channel at a time, which would crawl in write-combined memory. */
constexpr int strip_rows = 32;

/* The file's channels that become red, green, blue and alpha; empty where there is none. */
struct Selection {
  std::array<std::string, 4> names;
  std::string layer;
  bool grey = false, chroma = false;
};

/* The channel of that layer with that name in any letter case, or "". */
std::string find_channel(const Names &names, const char *wanted) {
  for (const std::string &name : names)
    if (strcasecmp(name.c_str() + (name.rfind('.') + 1), wanted) == 0)
      return name;
  return "";
}

/* Colour beats data; then the unnamed layer wins, and then what renderers call their final picture. */
int rank_layer(const std::string &layer, const Names &names) {
  bool colour = !find_channel(names, "R").empty() || (layer.empty() && !find_channel(names, "Y").empty());
  bool final_picture = !find_channel({layer}, "Combined").empty() ||
                       !find_channel({layer}, "beauty").empty() || !find_channel({layer}, "rgba").empty();
  return 4 * colour + 2 * layer.empty() + final_picture;
}

std::pair<std::string, Names> choose_layer(const Imf::ChannelList &channels) {
  std::map<std::string, Names> layers;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    std::string name = channel.name();
    size_t dot = name.rfind('.');
    layers[dot == std::string::npos ? "" : name.substr(0, dot)].push_back(name);
  }
  if (layers.empty())
    throw std::runtime_error("it has no channels");
  return *std::max_element(layers.begin(), layers.end(), [](const auto &a, const auto &b) {
    return rank_layer(a.first, a.second) < rank_layer(b.first, b.second);
  });
}

Selection select_channels(const Imf::ChannelList &channels) {
  auto [layer, names] = choose_layer(channels);
  std::string alpha = names.size() > 1 ? find_channel(names, "A") : "";
  names.erase(std::remove(names.begin(), names.end(), alpha), names.end());
  if (names.size() == 1)
    return {{names[0], "", "", alpha}, layer, true};
  std::string r = find_channel(names, "R"), g = find_channel(names, "G"), b = find_channel(names, "B");
  if (!r.empty() || !g.empty() || !b.empty())
    return {{r, g, b, alpha}, layer};
  std::string luminance = find_channel(names, "Y");
  if (!luminance.empty() && find_channel(names, "X").empty()) {
    bool chroma = !find_channel(names, "RY").empty();
    return {{luminance, "", "", alpha}, layer, !chroma, chroma};
  }
  names.resize(3); /* data such as X, Y, Z or U, V, in alphabetical order */
  return {{names[0], names[1], names[2], alpha}, layer};
}

bool all_half(const Imf::ChannelList &channels, const Selection &selection) {
  return std::all_of(selection.names.begin(), selection.names.end(), [&](const std::string &name) {
    return name.empty() || channels[name].type == Imf::HALF;
  });
}

/* Reads the header alone, since opening the file proper allocates by the sizes that it claims. */
Imf::Header read_header(Imf::IStream &stream) {
  int magic = 0, version = 0;
  Imf::Xdr::read<Imf::StreamIO>(stream, magic);
  Imf::Xdr::read<Imf::StreamIO>(stream, version);
  Imf::Header header;
  header.readFrom(stream, version);
  stream.seekg(0);
  return header;
}

int64_t width_of(const Box2i &box) {
  return int64_t{box.max.x} - box.min.x + 1;
}

int64_t height_of(const Box2i &box) {
  return int64_t{box.max.y} - box.min.y + 1;
}

/* Fills the plane, which is the display window, from the data window. `read(strip, rows)` decodes those
 * rows into the strip, leaving alone the channels that the file lacks. */
template <typename Value, typename Read>
void fill_plane(const weft_plane &into, const Imf::Header &header, const Selection &selection, Read read) {
  using Pixel = std::array<Value, 4>;
  const Box2i &data = header.dataWindow(), &display = header.displayWindow();
  const Pixel blank = {Value(0), Value(0), Value(0), Value(selection.names[3].empty() ? 1 : 0)};
  Box2i seen({std::max(data.min.x, display.min.x), std::max(data.min.y, display.min.y)},
             {std::min(data.max.x, display.max.x), std::min(data.max.y, display.max.y)});
  Pixel *pixels = static_cast<Pixel *>(into.data);
  if (seen != display)
    std::fill_n(pixels, size_t{into.width} * into.height, blank);
  std::vector<Pixel> strip(width_of(data) * strip_rows, blank);
  for (int top = seen.min.y; !seen.isEmpty() && top <= seen.max.y; top += strip_rows) {
    Box2i rows({data.min.x, top}, {data.max.x, std::min(top + strip_rows - 1, seen.max.y)});
    read(strip.data(), rows);
    if (selection.grey)
      for (Pixel &pixel : strip)
        pixel[1] = pixel[2] = pixel[0];
    for (int y = top; y <= rows.max.y; y++)
      std::copy_n(&strip[(y - top) * width_of(data) + (seen.min.x - data.min.x)], width_of(seen),
                  pixels + int64_t{y - display.min.y} * into.width + (seen.min.x - display.min.x));
  }
}

/* Describes interleaved RGBA pixels that cover `window`. */
Imf::FrameBuffer interleaved(const std::array<std::string, 4> &names, Imf::PixelType type, void *pixels,
                             const Box2i &window) {
  size_t bytes = type == Imf::HALF ? 2 : 4;
  Imf::FrameBuffer buffer;
  for (size_t i = 0; i < names.size(); i++)
    if (!names[i].empty())
      buffer.insert(names[i], Imf::Slice::Make(type, static_cast<char *>(pixels) + i * bytes, window,
                                               4 * bytes, 4 * bytes * width_of(window)));
  return buffer;
}

template <typename Value>
void read_channels(Imf::IStream &stream, const Selection &selection, Imf::PixelType type,
                   const weft_plane &into) {
  Imf::InputFile file(stream);
  fill_plane<Value>(into, file.header(), selection, [&](void *strip, const Box2i &rows) {
    file.setFrameBuffer(interleaved(selection.names, type, strip, rows));
    file.readPixels(rows.min.y, rows.max.y);
  });
}

void read_luminance_chroma(Imf::IStream &stream, const Selection &selection, const weft_plane &into) {
  Imf::RgbaInputFile file(stream, selection.layer);
  fill_plane<half>(into, file.header(), selection, [&](void *strip, const Box2i &rows) {
    file.setFrameBuffer(Imf::ComputeBasePointer(static_cast<Imf::Rgba *>(strip), rows), 1, width_of(rows));
    file.readPixels(rows.min.y, rows.max.y);
  });
}

weft_status read_picture(decoding *job) {
  Imf::StdIFStream stream(job->path);
  Imf::Header header = read_header(stream);
  Selection selection = select_channels(header.channels());
  bool halves = selection.chroma || all_half(header.channels(), selection);
  weft_format format = halves ? WEFT_FORMAT_RGBA16F : WEFT_FORMAT_RGBA32F;
  const Box2i &data = header.dataWindow(), &display = header.displayWindow();
  decoding stored = *job; /* the limit holds for the data window too */
  stored.into = nullptr;
  TRY(decoding_header(&stored, width_of(data), height_of(data), format, false));
  TRY(decoding_header(job, width_of(display), height_of(display), format, !selection.names[3].empty()));
  if (Imf::hasChromaticities(header)) {
    const Imf::Chromaticities &xy = Imf::chromaticities(header);
    const std::array<double, 8> primaries = {xy.red.x,  xy.red.y,  xy.green.x, xy.green.y,
                                             xy.blue.x, xy.blue.y, xy.white.x, xy.white.y};
    std::copy(primaries.begin(), primaries.end(), job->info.primaries);
  }
  if (!job->into)
    return WEFT_OK;
  if (selection.chroma)
    read_luminance_chroma(stream, selection, *job->into);
  else if (halves)
    read_channels<half>(stream, selection, Imf::HALF, *job->into);
  else
    read_channels<float>(stream, selection, Imf::FLOAT, *job->into);
  return WEFT_OK;
}

/* A failed write stays on the C stream for its owner to find; the library would swallow one made while it
 * closes the file. */
class CStream : public Imf::OStream {
public:
  explicit CStream(const encoding &job) : Imf::OStream(job.path), stream(job.stream) {
  }
  void write(const char bytes[], int count) override {
    fwrite(bytes, 1, count, stream);
  }
  uint64_t tellp() override {
    return ftello(stream);
  }
  void seekp(uint64_t position) override {
    fseeko(stream, static_cast<off_t>(position), SEEK_SET);
  }

private:
  FILE *stream;
};

void write_picture(const encoding &job) {
  const weft_plane &from = *job.from;
  const std::array<std::string, 4> names = {"R", "G", "B", "A"};
  Imf::PixelType type = from.format == WEFT_FORMAT_RGBA16F ? Imf::HALF : Imf::FLOAT;
  Imf::Header header(static_cast<int>(from.width), static_cast<int>(from.height));
  header.compression() = Imf::ZIP_COMPRESSION;
  for (const std::string &name : names)
    header.channels().insert(name, Imf::Channel(type));
  const double *xy = weft_space_primaries(from.space);
  auto point = [&](int at) { return Imath::V2f(static_cast<float>(xy[at]), static_cast<float>(xy[at + 1])); };
  if (xy != weft_space_primaries(WEFT_SPACE_LINEAR))
    Imf::addChromaticities(header, Imf::Chromaticities(point(0), point(2), point(4), point(6)));
  CStream stream(job);
  Imf::OutputFile file(stream, header);
  file.setFrameBuffer(interleaved(names, type, from.data, header.dataWindow()));
  file.writePixels(static_cast<int>(from.height));
}

/* The library's messages begin by naming the file, as Weft's already do. */
const char *reason_of(const std::exception &problem) {
  const char *after_name = strstr(problem.what(), "\". ");
  return after_name ? after_name + 3 : problem.what();
}

} // namespace

weft_status decode_exr(decoding *job) {
  try {
    return read_picture(job);
  } catch (const std::exception &problem) {
    return decoding_damaged(job, reason_of(problem));
  }
}

weft_status encode_exr(const encoding *job) {
  try {
    write_picture(*job);
    return WEFT_OK;
  } catch (const std::exception &problem) {
    return encoding_failed(job, reason_of(problem));
  }
}
