/* weft-compile: answers the requests of wire.h on its standard input, a socket, until that closes. */
#include "shader/wire.h"
#include "shader/worker/build.h"

#include <errno.h>
#include <glslang/Include/glslang_c_interface.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static weft_status build_program(build *build, const char *const sources[STAGE_COUNT]) {
  bool graphics = sources[STAGE_VERTEX] || sources[STAGE_FRAGMENT];
  if (sources[STAGE_COMPUTE] ? graphics : !sources[STAGE_VERTEX])
    return fail(&build->error, WEFT_BAD_VALUE, NOWHERE,
                "a shader is either a compute stage, or a vertex stage with an optional fragment stage");
  for (program_stage which = 0; which < STAGE_COUNT; which++) {
    stage *stage = &build->stages[which];
    stage->which = which;
    if (!sources[which])
      continue;
    bool ready = !strncmp(sources[which], SPIRV_MARK, strlen(SPIRV_MARK));
    TRY(ready ? adopt_spirv(build, stage, sources[which] + strlen(SPIRV_MARK))
              : translate(build, stage, sources[which]));
    TRY(reflect_variables(build, stage));
    TRY(add_slots(build, stage));
    TRY(reflect_execution(build, stage));
  }
  TRY(match_varyings(build, &build->stages[STAGE_VERTEX], &build->stages[STAGE_FRAGMENT]));
  TRY(place_outputs(build, &build->stages[STAGE_FRAGMENT]));
  for (program_stage which = 0; which < STAGE_COUNT; which++)
    if (sources[which])
      TRY(rewrite(build, &build->stages[which]));
  return WEFT_OK;
}

static void receive(void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    ssize_t got = read(STDIN_FILENO, (char *)data + done, bytes - done);
    if (got <= 0)
      _exit(0);
    done += (size_t)got;
  }
}

static void transmit(const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    ssize_t sent = write(STDIN_FILENO, (const char *)data + done, bytes - done);
    if (sent <= 0)
      _exit(0);
    done += (size_t)sent;
  }
}

static void reply(weft_status status, const void *payload, size_t bytes) {
  transmit(&(wire_reply){status, (uint32_t)bytes}, sizeof(wire_reply));
  transmit(payload, bytes);
}

static void serve_one(void) {
  build build = {0};
  wire_request request;
  receive(&request, sizeof request);
  const char *sources[STAGE_COUNT];
  for (int i = 0; i < STAGE_COUNT; i++) {
    char *text = request.lengths[i] ? NEW(&build, char, request.lengths[i]) : NULL;
    receive(text, request.lengths[i]);
    sources[i] = text;
  }
  if (spvc_context_create(&build.context) != SPVC_SUCCESS)
    abort();
  weft_status status = build_program(&build, sources);
  size_t bytes = sizeof build.error;
  const void *payload = status == WEFT_OK ? pack(&build, &bytes) : &build.error;
  reply(status, payload, bytes);
  spvc_context_destroy(build.context);
  arena_free(&build.memory);
}

/* glslang builds its tables of built-in functions in the first compile, which is no shader's fault. */
static void warm_up(void) {
  glslang_initialize_process();
  build build = {0};
  translate(&build, &build.stages[STAGE_COMPUTE], "#version 460\nvoid main() {}\n");
  arena_free(&build.memory);
}

/* Ends the process with its host, even in the middle of a compile that never returns. */
static void *watch_host(void *unused) {
  struct pollfd host = {.fd = STDIN_FILENO, .events = POLLRDHUP};
  while (poll(&host, 1, -1) < 0 && errno == EINTR)
    continue;
  _exit(0);
  return unused;
}

/* A runaway shader must not fill the memory, nor leave a core file in the user's folder. */
static void confine(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  setrlimit(RLIMIT_DATA, &(struct rlimit){2ul << 30, 2ul << 30});
#endif
  signal(SIGINT, SIG_IGN); /* the host decides what Ctrl-C means */
}

int main(void) {
  int type;
  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
    fputs("weft-compile is started by Weft, and has no use by itself\n", stderr);
    return 2;
  }
  confine();
  pthread_t watcher;
  if (pthread_create(&watcher, NULL, watch_host, NULL) != 0)
    return 1;
  warm_up();
  reply(WEFT_OK, NULL, 0);
  for (;;)
    serve_one();
}
