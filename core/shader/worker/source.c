#include "shader/worker/build.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char WORD[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* Undoes the %XX escapes that program.h allows in a file name. */
static const char *file_name(build *build, const char *text, size_t length) {
  char *name = NEW(build, char, length + 1), *next = name;
  for (size_t i = 0; i < length; i++) {
    bool escape = text[i] == '%' && i + 2 < length && isxdigit((unsigned char)text[i + 1]) &&
                  isxdigit((unsigned char)text[i + 2]);
    *next++ = escape ? (char)strtol((char[]){text[i + 1], text[i + 2], 0}, NULL, 16) : text[i];
    i += escape ? 2 : 0;
  }
  return name;
}

size_t source_position(const stage *stage, const char *word) {
  size_t length = strlen(word), nested = SIZE_MAX;
  int depth = 0;
  for (const char *c = stage->text; *c;) {
    size_t span = *c == '#' ? strcspn(c, "\n") : strspn(c, WORD);
    if (span && span == length && memcmp(c, word, length) == 0) {
      if (depth == 0)
        return (size_t)(c - stage->text);
      if (nested == SIZE_MAX)
        nested = (size_t)(c - stage->text);
    }
    depth += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
    c += span ? span : 1;
  }
  return nested;
}

weft_origin source_origin(build *build, const stage *stage, size_t position) {
  if (position == SIZE_MAX)
    return NOWHERE;
  weft_origin origin = {.line = 1};
  for (const char *line = stage->text, *end; (end = strchr(line, '\n')) && end < stage->text + position;
       line = end + 1) {
    if (strncmp(line, "#line ", strlen("#line ")) != 0) {
      origin.line++;
      continue;
    }
    char *rest;
    origin.line = (int)strtol(line + strlen("#line "), &rest, 10);
    if (rest[0] == ' ' && rest[1] == '"')
      origin.file = file_name(build, rest + 2, strcspn(rest + 2, "\"\n"));
  }
  return origin;
}

/* Turns "'token' : reason  " into "\"token\": reason". */
static const char *tidy(build *build, const char *text) {
  const char *close = text[0] == '\'' ? strstr(text, "' : ") : NULL;
  const char *reason = close ? close + strlen("' : ") : text;
  reason += strspn(reason, " ");
  int length = (int)strlen(reason);
  while (length > 0 && strchr(" :", reason[length - 1]))
    length--;
  if (!close || close == text + 1)
    return TEXT(build, "%.*s", length, reason);
  return TEXT(build, "\"%.*s\": %.*s", (int)(close - text - 1), text + 1, length, reason);
}

/* Later errors mostly follow from the first, which reads "ERROR: file:line: text" or "ERROR: text". */
weft_status source_blame(build *build, const stage *stage, const char *compiler_log) {
  const char *start = strstr(compiler_log, "ERROR: ");
  start = start ? start + strlen("ERROR: ") : compiler_log;
  const char *first = TEXT(build, "%.*s", (int)strcspn(start, "\n"), start);
  for (const char *colon = first; (colon = strchr(colon, ':')); colon++) {
    char *rest;
    int line = (int)strtol(colon + 1, &rest, 10);
    if (!isdigit((unsigned char)colon[1]) || strncmp(rest, ": ", 2) != 0)
      continue;
    const char *message = tidy(build, rest + 2);
    line -= strstr(message, "unexpected end of file") != NULL; /* the preprocessor adds a newline */
    size_t length = (size_t)(colon - first);
    if (strspn(first, "-0123456789") == length)
      return fail(&build->error, WEFT_SHADER, NOWHERE, "%s (line %d of the %s shader)", message, line,
                  stage_name(stage));
    return fail(&build->error, WEFT_SHADER, ((weft_origin){file_name(build, first, length), line}), "%s",
                message);
  }
  /* A linker's error names its culprit on an indented line of its own. */
  const char *next = start + strlen(first);
  next += strncmp(next, "\n ", 2) == 0 ? strspn(next, "\n ") : 0;
  const char *culprit = TEXT(build, "%.*s", (int)strspn(next, WORD), next);
  if (culprit[0] && stage->text)
    return fail_at(build, stage, culprit, WEFT_SHADER, "%s: \"%s\"", tidy(build, first), culprit);
  return fail(&build->error, WEFT_SHADER, NOWHERE, "%s", tidy(build, first));
}
