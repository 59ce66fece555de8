#include "media/scene/assimp/obj/lines.h"

#include "media/scene/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v\x1a"

static char *after_break(char *end) {
  return end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != 0);
}

static void cut_line(obj_line *line) {
  char *start = line->next + strspn(line->next, BLANKS), *end = start + strcspn(start, "\r\n");
  line->number = ++line->breaks;
  while (*start != '#' && *end && end > start && end[-1] == '\\') {
    memset(end - 1, ' ', (size_t)(after_break(end) - end) + 1);
    end += strcspn(end, "\r\n");
    line->breaks++;
  }
  line->next = after_break(end);
  while (end > start && strchr(BLANKS, end[-1]))
    end--;
  *end = 0;
  line->rest = start;
}

bool obj_next_line(obj_line *line) {
  while (*line->next) {
    cut_line(line);
    if (!obj_line_is_spent(line)) {
      line->keyword = obj_take_word(line);
      return true;
    }
  }
  return false;
}

const char *obj_take_word(obj_line *line) {
  char *word = line->rest, *end = word + strcspn(word, BLANKS);
  line->rest = end + strspn(end, BLANKS);
  *end = 0;
  return word;
}

int obj_take_numbers(obj_line *line, double *numbers, int most) {
  int count = 0;
  while (count < most) {
    size_t length = strcspn(line->rest, BLANKS "#");
    char *word = MODEL_NEW(char, length + 1), *end;
    char *comma = strchr(memcpy(word, line->rest, length), ',');
    if (comma)
      *comma = '.';
    double number = strtod(word, &end);
    if (end == word || *end || !isfinite(number))
      break;
    numbers[count++] = number;
    line->rest += length + strspn(line->rest + length, BLANKS);
  }
  return count;
}

bool obj_line_is_spent(const obj_line *line) {
  return !*line->rest || *line->rest == '#';
}

bool obj_is_among(const char *word, const char *words) {
  return strcasestr(words, model_text(" %s ", word));
}
