/* What each kind of slot in a shader takes, and how it uses that. */
#include "graph/declare.h"

/* What is wrong with giving this image to this slot, as the end of a sentence; NULL if nothing. */
static const char *image_misfit(const program_slot *slot, const graph_resource *image, weft_view view) {
  static const char *const wanted[] = {"which the shader must declare with no `i` or `u` prefix",
                                       "which the shader must declare with the `i` prefix, as in isampler2D",
                                       "which the shader must declare with the `u` prefix, as in usampler2D"};
  if (slot->scalar != format_scalar(image->format))
    return wanted[format_scalar(image->format)];
  if ((slot->shape == SHAPE_3D) != image->volume)
    return image->volume ? "which is 3D, unlike the declaration" : "which is not 3D; give it `slices`";
  if (slot->shape == SHAPE_CUBE && (!image->cube || (slot->arrayed ? view.layers % 6 : view.layers != 6)))
    return "which is not a whole cube";
  if (slot->shape == SHAPE_ROW && image->height > 1)
    return "which must have one row, since the declaration is 1D";
  if ((slot->shape == SHAPE_2D || slot->shape == SHAPE_ROW) && !slot->arrayed && view.layers > 1)
    return "which has several layers; pick one with :layer(n), or declare an array or cube type";
  if (slot->multisampled != (image->samples > 1))
    return slot->multisampled ? "which is not multisampled" : "which is multisampled; resolve it with a blit";
  if (slot->shadow && !resource_is_depth(image))
    return "which holds no depth for a shadow sampler to compare";
  if (slot->kind == SLOT_IMAGE && resource_is_compressed(image))
    return "which is compressed, so it cannot be a storage image; read it with a sampler, and write an image "
           "of a format such as rgba16f";
  if (slot->kind == SLOT_IMAGE && !weft_format_describe(image->format)->qualifier)
    return "which cannot be a storage image; use a sampler to read it, and a filter or render pass to write "
           "it";
  if (slot->kind == SLOT_IMAGE && slot->has_format && slot->format != image->format)
    return "which is not the format of its layout qualifier, of the other images that are bound to it, or "
           "the r32 one that its atomics need";
  return NULL;
}

static bool check_image(weft_graph *graph, graph_pass *pass, const program_slot *slot,
                        const weft_bind *bind) {
  const graph_resource *image = graph_viewed(graph, bind->view);
  const char *misfit = image_misfit(slot, image, bind->view);
  if (misfit)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "binds to \"%s\" the %s image \"%s\", %s", bind->name,
                weft_format_describe(image->format)->name, image->name, misfit);
  return !misfit;
}

static bool check_length(weft_graph *graph, graph_pass *pass, const program_slot *slot,
                         const weft_bind *bind) {
  const graph_resource *buffer = graph_viewed(graph, bind->view);
  if (buffer->bytes >= slot->bytes)
    return true;
  pass_report(graph, pass, WEFT_TYPE_MISMATCH,
              "binds \"%s\", of %llu bytes, to \"%s\", which needs at least %u", buffer->name,
              (unsigned long long)buffer->bytes, bind->name, slot->bytes);
  return false;
}

static bool check_texels(weft_graph *graph, graph_pass *pass, const program_slot *slot,
                         const weft_bind *bind) {
  const weft_format_info *format = weft_format_describe(slot->format);
  if (format->qualifier && format_scalar(slot->format) == slot->scalar)
    return check_length(graph, pass, slot, bind);
  pass_report(
      graph, pass, WEFT_TYPE_MISMATCH, "binds \"%s\" as texels of %s, which %s", bind->name, format->name,
      format->qualifier ? "is not the kind of number that the shader declares" : "no buffer can hold");
  return false;
}

typedef struct slot_rule {
  const char *wanted; /* for messages */
  resource_form form;
  use_kind use;
  /* Whether a resource of that form suits the declaration. If not, it reports why. NULL for a
   * slot that takes no resource. */
  bool (*check)(weft_graph *graph, graph_pass *pass, const program_slot *slot, const weft_bind *bind);
} slot_rule;

