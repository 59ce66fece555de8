#include "shader/worker/alias.h"

#include <string.h>

size_t alias_prefix_length(const char *text) {
  size_t length = strlen(ALIAS_PREFIX);
  if (strncmp(text, ALIAS_PREFIX, length) != 0)
    return 0;
  length += strspn(text + length, "0123456789");
  return text[length] == '_' ? length + 1 : 0;
}

const char *alias_restore(const char *text) {
  if (!strstr(text, ALIAS_PREFIX))
    return text;
  char *restored = NEW(char, strlen(text) + 1), *next = restored;
  while (*text) {
    size_t skipped = alias_prefix_length(text);
    if (skipped)
      text += skipped;
    else
      *next++ = *text++;
  }
  return restored;
}

void alias_restore_notes(instruction *named) {
  FOR_EACH_INSTRUCTION(note, named->notes) {
    const char *text = note_text(note);
    if (text && strstr(text, ALIAS_PREFIX))
      note_set_text(note, alias_restore(text));
  }
}
