/* A kind has a row in several rooms. This fails if one is missing, or if they disagree. It needs no device.
 */
#include "check.h"
#include "gpu/pass_kinds.h"
#include "plan/check/rules.h"
#include "plan/planner.h"

static void resource_kind_is_whole(resource_kind kind) {
  const resource_traits *traits = RESOURCE_TRAITS[kind];
  const resource_operations *operations = RESOURCE_OPERATIONS[kind];
  if (!CHECK(traits && operations))
    return;
  CHECK(traits->noun && traits->uses && traits->plane && traits->hash_shape);
  CHECK(operations->check_use && operations->create && operations->bind && operations->destroy);
  CHECK((operations->clear != NULL) == (traits->uses >> USE_CLEAR & 1));
}

static void pass_kind_is_whole(pass_kind kind) {
  const pass_traits *traits = &PASS_TRAITS[kind];
  const pass_policy *policy = &PASS_POLICIES[kind];
  const pass_recording *recording = &PASS_RECORDINGS[kind];
  static const int channels[] = {
      [DIRECTION_NONE] = CHANNEL_RENDER, [DIRECTION_UP] = CHANNEL_BLIT, [DIRECTION_DOWN] = CHANNEL_DOWNLOAD};
  CHECK(traits->label && traits->operations);
  CHECK(policy->channel == channels[traits->direction]);
  CHECK(recording->record || recording->delegated || traits->idle);
  CHECK(traits->patched == (recording->record_late != NULL));
  CHECK(policy->tiled == recording->delegated);
  CHECK(!policy->can_be_tiled || traits->pipeline == PIPELINE_COMPUTE);
  if (traits->pipeline == PIPELINE_NONE)
    return;
  graph_pass pass = {.kind = kind};
  CHECK(STAGE_TRAITS[traits->spare_stage].pipeline == traits->pipeline);
  CHECK(step_stages(&(plan_step){.pass = &pass}) != 0);
  CHECK(policy->can_hide == queue_can_run(CHANNEL_COMPUTE, NULL, &pass));
}

static void stages_make_pipelines(void) {
  VkShaderStageFlags seen = 0;
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++) {
    VkShaderStageFlags native = native_shader_stages(1u << stage);
    const pipeline_operations *operations = PIPELINE_OPERATIONS[STAGE_TRAITS[stage].pipeline];
    CHECK(STAGE_TRAITS[stage].name && native && !(native & seen));
    CHECK(operations && operations->check && operations->create);
    seen |= native;
  }
  CHECK(pipeline_made_of(1 << STAGE_COMPUTE) == PIPELINE_COMPUTE);
  CHECK(pipeline_made_of(1 << STAGE_VERTEX) == PIPELINE_GRAPHICS);
  CHECK(pipeline_made_of(1 << STAGE_VERTEX | 1 << STAGE_FRAGMENT) == PIPELINE_GRAPHICS);
  CHECK(pipeline_made_of(1 << STAGE_MESH) == PIPELINE_GRAPHICS);
  CHECK(pipeline_made_of(1 << STAGE_TASK | 1 << STAGE_MESH | 1 << STAGE_FRAGMENT) == PIPELINE_GRAPHICS);
  CHECK(pipeline_made_of(1 << STAGE_TASK | 1 << STAGE_VERTEX) == PIPELINE_NONE);
  CHECK(pipeline_made_of(1 << STAGE_MESH | 1 << STAGE_VERTEX) == PIPELINE_NONE);
  CHECK(pipeline_made_of(0) == PIPELINE_NONE);
  CHECK(pipeline_made_of(1 << STAGE_FRAGMENT) == PIPELINE_NONE);
  CHECK(pipeline_made_of(1 << STAGE_COMPUTE | 1 << STAGE_FRAGMENT) == PIPELINE_NONE);
  CHECK(pipeline_made_of(1 << STAGE_COMPUTE | 1 << STAGE_VERTEX) == PIPELINE_NONE);
}

/* The checker would pass over an access for which it has no action, so each must have one. */
static void planner_and_checker_agree(use_kind kind, program_stage stage) {
  graph_use use = {.kind = kind, .stages = 1u << stage, .reads = true, .writes = true};
  plan_use planned = {0};
  plan_set_scopes(&(graph_pass){.uses = &use, .use_count = 1}, &planned);
  sync_scope scope = use_scope(&use, &planned);
  CHECK(scope.stages && scope.stages == planned.scope.stages);
  CHECK(scope.access && scope.access == planned.scope.access);
  CHECK(USE_TRAITS[kind].verb && USE_TRAITS[kind].attachment == use_is_attachment(&use));
  FOR_EACH_BIT(access, scope.access) {
    action_set actions = actions_of((sync_scope){scope.stages, 1u << access});
    CHECK(actions != 0);
    CHECK(((actions & WRITE_ACTIONS) != 0) == (ACCESS_WRITES >> access & 1));
  }
}

static void sync_bits_are_known(void) {
  for (int stage = 0; stage < SYNC_STAGE_COUNT; stage++) {
    CHECK(native_stages(1u << stage) && points_of(1u << stage));
    CHECK(queue_has_scope(CHANNEL_RENDER, (sync_scope){.stages = 1u << stage}));
  }
  VkAccessFlags2 seen = 0;
  for (int access = 0; access < SYNC_ACCESS_COUNT; access++) {
    VkAccessFlags2 native = native_access(1u << access);
    CHECK(native && !(native & seen));
    seen |= native;
  }
}

/* From "Pipeline Stages" in the Vulkan specification: compute has only its start in common with the two ways
 * to draw. */
static void points_follow_their_pipelines(void) {
  CHECK(points_up_to(SYNC_VERTEX) == (1 << AT_INDIRECT | 1 << AT_ATTRIBUTE | 1 << AT_VERTEX));
  CHECK(points_up_to(SYNC_MESH) == (1 << AT_INDIRECT | 1 << AT_TASK | 1 << AT_MESH));
  CHECK(!(points_from(SYNC_VERTEX) >> AT_MESH & 1) && points_from(SYNC_TASK) >> AT_FRAGMENT & 1);
  CHECK(points_up_to(SYNC_COMPUTE) == (1 << AT_INDIRECT | 1 << AT_COMPUTE));
  CHECK(points_from(SYNC_FRAGMENT) == (1 << AT_FRAGMENT | 1 << AT_LATE_TESTS | 1 << AT_COLOR | 1 << AT_END));
  CHECK(points_from(SYNC_INDIRECT) >> AT_COMPUTE & points_from(SYNC_INDIRECT) >> AT_COLOR & 1);
  CHECK(points_up_to(SYNC_SCALE) == 1 << AT_SCALE);
}

int main(void) {
  for (resource_kind kind = 0; kind < RESOURCE_KIND_COUNT; kind++)
    resource_kind_is_whole(kind);
  for (pass_kind kind = 0; kind < PASS_KIND_COUNT; kind++)
    pass_kind_is_whole(kind);
  for (use_kind kind = 0; kind < USE_KIND_COUNT; kind++)
    for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
      planner_and_checker_agree(kind, stage);
  stages_make_pipelines();
  sync_bits_are_known();
  points_follow_their_pipelines();
  return check_summary();
}
