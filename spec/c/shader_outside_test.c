/* HLSL from C, and the deadlines of an outside compiler. A script stands in for dxc. */
#include "check.h"
#include "shader/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char home[] = "/tmp/weft-outside-XXXXXX", dxc[64];

static void install(const char *script) {
  FILE *file = fopen(dxc, "w");
  if (!file)
    exit(2);
  fprintf(file, "#!/bin/sh\n%s\n", script);
  fclose(file);
  chmod(dxc, 0700);
}

/* The code of compiling a shader whose file has this name. */
static weft_status build(const char *name, double timeout, weft_error *error) {
  weft_compiler *compiler;
  if (weft_compiler_create(&(weft_compiler_desc){.timeout = timeout}, &compiler, NULL) != WEFT_OK)
    exit(2);
  weft_shader_file file = {name, "[numthreads(1, 1, 1)] void main() {}\n", {"mine.hlsl", 10}};
  weft_module module = {.source = {.files = &file, .file_count = 1}};
  program_request request = {.modules = &module, .module_count = 1};
  compiler_build(compiler, &request, 1);
  program_release(request.program);
  weft_compiler_destroy(compiler);
  *error = request.error;
  return request.error.code;
}

int main(void) {
  if (!mkdtemp(home))
    return 2;
  snprintf(dxc, sizeof dxc, "%s/dxc", home);
  setenv("PATH", home, 1);
  setenv("TMPDIR", home, 1);
  unsetenv("HOME");
  unsetenv("XDG_CACHE_HOME");
  weft_error error;

  install("echo 'a.hlsl:2:1: error: no'; exit 5");
  CHECK(build("a.hlsl", 10, &error) == WEFT_SHADER && !strcmp(error.file, "mine.hlsl") && error.line == 11);
  CHECK(build("../a.hlsl", 10, &error) == WEFT_BAD_VALUE);
  CHECK(build("-a.hlsl", 10, &error) == WEFT_BAD_VALUE);

  install("while :; do :; done");
  weft_status spinning = build("a.hlsl", 0.1, &error);
  CHECK(spinning == WEFT_SHADER || spinning == WEFT_TIMEOUT);
  install("/bin/sleep 600");
  CHECK(build("a.hlsl", 0.1, &error) == WEFT_TIMEOUT);

  /* The folder is empty only if each call has removed its files. */
  CHECK(unlink(dxc) == 0 && rmdir(home) == 0);
  return check_summary();
}
