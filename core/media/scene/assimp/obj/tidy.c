#include "media/scene/assimp/obj/tidy.h"

#include "media/scene/assimp/obj/lines.h"
#include "media/scene/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum { POSITIONS, COORDINATES, NORMALS, LISTS };

typedef struct tidier {
  obj_line line;
  FILE *out;
  obj_tidied result;
  obj_stretch state;
  bool state_changed;
  long counts[LISTS], furthest[LISTS]; /* of each list's entries, and the last that a face names */
  unsigned furthest_lines[LISTS];
  bool colors;
} tidier;

static _Noreturn void refuse_line(const tidier *work, const char *problem) {
  refuse("bad-file", "the %s on line %u %s", work->line.keyword, work->line.number, problem);
}

static void put_word(const tidier *work, const char *word) {
  putc_unlocked(' ', work->out);
  fputs_unlocked(word, work->out);
}

/* Some programs write a decimal comma, which assimp reads. */
static bool is_numeral(const char *word) {
  const char *digits = word + (*word == '-' || *word == '+'), *end = digits + strspn(digits, DIGITS);
  if (*end == '.' || *end == ',')
    end += 1 + strspn(end + 1, DIGITS);
  if (end == digits)
    return !strncasecmp(digits, "nan", 3) || !strncasecmp(digits, "inf", 3);
  if (*end == 'e' || *end == 'E')
    end += 1 + strspn(end + 1, "+-" DIGITS);
  return !*end;
}

/* Cuts the rest of the line into words, each of which must be a number. */
static int take_numerals(tidier *work, const char **words, int most) {
  int count = 0;
  while (count < most && !obj_line_is_spent(&work->line)) {
    const char *word = words[count++] = obj_take_word(&work->line);
    if (!is_numeral(word))
      refuse_line(work, model_text("has \"%.40s\" for a number", word));
  }
  return count;
}

/* assimp would not count a number that starts with its point. */
static void put_numerals(const tidier *work, const char *const *words, int count) {
  for (int i = 0; i < count; i++)
    put_word(work, *words[i] == '.' ? model_text("0%s", words[i]) : words[i]);
}

/* A fourth number is a weight, for curves alone. A colour follows the position or that. */
static void tidy_position(tidier *work) {
  const char *words[7];
  int count = take_numerals(work, words, 7);
  if (count < 3)
    refuse_line(work, "has fewer than three numbers");
  if (count == 7 && strtod(words[6], NULL) != 1)
    warn_of("unsupported", "the alpha of its vertices' colours is left out");
  fputs_unlocked("\nv", work->out);
  put_numerals(work, words, count < 6 ? 3 : 6);
  if (count < 6 && work->colors)
    put_word(work, "1 1 1");
  work->counts[POSITIONS]++;
}

static void tidy_vector(tidier *work, int list) {
  const char *words[3] = {"0", "0", "0"};
  if (take_numerals(work, words, 3) < (list == NORMALS ? 3 : 1))
    refuse_line(work, "has too few numbers");
  fputs_unlocked(list == NORMALS ? "\nvn" : "\nvt", work->out);
  put_numerals(work, words, list == NORMALS ? 3 : 2);
  work->counts[list]++;
}

static void note_index(tidier *work, int list, long index) {
  if (index < -work->counts[list])
    refuse_line(work, model_text("has the index %ld, which is before the first", index));
  if (index > work->furthest[list]) {
    work->furthest[list] = index;
    work->furthest_lines[list] = work->line.number;
  }
}

/* fprintf would take longer than all the rest. */
static void put_index(const tidier *work, const char *separator, long index) {
  char digits[24] = {0}, *first = &digits[sizeof digits - 1];
  for (long left = index; left; left /= 10)
    *--first = (char)('0' + labs(left % 10));
  if (index < 0)
    *--first = '-';
  fputs_unlocked(separator, work->out);
  fputs_unlocked(first, work->out);
}

/* A corner is up to three indices between slashes. Lines and points keep only the first. */
static void tidy_corner(tidier *work, const char *corner, bool is_whole) {
  long indices[LISTS] = {0};
  const char *at = corner;
  for (int list = 0; list < LISTS && *at; list++) {
    char *end;
    indices[list] = strtol(at, &end, 10);
    note_index(work, list, indices[list]);
    at = end + (*end == '/');
  }
  if (*at || !indices[POSITIONS])
    refuse_line(work, model_text("has \"%.40s\" for a corner; indices count from 1", corner));
  put_index(work, " ", indices[POSITIONS]);
  if (is_whole && indices[COORDINATES])
    put_index(work, "/", indices[COORDINATES]);
  if (is_whole && indices[NORMALS])
    put_index(work, indices[COORDINATES] ? "/" : "//", indices[NORMALS]);
}

