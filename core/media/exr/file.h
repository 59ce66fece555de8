/* The headers of an OpenEXR file, and what the C++ of this folder shares. It reports failure by exceptions,
 * which decode_exr and encode_exr catch. */
#ifndef WEFT_MEDIA_EXR_FILE_H
#define WEFT_MEDIA_EXR_FILE_H

#include <ImfChannelList.h>
#include <ImfHeader.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "weft/error.h"

namespace exr {

using Imath::Box2i;

/* A failure that is no damage to the file. Its message is whole. */
struct Refusal : std::runtime_error {
  Refusal(weft_status status, const std::string &message) : std::runtime_error(message), status(status) {
  }
  weft_status status;
};

struct File {
  /* Reads the headers alone, since opening the file proper allocates by the sizes that they claim. */
  explicit File(const char *path);

  std::string path;
  std::vector<Imf::Header> parts; /* no window of which is empty, or past the limit */
};

bool is_deep(const Imf::Header &part);

inline bool is_of_cryptomatte(const std::string &attribute_name) {
  return attribute_name.rfind("cryptomatte/", 0) == 0;
}

/* How many rows the format compresses together. */
int rows_of_chunk(Imf::Compression compression);

inline int64_t width_of(const Box2i &box) {
  return int64_t{box.max.x} - box.min.x + 1;
}

inline int64_t height_of(const Box2i &box) {
  return int64_t{box.max.y} - box.min.y + 1;
}

inline bool covers(const Box2i &outer, const Box2i &inner) {
  return outer.intersects(inner.min) && outer.intersects(inner.max);
}

/* Throws unless the box has pixels, and is within the limits. */
void check_window(const std::string &path, const Box2i &box);

inline std::string in_quotes(const std::string &text) {
  return '"' + text + '"';
}

} // namespace exr

#endif
