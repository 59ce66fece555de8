#include "media/scene/assimp/obj/mtl.h"

#include "media/scene/assimp/files.h"
#include "media/scene/assimp/obj/lines.h"
#include "media/scene/report.h"

#include <string.h>
#include <strings.h>

#define X(id, ...) {__VA_ARGS__},
static const struct { const char *numbers, *maps; } keywords[] = {MTL_PROPERTIES(X)};
#undef X

typedef struct library {
  const char *model_path, *name;
  obj_line line;
} library;

static void warn_of_line(const library *from, const char *code, const char *what) {
  warn_of(code, "line %u of \"%s\" (%s): %s", from->line.number, from->name, from->line.keyword, what);
}

/* "m" is the matte. Luminance is for grey pictures, where any channel serves. */
static const char *channel_of(const char *letter) {
  return obj_is_among(letter, " m a ")   ? "a"
         : obj_is_among(letter, " g l ") ? "g"
         : obj_is_among(letter, " b ")   ? "b"
                                         : "r";
}

static void read_option(library *from, mtl_map *map) {
  obj_line *line = &from->line;
  const char *option = obj_take_word(line);
  double numbers[3] = {0};
  if (obj_is_among(option, " -s -o ")) {
    obj_take_numbers(line, obj_is_among(option, " -s ") ? map->scale : map->offset, 3);
  } else if (obj_is_among(option, " -bm ")) {
    obj_take_numbers(line, &map->strength, 1);
  } else if (obj_is_among(option, " -clamp ")) {
    map->clamps = obj_is_among(obj_take_word(line), " on 1 ");
  } else if (obj_is_among(option, " -imfchan ")) {
    map->channel = channel_of(obj_take_word(line));
  } else if (obj_is_among(option, " -blendu -blendv -cc -type -texres -boost -colorspace ")) {
    obj_take_word(line); /* hints to one renderer's filters */
  } else {
    obj_take_numbers(line, numbers, 3);
    if (numbers[0] != 0 || numbers[1] != (obj_is_among(option, " -mm ") ? 1 : 0))
      warn_of_line(from, "unsupported", model_text("the option %s is left out", option));
  }
}

static bool at_option(const obj_line *line) {
  return line->rest[0] == '-' && strpbrk(line->rest, " \t");
}

/* Maya writes options after the name, and some people write comments. */
static const char *take_name(obj_line *line) {
  char *name = line->rest, *end = name + strlen(name);
  for (char *blank = strpbrk(name, " \t"); blank; blank = strpbrk(blank + 1, " \t"))
    if (memchr(name, '.', (size_t)(blank - name)) &&
        (blank[1] == '#' || (blank[1] == '-' && blank[2] >= 'a'))) {
      end = blank;
      break;
    }
  line->rest = end + (*end != 0);
  while (end > name && strchr(" \t\"", end[-1]))
    end--;
  *end = 0;
  return name + (*name == '"');
}

/* A picture is named from its library's folder, or else from the model's. */
static const char *find_picture(const library *from, const char *name) {
  const char *found = find_beside(path_beside(from->model_path, from->name), name);
  if (found)
    return path_beside(from->name, found);
  found = find_beside(from->model_path, name);
  return found ? found : path_beside(from->name, name);
}

static const mtl_map *read_map(library *from) {
  mtl_map *map = MODEL_NEW(mtl_map, 1);
  *map = (mtl_map){.keyword = from->line.keyword, .scale = {1, 1, 1}, .strength = 1};
  while (at_option(&from->line))
    read_option(from, map);
  const char *name = take_name(&from->line);
  while (at_option(&from->line))
    read_option(from, map);
  map->file = find_picture(from, name);
  return *name ? map : NULL;
}

static void read_numbers(library *from, mtl_value *value) {
  double numbers[4];
  int count = obj_take_numbers(&from->line, numbers, 4);
  if (!count || count == 2 || !obj_line_is_spent(&from->line)) {
    warn_of_line(from, "bad-file", "it is left out, since it has neither one nor three plain numbers");
    return;
  }
  for (int i = 0; i < 3; i++)
    value->numbers[i] = numbers[i < count ? i : 0];
  value->is_given = true;
}

static void read_statement(library *from, mtl_material *material) {
  const char *keyword = from->line.keyword;
  for (int i = 0; i < MTL_PROPERTY_COUNT; i++) {
    if (!strcasecmp(keyword, keywords[i].numbers)) {
      read_numbers(from, &material->values[i]);
      return;
    }
    if (obj_is_among(keyword, keywords[i].maps)) {
      material->values[i].map = read_map(from);
      return;
    }
  }
  double amount;
  if (!obj_take_numbers(&from->line, &amount, 1) || amount != 0)
    *MODEL_ADD(material->unknown) = keyword;
}

void mtl_read(mtl_list *materials, const char *model_path, const char *name) {
  file_bytes file = read_text(path_beside(model_path, name));
  library from = {.model_path = model_path, .name = name, .line = {.next = file.bytes}};
  bool from_blender = !strncmp(file.bytes, "# Blender", strlen("# Blender"));
  mtl_material *material = NULL;
  while (obj_next_line(&from.line))
    if (!strcasecmp(from.line.keyword, "newmtl")) {
      material = MODEL_ADD(*materials);
      material->name = from.line.rest;
      material->from_blender = from_blender;
    } else if (material) {
      read_statement(&from, material);
    } else {
      warn_of_line(&from, "bad-file", "it is left out, since no newmtl comes before it");
    }
}
