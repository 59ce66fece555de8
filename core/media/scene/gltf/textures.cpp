#include "media/scene/gltf/textures.h"

#include <cmath>

namespace gltf {

namespace {

/* The texture's own source is for readers that lack the extension. */
int image_of(const tinygltf::Texture &texture) {
  for (const char *name : {"EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds"})
    if (int image = integer(field(extension(texture.extensions, name), "source"), NONE); image != NONE)
      return image;
  return texture.source;
}

const char *wrap_of(int mode) {
  if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE)
    return "clamp";
  if (mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT)
    return "mirror";
  if (mode != TINYGLTF_TEXTURE_WRAP_REPEAT)
    warn_of("bad-file", "the wrap mode %d is not glTF's, and counts as REPEAT", mode);
  return "repeat";
}

struct filter_row {
  int code;
  const char *within, *between; /* mips */
};

constexpr filter_row FILTERS[] = {
    {NONE, "linear", "linear"},
    {TINYGLTF_TEXTURE_FILTER_NEAREST, "nearest", "none"},
    {TINYGLTF_TEXTURE_FILTER_LINEAR, "linear", "none"},
    {TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_NEAREST, "nearest", "nearest"},
    {TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_NEAREST, "linear", "nearest"},
    {TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_LINEAR, "nearest", "linear"},
    {TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_LINEAR, "linear", "linear"},
};

const filter_row &filter_of(int code) {
  for (const filter_row &row : FILTERS)
    if (row.code == code)
      return row;
  warn_of("bad-file", "the filter %d is not glTF's, and counts as LINEAR", code);
  return FILTERS[0];
}

void apply_sampler(model_texture *texture, const tinygltf::Sampler &sampler) {
  texture->wrap[0] = wrap_of(sampler.wrapS);
  texture->wrap[1] = wrap_of(sampler.wrapT);
  texture->mag = filter_of(sampler.magFilter).within;
  texture->min = filter_of(sampler.minFilter).within;
  texture->mip = filter_of(sampler.minFilter).between;
}

double number_at(const Value &list, int index, double otherwise) {
  return list.IsArray() ? number(list.Get(index), otherwise) : otherwise;
}

/* It scales, then turns counter-clockwise as seen with v down, and then moves. */
const float *matrix_of(const Value &transform) {
  const Value &scale = field(transform, "scale"), &offset = field(transform, "offset");
  double angle = number(field(transform, "rotation"), 0), u = number_at(scale, 0, 1),
         v = number_at(scale, 1, 1);
  return keep(std::vector{u * std::cos(angle), -u * std::sin(angle), v * std::sin(angle), v * std::cos(angle),
                          number_at(offset, 0, 0), number_at(offset, 1, 0)});
}

} // namespace

textures::textures(::model *model, document &file) : model(model), file(file), names(file.images.size()) {
}

const char *textures::name_image(int index) {
  const resource &image = file.images[index];
  if (image.view == NONE && image.uri.empty())
    refuse("bad-file", "its image %d has neither a URI nor a buffer view", index);
  if (image.view == NONE && !is_data_uri(image.uri)) {
    std::string path = path_of_uri(image.uri, file.folder);
    return keep(path[0] == '*' ? "./" + path : path);
  }
  bytes picture = image.view == NONE ? read_uri(image.uri, file.folder) : file.view(image.view);
  *MODEL_ADD(model->pictures) = {picture.data(), picture.size()};
  return model_text("*%u", model->pictures.count - 1);
}

void textures::add(model_material *material, const char *role, const texture_use &use) {
  if (use.texture == NONE)
    return;
  const tinygltf::Texture &texture = item(file.json.textures, use.texture, "texture");
  int image = image_of(texture);
  if (image == NONE) {
    warn_of("unsupported", "a texture with no picture that Weft can read is left out");
    return;
  }
  if (!item(names, image, "image"))
    names[image] = name_image(image);
  model_texture *made = model_add_texture(material, role, names[image]);
  made->uv = integer(field(use.transform, "texCoord"), use.uv_set);
  made->transform = use.transform.IsObject() ? matrix_of(use.transform) : nullptr;
  if (texture.sampler != NONE)
    apply_sampler(made, item(file.json.samplers, texture.sampler, "sampler"));
}

} // namespace gltf
