/* Reading the pixels of several selections, with one pass over each part that they need. */
#ifndef WEFT_MEDIA_EXR_PIXELS_H
#define WEFT_MEDIA_EXR_PIXELS_H

#include "media/exr/selection.h"

namespace exr {

struct Request {
  Selection selection;
  weft_plane plane;            /* of the selection's size and format; written, never read */
  bool keeps_integers = false; /* as their bits */
};

void read_pixels(const File &file, const std::vector<Request> &requests);

} // namespace exr

#endif
