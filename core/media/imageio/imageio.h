/* The types of still that OpenImageIO reads and writes. A `kind` is the name of one of its own formats, so
 * neither a file's name nor its contents can choose another. */
#ifndef WEFT_MEDIA_IMAGEIO_IMAGEIO_H
#define WEFT_MEDIA_IMAGEIO_IMAGEIO_H

#include "media/imageio/dpx_stream.h"

#include <OpenImageIO/imageio.h>
#include <OpenImageIO/strutil.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

/* Last, since the C++ library has functions with the name of the macro `fail`. */
#include "media/module.h"

/* Each of these may throw, and module.cpp catches that. */

/* Which of a file's pages makes the picture, and which of its channels are red, green, blue and alpha. */
struct channel_choice {
  enum { ZERO = -1, ONE = -2 }; /* in place of a channel */
  int page = 0;
  int channels[4] = {0, 0, 0, ONE};
  bool is_by_name = false;
};

struct picture_reader {
  std::unique_ptr<dpx_stream> dpx; /* which outlives the input */
  std::unique_ptr<OIIO::ImageInput> input;
  OIIO::ImageSpec spec; /* of the chosen page */
  channel_choice choice;
};

/* read.cpp */
weft_status open_picture(decoding *job, const std::string &kind, picture_reader &reader,
                         stored_picture *stored);
weft_status read_pixels(picture_reader &reader, const decoding *job);

/* claims.cpp: refuses a header that the library would trust before it tells the picture's size. */
weft_status check_claims(const decoding *job, const std::string &kind);

/* pages.cpp: leaves the input at the chosen page, and lists the pages if the job wants that. */
weft_status choose_page(decoding *job, OIIO::ImageInput &input, channel_choice &choice);
weft_status choose_channels(const decoding *job, const OIIO::ImageSpec &spec, channel_choice &choice);

/* attributes.cpp */
void note_attributes(const OIIO::ImageSpec &spec, const std::string &kind, weft_metadata *metadata);
void set_attributes(const weft_metadata *metadata, const std::string &kind, OIIO::ImageSpec &spec);

/* write.cpp */
weft_status write_picture(const encoding *job, const std::string &kind);

inline OIIO::TypeDesc value_type(weft_format format) {
  switch (format) {
  case WEFT_FORMAT_RGBA16:
    return OIIO::TypeDesc::UINT16;
  case WEFT_FORMAT_RGBA16F:
    return OIIO::TypeDesc::HALF;
  case WEFT_FORMAT_RGBA32F:
    return OIIO::TypeDesc::FLOAT;
  default:
    return OIIO::TypeDesc::UINT8;
  }
}

#endif
