#include "shader/worker/source.h"

#include "shader/worker/alias.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char WORD[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

/* Undoes the %XX escapes that program.h allows in a file name. */
static const char *file_name(const char *text, size_t length) {
  char *name = NEW(char, length + 1), *next = name;
  for (size_t i = 0; i < length; i++) {
    bool escape = text[i] == '%' && i + 2 < length && isxdigit((unsigned char)text[i + 1]) &&
                  isxdigit((unsigned char)text[i + 2]);
    *next++ = escape ? (char)strtol((char[]){text[i + 1], text[i + 2], 0}, NULL, 16) : text[i];
    i += escape ? 2 : 0;
  }
  return name;
}

const char *source_directive(weft_origin origin) {
  char *escaped = NEW(char, 3 * strlen(origin.file) + 1), *next = escaped;
  for (const char *c = origin.file; *c; c++)
    next += sprintf(next, strchr("%\"\n", *c) ? "%%%02X" : "%c", *c);
  return TEXT("#line %d \"%s\"\n", origin.line, escaped);
}

const char *last_part(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot ? dot + 1 : name;
}

size_t source_position(const char *text, const char *word) {
  size_t length = strlen(word), nested = SIZE_MAX;
  int depth = 0;
  for (const char *c = text; *c;) {
    c += alias_prefix_length(c);
    size_t span = *c == '#' ? strcspn(c, "\n") : strspn(c, WORD);
    if (span && span == length && memcmp(c, word, length) == 0) {
      if (depth == 0)
        return (size_t)(c - text);
      if (nested == SIZE_MAX)
        nested = (size_t)(c - text);
    }
    depth += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
    c += span ? span : *c != 0;
  }
  return nested;
}

weft_origin source_origin(const char *text, size_t position) {
  if (position == SIZE_MAX)
    return NOWHERE;
  weft_origin origin = {.line = 1};
  for (const char *line = text, *end; (end = strchr(line, '\n')) && end < text + position; line = end + 1) {
    if (!starts_with(line, "#line ")) {
      origin.line++;
      continue;
    }
    char *rest;
    origin.line = (int)strtol(line + strlen("#line "), &rest, 10);
    if (rest[0] == ' ' && rest[1] == '"')
      origin.file = file_name(rest + 2, strcspn(rest + 2, "\"\n"));
  }
  return origin;
}

/* Turns "'token' : reason  " into "\"token\": reason". */
static const char *tidy(const char *text) {
  const char *close = text[0] == '\'' ? strstr(text, "' : ") : NULL;
  const char *reason = close ? close + strlen("' : ") : text;
  reason += strspn(reason, " ");
  int length = (int)strlen(reason);
  while (length > 0 && strchr(" :", reason[length - 1]))
    length--;
  if (!close || close == text + 1)
    return TEXT("%.*s", length, reason);
  return TEXT("\"%.*s\": %.*s", (int)(close - text - 1), text + 1, length, reason);
}

#define DRAW_IT "or draw it with g:render and a `fragment` shader"

const char SOURCE_NO_DISCARD[] =
    "\"discard\" cannot be used in a filter or a compute shader; return a colour, " DRAW_IT;

const char *source_no_derivatives(const char *culprit) {
  return TEXT(
      "%s needs a derivative, and a filter or a compute shader has no derivatives; take the difference "
      "from the next pixel yourself, " DRAW_IT,
      culprit);
}

#define SAY_ITS_AGE "an old shader needs its #version, or `#pragma webgl`"

