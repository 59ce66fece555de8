/* The compiler's processes and caches. */
#include "check.h"
#include "shader/disk_cache.h"
#include "shader/memory_cache.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char home[] = "/tmp/weft-shader-XXXXXX";

static weft_compiler *create(double timeout) {
  weft_compiler *compiler;
  if (weft_compiler_create(&(weft_compiler_desc){.timeout = timeout}, &compiler, NULL) != WEFT_OK)
    exit(2);
  return compiler;
}

/* The hash of a small shader that differs for each number; 0 if it does not compile. */
static uint64_t build_numbered(weft_compiler *compiler, int number) {
  char source[128];
  snprintf(source, sizeof source, "#version 460\nbuffer B { int x; };\nvoid main() { x = %d; }", number);
  program_request request = {.sources = {source}};
  compiler_build(compiler, &request, 1);
  uint64_t hash =
      request.program && strcmp(request.program->slots[0].name, "B") == 0 ? request.program->hash : 0;
  program_release(request.program);
  return hash;
}

static char *repeat(const char *head, const char *format, int count, const char *tail) {
  char *text;
  FILE *stream = open_memstream(&text, &(size_t){0});
  fputs(head, stream);
  for (int i = 0; i < count; i++)
    fprintf(stream, format, i + 1, i, i);
  fputs(tail, stream);
  fclose(stream);
  return text;
}

/* A macro that takes 2^60 steps to expand to nothing. */
static char *endless_source(void) {
  return repeat("#version 460\n#define M0\n", "#define M%d M%d M%d\n", 60, "M60 void main() {}");
}

static bool has_children(void) {
  return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* The first child of a process, or 0. */
static pid_t child_of(pid_t parent) {
  glob_t found;
  pid_t child = 0;
  glob("/proc/[0-9]*/stat", 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc && !child; i++) {
    char line[512] = "";
    FILE *file = fopen(found.gl_pathv[i], "r");
    if (file && fgets(line, sizeof line, file) && strtol(strrchr(line, ')') + 4, NULL, 10) == parent)
      child = (pid_t)strtol(line, NULL, 10);
    if (file)
      fclose(file);
  }
  globfree(&found);
  return child;
}

static size_t cached_bytes(void (*visit)(const char *path)) {
  char pattern[64];
  snprintf(pattern, sizeof pattern, "%s/weft/*", home);
  glob_t found;
  glob(pattern, 0, NULL, &found);
  size_t bytes = 0;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    struct stat status;
    bytes += stat(found.gl_pathv[i], &status) == 0 ? (size_t)status.st_size : 0;
    if (visit)
      visit(found.gl_pathv[i]);
  }
  globfree(&found);
  return bytes;
}

static void test_one_call(void) {
  const char *good = "#version 460\nvoid main() {}", *bad = "#version 460\nvoid main() { oops; }";
  char *endless = endless_source();
  char *deep = repeat("#version 460\nbuffer B { int x; };\nvoid main() { x = x", "+x", 400000, "; }");
  program_request requests[] = {
      {.sources = {deep}, .origin = {"deep.c", 1}},  {.sources = {good}},
      {.sources = {bad}, .origin = {"first.c", 2}},  {.sources = {good}},
      {.sources = {bad}, .origin = {"second.c", 3}},
  };
  weft_compiler *compiler = create(120);
  compiler_build(compiler, requests, 5);
  CHECK(!requests[0].program && requests[0].error.code == WEFT_SHADER);
  CHECK(strstr(requests[0].error.message, "crashed") && strcmp(requests[0].error.file, "deep.c") == 0);
  CHECK(requests[1].program && requests[1].program == requests[3].program);
  CHECK(requests[2].error.line == 2 && requests[4].error.line == 3 && requests[4].error.code == WEFT_SHADER);
  CHECK(weft_compiler_count(compiler) == 1);
  weft_compiler_destroy(compiler);
  CHECK(requests[1].program && requests[1].program->stages[STAGE_COMPUTE].words[0] == 0x07230203);
  program_release(requests[1].program);
  program_release(requests[3].program);

  compiler = create(1);
  program_request late = {.sources = {endless}};
  compiler_build(compiler, &late, 1);
  CHECK(!late.program && late.error.code == WEFT_SHADER && strstr(late.error.message, "seconds"));
  CHECK(build_numbered(compiler, 1));
  weft_compiler_destroy(compiler);
  CHECK(!has_children());
  free(endless);
  free(deep);
}

