/* What a plan needs of a device. */
#include "graph/needs.h"
#include "plan/plan.h"

void weft_plan_needs(const weft_plan *plan, weft_features *needs) {
  feature_set all = {0};
  *needs = (weft_features){0};
  for (const plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++) {
    feature_set own = pass_features(step->pass);
    features_add_all(&all, &own);
    pass_add_sizes(step->pass, needs);
  }
  needs->name_count = features_name_all(&all, needs->names);
}
