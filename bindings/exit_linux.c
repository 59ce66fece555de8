/* Ending the process early. Only on_exit tells a handler the exit status. */
#include "binding.h"

#include <stdlib.h>
#include <unistd.h>

static void leave(int status, void *unused) {
  (void)unused;
  fflush(NULL);
  _exit(status);
}

/* Makes the process skip its libraries' destructors, which the threads of a lost device would crash on. */
int skip_destructors(lua_State *L) {
  (void)L;
  on_exit(leave, NULL);
  return 0;
}
