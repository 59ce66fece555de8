/* The pipeline stages, accesses and layouts that Weft uses, as Vulkan defines them.
 *
 * A new stage or access goes into its list here, before ALL. It also takes a row in gpu/translate.c and in
 * the checker's rules. */
#ifndef WEFT_PLAN_SYNC_H
#define WEFT_PLAN_SYNC_H

#include <stdint.h>

/* X(name). DEPTH is the early and the late fragment tests, and SCALE is Vulkan's blit stage. */
#define SYNC_STAGES(X)                                                                                       \
  X(INDIRECT)                                                                                                \
  X(ATTRIBUTE)                                                                                               \
  X(VERTEX)                                                                                                  \
  X(TASK)                                                                                                    \
  X(MESH)                                                                                                    \
  X(FRAGMENT)                                                                                                \
  X(DEPTH)                                                                                                   \
  X(COLOR)                                                                                                   \
  X(COMPUTE)                                                                                                 \
  X(COPY)                                                                                                    \
  X(SCALE)                                                                                                   \
  X(RESOLVE)                                                                                                 \
  X(CLEAR)                                                                                                   \
  X(ALL)

/* X(name, whether it only writes) */
#define SYNC_ACCESSES(X)                                                                                     \
  X(INDIRECT_READ, 0)                                                                                        \
  X(ATTRIBUTE_READ, 0)                                                                                       \
  X(UNIFORM_READ, 0)                                                                                         \
  X(SAMPLED_READ, 0)                                                                                         \
  X(STORAGE_READ, 0)                                                                                         \
  X(STORAGE_WRITE, 1)                                                                                        \
  X(COLOR_READ, 0)                                                                                           \
  X(COLOR_WRITE, 1)                                                                                          \
  X(DEPTH_READ, 0)                                                                                           \
  X(DEPTH_WRITE, 1)                                                                                          \
  X(TRANSFER_READ, 0)                                                                                        \
  X(TRANSFER_WRITE, 1)                                                                                       \
  X(ALL, 0)

/* SYNC_INDEX_COPY and ACCESS_INDEX_ALL, for example, number the rows of tables. */
#define SYNC_INDEX(name) SYNC_INDEX_##name,
#define ACCESS_INDEX(name, writes) ACCESS_INDEX_##name,
enum { SYNC_STAGES(SYNC_INDEX) SYNC_STAGE_COUNT };
enum { SYNC_ACCESSES(ACCESS_INDEX) SYNC_ACCESS_COUNT };

/* SYNC_COPY and ACCESS_ALL are the bits of masks. */
#define SYNC_BIT(name) SYNC_##name = 1 << SYNC_INDEX_##name,
#define ACCESS_BIT(name, writes) ACCESS_##name = 1 << ACCESS_INDEX_##name,
#define ACCESS_IF_WRITES(name, writes) | (writes) << ACCESS_INDEX_##name
typedef enum sync_stage { SYNC_STAGES(SYNC_BIT) } sync_stage;
typedef enum sync_access { SYNC_ACCESSES(ACCESS_BIT) } sync_access;
enum { ACCESS_WRITES = 0 SYNC_ACCESSES(ACCESS_IF_WRITES) };

/* A set of sync_stage bits, or of sync_access bits. */
typedef uint32_t sync_mask;

_Static_assert(SYNC_STAGE_COUNT < 32 && SYNC_ACCESS_COUNT < 32, "a sync_mask has a bit for each");

typedef struct sync_scope {
  sync_mask stages, access;
} sync_scope;

static inline void scope_join(sync_scope *into, sync_scope other) {
  into->stages |= other.stages;
  into->access |= other.access;
}

/* All that a later use has to wait for: the stages, and of the accesses only the writes. */
static inline sync_scope scope_as_source(sync_scope scope) {
  return (sync_scope){scope.stages, scope.access & ACCESS_WRITES};
}

typedef enum plan_layout {
  LAYOUT_GENERAL, /* and that of whatever has no texels */
  LAYOUT_UNDEFINED,
  LAYOUT_ATTACHMENT,
  LAYOUT_READ_ONLY, /* sampled, or depth that is only tested */
  LAYOUT_TRANSFER_FROM,
  LAYOUT_TRANSFER_TO,
} plan_layout;

#endif