static const slot_rule SLOT_RULES[] = {
    [SLOT_SAMPLER] = {"an image", FORM_TEXELS, USE_SAMPLED, check_image},
    [SLOT_IMAGE] = {"an image", FORM_TEXELS, USE_STORAGE, check_image},
    [SLOT_STORAGE_BLOCK] = {"a buffer", FORM_LINEAR, USE_STORAGE, check_length},
    [SLOT_UNIFORM_BLOCK] = {"a buffer", FORM_LINEAR, USE_UNIFORM, check_length},
    [SLOT_SAMPLER_TABLE] = {0}, /* nothing is bound to it by name */
    [SLOT_ATTRIBUTE] = {"a buffer", FORM_LINEAR, USE_ATTRIBUTE, check_length},
    [SLOT_TEXELS] = {"a buffer", FORM_LINEAR, USE_SAMPLED, check_texels},
    [SLOT_STORAGE_TEXELS] = {"a buffer", FORM_LINEAR, USE_STORAGE, check_texels},
    [SLOT_TEXTURE] = {"an image", FORM_TEXELS, USE_SAMPLED, check_image},
    [SLOT_SEPARATE_SAMPLER] = {.wanted = "a weft.sampler"},
};

_Static_assert(COUNT_OF(SLOT_RULES) == SLOT_KIND_COUNT, "a rule for each kind of slot");

/* Whether the bind gives what the slot takes: a resource, or else only a sampler's settings. */
static bool check_given(weft_graph *graph, graph_pass *pass, const slot_rule *rule, const weft_bind *bind) {
  const char *given = NULL;
  if (bind->numbers || bind->variable.id || bind->fresh.id)
    given = "a value";
  else if (bind->view.resource.id && !rule->check)
    given = "a resource";
  else if (!bind->view.resource.id && rule->check &&
           !graph->problems.count) /* else it may be a refused one */
    given = "no resource";
  if (given)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "binds %s to \"%s\", which needs %s", given, bind->name,
                rule->wanted);
  return !given;
}

static bool check_form(weft_graph *graph, graph_pass *pass, const slot_rule *rule, weft_bind *bind) {
  if (!pass_resolve_view(graph, pass, &bind->view))
    return false;
  const graph_resource *resource = graph_viewed(graph, bind->view);
  const resource_traits *traits = resource_traits_of(resource);
  if (traits->form == rule->form)
    return true;
  pass_report(graph, pass, WEFT_TYPE_MISMATCH, "binds the %s \"%s\" to \"%s\", which needs %s", traits->noun,
              resource->name, bind->name, rule->wanted);
  return false;
}

bool pass_bind_slot(weft_graph *graph, graph_pass *pass, use_list *uses, const program_slot *slot,
                    weft_bind *bind) {
  const slot_rule *rule = &SLOT_RULES[slot->kind];
  const use_traits *traits = &USE_TRAITS[rule->use];
  bool has_settings = bind->filter || bind->wrap || bind->compare;
  if (!check_given(graph, pass, rule, bind) || (has_settings && !pass_check_sampler(graph, pass, bind)))
    return false;
  if (!rule->check)
    return true;
  if (!check_form(graph, pass, rule, bind) || !rule->check(graph, pass, slot, bind))
    return false;
  if (!slot->stages && !slot->reads && !slot->writes)
    return true;
  if (!traits->sees_all_mips)
    bind->view.mips = 1;
  bool writes = traits->shader_writes && slot->writes;
  /* What is declared and bound in GLSL counts as used even if no statement touches it. */
  graph_use use = {.kind = rule->use,
                   .stages = slot->stages ? slot->stages : 1u << pass_traits_of(pass)->spare_stage,
                   .reads = !writes || slot->reads,
                   .writes = writes,
                   .covers = writes && bind->covers};
  pass_add_use(graph, pass, uses, bind->view, use);
  return true;
}
