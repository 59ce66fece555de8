/* A snapshot of the arguments of a declaration, which the next build's arguments are compared with. That is
 * all that most declarations cost while a slider moves, which is why it is not in Lua.
 *
 * A script may change a table after it has passed it, so a snapshot has every entry: on a tape, in the order
 * in which `next` gave them. Tables that are made in the same way give them in the same order. If one does
 * not, it only counts as different. */
#ifndef WEFT_SNAPSHOT_H
#define WEFT_SNAPSHOT_H

#include "binding.h"

#define SNAPSHOT_CLASS "weft.core.snapshot"

enum {
  SNAPSHOT_ARGUMENTS = 3,
  SNAPSHOT_DEEPEST = 20, /* more than any declaration accepts, and what stops a table that holds itself */
  SNAPSHOT_STACK = 12 * SNAPSHOT_DEEPEST,
};

typedef enum mark_kind {
  MARK_NIL,
  MARK_BOOLEAN,
  MARK_INTEGER,
  MARK_FLOAT,
  MARK_HELD, /* a string, or an object that never changes */
  MARK_FUNCTION,
  MARK_TABLE,  /* followed by a key and a value for each entry; it holds its metatable */
  MARK_HANDLE, /* followed by a MARK_LIKE, and then by the fields that tell it from the others of its build */
  MARK_LIKE, /* holds what a blank handle that has matched was like; its entries are the marks of those fields
              */
  MARK_TOKEN,    /* the value of a handle's `token`, which has to be the new build's */
  MARK_RESOURCE, /* that of its `resource`, which has such a token */
  MARK_REVISER, /* comes before a value that may change; its integer is the last whole key on the way there */
} mark_kind;

typedef struct mark {
  union {
    lua_Integer integer; /* or a boolean */
    double number;
    const void *address; /* of what is held; for a handle, of its metatable */
  };
  int held;         /* where it is in the snapshot's list of Lua values, from 1; or 0 */
  uint32_t entries; /* of a table or a handle */
  uint8_t kind;
  bool is_loose; /* it may be another number, boolean or function */
} mark;

/* A snapshot is a userdata of marks, whose user value is that list. */

#endif
