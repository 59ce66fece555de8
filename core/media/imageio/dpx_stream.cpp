#include "media/imageio/dpx_stream.h"

#include <algorithm>
#include <cstring>
#include <endian.h>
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
  ENCODING_AT = 806,
  ELEMENT_PIXELS_AT = 808,
  ROW_PADDING_AT = 812,
  INDUSTRY_AT = 1664,
  INDUSTRY_NUMBERS_AT = 1712
};

constexpr uint32_t UNDEFINED = 0xffffffff, FILLED_FROM_TOP = 1;
constexpr uint32_t RGB = 50; /* the descriptors before it are of one channel */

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
  uint32_t kind = field(DESCRIPTOR_AT, 1), bits = field(BITS_AT, 1), said = field(ROW_PADDING_AT, 4);
  uint64_t channels = kind == RGB ? 3 : kind < RGB ? 1 : 4;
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

bool dpx_stream::is_usual() const {
  uint32_t padding = field(ROW_PADDING_AT, 4);
  return field(ELEMENT_COUNT_AT, 2) == 1 && field(DESCRIPTOR_AT, 1) == RGB && field(BITS_AT, 1) == 10 &&
         field(PACKING_AT, 2) == FILLED_FROM_TOP && field(ENCODING_AT, 2) == 0 &&
         field(ELEMENT_PIXELS_AT, 4) == field(PIXELS_AT, 4) && (padding == 0 || padding == UNDEFINED);
}

void dpx_stream::read_usual_row(uint32_t y, uint16_t *rgba) {
  words.resize(width());
  size_t bytes = words.size() * sizeof(uint32_t);
  is_cut_short = is_cut_short || ::pread(descriptor, words.data(), bytes,
                                         off_t(field(PIXELS_AT, 4) + y * bytes)) != ssize_t(bytes);
  bool is_big_endian = header[0] == 'S';
  auto widen = [](uint32_t bits) { return uint16_t((bits & 0xffc0) | (bits >> 10 & 0x3f)); };
  for (uint32_t stored : words) {
    uint32_t word = is_big_endian ? be32toh(stored) : le32toh(stored);
    const uint16_t pixel[] = {widen(word >> 16), widen(word >> 6), widen(word << 4), 0xffff};
    memcpy(rgba, pixel, sizeof pixel);
    rgba += 4;
  }
}
