/* Reading OpenEXR. The C++ library reads the header, and the pixels of any file that chunks.h leaves: it
 * alone has DWA and luminance/chroma, mends a lost table of chunks, and says what is wrong with a damaged
 * file. No exception leaves this file. */
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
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

/* Last, because their `fail` macro is also the name of a method of the standard streams. */
#include "media/bands.h"
#include "media/exr/chunks.h"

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

template <typename Value> using Pixel = std::array<Value, 4>;

/* A file whose pixels are being read. The plane is its display window. */
struct Source {
  const decoding &job;
  const Imf::Header &header;
  const Selection &selection;

  /* What the data window has of those rows of the plane. */
  Box2i seen(int top, int bottom) const {
    const Box2i &data = header.dataWindow(), &display = header.displayWindow();
    return {{std::max(data.min.x, display.min.x), std::max({data.min.y, display.min.y, top})},
            {std::min(data.max.x, display.max.x), std::min({data.max.y, display.max.y, bottom})}};
  }

  template <typename Value> Pixel<Value> blank() const {
    return {Value(0), Value(0), Value(0), Value(selection.names[3].empty() ? 1 : 0)};
  }
};

/* Copies part of the data window to the plane. `read(strip, rows)` decodes those rows into the strip, leaving
 * alone the channels that the file lacks. */
template <typename Value, typename Read> void fill_plane(const Source &source, const Box2i &seen, Read read) {
  const weft_plane &into = *source.job.into;
  const Box2i &data = source.header.dataWindow(), &display = source.header.displayWindow();
  Pixel<Value> *pixels = static_cast<Pixel<Value> *>(into.data);
  std::vector<Pixel<Value>> strip(width_of(data) * strip_rows, source.blank<Value>());
  for (int top = seen.min.y; !seen.isEmpty() && top <= seen.max.y; top += strip_rows) {
    Box2i rows({data.min.x, top}, {data.max.x, std::min(top + strip_rows - 1, seen.max.y)});
    read(strip.data(), rows);
    if (source.selection.grey)
      for (Pixel<Value> &pixel : strip)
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

template <typename Value> void read_channels(Imf::IStream &stream, const Source &source, const Box2i &seen) {
  Imf::InputFile file(stream);
  Imf::PixelType type = sizeof(Value) == 2 ? Imf::HALF : Imf::FLOAT;
  fill_plane<Value>(source, seen, [&](void *strip, const Box2i &rows) {
    file.setFrameBuffer(interleaved(source.selection.names, type, strip, rows));
    file.readPixels(rows.min.y, rows.max.y);
  });
}

void read_luminance_chroma(Imf::IStream &stream, const Source &source, const Box2i &seen) {
  Imf::RgbaInputFile file(stream, source.selection.layer);
  fill_plane<half>(source, seen, [&](void *strip, const Box2i &rows) {
    file.setFrameBuffer(Imf::ComputeBasePointer(static_cast<Imf::Rgba *>(strip), rows), 1, width_of(rows));
    file.readPixels(rows.min.y, rows.max.y);
  });
}

/* The library's messages begin by naming the file, as Weft's already do. */
weft_status damaged(decoding job, const std::exception &problem, weft_error *error) {
  const char *after_name = strstr(problem.what(), "\". ");
  job.error = error;
  return decoding_damaged(&job, after_name ? after_name + 3 : problem.what());
}

/* Each band opens the file for itself, since an open file serves one thread at a time. */
template <typename Value> weft_status read_band(void *context, const band *band) {
  const Source &source = *static_cast<const Source *>(context);
  int top = source.header.dataWindow().min.y + static_cast<int>(band->top);
  Box2i seen = source.seen(top, top + static_cast<int>(band->rows - 1));
  if (seen.isEmpty() && band->index > 0)
    return WEFT_OK;
  try {
    Imf::StdIFStream stream(source.job.path);
    if (source.selection.chroma)
      read_luminance_chroma(stream, source, seen);
    else
      read_channels<Value>(stream, source, seen);
    return WEFT_OK;
  } catch (const std::exception &problem) {
    return damaged(source.job, problem, band->error);
  }
}

/* Two bands for each thread even out the work. They end where chunks do, so that none is decoded twice. */
uint32_t rows_of_band(const Imf::Header &header) {
  int64_t chunk = header.compression() == Imf::DWAB_COMPRESSION ? 256 : strip_rows;
  if (header.hasTileDescription())
    chunk = std::max(header.tileDescription().ySize, 1u);
  int64_t threads = bands_threads(), height = height_of(header.dataWindow());
  int64_t rows = threads > 1 ? std::max<int64_t>(height / (2 * threads), 2 * strip_rows) : height;
  return static_cast<uint32_t>(std::min((rows + chunk - 1) / chunk * chunk, height));
}

bool read_chunks(const Source &source) {
  std::array<const char *, 4> names{};
  for (size_t i = 0; i < names.size(); i++)
    names[i] = source.selection.names[source.selection.grey && i < 3 ? 0 : i].c_str();
  return !source.selection.chroma && exr_read_chunks(&source.job, names.data());
}

template <typename Value> weft_status read_pixels(Source source) {
  const weft_plane &into = *source.job.into;
  const Box2i &display = source.header.displayWindow();
  if (source.seen(display.min.y, display.max.y) != display)
    std::fill_n(static_cast<Pixel<Value> *>(into.data), size_t{into.width} * into.height,
                source.blank<Value>());
  if (read_chunks(source))
    return WEFT_OK;
  bands_desc bands{};
  bands.height = static_cast<uint32_t>(height_of(source.header.dataWindow()));
  bands.band_rows = rows_of_band(source.header);
  bands.steps[0].work = read_band<Value>;
  bands.context = &source;
  if (bands.band_rows < bands.height && bands_run(&bands, nullptr) == WEFT_OK)
    return WEFT_OK;
  /* Read from the top, a file does not need its table of chunks to be right. */
  bands.band_rows = bands.height;
  return bands_run(&bands, source.job.error);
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
  Source source{*job, header, selection};
  return halves ? read_pixels<half>(source) : read_pixels<float>(source);
}

} // namespace

weft_status decode_exr(decoding *job) {
  try {
    return read_picture(job);
  } catch (const std::exception &problem) {
    return damaged(*job, problem, job->error);
  }
}
