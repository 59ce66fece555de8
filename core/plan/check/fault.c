/* Reporting what the checker finds. */
#include "plan/check/proof.h"

#include <stdio.h>

weft_status proof_fault(const proof *proof, const graph_pass *pass, const char *format, ...) {
  char text[sizeof proof->error->message];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  return fail(
      proof->error, WEFT_DEVICE, pass ? pass->desc.origin : proof->graph->origin,
      "this is a fault in Weft, whose plan is wrong: %s; please report it, and try --serial meanwhile", text);
}

const graph_pass *proof_user(const proof *proof, uint32_t step, uint32_t resource) {
  const plan_step *steps = proof->plan->steps.items;
  for (uint32_t at = step; at < proof->plan->steps.count && steps[at].group == steps[step].group; at++)
    for (uint32_t i = 0; i < steps[at].pass->use_count; i++)
      if (steps[at].pass->uses[i].resource == resource)
        return steps[at].pass;
  return steps[step].pass;
}
