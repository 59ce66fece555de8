/* weft-compile: answers the requests of wire.h on its standard input, a socket, until that closes. */
#include "shader/wire.h"
#include "shader/worker/hlsl/hlsl.h"
#include "shader/worker/jobs.h"
#include "shader/worker/timer.h"
#include "shader/worker/translate.h"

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
  wire_request request;
  receive(&request, sizeof request);
  char *job = NEW(char, request.bytes);
  receive(job, request.bytes);
  timer_set(ITIMER_PROF, request.seconds);
  job_result result = {0};
  weft_status status = job_run(job, request.seconds, &result);
  timer_set(ITIMER_PROF, 0);
  if (status == WEFT_OK)
    reply(status, result.data, result.bytes);
  else
    reply(status, &result.error, sizeof result.error);
  arena_free(&job_memory);
}

/* glslang builds its tables of built-in functions in the first compile, which is no shader's fault. */
static void warm_up(void) {
  glslang_initialize_process();
  translate(STAGE_COMPUTE, "#version 460\nvoid main() {}\n", false, &(translation){0}, NULL);
  arena_free(&job_memory);
}

/* Ends the process with its host, even in the middle of a compile that never returns. */
static void *watch_host(void *unused) {
  struct pollfd host = {.fd = STDIN_FILENO, .events = POLLRDHUP};
  while (poll(&host, 1, -1) < 0 && errno == EINTR)
    continue;
  hlsl_abandon();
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
