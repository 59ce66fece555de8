#include "media/jpeg/trap.h"

#include <jerror.h>
#include <stdbool.h>

static void on_error(j_common_ptr jpeg) {
  error_trap *trap = (error_trap *)jpeg->err;
  trap->manager.format_message(jpeg, trap->reason);
  longjmp(trap->jump, 1);
}

/* libjpeg only warns of lost data, and makes up the pixels. Other warnings leave the picture whole. */
static void on_message(j_common_ptr jpeg, int level) {
  int code = jpeg->err->msg_code;
  bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                  code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC;
  if (level < 0 && !harmless)
    on_error(jpeg);
}

struct jpeg_error_mgr *error_trap_arm(error_trap *trap) {
  jpeg_std_error(&trap->manager);
  trap->manager.error_exit = on_error;
  trap->manager.emit_message = on_message;
  return &trap->manager;
}
