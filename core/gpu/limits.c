/* Whether this device can do what a graph asks. Vulkan leaves anything past its limits undefined. */
#include "gpu/descriptors.h"
#include "gpu/needs.h"

weft_status gpu_check_resource(const weft_device *device, const graph_resource *resource, weft_error *error) {
  const resource_operations *operations = resource_operations_of(resource);
  if (operations->check)
    TRY(operations->check(device, resource, error));
  if (resource->bytes > device->adapter.max_allocation)
    return fail(error, WEFT_LIMIT, resource->origin,
                "\"%s\" takes %.0f MiB, but this device allocates at most %.0f MiB at once; make it smaller",
                resource->name, mebibytes(resource->bytes), mebibytes(device->adapter.max_allocation));
  return WEFT_OK;
}

weft_status gpu_check_call(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                           weft_error *error) {
  const pipeline_operations *operations = pipeline_operations_of(pass);
  return operations->check_call ? operations->check_call(device, pass, draw, error) : WEFT_OK;
}

weft_status gpu_check_pass(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                           weft_error *error) {
  TRY(needs_check_features(device, graph, pass, error));
  FOR_EACH_USE(use, pass) {
    const graph_resource *resource = &graph->resources.items[use->resource];
    TRY(resource_operations_of(resource)->check_use(device, resource, pass, use, error));
  }
  if (!pass_has_shader(pass))
    return WEFT_OK;
  TRY(needs_check_sizes(device, graph, pass, error));
  TRY(descriptors_check(device, pass, error));
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    TRY(gpu_check_call(device, pass, &call->draw, error));
  return pipeline_operations_of(pass)->check(device, pass, error);
}
