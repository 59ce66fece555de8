#include "media/imageio/imageio.h"

#include <sys/stat.h>
#include <unistd.h>

namespace {

/* 0 past the file's end. */
uint32_t word_at(const decoding *job, uint64_t offset) {
  uint8_t bytes[4] = {};
  if (pread(fileno(job->stream), bytes, sizeof bytes, off_t(offset)) != sizeof bytes)
    return 0;
  return uint32_t(bytes[0]) << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

uint64_t file_bytes(const decoding *job) {
  struct stat status;
  return fstat(fileno(job->stream), &status) == 0 ? uint64_t(status.st_size) : 0;
}

/* The library decodes the whole picture as it opens the file. The size is in the code stream's first segment,
 * and the stream is the whole file or one of its boxes. */
weft_status check_jpeg2000(const decoding *job) {
  constexpr uint32_t STREAM_START = 0xff4fff51, STREAM_BOX = 0x6a703263, MOST_BOXES = 256,
                     MOST_COMPONENTS = 4;
  uint64_t at = 0;
  for (uint32_t box = 0; box < MOST_BOXES && word_at(job, at) != STREAM_START; box++) {
    bool is_long = word_at(job, at) == 1;
    if (word_at(job, at + 4) == STREAM_BOX)
      at += is_long ? 16 : 8;
    else
      at += word_at(job, is_long ? at + 12 : at);
  }
  if (word_at(job, at) != STREAM_START || word_at(job, at + 40) >> 16 > MOST_COMPONENTS)
    return decoding_damaged(job, "it has no code stream of up to four channels");
  return module_check_size(job, word_at(job, at + 8), word_at(job, at + 12));
}

/* The library makes up the pixels that a file lacks. Three channels of 10 bits fill a word. */
weft_status check_cineon(const decoding *job) {
  constexpr uint32_t BIG_ENDIAN_MAGIC = 0x802a5fd7;
  auto field = [&](uint64_t at) -> uint64_t {
    return word_at(job, 0) == BIG_ENDIAN_MAGIC ? word_at(job, at) : __builtin_bswap32(word_at(job, at));
  };
  uint64_t channels = word_at(job, 193) >> 24, bits = word_at(job, 198) >> 24, width = field(200),
           height = field(204);
  if (channels < 1 || channels > 4)
    return decoding_damaged(job, "it has no channels, or over four");
  TRY(module_check_size(job, int64_t(width), int64_t(height)));
  uint64_t pixel_bits = channels * bits == 30 ? 32 : channels * bits;
  bool is_whole = field(4) + width * height * pixel_bits / 8 <= file_bytes(job);
  return is_whole ? WEFT_OK : decoding_damaged(job, "it is cut short");
}

/* The library reads the lengths of all the rows as it opens the file. */
weft_status check_psd(const decoding *job) {
  return module_check_size(job, word_at(job, 18), word_at(job, 14));
}

/* The library expands runs as it opens the file. The oldest header has sides of 16 bits, and no runs. */
weft_status check_bmp(const decoding *job) {
  constexpr int64_t OLDEST_HEADER_BYTES = 12;
  auto field = [&](uint64_t at) -> int64_t { return int32_t(__builtin_bswap32(word_at(job, at))); };
  if (field(14) == OLDEST_HEADER_BYTES)
    return WEFT_OK;
  return module_check_size(job, std::abs(field(18)), std::abs(field(22)));
}

} // namespace

weft_status check_claims(const decoding *job, const std::string &kind) {
  if (kind == "jpeg2000")
    return check_jpeg2000(job);
  if (kind == "cineon")
    return check_cineon(job);
  if (kind == "bmp")
    return check_bmp(job);
  return kind == "psd" ? check_psd(job) : WEFT_OK;
}
