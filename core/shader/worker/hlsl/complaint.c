/* The first error in what a compiler of HLSL or Slang has said, at the user's line. */
#include "shader/worker/hlsl/hlsl.h"
#include "shader/worker/source.h"

#include <regex.h>
#include <string.h>

enum { MOST_GROUPS = 8 };

#define NAME "([^ /:(\n]+)"
#define ERROR "(fatal |internal )?error"

/* The numbers are of the pattern's groups, and 0 for what it lacks. A label says more than its message. */
typedef struct error_form {
  const char *pattern;
  int file, line, message, label;
} error_form;

static const error_form FORMS[] = {
    /* dxc:  blur.hlsl:12:5: error: use of undeclared identifier 'x' */
    {NAME ":([0-9]+):[0-9]+: " ERROR ": (.*)", .file = 1, .line = 2, .message = 4},
    /* An older slangc:  blur.slang(12): error 30015: undefined identifier 'x'. */
    {NAME "\\(([0-9]+)[0-9, ]*\\): " ERROR "[ 0-9]*: (.*)", .file = 1, .line = 2, .message = 4},
    /* A newer one:  error[E30015]: undefined identifier
     *                 --> blur.slang:12:5
     *                  |
     *               12 |     x;
     *                  |     ^ undefined identifier 'x'. */
    {ERROR "\\[E[0-9]+\\]: (.*)\n *--> (.*/)?" NAME ":([0-9]+).*\n([ 0-9]*\\|[^^\n]*\n|[ ]*[0-9]+ \\|.*\n)*"
           "( *\\|[- ]*\\^+[- ]*(.*))?",
     .file = 4, .line = 5, .message = 2, .label = 8},
    /* Any of them, with no place. */
    {ERROR "[][ E0-9]*: (.*)", .message = 2},
};

static const char *group_text(const char *log, const regmatch_t *groups, int number) {
  regmatch_t group = groups[number];
  if (!number || group.rm_eo <= group.rm_so)
    return NULL;
  return TEXT("%.*s", (int)(group.rm_eo - group.rm_so), log + group.rm_so);
}

/* Where the error starts in the log; -1 if none has this form. */
static regoff_t match(const error_form *form, const char *log, complaint *found) {
  regex_t pattern;
  regmatch_t groups[MOST_GROUPS + 1];
  if (regcomp(&pattern, form->pattern, REG_EXTENDED | REG_NEWLINE) != 0)
    abort();
  bool matches = regexec(&pattern, log, COUNT_OF(groups), groups, 0) == 0;
  regfree(&pattern);
  if (!matches)
    return -1;
  const char *line = group_text(log, groups, form->line), *label = group_text(log, groups, form->label);
  found->origin = (weft_origin){group_text(log, groups, form->file), line ? (int)strtol(line, NULL, 10) : 0};
  found->message = label ? label : group_text(log, groups, form->message);
  return found->message ? groups[0].rm_so : -1;
}

static complaint outside_complaint(const char *log) {
  complaint first = {.message = TEXT("%.*s", (int)strcspn(log, "\n"), log)};
  regoff_t earliest = -1;
  for (const error_form *form = FORMS; form < FORMS + COUNT_OF(FORMS); form++) {
    complaint found = {0};
    regoff_t start = match(form, log, &found);
    if (start >= 0 && (earliest < 0 || start < earliest)) {
      earliest = start;
      first = found;
    }
  }
  return first;
}

static bool has_any(const char *text, const char *const *parts) {
  while (*parts && !strstr(text, *parts))
    parts++;
  return *parts != NULL;
}

/* What glslang says of sound HLSL that is newer than it is. */
static complaint glslang_complaint(const hlsl_job *job) {
  static const char *const signs[] = {"template",     "Unimplemented", "already has a body",
                                      "Missing func", "__BI_",         NULL};
  complaint found = source_complaint(job->log);
  if (strncmp(found.message, "Linking ", strlen("Linking ")) == 0 && strstr(found.message, ": "))
    found.message = strstr(found.message, ": ") + 2;
  if (strstr(found.message, "<bad token>"))
    found.message = "a character here is not HLSL, perhaps an accent or a pasted space or dash; retype it";
  if (found.culprit)
    found.message = TEXT("%s: \"%s\"", found.message, found.culprit);
  if (job->narrow || has_any(found.message, signs))
    found.message = TEXT("%s" HLSL_TRY_DXC, found.message);
  return found;
}

static weft_origin users_origin(const weft_shader_source *source, weft_origin named) {
  for (const weft_shader_file *file = source->files; file < source->files + source->file_count; file++)
    if (named.file && named.line > 0 && strcmp(file->name, named.file) == 0)
      return (weft_origin){file->origin.file, file->origin.line + named.line - 1};
  return NOWHERE;
}

weft_status hlsl_blame(const hlsl_job *job) {
  static const char *const missing[] = {"file not found", "failed to find include", "cannot open file", NULL};
  bool is_outside = job->compiler->front_end != FRONT_END_GLSLANG;
  complaint found = is_outside ? outside_complaint(job->log) : glslang_complaint(job);
  weft_origin origin = users_origin(job->source, found.origin);
  if (found.culprit) {
    const char *listing = hlsl_listing(job->source);
    origin = source_origin(listing, source_position(listing, found.culprit));
  }
  if (has_any(found.message, missing))
    return fail(job->error, WEFT_MISSING_FILE, origin, "%s; check its path, and WEFT_PATH", found.message);
  if (is_outside && !origin.file)
    return fail(job->error, WEFT_SHADER, NOWHERE, "%s says: %s", job->compiler->path, found.message);
  return fail(job->error, WEFT_SHADER, origin, "%s", found.message);
}