/* assimp loses the colours in the middle of a longer line, so each segment is written alone. */
static void tidy_element(tidier *work, char kind) {
  if (work->state_changed) {
    *MODEL_ADD(work->result.stretches) = work->state;
    work->state_changed = false;
  }
  const char *before = NULL;
  for (const char *corner; !obj_line_is_spent(&work->line); before = corner) {
    corner = obj_take_word(&work->line);
    if (kind == 'l' && !before)
      continue;
    if (kind != 'f' || !before) {
      fprintf(work->out, "\n%c", kind);
      work->result.stretches.items[work->result.stretches.count - 1].face_count++;
    }
    if (kind == 'l')
      tidy_corner(work, before, false);
    tidy_corner(work, corner, kind == 'f');
  }
}

static bool is(const tidier *work, const char *keyword) {
  return !strcasecmp(work->line.keyword, keyword);
}

static void tidy_setting(tidier *work) {
  char *rest = work->line.rest;
  if (is(work, "o") || is(work, "g"))
    work->state.object = rest;
  else if (is(work, "usemtl"))
    work->state.material = rest;
  else if (is(work, "s"))
    work->state.smoothing = !strcasecmp(rest, "on") ? 1 : (uint32_t)strtoul(rest, NULL, 10);
  else if (is(work, "mtllib"))
    *MODEL_ADD(work->result.libraries) = rest;
  else if (is(work, "curv") || is(work, "surf"))
    warn_of("unsupported", "its free-form curves and surfaces are left out");
  else if (!obj_is_among(work->line.keyword,
                         " vp cstype deg bmat step curv2 parm trim hole scrv sp end con mg ctech stech "))
    warn_of("unsupported", "its lines that start with \"%.20s\" are left out", work->line.keyword);
  work->state_changed = true;
}

static void tidy_line(tidier *work) {
  if (is(work, "v"))
    tidy_position(work);
  else if (is(work, "vt") || is(work, "vn"))
    tidy_vector(work, is(work, "vn") ? NORMALS : COORDINATES);
  else if (is(work, "f") || is(work, "fo"))
    tidy_element(work, 'f');
  else if (is(work, "l") || is(work, "p"))
    tidy_element(work, is(work, "l") ? 'l' : 'p');
  else
    tidy_setting(work);
}

/* Exporters do name coordinates and normals that they have not written. assimp then leaves those out. */
static void check_indices(const tidier *work) {
  static const char *const names[] = {"vertex", "texture coordinate", "normal"};
  for (int list = 0; list < LISTS; list++) {
    if (work->furthest[list] <= work->counts[list])
      continue;
    const char *problem = model_text("line %u names %s %ld, but there are %ld", work->furthest_lines[list],
                                     names[list], work->furthest[list], work->counts[list]);
    if (list == POSITIONS)
      refuse("bad-file", "%s", problem);
    warn_of("bad-file", "%s; so it goes without them all", problem);
  }
}

/* If any vertex has a colour, assimp needs all to have one. */
static bool has_colors(file_bytes file) {
  char *copy = model_copy(file.bytes, file.length + 1, 1);
  int words = 0;
  for (obj_line line = {.next = copy}; words < 6 && obj_next_line(&line);)
    for (words = 0; !strcasecmp(line.keyword, "v") && !obj_line_is_spent(&line); words++)
      obj_take_word(&line);
  free(copy);
  return words >= 6;
}

obj_tidied obj_tidy(file_bytes file) {
  if (strstr(file.bytes, "\n#MRGB "))
    warn_of("unsupported", "the colours that ZBrush has put in its comments are left out");
  tidier work = {.line = {.next = file.bytes},
                 .state = {.object = "", .material = ""},
                 .state_changed = true,
                 .colors = has_colors(file)};
  work.out = open_memstream(&work.result.text.bytes, &work.result.text.length);
  if (!work.out)
    refuse("limit", "it needs too much memory");
  fputs_unlocked("# assimp refuses a very short file", work.out);
  while (obj_next_line(&work.line))
    tidy_line(&work);
  fputs_unlocked("\n", work.out);
  if (ferror(work.out) || fclose(work.out))
    refuse("limit", "it needs too much memory");
  if (!work.counts[POSITIONS])
    refuse("bad-file", "it has no vertices");
  check_indices(&work);
  return work.result;
}
