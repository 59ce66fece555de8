/* What a file that is being written will hold: its header, and where each channel's values come from. */
#ifndef WEFT_MEDIA_EXR_CONTENTS_H
#define WEFT_MEDIA_EXR_CONTENTS_H

#include "media/exr/file.h"

#include <array>

#include "weft/picture.h"

namespace exr {

struct WrittenChannel {
  std::string name; /* empty if it is left out */
  Imf::PixelType type = Imf::HALF;
};

struct WrittenLayer {
  weft_plane plane{};       /* its first layer is this one */
  std::vector<uint8_t> own; /* the plane's data, if it had to be read again */
  Box2i place;              /* of the plane, in the file's pixel space */
  Box2i data;               /* the part of that which is written; the rest of the data window is zero */
  std::array<WrittenChannel, 4> channels;
};

struct Contents {
  Imf::Header header;
  std::vector<WrittenLayer> layers;
};

Contents contents_of(const std::string &path, const weft_plane &from, const weft_picture_desc &desc);

} // namespace exr

#endif
