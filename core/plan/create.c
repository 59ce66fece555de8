/* Planning for the host, with no device: the graph is split, and one device's share is planned on estimates.
 */
#include "plan/split/split.h"

weft_status weft_plan_create(weft_graph *graph, const weft_plan_desc *desc, weft_plan **plan,
                             weft_error *error) {
  weft_plan_desc asked = desc ? *desc : (weft_plan_desc){0};
  weft_graph *shares[WEFT_MOST_DEVICES];
  *plan = NULL;
  if (asked.device >= MAX(asked.device_count, 1))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the plan has no device %u", asked.device);
  TRY(split_graph(graph, &asked, shares, error));
  weft_status status = plan_create(shares[asked.device], &asked, &(plan_profile){0}, plan, error);
  split_release(shares, asked.device_count);
  return status;
}
