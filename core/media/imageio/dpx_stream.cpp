#include "media/imageio/dpx_stream.h"

#include <algorithm>
#include <cstring>
#include <sys/stat.h>
#include <unistd.h>

namespace {

/* Where SMPTE 268M has them. Those of an element are the first one's. */
enum : size_t {
  PIXELS_AT = 4,
  USER_BYTES_AT = 32,
  ORIENTATION_AT = 768,
  ELEMENT_COUNT_AT = 770,
  WIDTH_AT = 772,
  HEIGHT_AT = 776,
  DESCRIPTOR_AT = 800,
  BITS_AT = 803,
  PACKING_AT = 804,
  ROW_PADDING_AT = 812,
  INDUSTRY_AT = 1664,
  INDUSTRY_NUMBERS_AT = 1712
};

constexpr uint32_t UNDEFINED = 0xffffffff;

} // namespace

dpx_stream::dpx_stream(int descriptor) : IOProxy("", Read), descriptor(descriptor) {
  static const int orientations[] = {1, 2, 4, 3, 5, 6, 8, 7};
  struct stat status;
  file_bytes = fstat(descriptor, &status) == 0 ? size_t(status.st_size) : 0;
  is_cut_short = ::pread(descriptor, header, HEADER_BYTES, 0) < ssize_t(INDUSTRY_AT);
  if (field(PIXELS_AT, 4) < HEADER_BYTES) {
    memset(header + INDUSTRY_AT, 0, INDUSTRY_NUMBERS_AT - INDUSTRY_AT);
    memset(header + INDUSTRY_NUMBERS_AT, 0xff, HEADER_BYTES - INDUSTRY_NUMBERS_AT);
  }
  if (field(ORIENTATION_AT, 2) < std::size(orientations))
    orientation = orientations[field(ORIENTATION_AT, 2)];
  set_field(ORIENTATION_AT, 2, 0);
  set_field(USER_BYTES_AT, 4, 0); /* for which the library would take memory, unchecked */
  mend_padding();
}

uint32_t dpx_stream::field(size_t at, size_t bytes) const {
  uint32_t value = 0;
  for (size_t i = 0; i < bytes; i++)
    value = value << 8 | header[header[0] == 'S' ? at + i : at + bytes - 1 - i];
  return value;
}

void dpx_stream::set_field(size_t at, size_t bytes, uint32_t value) {
  for (size_t i = 0; i < bytes; i++)
    header[header[0] == 'S' ? at + bytes - 1 - i : at + i] = uint8_t(value >> 8 * i);
}

uint32_t dpx_stream::width() const {
  return field(WIDTH_AT, 4);
}

uint32_t dpx_stream::height() const {
  return field(HEIGHT_AT, 4);
}

/* The standard fills each row up to a whole word. Not all programs do, so only the file's size can tell. */
void dpx_stream::mend_padding() {
  enum { RGB = 50, FIRST_OF_SEVERAL_CHANNELS = 50 };
  uint32_t kind = field(DESCRIPTOR_AT, 1), bits = field(BITS_AT, 1), said = field(ROW_PADDING_AT, 4);
  uint64_t channels = kind == RGB ? 3 : kind < FIRST_OF_SEVERAL_CHANNELS ? 1 : 4;
  bool is_in_bytes = bits == 8 || bits == 16 || (bits == 12 && field(PACKING_AT, 2) != 0);
  uint64_t row = width() * channels * (bits == 8 ? 1 : 2), padding = (4 - row % 4) % 4;
  if (is_in_bytes && padding && (said == 0 || said == UNDEFINED) && field(ELEMENT_COUNT_AT, 2) == 1 &&
      field(PIXELS_AT, 4) + (row + padding) * height() == file_bytes)
    set_field(ROW_PADDING_AT, 4, uint32_t(padding));
}

size_t dpx_stream::read(void *to, size_t bytes) {
  if (m_pos == 0 && bytes <= HEADER_BYTES) {
    memcpy(to, header, bytes);
  } else {
    size_t got = size_t(std::max<ssize_t>(::pread(descriptor, to, bytes, m_pos), 0));
    memset(static_cast<uint8_t *>(to) + got, 0, bytes - got);
    is_cut_short = is_cut_short || bytes - got >= sizeof(uint32_t); /* the last word may lack its filling */
  }
  m_pos += int64_t(bytes);
  return bytes;
}