/* What glslang says of an old shader that it takes for a new one; NULL if this is none of that. */
static const char *explain_age(program_stage stage, const char *message) {
  static const char *const keywords[] = {"SAMPLE", "SAMPLER", "PATCH", "BUFFER", "SHARED", "SMOOTH", "FLAT"};
  if (strstr(message, "no longer supported in core profile") || strstr(message, "Reserved word") ||
      (stage == STAGE_FRAGMENT && !strcmp(message, "\"gl_FragColor\": undeclared identifier")))
    return TEXT("%s; " SAY_ITS_AGE, message);
  if (starts_with(message, "\"sampler/image\": cannot construct"))
    return TEXT("%s; for texture2D and its kin, " SAY_ITS_AGE, message);
  if (strstr(message, "must have the same parameter precision"))
    return TEXT("%s; to replace a built-in function, " SAY_ITS_AGE, message);
  for (size_t i = 0; i < COUNT_OF(keywords); i++)
    if (starts_with(TEXT("%s,", message), TEXT("syntax error, unexpected %s,", keywords[i])))
      return TEXT("%s; to use that keyword as a name, " SAY_ITS_AGE, message);
  return NULL;
}

/* What glslang says of things that only a fragment shader has. It blames an extension, or the stage. */
static const char *explain(program_stage stage, const char *message) {
  static const char *const derived[] = {"\"dFd", "\"fwidth"};
  const char *of_age = explain_age(stage, message);
  if (of_age)
    return of_age;
  if (!STAGE_TRAITS[stage].has_workgroup)
    return message;
  if (!strcmp(message, "\"gl_FragCoord\": undeclared identifier"))
    return TEXT("%s; in a compute shader use gl_GlobalInvocationID, " DRAW_IT, message);
  if (strstr(message, "undeclared"))
    return message;
  int culprit = (int)strcspn(message, ":");
  for (size_t i = 0; i < COUNT_OF(derived); i++)
    if (starts_with(message, derived[i]))
      return source_no_derivatives(TEXT("%.*s", culprit, message));
  if (starts_with(message, "\"discard\""))
    return SOURCE_NO_DISCARD;
  return message;
}

/* Where several extensions would do, glslang lists them after its complaint, one on each line. */
static const char *with_extensions(const char *message, const char *after) {
  for (const char *separator = " "; starts_with(after, "\nGL_"); separator = ", ") {
    int length = (int)strspn(++after, WORD);
    message = TEXT("%s%s%.*s", message, separator, length, after);
    after += length;
  }
  return message;
}

/* Later errors mostly follow from the first, which reads "ERROR: file:line: text" or "ERROR: text". */
complaint source_complaint(const char *compiler_log) {
  const char *start = strstr(compiler_log, "ERROR: ");
  start = start ? start + strlen("ERROR: ") : compiler_log;
  const char *first = TEXT("%.*s", (int)strcspn(start, "\n"), start);
  for (const char *colon = first; (colon = strchr(colon, ':')); colon++) {
    char *rest;
    int line = (int)strtol(colon + 1, &rest, 10);
    if (!isdigit((unsigned char)colon[1]) || !starts_with(rest, ": "))
      continue;
    const char *message = with_extensions(alias_restore(tidy(rest + 2)), start + strlen(first));
    line -= strstr(message, "unexpected end of file") != NULL; /* the preprocessor adds a newline */
    return (complaint){.origin = {file_name(first, (size_t)(colon - first)), line}, .message = message};
  }
  /* A linker's error names its culprit on an indented line of its own. */
  const char *next = start + strlen(first);
  next += starts_with(next, "\n ") ? strspn(next, "\n ") : 0;
  const char *culprit = alias_restore(TEXT("%.*s", (int)strspn(next, WORD), next));
  return (complaint){.message = tidy(first), .culprit = culprit[0] ? culprit : NULL};
}

weft_status source_blame(program_stage stage, const char *text, const char *compiler_log, weft_error *error) {
  complaint found = source_complaint(compiler_log);
  const char *file = found.origin.file, *message = explain(stage, found.message);
  if (file && strspn(file, "-0123456789") == strlen(file))
    return fail(error, WEFT_SHADER, NOWHERE, "%s (line %d of the %s shader)", message, found.origin.line,
                STAGE_TRAITS[stage].name);
  if (found.culprit && text)
    return fail(error, WEFT_SHADER, source_origin(text, source_position(text, found.culprit)), "%s: \"%s\"",
                message, found.culprit);
  return fail(error, WEFT_SHADER, found.origin, "%s", message);
}
