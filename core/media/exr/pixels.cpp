/* The C++ library decodes any part that chunks.h leaves: it alone has DWA and luminance/chroma, mends a lost
 * table of chunks, and says what is wrong with a damaged file. */
#include "media/exr/pixels.h"

#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>

#include <algorithm>
#include <cstring>
#include <endian.h>
#include <list>
#include <map>
#include <set>

/* Last, because their `fail` macro is also the name of a method of the standard streams. */
#include "media/bands.h"
#include "media/exr/chunks.h"

static_assert(BYTE_ORDER == LITTLE_ENDIAN, "the library's strips are taken for a chunk's lines");

namespace exr {
namespace {

/* Rows are decoded into a strip that stays in cache and then copied out whole. The library stores one
 * channel at a time, which would crawl in write-combined memory. */
constexpr int strip_rows = 32;

/* One pass over a part. */
struct Pass {
  const File *file = nullptr;
  int part = 0;
  bool is_chroma = false;
  std::vector<exr_target> targets;

  const Imf::Header &header() const {
    return file->parts[part];
  }
};

/* ---- By the library ---- */

/* The channels that a pass wants, laid out as a chunk would have them. */
class Strip {
public:
  explicit Strip(const Pass &pass) : pass(pass), lines(pass.targets.size()) {
    for (const exr_target &target : pass.targets)
      for (const char *name : target.channels)
        if (name && !layout.count(name))
          add_line(name);
    memory.resize(pixel_bytes * width_of(pass.header().dataWindow()) * strip_rows);
  }

  /* `read(rows)` decodes those rows into the strip. */
  template <typename Read> void fill_targets(const band &band, Read read) {
    const Box2i &data = pass.header().dataWindow();
    auto width = static_cast<uint32_t>(width_of(data));
    for (uint32_t y = 0; y < band.rows; y += strip_rows) {
      int top = data.min.y + static_cast<int>(band.top + y), rows = std::min<int>(strip_rows, band.rows - y);
      exr_block block = {memory.data(), pixel_bytes, data.min.x, top, width, static_cast<uint32_t>(rows)};
      if (!exr_is_wanted(&block, pass.targets.data(), pass.targets.size()))
        continue;
      read(Box2i({data.min.x, top}, {data.max.x, top + rows - 1}));
      for (size_t i = 0; i < lines.size(); i++)
        exr_place(&block, &lines[i], &pass.targets[i]);
    }
  }

  uint8_t *line(const std::string &name, int row) {
    return &memory[(row * pixel_bytes + layout.at(name).offset) * width_of(pass.header().dataWindow())];
  }

  Imf::FrameBuffer frame_buffer(const Box2i &rows) {
    Imf::FrameBuffer buffer;
    for (const auto &[name, each] : layout)
      buffer.insert(name, Imf::Slice::Make(static_cast<Imf::PixelType>(each.type), line(name, 0), rows,
                                           exr_value_bytes(each.type), pixel_bytes * width_of(rows)));
    return buffer;
  }

private:
  /* Each takes the room of a float, which keeps them all aligned. */
  void add_line(const char *name) {
    exr_value type =
        pass.is_chroma ? EXR_VALUE_HALF : static_cast<exr_value>(pass.header().channels()[name].type);
    layout[name] = {pixel_bytes, type, true};
    pixel_bytes += sizeof(float);
    for (size_t i = 0; i < lines.size(); i++)
      exr_note_line(&pass.targets[i], name, layout[name], &lines[i]);
  }

  const Pass &pass;
  std::map<std::string, exr_line> layout;
  std::vector<exr_lines> lines; /* of each target */
  size_t pixel_bytes = 0;
  std::vector<uint8_t> memory;
};

/* A strip has room for rows as wide as the header said, when it was first read. */
void expect_same_window(const Imf::Header &opened, const Pass &pass) {
  if (opened.dataWindow() != pass.header().dataWindow())
    throw std::runtime_error("it has changed while it was read");
}

template <typename Input> void read_channels(Input &&input, const Pass &pass, const band &band) {
  expect_same_window(input.header(), pass);
  Strip strip(pass);
  strip.fill_targets(band, [&](const Box2i &rows) {
    input.setFrameBuffer(strip.frame_buffer(rows));
    input.readPixels(rows.min.y, rows.max.y);
  });
}

/* The lines of Y, RY and BY are given red, green and blue. */
void read_luminance_chroma(Imf::IStream &stream, const Pass &pass, const band &band) {
  const char *const *names = pass.targets[0].channels;
  Imf::RgbaInputFile input(stream, prefix_of(names[0]));
  expect_same_window(input.header(), pass);
  size_t width = width_of(pass.header().dataWindow());
  std::vector<Imf::Rgba> pixels(width * strip_rows);
  std::vector<half> unwanted(4 * width);
  Strip strip(pass);
  strip.fill_targets(band, [&](const Box2i &rows) {
    input.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), rows), 1, width);
    input.readPixels(rows.min.y, rows.max.y);
    for (int y = 0; y < height_of(rows); y++) {
      void *lines[4];
      for (int c = 0; c < 4; c++)
        lines[c] = names[c] ? static_cast<void *>(strip.line(names[c], y)) : &unwanted[c * width];
      exr_separate(&pixels[y * width], width, sizeof(half), lines);
    }
  });
}

