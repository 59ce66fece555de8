#include "media/exr/file.h"

#include <ImfPartType.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <climits>

#include "media/codec.h"

namespace exr {
namespace {

constexpr size_t most_parts = 1024, most_channels = 4096;

/* An empty header ends those of a file that has several parts. */
bool has_more_parts(Imf::IStream &stream) {
  uint64_t position = stream.tellg();
  char first = 0;
  stream.read(&first, 1);
  stream.seekg(position);
  return first != 0;
}

size_t count_channels(const Imf::Header &part) {
  size_t count = 0;
  for (auto channel = part.channels().begin(); channel != part.channels().end(); ++channel, count++)
    if (static_cast<unsigned>(channel.channel().type) >= Imf::NUM_PIXELTYPES)
      throw std::runtime_error("a channel is of no known type");
  return count;
}

} // namespace

File::File(const char *path) : path(path) {
  Imf::StdIFStream stream(path);
  int magic = 0, version = 0;
  Imf::Xdr::read<Imf::StreamIO>(stream, magic);
  Imf::Xdr::read<Imf::StreamIO>(stream, version);
  size_t channels = 0;
  do {
    Imf::Header &part = parts.emplace_back();
    part.readFrom(stream, version);
    check_window(path, part.dataWindow());
    check_window(path, part.displayWindow());
    channels += count_channels(part);
    if (parts.size() > most_parts || channels > most_channels)
      throw Refusal(WEFT_LIMIT, in_quotes(path) + " is past the limit of " + std::to_string(most_parts) +
                                    " parts and " + std::to_string(most_channels) + " channels; split it");
  } while (Imf::isMultiPart(version) && has_more_parts(stream));
}

bool is_deep(const Imf::Header &part) {
  return part.hasType() && Imf::isDeepData(part.type());
}

int rows_of_chunk(Imf::Compression compression) {
  switch (compression) {
  case Imf::NO_COMPRESSION:
  case Imf::RLE_COMPRESSION:
  case Imf::ZIPS_COMPRESSION:
    return 1;
  case Imf::ZIP_COMPRESSION:
  case Imf::PXR24_COMPRESSION:
    return 16;
  case Imf::DWAB_COMPRESSION:
    return 256;
  default:
    return 32;
  }
}

void check_window(const std::string &path, const Box2i &box) {
  if (box.isEmpty())
    throw std::runtime_error("it has no pixels");
  if (width_of(box) > PICTURE_MAX_SIZE || height_of(box) > PICTURE_MAX_SIZE)
    throw Refusal(WEFT_LIMIT, in_quotes(path) + " is " + std::to_string(width_of(box)) + "x" +
                                  std::to_string(height_of(box)) + ", past the limit of " +
                                  std::to_string(PICTURE_MAX_SIZE) + " pixels a side; scale it down");
  /* The library's own bound, within which no sum of a corner and a size overflows. */
  if (!covers(Box2i(Imath::V2i(-INT_MAX / 2), Imath::V2i(INT_MAX / 2)), box))
    throw std::runtime_error("a window lies too far from the origin");
}

} // namespace exr
