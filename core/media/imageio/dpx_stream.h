/* A DPX file as OpenImageIO is shown it. Left to itself, that library makes up the pixels of a file that is
 * cut short, takes pixels for the header that FFmpeg leaves out, misses the padding that ends a row, and
 * swaps the sides of a picture that lies on its side before it reads the rows. */
#ifndef WEFT_MEDIA_IMAGEIO_DPX_STREAM_H
#define WEFT_MEDIA_IMAGEIO_DPX_STREAM_H

#include <OpenImageIO/filesystem.h>

#include <cstdint>
#include <vector>

class dpx_stream final : public OIIO::Filesystem::IOProxy {
public:
  /* The descriptor stays the caller's. */
  explicit dpx_stream(int descriptor);

  const char *proxytype() const override {
    return "dpx";
  }
  size_t size() const override {
    return file_bytes;
  }
  size_t read(void *to, size_t bytes) override;

  uint32_t width() const;
  uint32_t height() const;

  /* Nearly every plate is one element of RGB, with three codes of 10 bits at the top of each word. That is
   * unpacked here, several times as fast as by the library. */
  bool is_usual() const;
  void read_usual_row(uint32_t y, uint16_t *rgba);

  int orientation = 1;       /* as TIFF numbers it; the library is told 1 */
  bool is_cut_short = false; /* as far as has been read */

private:
  enum { HEADER_BYTES = 2048 };
  uint32_t field(size_t at, size_t bytes) const;
  void set_field(size_t at, size_t bytes, uint32_t value);
  void mend_padding();

  int descriptor;
  std::vector<uint32_t> words; /* of one row */
  size_t file_bytes = 0;
  uint8_t header[HEADER_BYTES] = {};
};

#endif
