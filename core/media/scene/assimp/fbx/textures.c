#include "media/scene/assimp/fbx/textures.h"

#include "media/scene/assimp/shading.h"

#include <math.h>
#include <string.h>

enum { MOST_NESTING = 8 };

bool fbx_is_texture(const fbx_object *object) {
  return fbx_is(object, "Texture", NULL) || fbx_is(object, "LayeredTexture", NULL);
}

static const char *file_name_of(const fbx_object *object) {
  static const char *const spellings[] = {"RelativeFilename", "FileName", "Filename"};
  const char *name = "";
  for (int i = 0; i < 3 && !*name; i++)
    name = fbx_child_text(object->record, spellings[i]);
  return name;
}

static const fbx_object *first_picture(const fbx_object *object, int depth) {
  if (*file_name_of(object) || fbx_linked(object, "Video", NULL))
    return object;
  FOR_EACH_LINK(link, object) {
    const fbx_object *found =
        depth < MOST_NESTING && fbx_is_texture(link->source) ? first_picture(link->source, depth + 1) : NULL;
    if (found)
      return found;
  }
  return NULL;
}

static size_t decode_base64(const char *text, uint8_t *bytes) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t count = 0;
  for (uint32_t held = 0, bits = 0; *text && strchr(digits, *text); text++) {
    held = held << 6 | (uint32_t)(strchr(digits, *text) - digits);
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes[count++] = (uint8_t)(held >> bits);
    }
  }
  return count;
}

/* Text has it in base 64, in any number of pieces. */
static model_picture content_of(const fbx_file *file, const fbx_object *video) {
  const fbx_record *content = fbx_child(video->record, "Content");
  size_t size = 0;
  for (uint32_t i = 0; content && i < content->value_count; i++)
    size += content->values[i].length;
  if (!size || file->is_binary)
    return (model_picture){fbx_text_at(content, 0), size ? content->values[0].length : 0};
  uint8_t *bytes = MODEL_NEW(uint8_t, size);
  size = 0;
  for (uint32_t i = 0; i < content->value_count; i++)
    size += decode_base64(fbx_text_at(content, i), bytes + size);
  return (model_picture){bytes, size};
}

/* What is made of a video is its picture's name, or "" if it holds none. */
static const char *embedded_name(model *model, const fbx_file *file, fbx_object *video) {
  if (!video->made) {
    model_picture picture = content_of(file, video);
    video->made = (void *)(picture.size ? model_text("*%u", model->pictures.count) : "");
    if (picture.size)
      *MODEL_ADD(model->pictures) = picture;
  }
  return video->made;
}

/* Of several videos with one file, only one holds it. */
static const char *picture_of(model *model, const fbx_file *file, const fbx_object *texture) {
  fbx_object *own = fbx_linked(texture, "Video", NULL);
  const char *name = *file_name_of(texture) ? file_name_of(texture) : file_name_of(own);
  if (own && *embedded_name(model, file, own))
    return own->made;
  for (fbx_object *video = file->objects.items; video < file->objects.items + file->objects.count; video++)
    if (fbx_is(video, "Video", NULL) && !strcmp(file_name_of(video), name) &&
        *embedded_name(model, file, video))
      return video->made;
  const char *found = find_beside(file->path, name);
  found = found ? found : find_beside(file->path, fbx_child_text(texture->record, "FileName"));
  return found ? found : name;
}

/* Coordinates are scaled about one pivot, turned about another, and then moved. */
static void set_transform(model_texture *texture, const fbx_object *object) {
  double move[3] = {0}, angles[3] = {0}, scale[3] = {1, 1, 1}, scale_pivot[3] = {0}, pivot[3] = {0};
  fbx_vector(object, "Translation", move);
  fbx_vector(object, "Rotation", angles);
  fbx_vector(object, "Scaling", scale);
  fbx_vector(object, "TextureScalingPivot", scale_pivot);
  fbx_vector(object, "TextureRotationPivot", pivot);
  double cosine = cos(angles[2] * M_PI / 180), sine = sin(angles[2] * M_PI / 180);
  double u = scale_pivot[0] * (1 - scale[0]) - pivot[0], v = scale_pivot[1] * (1 - scale[1]) - pivot[1];
  double matrix[6] = {
      [4] = cosine * u - sine * v + pivot[0] + move[0], [5] = sine * u + cosine * v + pivot[1] + move[1]};
  size_t of_u = fbx_number(object, "UVSwap", 0) != 0 ? 2 : 0, of_v = 2 - of_u;
  matrix[of_u] = cosine * scale[0];
  matrix[of_u + 1] = sine * scale[0];
  matrix[of_v] = -sine * scale[1];
  matrix[of_v + 1] = cosine * scale[1];
  shading_set_transform(texture, matrix);
}

/* A single layer, or Max's wrapper that marks a normal map, loses nothing. */
static bool is_wrapper(const fbx_object *object) {
  return object->links.count == 1 &&
         (fbx_is(object, "LayeredTexture", NULL) || strstr(object->links.items[0].property, "normal_map"));
}

model_texture *fbx_add_texture(model *model, const fbx_file *file, model_material *material, const char *role,
                               const fbx_object *object, const char *second_uv_set) {
  const fbx_object *plain = first_picture(object, 0);
  if (!plain) {
    warn_of("unsupported", "its texture \"%s\" is left out, since it has no picture", object->name);
    return NULL;
  }
  if (plain != object && !is_wrapper(object))
    warn_of("unsupported", "its texture \"%s\" is made from others, and only \"%s\" is shown", object->name,
            plain->name);
  model_texture *texture = model_add_texture(material, role, picture_of(model, file, plain));
  texture->uv =
      *second_uv_set && !strcmp(fbx_text_at(fbx_property(plain, "UVSet"), FBX_FIRST_VALUE), second_uv_set);
  texture->wrap[0] = fbx_number(plain, "WrapModeU", 0) == 0 ? "repeat" : "clamp";
  texture->wrap[1] = fbx_number(plain, "WrapModeV", 0) == 0 ? "repeat" : "clamp";
  set_transform(texture, plain);
  return texture;
}
