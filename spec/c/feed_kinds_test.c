/* A kind of pass that needs the host has a row among the transfers. This fails if one is missing, or if it
 * disagrees with what the graph says of that kind. It needs no device. */
#include "check.h"
#include "feed/transfers/kinds.h"

static void transfer_suits_its_pass(pass_kind kind) {
  const pass_traits *traits = &PASS_TRAITS[kind];
  const transfer_ops *ops = TRANSFER_OPS[kind];
  CHECK((ops != NULL) == (traits->direction != DIRECTION_NONE || traits->patched));
  if (!ops)
    return;
  CHECK(ops->open && ops->bytes >= sizeof(transfer));
  CHECK((ops->patch != NULL) == traits->patched);
  CHECK((ops->stamp != NULL) == traits->reads_file);
  CHECK((ops->decide != NULL) == traits->skippable);
  CHECK(!ops->is_waiting || traits->direction == DIRECTION_UP);
}

int main(void) {
  for (pass_kind kind = 0; kind < PASS_KIND_COUNT; kind++)
    transfer_suits_its_pass(kind);
  return check_summary();
}
