/* Finding the layer or the channels that a user names. */
#ifndef WEFT_MEDIA_EXR_SELECTION_H
#define WEFT_MEDIA_EXR_SELECTION_H

#include "media/exr/layers.h"

#include "weft/picture.h"

namespace exr {

/* What becomes one plane. Its channels may be of several parts. */
struct Selection {
  std::array<Channel, 4> channels;
  Model model = Model::data;
  bool is_cryptomatte = false;
  int part = 0; /* of its first channel */
  Box2i data;   /* holds the data windows of its parts */
  Box2i window; /* the plane's */

  weft_format format() const;
};

/* `layers` are the file's. Throws a refusal that lists what there is, if a name is not among it. */
Selection select(const File &file, const std::vector<Layer> &layers, const weft_picture_layer &wanted);

/* "R, G, B" */
std::string list_channels(const Layer &layer);

} // namespace exr

#endif
