/* Whether a device has what a pass needs. */
#include "gpu/pipeline.h"

weft_status needs_check(const weft_device *device, const graph_pass *pass, weft_error *error) {
  feature missing = features_first_missing(&pass->needs, &device->adapter.has);
  if (missing == FEATURE_COUNT)
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
              "pass \"%s\" needs the feature %s, which the device %s lacks; do without it, or pick another "
              "from `weft devices`",
              pass->desc.name, feature_name(missing), device->adapter.info.name);
}
