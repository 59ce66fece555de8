/* The built-in variables that matter to a pass, such as those that pick among its layers. */
#include "shader/worker/build.h"

bool stage_sets(const stage *stage, SpvBuiltIn built_in) {
  return spvc_compiler_has_active_builtin(stage->reflection, built_in, SpvStorageClassOutput);
}

/* A vertex stage may run only for what it stores. */
static bool may_store(const build *build, const stage *stage) {
  for (const program_slot *slot = build->slots.items; slot != END(build->slots); slot++)
    if (slot->writes)
      return true;
  return stage->pointers != NULL;
}

weft_status reflect_built_ins(build *build, const stage *stage) {
  if (STAGE_TRAITS[stage->which].pipeline != PIPELINE_GRAPHICS)
    return WEFT_OK;
  program_raster *raster = &build->program.raster;
  spvc_compiler reflection = stage->reflection;
  spvc_compiler_update_active_builtins(reflection);
  if (stage_sets(stage, SpvBuiltInViewportIndex))
    return fail_at(
        build, stage, "gl_ViewportIndex", WEFT_UNSUPPORTED,
        "the %s shader writes gl_ViewportIndex, but a draw has one viewport; give each viewport a draw",
        stage_name(stage));
  if (stage->which == STAGE_VERTEX)
    raster->lacks_position = !stage_sets(stage, SpvBuiltInPosition) && !may_store(build, stage);
  raster->writes_layer |= stage_sets(stage, SpvBuiltInLayer);
  raster->reads_view |=
      spvc_compiler_has_active_builtin(reflection, SpvBuiltInViewIndex, SpvStorageClassInput);
  if (raster->writes_layer && raster->reads_view)
    return fail_at(
        build, stage, "gl_ViewIndex", WEFT_SHADER,
        "a shader that reads gl_ViewIndex runs for each layer, and cannot pick one with gl_Layer too");
  return WEFT_OK;
}