/* Each band opens the file for itself, since an open file serves one thread at a time. */
weft_status read_band(void *context, const band *band) {
  const Pass &pass = *static_cast<const Pass *>(context);
  try {
    Imf::StdIFStream stream(pass.file->path.c_str());
    if (pass.is_chroma) {
      read_luminance_chroma(stream, pass, *band);
    } else if (pass.file->parts.size() == 1) {
      read_channels(Imf::InputFile(stream), pass, *band);
    } else {
      Imf::MultiPartInputFile parts(stream);
      read_channels(Imf::InputPart(parts, pass.part), pass, *band);
    }
    return WEFT_OK;
  } catch (const std::exception &problem) {
    return fail(band->error, WEFT_BAD_FILE, weft_origin{}, "%s", problem.what());
  }
}

/* Two bands for each thread even out the work. They end where chunks do, so that none is decoded twice. */
uint32_t rows_of_band(const Imf::Header &header) {
  int64_t chunk = std::max(rows_of_chunk(header.compression()), strip_rows);
  if (header.hasTileDescription())
    chunk = std::max(header.tileDescription().ySize, 1u);
  int64_t threads = bands_threads(), height = height_of(header.dataWindow());
  int64_t rows = threads > 1 ? std::max<int64_t>(height / (2 * threads), 2 * strip_rows) : height;
  return static_cast<uint32_t>(std::min((rows + chunk - 1) / chunk * chunk, height));
}

void run(Pass &pass) {
  if (!pass.is_chroma &&
      exr_read_chunks(pass.file->path.c_str(), pass.part, pass.targets.data(), pass.targets.size()))
    return;
  bands_desc bands{};
  bands.height = static_cast<uint32_t>(height_of(pass.header().dataWindow()));
  bands.band_rows = rows_of_band(pass.header());
  bands.steps[0].work = read_band;
  bands.context = &pass;
  if (bands.band_rows < bands.height && bands_run(&bands, nullptr) == WEFT_OK)
    return;
  /* Read from the top, a file does not need its table of chunks to be right. */
  bands.band_rows = bands.height;
  weft_error error;
  if (bands_run(&bands, &error) != WEFT_OK)
    throw std::runtime_error(error.message);
}

/* ---- From requests to passes ---- */

template <typename Value> using Pixel = std::array<Value, 4>;

template <typename Value> void fill_blank(const exr_target &target) {
  Pixel<Value> blank = {Value(0), Value(0), Value(0), Value(target.channels[3] ? 0 : 1)};
  std::fill_n(static_cast<Pixel<Value> *>(target.plane.data),
              size_t{target.plane.width} * target.plane.height, blank);
}

/* What one part has for a request whose channels lie in several. */
struct Share {
  int part;
  std::vector<uint8_t> pixels;
};

template <typename Value> void merge(const Request &request, const std::list<Share> &shares) {
  std::array<const Pixel<Value> *, 4> from{};
  for (int c = 0; c < 4; c++)
    for (const Share &share : shares)
      if (!from[c] || share.part == request.selection.channels[c].part)
        from[c] = reinterpret_cast<const Pixel<Value> *>(share.pixels.data());
  auto *to = static_cast<Pixel<Value> *>(request.plane.data);
  for (size_t i = 0; i < size_t{request.plane.width} * request.plane.height; i++)
    to[i] = {from[0][i][0], from[1][i][1], from[2][i][2], from[3][i][3]};
}

class Reader {
public:
  explicit Reader(const File &file) : file(file) {
  }

  void add(const Request &request) {
    std::set<int> parts;
    for (const Channel &channel : request.selection.channels)
      if (channel)
        parts.insert(channel.part);
    for (int part : parts) {
      weft_plane plane = request.plane;
      if (parts.size() > 1) {
        size_t bytes = weft_format_bytes(plane.format, plane.width, plane.height);
        plane.data = shares[&request].emplace_back(Share{part, std::vector<uint8_t>(bytes)}).pixels.data();
      }
      add_target(request, part, plane);
    }
  }

  void read() {
    for (Pass &pass : passes)
      run(pass);
    for (const auto &[request, its_shares] : shares)
      (request->plane.format == WEFT_FORMAT_RGBA16F ? merge<uint16_t> : merge<uint32_t>)(*request,
                                                                                         its_shares);
  }

private:
  void add_target(const Request &request, int part, const weft_plane &plane) {
    const Selection &selection = request.selection;
    exr_target target = {plane, selection.window.min.x, selection.window.min.y, {}, request.keeps_integers};
    for (int c = 0; c < 4; c++) {
      const Channel &channel = selection.channels[selection.model == Model::grey && c < 3 ? 0 : c];
      target.channels[c] = channel && channel.part == part ? channel.name.c_str() : nullptr;
    }
    if (!covers(file.parts[part].dataWindow(), selection.window))
      (plane.format == WEFT_FORMAT_RGBA16F ? fill_blank<half> : fill_blank<float>)(target);
    pass_for(part, selection.model == Model::chroma).targets.push_back(target);
  }

  Pass &pass_for(int part, bool is_chroma) {
    for (Pass &pass : passes)
      if (pass.part == part && !pass.is_chroma && !is_chroma)
        return pass;
    return passes.emplace_back(Pass{&file, part, is_chroma, {}});
  }

  const File &file;
  std::vector<Pass> passes;
  std::map<const Request *, std::list<Share>> shares;
};

} // namespace

void read_pixels(const File &file, const std::vector<Request> &requests) {
  Reader reader(file);
  for (const Request &request : requests)
    reader.add(request);
  reader.read();
}

} // namespace exr
