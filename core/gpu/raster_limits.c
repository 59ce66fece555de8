/* Whether a device's limits allow a render pass, and each of its draws. */
#include "gpu/pipeline.h"

#include <math.h>

static weft_status check_attributes(const weft_device *device, const graph_pass *pass, weft_error *error) {
  uint32_t most = MIN(device->adapter.properties.limits.maxVertexInputBindings, MOST_ATTRIBUTES);
  uint32_t count = 0;
  for (uint32_t i = 0; i < pass->program->slot_count; i++)
    count += slot_takes_vertices(&pass->program->slots[i]);
  return check_count(pass, count, most, "vertex inputs", error);
}

static bool spans_within(float start, float length, const float bounds[2]) {
  return fminf(start, start + length) >= bounds[0] && fmaxf(start, start + length) <= bounds[1];
}

/* Takes NULL. */
static weft_status check_viewport(const weft_device *device, const graph_pass *pass,
                                  const weft_viewport *viewport, weft_error *error) {
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  const uint32_t *most = limits->maxViewportDimensions;
  const float *bounds = limits->viewportBoundsRange;
  if (!viewport || (viewport->width <= (float)most[0] && fabsf(viewport->height) <= (float)most[1] &&
                    spans_within(viewport->x, viewport->width, bounds) &&
                    spans_within(viewport->y, viewport->height, bounds)))
    return WEFT_OK;
  return fail(error, WEFT_LIMIT, pass->desc.origin,
              "pass \"%s\" has a viewport of %g by %g at (%g, %g), but this device allows %u by %u, between "
              "%g and %g",
              pass->desc.name, viewport->width, viewport->height, viewport->x, viewport->y, most[0], most[1],
              bounds[0], bounds[1]);
}

static weft_status check_line_width(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const float *range = device->adapter.properties.limits.lineWidthRange;
  float width = pass->raster->line_width;
  if (width >= range[0] && width <= range[1])
    return WEFT_OK;
  return fail(error, WEFT_LIMIT, pass->desc.origin,
              "pass \"%s\" has a `line_width` of %g, but this device allows %g to %g", pass->desc.name, width,
              range[0], range[1]);
}

weft_status raster_check_pass(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const gpu_adapter *adapter = &device->adapter;
  TRY(check_attributes(device, pass, error));
  TRY(check_count(pass, pass->raster->color_count, adapter->properties.limits.maxColorAttachments,
                  "colour targets", error));
  TRY(check_count(pass, pass->size[2], adapter->properties.limits.maxFramebufferLayers,
                  "layers in its targets", error));
  TRY(check_count(pass, pass_view_count(pass), MIN(adapter->properties11.maxMultiviewViewCount, MOST_VIEWS),
                  "layers for gl_ViewIndex", error));
  TRY(check_line_width(device, pass, error));
  return check_viewport(device, pass, pass->raster->viewport, error);
}

weft_status raster_check_draw(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                              weft_error *error) {
  const gpu_adapter *adapter = &device->adapter;
  if (draw->indirect.resource.id)
    TRY(check_count(pass, draw->count, adapter->properties.limits.maxDrawIndirectCount, "records in one draw",
                    error));
  else if (pass_view_count(pass))
    TRY(check_count(pass, (uint64_t)draw->first_instance + draw->instances,
                    (uint64_t)adapter->properties11.maxMultiviewInstanceIndex + 1,
                    "instances with gl_ViewIndex", error));
  if (pass_counts_groups(pass))
    TRY(mesh_check_draw(device, pass, draw, error));
  return check_viewport(device, pass, draw->viewport, error);
}
