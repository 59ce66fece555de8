/* Declaring shaders, and compiling them when the graph is finished. */
#include "base/trace.h"
#include "graph/declare.h"

#include <stdlib.h>

static weft_shader_source copy_source(arena *arena, weft_shader_source source) {
  weft_shader_file *files = arena_copy(arena, source.files, source.file_count, sizeof *files);
  for (uint32_t i = 0; files && i < source.file_count; i++) {
    files[i].name = arena_text(arena, files[i].name);
    files[i].text = arena_text(arena, files[i].text);
    files[i].origin.file = arena_text(arena, files[i].origin.file);
  }
  const char **defines = arena_copy(arena, source.defines, source.define_count, sizeof *defines);
  for (uint32_t i = 0; defines && i < source.define_count; i++)
    defines[i] = arena_text(arena, defines[i]);
  source.files = files;
  source.defines = defines;
  return source;
}

static weft_module copy_module(arena *arena, weft_module module) {
  module.glsl = arena_text(arena, module.glsl);
  module.entry = arena_text(arena, module.entry);
  if (module.source.file_count)
    module.source = copy_source(arena, module.source);
  module.word_count = module.words ? module.word_count : 0;
  module.words = arena_copy(arena, module.words, module.word_count, sizeof *module.words);
  weft_symbol *symbols = arena_copy(arena, module.symbols, module.symbol_count, sizeof *symbols);
  for (uint32_t i = 0; symbols && i < module.symbol_count; i++) {
    symbols[i].name = arena_text(arena, symbols[i].name ? symbols[i].name : "");
    symbols[i].link_name = arena_text(arena, symbols[i].link_name ? symbols[i].link_name : symbols[i].name);
  }
  module.symbols = symbols;
  weft_bound_format *formats = arena_copy(arena, module.formats, module.format_count, sizeof *formats);
  for (uint32_t i = 0; formats && i < module.format_count; i++)
    formats[i].name = arena_text(arena, formats[i].name ? formats[i].name : "");
  module.formats = formats;
  return module;
}

typedef LIST(weft_module) module_list;

static void add_module(arena *arena, module_list *modules, weft_module module) {
  weft_module *added = LIST_ADD(arena, *modules);
  if (added)
    *added = copy_module(arena, module);
}

/* A descriptor that has texts may be of a host built before `modules` was added, and end before that. */
static module_list copy_modules(arena *arena, const weft_shader_desc *desc) {
  const weft_module texts[] = {{.stage = WEFT_STAGE_COMPUTE, .glsl = desc->compute},
                               {.stage = WEFT_STAGE_VERTEX, .glsl = desc->vertex},
                               {.stage = WEFT_STAGE_FRAGMENT, .glsl = desc->fragment}};
  module_list modules = {0};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (texts[i].glsl)
      add_module(arena, &modules, texts[i]);
  if (modules.count)
    return modules;
  for (uint32_t i = 0; i < desc->module_count; i++)
    add_module(arena, &modules, desc->modules[i]);
  return modules;
}

static pipeline_kind pipeline_of(module_list modules) {
  stage_mask stages = 0;
  for (uint32_t i = 0; i < modules.count; i++) {
    if ((uint32_t)modules.items[i].stage >= STAGE_COUNT)
      return PIPELINE_NONE;
    stages |= 1u << modules.items[i].stage;
  }
  return pipeline_made_of(stages);
}

weft_shader weft_graph_shader(weft_graph *graph, const weft_shader_desc *desc) {
  arena *arena = &graph->arena;
  module_list modules = graph->finished || !graph->compiler ? (module_list){0} : copy_modules(arena, desc);
  pipeline_kind pipeline = pipeline_of(modules);
  if (pipeline == PIPELINE_NONE) {
    graph_report(graph, WEFT_BAD_VALUE, desc->origin,
                 "a shader needs an unfinished graph with a compiler, and `compute`, `vertex` or `modules`");
    return (weft_shader){0};
  }
  weft_declaration *declarations = ARENA_NEW(arena, weft_declaration, desc->declaration_count);
  graph_shader *shader = LIST_ADD(arena, graph->shaders);
  if (!declarations || !shader)
    return (weft_shader){0};
  for (uint32_t i = 0; i < desc->declaration_count; i++)
    declarations[i] = (weft_declaration){arena_text(arena, desc->declarations[i].name),
                                         graph_copy_origin(graph, desc->declarations[i].origin)};
  shader->desc = (weft_shader_desc){.modules = modules.items,
                                    .module_count = modules.count,
                                    .declarations = declarations,
                                    .declaration_count = desc->declaration_count,
                                    .origin = graph_copy_origin(graph, desc->origin)};
  shader->pipeline = pipeline;
  return (weft_shader){graph->shaders.count};
}

