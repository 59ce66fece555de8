#include "shader/worker/hlsl/process.h"

#include "shader/worker/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* It leads a process group, since the program on PATH may be a script that starts the real one. */
static atomic_int running;

/* The timers outlast the exec. Standard input is the library's socket, which the program must not have. */
static void become(const process_desc *desc) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  int log = chdir(desc->folder) == 0 ? open(desc->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (nothing < 0 || log < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0 ||
      dup2(log, STDERR_FILENO) < 0)
    return;
  timer_set(ITIMER_PROF, desc->cpu_seconds);
  timer_set(ITIMER_REAL, desc->clock_seconds);
  execv(desc->arguments[0], (char *const *)desc->arguments);
}

int process_run(const process_desc *desc) {
  pid_t child = fork();
  if (child < 0)
    return PROCESS_NOT_STARTED;
  if (child == 0) {
    become(desc);
    _exit(PROCESS_NOT_STARTED);
  }
  running = child;
  /* Until it is reaped, its number is no other process's. */
  siginfo_t end = {.si_code = CLD_EXITED, .si_status = PROCESS_NOT_STARTED};
  while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT) < 0 && errno == EINTR)
    continue;
  process_kill();
  waitpid(child, NULL, 0);
  return end.si_code == CLD_EXITED ? end.si_status : -end.si_status;
}

void process_kill(void) {
  pid_t group = atomic_exchange(&running, 0);
  if (group)
    kill(-group, SIGKILL);
}
