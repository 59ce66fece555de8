/* The statements of an OBJ or MTL file. */
#ifndef WEFT_MEDIA_SCENE_OBJ_LINES_H
#define WEFT_MEDIA_SCENE_OBJ_LINES_H

#include <stdbool.h>

typedef struct obj_line {
  const char *keyword;
  char *rest; /* with no blanks at either end */
  unsigned number;
  char *next; /* at first the whole text, which is cut up in place */
  unsigned breaks;
} obj_line;

/* Moves to the next line that says anything. One that ends in a backslash goes on in the one after it. */
bool obj_next_line(obj_line *line);

/* Takes the next word off the line; "" if there is none. */
const char *obj_take_word(obj_line *line);

/* Takes up to `most` finite numbers off the line, and tells how many. They may have a decimal comma. */
int obj_take_numbers(obj_line *line, double *numbers, int most);

/* Whether nothing is left but a comment. */
bool obj_line_is_spent(const obj_line *line);

/* Whether a word, in any case, is one of some that each stand between blanks. */
bool obj_is_among(const char *word, const char *words);

#endif
