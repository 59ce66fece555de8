/* Calls dxc or slangc. Each gets a folder of its own that holds the module's files and nothing else, so its
 * result depends on no file that the cache's key leaves out. */
#include "shader/wire.h"
#include "shader/worker/hlsl/hlsl.h"
#include "shader/worker/hlsl/process.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* No file of a source begins with a dot. */
#define OUTPUT ".out.spv"
#define LOG ".log"

/* Times its CPU time that it may take on the clock. The library allows this process 30. */
enum { PATIENCE = 12 };

static const struct {
  const char *dxc, *slangc;
} STAGES[STAGE_COUNT] = {
    [STAGE_COMPUTE] = {"cs_6_6", "compute"},   [STAGE_VERTEX] = {"vs_6_6", "vertex"},
    [STAGE_FRAGMENT] = {"ps_6_6", "fragment"}, [STAGE_TASK] = {"as_6_6", "amplification"},
    [STAGE_MESH] = {"ms_6_6", "mesh"},
};

typedef LIST(const char *) argument_list;

static void add_arguments(argument_list *list, const char *const *arguments) {
  while (*arguments)
    *APPEND(*list) = *arguments++;
}

#define ADD(list, ...) add_arguments((list), (const char *const[]){__VA_ARGS__, NULL})

/* Both make SPIR-V 1.5, as Weft's GLSL does. Registers need no shifts, since Weft numbers all bindings anew.
 */

static void call_dxc(const hlsl_job *job, argument_list *list) {
  ADD(list, "-spirv", "-fspv-target-env=vulkan1.2", "-T", STAGES[job->stage].dxc, "-E", job->entry);
  ADD(list, "-Fo", OUTPUT);
  if (job->stage == STAGE_VERTEX) /* as slangc does by itself */
    ADD(list, "-fvk-support-nonzero-base-vertex", "-fvk-support-nonzero-base-instance");
  if (job->narrow)
    ADD(list, "-enable-16bit-types");
}

static void call_slangc(const hlsl_job *job, argument_list *list) {
  ADD(list, "-target", "spirv", "-profile", "spirv_1_5", "-matrix-layout-column-major");
  ADD(list, "-entry", job->entry, "-stage", STAGES[job->stage].slangc, "-o", OUTPUT);
}

static void (*const CALLS[FRONT_END_GLSLANG])(const hlsl_job *job, argument_list *list) = {
    [FRONT_END_DXC] = call_dxc,
    [FRONT_END_SLANGC] = call_slangc,
};

static const char *const *arguments_of(const hlsl_job *job) {
  argument_list list = {0};
  ADD(&list, job->compiler->path, job->source->files[0].name);
  CALLS[job->compiler->front_end](job, &list);
  if (STAGE_TRAITS[job->stage].writes_targets)
    ADD(&list, "-fvk-use-dx-position-w");
  for (uint32_t i = 0; i < job->source->define_count; i++)
    ADD(&list, TEXT("-D%s", job->source->defines[i]));
  *APPEND(list) = NULL;
  return list.items;
}

/* Of the job in hand. It is global so that hlsl_abandon can remove it. */
static char folder[PATH_MAX];

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

static void remove_folder(void) {
  if (folder[0])
    nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
  folder[0] = 0;
}

void hlsl_abandon(void) {
  process_kill();
  remove_folder();
}

static bool write_file(const weft_shader_file *file) {
  FILE *stream = fopen(TEXT("%s/%s", folder, file->name), "wbe");
  bool written = stream && fputs(file->text, stream) >= 0;
  return stream && fclose(stream) == 0 && written;
}

static weft_status write_files(const hlsl_job *job) {
  const char *given = getenv("TMPDIR"), *parent = given && given[0] == '/' ? given : "/tmp";
  const char *made = mkdtemp(TEXT("%s/weft-compile-XXXXXX", parent));
  snprintf(folder, sizeof folder, "%s", made ? made : "");
  bool written = made;
  for (uint32_t i = 0; written && i < job->source->file_count; i++)
    written = write_file(&job->source->files[i]);
  if (!written)
    return fail(job->error, WEFT_IO, NOWHERE, "cannot write the shader's files under %s (%s); check TMPDIR",
                parent, strerror(errno));
  return WEFT_OK;
}

/* As whole words, with a zero after them. It is empty if there is no such file. */
static uint32_t *read_file(const char *name, size_t *bytes) {
  FILE *stream = fopen(TEXT("%s/%s", folder, name), "rbe");
  struct stat status;
  bool is_there = stream && fstat(fileno(stream), &status) == 0 && status.st_size <= WIRE_MAX_BYTES;
  uint32_t *words = NEW(uint32_t, (is_there ? (size_t)status.st_size : 0) / sizeof(uint32_t) + 1);
  *bytes = is_there ? fread(words, 1, (size_t)status.st_size, stream) : 0;
  if (stream)
    fclose(stream);
  return words;
}

static weft_status blame_program(const hlsl_job *job, int end) {
  const char *path = job->compiler->path;
  if (end == -SIGPROF)
    return fail(job->error, WEFT_SHADER, NOWHERE,
                "%s took more than %g seconds of CPU time; simplify the shader, or raise the timeout", path,
                job->compiler->seconds);
  if (end == -SIGALRM)
    return fail(job->error, WEFT_TIMEOUT, NOWHERE, "%s has not finished after %g seconds; check that it runs",
                path, PATIENCE * job->compiler->seconds);
  if (end < 0)
    return fail(job->error, WEFT_SHADER, NOWHERE, "%s crashed on this shader (%s); try another version of it",
                path, strsignal(-end));
  return fail(job->error, WEFT_IO, NOWHERE, "%s %s; mend it, or take it off PATH", path,
              end == PROCESS_NOT_STARTED ? "cannot be started" : "wrote no SPIR-V, and gave no reason");
}

static weft_status run(hlsl_job *job) {
  int end = process_run(&(process_desc){.arguments = arguments_of(job),
                                        .folder = folder,
                                        .log = LOG,
                                        .cpu_seconds = job->compiler->seconds,
                                        .clock_seconds = PATIENCE * job->compiler->seconds});
  size_t bytes;
  if (end == 0) {
    job->binary.words = read_file(OUTPUT, &bytes);
    job->binary.count = bytes / sizeof(uint32_t);
  } else {
    job->log = (const char *)read_file(LOG, &bytes);
  }
  return bytes && end >= 0 && end != PROCESS_NOT_STARTED ? WEFT_OK : blame_program(job, end);
}

weft_status hlsl_run_outside(hlsl_job *job) {
  weft_status status = write_files(job);
  if (status == WEFT_OK)
    status = run(job);
  remove_folder();
  return status;
}