static void test_worker_is_reused_and_replaced(void) {
  weft_compiler *compiler = create(0);
  CHECK(!has_children() && build_numbered(compiler, 2));
  pid_t worker = child_of(getpid());
  CHECK(build_numbered(compiler, 3));
  if (CHECK(worker && child_of(getpid()) == worker)) {
    kill(worker, SIGKILL);
    waitid(P_PID, (id_t)worker, &(siginfo_t){0}, WEXITED | WNOWAIT);
  }
  CHECK(build_numbered(compiler, 4));
  weft_compiler_destroy(compiler);
}

static pid_t paused;

static void resume(int signal) {
  (void)signal;
  kill(paused, SIGCONT);
}

/* A paused process stands for one on a busy machine. */
static void test_limit_counts_cpu_time(void) {
  weft_compiler *compiler = create(1);
  CHECK(build_numbered(compiler, 8));
  paused = child_of(getpid());
  if (CHECK(paused && kill(paused, SIGSTOP) == 0)) {
    signal(SIGALRM, resume);
    alarm(2);
    CHECK(build_numbered(compiler, 9));
    signal(SIGALRM, SIG_DFL);
  }
  weft_compiler_destroy(compiler);
}

static void test_worker_dies_with_host(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t host = fork();
  if (host == 0) {
    weft_compiler *compiler = create(100);
    build_numbered(compiler, 5);
    alarm(1);
    compiler_build(compiler, &(program_request){.sources = {endless_source()}}, 1);
    _exit(0);
  }
  int status;
  CHECK(waitpid(host, &status, 0) == host && WIFSIGNALED(status));
  alarm(60); /* fails the test if the orphan spins on */
  CHECK(wait(&status) > 0 && WIFEXITED(status));
  alarm(0);
}

static void damage(const char *path) {
  int file = open(path, O_WRONLY);
  CHECK(file >= 0 && pwrite(file, "damage", 6, sizeof(program) + 40) == 6);
  close(file);
}

static void cut_short(const char *path) {
  CHECK(truncate(path, 20) == 0);
}

static uint64_t compiles_for(int number, uint64_t hash) {
  weft_compiler *compiler = create(0);
  CHECK(build_numbered(compiler, number) == hash);
  uint64_t count = weft_compiler_count(compiler);
  CHECK(has_children() == (count > 0));
  weft_compiler_destroy(compiler);
  return count;
}

static void test_disk_cache(void) {
  weft_compiler *compiler = create(0);
  uint64_t hash = build_numbered(compiler, 6);
  CHECK(hash && hash != build_numbered(compiler, 7));
  weft_compiler_destroy(compiler);
  CHECK(compiles_for(6, hash) == 0);
  cached_bytes(damage);
  CHECK(compiles_for(6, hash) == 1);
  CHECK(compiles_for(6, hash) == 0);
  cached_bytes(cut_short);
  CHECK(compiles_for(6, hash) == 1);

  char blocked[64];
  snprintf(blocked, sizeof blocked, "%s/a file", home);
  close(creat(blocked, 0600));
  setenv("XDG_CACHE_HOME", blocked, 1);
  compiler = create(0);
  CHECK(build_numbered(compiler, 6) == hash && build_numbered(compiler, 6) == hash);
  CHECK(weft_compiler_count(compiler) == 1);
  weft_compiler_destroy(compiler);
  setenv("XDG_CACHE_HOME", home, 1);
}

static void test_caches_are_bounded(void) {
  static char entry[4 << 20];
  disk_cache disk;
  disk_cache_init(&disk);
  for (uint64_t key = 0; key < DISK_CACHE_BYTES / sizeof entry + 4; key++)
    disk_cache_add(&disk, key, entry, sizeof entry);
  CHECK(cached_bytes(NULL) <= DISK_CACHE_BYTES && cached_bytes(NULL) > DISK_CACHE_BYTES / 2);

  static memory_cache memory;
  weft_compiler *compiler = create(0);
  program_request request = {.sources = {"#version 460\nvoid main() {}"}};
  compiler_build(compiler, &request, 1);
  for (uint64_t key = 0; request.program && key < 100000; key++) {
    memory_cache_add(&memory, key, request.program);
    program_release(memory_cache_find(&memory, 0));
  }
  const program *busy = memory_cache_find(&memory, 0);
  CHECK(busy && !memory_cache_find(&memory, 1));
  program_release(busy);
  memory_cache_clear(&memory);
  CHECK(memory.bytes == 0);
  program_release(request.program);
  weft_compiler_destroy(compiler);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int main(void) {
  if (!mkdtemp(home))
    return 2;
  setenv("XDG_CACHE_HOME", home, 1);
  test_worker_dies_with_host();
  test_one_call();
  test_worker_is_reused_and_replaced();
  test_limit_counts_cpu_time();
  test_disk_cache();
  test_caches_are_bounded();
  nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return check_summary();
}
