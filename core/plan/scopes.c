/* In which stages each kind of use happens, and with which accesses. The checker has its own reading of this.
 */
#include "plan/planner.h"

enum { IN_SHADER = 0 }; /* in place of a stage: those of the shaders that make the use */

static const struct {
  sync_mask stages, read, write;
} USE_SCOPES[] = {
    [USE_SAMPLED] = {IN_SHADER, ACCESS_SAMPLED_READ, 0},
    [USE_STORAGE] = {IN_SHADER, ACCESS_STORAGE_READ, ACCESS_STORAGE_WRITE},
    [USE_UNIFORM] = {IN_SHADER, ACCESS_UNIFORM_READ, 0},
    [USE_ATTRIBUTE] = {SYNC_ATTRIBUTE, ACCESS_ATTRIBUTE_READ, 0},
    [USE_INDIRECT] = {SYNC_INDIRECT, ACCESS_INDIRECT_READ, 0},
    [USE_COLOR] = {SYNC_COLOR, ACCESS_COLOR_READ, ACCESS_COLOR_WRITE},
    [USE_DEPTH] = {SYNC_DEPTH, ACCESS_DEPTH_READ, ACCESS_DEPTH_WRITE},
    [USE_COPY] = {SYNC_COPY, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE},
    [USE_SCALE] = {SYNC_SCALE, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE},
    [USE_RESOLVE] = {SYNC_RESOLVE, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE},
    [USE_CLEAR] = {SYNC_CLEAR, 0, ACCESS_TRANSFER_WRITE},
};

static const sync_mask SHADER_STAGES[] = {
    [STAGE_COMPUTE] = SYNC_COMPUTE, [STAGE_VERTEX] = SYNC_VERTEX, [STAGE_FRAGMENT] = SYNC_FRAGMENT,
    [STAGE_TASK] = SYNC_TASK,       [STAGE_MESH] = SYNC_MESH,
};

_Static_assert(COUNT_OF(USE_SCOPES) == USE_KIND_COUNT, "a row for each kind of use");
_Static_assert(COUNT_OF(SHADER_STAGES) == STAGE_COUNT, "a row for each shader stage");

static sync_mask stages_of(const graph_use *use) {
  sync_mask stages = USE_SCOPES[use->kind].stages;
  if (stages != IN_SHADER)
    return stages;
  FOR_EACH_STAGE(stage, use->stages)
    stages |= SHADER_STAGES[stage];
  return stages;
}

void plan_set_scopes(const graph_pass *pass, plan_use *planned) {
  FOR_EACH_USE(use, pass) {
    /* An attachment that is loaded is read. */
    bool reads = use->reads || (use_traits_of(use)->attachment && planned->load == LOAD_KEEP);
    sync_mask access =
        (reads ? USE_SCOPES[use->kind].read : 0) | (use->writes ? USE_SCOPES[use->kind].write : 0);
    planned++->scope = (sync_scope){stages_of(use), access};
  }
}
