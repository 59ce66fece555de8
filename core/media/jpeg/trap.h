/* Catching libjpeg's failures. */
#ifndef WEFT_MEDIA_JPEG_TRAP_H
#define WEFT_MEDIA_JPEG_TRAP_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

typedef struct error_trap {
  struct jpeg_error_mgr manager; /* first, so that the library's pointer to it is one to the trap */
  jmp_buf jump;
  char reason[JMSG_LENGTH_MAX];
} error_trap;

/* The manager for one of the library's objects. A failure, or lost data, then jumps to `jump`. */
struct jpeg_error_mgr *error_trap_arm(error_trap *trap);

#endif
