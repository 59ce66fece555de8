/* A file's channels, grouped into layers of up to four and named as compositors know them. */
#ifndef WEFT_MEDIA_EXR_LAYERS_H
#define WEFT_MEDIA_EXR_LAYERS_H

#include "media/exr/file.h"

#include <array>

namespace exr {

struct Channel {
  std::string name; /* empty if there is none */
  int part = 0;
  Imf::PixelType type = Imf::HALF;

  explicit operator bool() const {
    return !name.empty();
  }
};

/* What the first three of four channels stand for. The fourth is alpha. */
enum class Model {
  colour,
  grey,   /* the first, alone */
  chroma, /* the first is luminance, and the other two are subsampled */
  data,
};

struct Layer {
  std::string name; /* no other has it */
  std::string stem; /* that name without its view */
  std::string view;
  std::array<Channel, 4> channels;
  Model model = Model::data;
  int part = 0;
  bool has_prefix = false;
  bool is_cryptomatte = false;
  bool is_in_main_view = true;
};

/* Those of the flat parts, with the beauty first. Throws if there is none. */
std::vector<Layer> layers_of(const File &file);

/* Whether a layer has a name that renderers give their final picture. */
bool is_final_picture(const Layer &layer);

/* What comes before the last dot of a name, and after it. */
std::string prefix_of(const std::string &name);
std::string suffix_of(const std::string &name);

/* In any letter case. */
bool is_same_word(const std::string &a, const std::string &b);

/* 0 to 3 for a suffix that spells red, green, blue or alpha; else -1. */
int role_of(const std::string &suffix);

} // namespace exr

#endif
