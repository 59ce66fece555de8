/* Running another program from the compiler process, one at a time. */
#ifndef WEFT_SHADER_WORKER_HLSL_PROCESS_H
#define WEFT_SHADER_WORKER_HLSL_PROCESS_H

typedef struct process_desc {
  const char *const *arguments; /* the program's path first, and NULL last; no shell sees them */
  const char *folder;           /* where it runs */
  const char *log;              /* the file in that folder which gets all that it prints */
  double cpu_seconds;           /* after which it gets SIGPROF */
  double clock_seconds;         /* after which it gets SIGALRM */
} process_desc;

/* The exit status of a program that could not be started, as in a shell. */
enum { PROCESS_NOT_STARTED = 127 };

/* Returns its exit status, or minus the signal that ended it. Nothing that it has started outlives it. */
int process_run(const process_desc *desc);

/* Ends the one that is running, if any. Any thread may call it. */
void process_kill(void);

#endif