static void trace_compile(weft_graph *graph, const program_request *request) {
  weft_origin at = request->origin;
  const char *place = arena_printf(&graph->arena, "%s:%d", at.file ? at.file : "shader", at.line);
  trace_note(graph->trace, &(weft_mark){.track = trace_track(graph->trace, WEFT_TRACK_COMPILER,
                                                             request->time.process, "compile"),
                                        .category = "compile",
                                        .name = trace_intern(graph->trace, place ? place : ""),
                                        .start = request->time.start,
                                        .end = request->time.end,
                                        .frame = -1});
}

static program_request request_for(const weft_shader_desc *desc) {
  return (program_request){
      .modules = desc->modules, .module_count = desc->module_count, .origin = desc->origin};
}

void graph_compile(weft_graph *graph, program_request *requests, uint32_t count) {
  compiler_build(graph->compiler, requests, count);
  for (uint32_t i = 0; graph->trace && i < count; i++)
    if (requests[i].time.process)
      trace_compile(graph, &requests[i]);
}

bool graph_shaders_are_cached(const weft_graph *graph) {
  for (uint32_t i = 0; i < graph->shaders.count; i++) {
    program_request request = request_for(&graph->shaders.items[i].desc);
    if (!compiler_has(graph->compiler, &request))
      return false;
  }
  return true;
}

static void list_name(arena *arena, graph_shader *shader, const char *name, const program_uniform *uniform) {
  uint32_t next = shader->uniforms.count + 1,
           number = name ? names_add(&shader->names, arena, name, next) : 0;
  if (number && (number < next || LIST_EXTEND(arena, shader->uniforms)))
    shader->uniforms.items[number - 1] = number < next ? NULL : uniform;
}

static void list_names(arena *arena, graph_shader *shader) {
  const program *program = shader->program;
  for (uint32_t i = 0; i < program->constant_count; i++)
    list_name(arena, shader, program->constants[i].name, NULL);
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    list_name(arena, shader, slot->name, NULL);
    list_name(arena, shader, slot->block_name, NULL);
    for (uint32_t i = 0; i < slot->uniform_count; i++) {
      list_name(arena, shader, slot->uniforms[i].name, &slot->uniforms[i]);
      list_name(arena, shader, slot->uniforms[i].alias, &slot->uniforms[i]);
    }
  }
}

const program_uniform *shader_uniform(const graph_shader *shader, const char *name) {
  uint32_t number = names_find(&shader->names, name);
  return number ? shader->uniforms.items[number - 1] : NULL;
}

void graph_compile_shaders(weft_graph *graph) {
  uint32_t count = graph->shaders.count;
  if (count == 0)
    return;
  program_request *requests = calloc(count, sizeof *requests);
  if (!requests) {
    graph->arena.failed = true;
    return;
  }
  for (uint32_t i = 0; i < count; i++)
    requests[i] = request_for(&graph->shaders.items[i].desc);
  graph_compile(graph, requests, count);
  for (uint32_t i = 0; i < count; i++) {
    graph->shaders.items[i].program = requests[i].program;
    if (requests[i].program)
      list_names(&graph->arena, &graph->shaders.items[i]);
    else
      weft_graph_note(graph, &requests[i].error);
  }
  free(requests);
}

void graph_release_shaders(weft_graph *graph) {
  for (uint32_t i = 0; i < graph->shaders.count; i++)
    program_release(graph->shaders.items[i].program);
  for (uint32_t i = 0; i < graph->fusion.chains.count; i++)
    program_release(graph->fusion.chains.items[i].program);
}
