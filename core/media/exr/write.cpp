/* Writing OpenEXR: one part, in rows. Bands of chunks are compressed side by side, and written in order. No
 * exception leaves this file. */
#include "media/exr/contents.h"

#include <ImfFloatAttribute.h>
#include <ImfFrameBuffer.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <endian.h>
#include <map>

/* Last, because their `fail` macro is also the name of a method of the standard streams. */
#include "media/bands.h"
#include "media/codec.h"
#include "media/exr/lines.h"
#include "media/exr/zip.h"

namespace exr {
namespace {

constexpr int least_band_rows = 16;

/* Before each chunk come its first row and its size. */
constexpr size_t leader_bytes = 2 * sizeof(int32_t);

struct Writer {
  const encoding &job;
  const Contents &contents;
  std::map<std::string, size_t> offsets{}; /* of each channel's line in a row */
  size_t row_bytes = 0;
  bool has_only_halves = true;
  std::vector<uint64_t> table{}; /* where each chunk lies, as the file stores that */
  uint64_t position = 0;

  const Imf::Header &header() const {
    return contents.header;
  }
  size_t width() const {
    return width_of(header().dataWindow());
  }
  uint32_t chunk_rows() const {
    return rows_of_chunk(header().compression());
  }
  uint32_t band_rows() const {
    return std::max<uint32_t>(chunk_rows(), least_band_rows);
  }
  size_t work_bytes() const {
    return std::max(chunk_rows() * row_bytes, 4 * width() * sizeof(float));
  }
  size_t chunks_bytes() const {
    return band_rows() / chunk_rows() * (leader_bytes + exr_zip_bound(chunk_rows() * row_bytes));
  }
};

/* A band's scratch is one of these, and then the three buffers. */
struct Scratch {
  deflater zipper;
  uint8_t *rows; /* as chunks hold them */
  uint8_t *work;
  uint8_t *chunks; /* compressed, each behind its leader */
  size_t chunks_bytes;
};

Scratch &lay_out(const Writer &writer, const band &band) {
  Scratch &scratch = *static_cast<Scratch *>(band.scratch);
  scratch.rows = reinterpret_cast<uint8_t *>(&scratch + 1);
  scratch.work = scratch.rows + writer.band_rows() * writer.row_bytes;
  scratch.chunks = scratch.work + writer.work_bytes();
  scratch.chunks_bytes = 0;
  return scratch;
}

/* ---- From planes to rows ---- */

/* A channel that is left out or changes its type goes by way of `work`. */
void gather_layer(const Writer &writer, const WrittenLayer &layer, int y, uint8_t *row, uint8_t *work) {
  exr_value held = layer.plane.format == WEFT_FORMAT_RGBA16F ? EXR_VALUE_HALF : EXR_VALUE_FLOAT;
  size_t count = width_of(layer.data), skipped = layer.data.min.x - writer.header().dataWindow().min.x;
  void *lines[4] = {}, *first_stops[4];
  exr_value types[4];
  for (int c = 0; c < 4; c++) {
    const WrittenChannel &channel = layer.channels[c];
    types[c] = channel.type == Imf::HALF ? EXR_VALUE_HALF : EXR_VALUE_FLOAT;
    if (!channel.name.empty())
      lines[c] = row + writer.offsets.at(channel.name) + skipped * exr_value_bytes(types[c]);
    first_stops[c] = lines[c] && types[c] == held ? lines[c] : work + c * count * sizeof(float);
  }
  size_t value_bytes = exr_value_bytes(held), x = layer.data.min.x - layer.place.min.x;
  exr_separate(plane_row(&layer.plane, y - layer.place.min.y) + 4 * value_bytes * x, count, value_bytes,
               first_stops);
  for (int c = 0; c < 4; c++)
    if (lines[c] && types[c] != held)
      exr_convert(first_stops[c], held, count, lines[c], types[c]);
}

void gather_rows(const Writer &writer, const Box2i &rows, const Scratch &scratch) {
  const std::vector<WrittenLayer> &layers = writer.contents.layers;
  if (!std::all_of(layers.begin(), layers.end(),
                   [&](const WrittenLayer &layer) { return covers(layer.data, rows); }))
    memset(scratch.rows, 0, height_of(rows) * writer.row_bytes);
  for (const WrittenLayer &layer : layers)
    for (int y = std::max(rows.min.y, layer.data.min.y); y <= std::min(rows.max.y, layer.data.max.y); y++)
      gather_layer(writer, layer, y, scratch.rows + (y - rows.min.y) * writer.row_bytes, scratch.work);
}

/* ---- From rows to chunks ---- */

/* ZIP, ZIPS or none. A chunk that does not shrink is stored as it is. */
void zip_rows(const Writer &writer, const Box2i &rows, Scratch &scratch) {
  int step = static_cast<int>(writer.chunk_rows());
  for (int y = rows.min.y; y <= rows.max.y; y += step) {
    exr_chunk chunk = {scratch.rows + (y - rows.min.y) * writer.row_bytes,
                       std::min(step, rows.max.y - y + 1) * writer.row_bytes,
                       writer.has_only_halves ? 2u : 4u};
    uint8_t *leader = scratch.chunks + scratch.chunks_bytes, *to = leader + leader_bytes;
    bool is_zipped = writer.header().compression() != Imf::NO_COMPRESSION && chunk.bytes > 2;
    size_t bytes = is_zipped ? exr_zip(&scratch.zipper, chunk, scratch.work, to) : 0;
    if (bytes == 0 || bytes >= chunk.bytes)
      memcpy(to, chunk.data, bytes = chunk.bytes);
    const uint32_t numbers[] = {htole32(y), htole32(bytes)};
    memcpy(leader, numbers, leader_bytes);
    scratch.chunks_bytes += leader_bytes + bytes;
  }
}

/* The library compresses only whole files, and on threads of its own. But chunks need nothing of each other,
 * so those of a file that has just these rows will do. */
void compress_rows(const Writer &writer, const Box2i &rows, Scratch &scratch) {
  Imf::Header header(rows, rows, 1, {0, 0}, 1, Imf::INCREASING_Y, writer.header().compression());
  header.channels() = writer.header().channels();
  if (const auto *level = writer.header().findTypedAttribute<Imf::FloatAttribute>("dwaCompressionLevel"))
    header.insert("dwaCompressionLevel", *level);
  Imf::FrameBuffer buffer;
  for (const auto &[name, offset] : writer.offsets) {
    Imf::PixelType type = header.channels()[name].type;
    buffer.insert(name, Imf::Slice::Make(type, scratch.rows + offset, rows, type == Imf::HALF ? 2 : 4,
                                         writer.row_bytes));
  }
  Imf::StdOSStream stream;
  Imf::OutputFile file(stream, header, 0);
  size_t start = stream.tellp();
  file.setFrameBuffer(buffer);
  file.writePixels(static_cast<int>(height_of(rows)));
  scratch.chunks_bytes =
      stream.str().copy(reinterpret_cast<char *>(scratch.chunks), writer.chunks_bytes(), start);
}

weft_status make_chunks(void *context, const band *band) {
  const Writer &writer = *static_cast<const Writer *>(context);
  Box2i rows = writer.header().dataWindow();
  rows.min.y += static_cast<int>(band->top);
  rows.max.y = rows.min.y + static_cast<int>(band->rows) - 1;
  Imf::Compression kind = writer.header().compression();
  bool is_zip = kind == Imf::ZIP_COMPRESSION || kind == Imf::ZIPS_COMPRESSION || kind == Imf::NO_COMPRESSION;
  try {
    Scratch &scratch = lay_out(writer, *band);
    gather_rows(writer, rows, scratch);
    (is_zip ? zip_rows : compress_rows)(writer, rows, scratch);
    return WEFT_OK;
  } catch (const std::exception &problem) {
    return encoding_failed_in(&writer.job, band->error, problem.what());
  }
}

/* ---- The file ---- */

weft_status write_chunks(void *context, const band *band) {
  Writer &writer = *static_cast<Writer *>(context);
  const Scratch &scratch = *static_cast<const Scratch *>(band->scratch);
  size_t index = band->top / writer.chunk_rows();
  for (size_t at = 0; at < scratch.chunks_bytes; index++) {
    uint32_t bytes = 0;
    memcpy(&bytes, scratch.chunks + at + sizeof(int32_t), sizeof bytes);
    writer.table[index] = htole64(writer.position + at);
    at += leader_bytes + le32toh(bytes);
  }
  writer.position += scratch.chunks_bytes;
  return encoding_write(&writer.job, scratch.chunks, scratch.chunks_bytes, band->error);
}

bool has_long_names(const Imf::Header &header) {
  constexpr size_t longest_short_name = 31;
  size_t longest = 0;
  for (auto each = header.begin(); each != header.end(); ++each)
    longest = std::max({longest, strlen(each.name()), strlen(each.attribute().typeName())});
  for (auto each = header.channels().begin(); each != header.channels().end(); ++each)
    longest = std::max(longest, strlen(each.name()));
  return longest > longest_short_name;
}

std::string bytes_of(const Imf::Header &header) {
  Imf::StdOSStream stream;
  Imf::Xdr::write<Imf::StreamIO>(stream, Imf::MAGIC);
  Imf::Xdr::write<Imf::StreamIO>(stream,
                                 Imf::EXR_VERSION | (has_long_names(header) ? Imf::LONG_NAMES_FLAG : 0));
  header.writeTo(stream);
  return stream.str();
}

void lay_out_rows(Writer &writer) {
  const Imf::ChannelList &channels = writer.header().channels();
  for (auto each = channels.begin(); each != channels.end(); ++each) {
    bool is_half = each.channel().type == Imf::HALF;
    writer.offsets[each.name()] = writer.row_bytes;
    writer.row_bytes += writer.width() * (is_half ? 2 : 4);
    writer.has_only_halves = writer.has_only_halves && is_half;
  }
  if (writer.row_bytes == 0)
    throw Refusal(WEFT_BAD_VALUE, "it would have no channels");
  if (writer.row_bytes * writer.chunk_rows() > INT32_MAX)
    throw Refusal(WEFT_LIMIT, "its chunks would be past the format's limit of 2 GiB; write fewer layers");
}

/* The table of chunks comes before them, and is filled in last. */
weft_status write_file(const encoding &job) {
  Contents contents = contents_of(job.path, *job.from, *job.desc);
  Writer writer{job, contents};
  lay_out_rows(writer);
  bands_desc bands{};
  bands.height = static_cast<uint32_t>(height_of(contents.header.dataWindow()));
  bands.band_rows = writer.band_rows();
  bands.scratch_bytes =
      sizeof(Scratch) + bands.band_rows * writer.row_bytes + writer.work_bytes() + writer.chunks_bytes();
  bands.steps[0] = {make_chunks, false};
  bands.steps[1] = {write_chunks, true};
  bands.context = &writer;
  writer.table.resize((bands.height + writer.chunk_rows() - 1) / writer.chunk_rows());
  std::string head = bytes_of(contents.header);
  size_t table_bytes = writer.table.size() * sizeof(uint64_t);
  writer.position = head.size() + table_bytes;
  TRY(encoding_write(&job, head.data(), head.size(), job.error));
  TRY(encoding_write(&job, writer.table.data(), table_bytes, job.error));
  TRY(bands_run(&bands, job.error));
  if (fseeko(job.stream, static_cast<off_t>(head.size()), SEEK_SET) == 0)
    return encoding_write(&job, writer.table.data(), table_bytes, job.error);
  clearerr(job.stream); /* as encoding_write does */
  return encoding_failed(&job, strerror(errno));
}

} // namespace
} // namespace exr

weft_status encode_exr(const encoding *job) {
  try {
    return exr::write_file(*job);
  } catch (const exr::Refusal &refusal) {
    return fail(job->error, refusal.status, weft_origin{}, "cannot write \"%s\": %s", job->path,
                refusal.what());
  } catch (const std::exception &problem) {
    return encoding_failed(job, problem.what());
  }
}
