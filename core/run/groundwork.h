/* What a graph needs whatever ran before it. This is the slow part of loading one, and can be done ahead.
 * Editions may share it, since each starts after the last has ended. For the host's thread. */
#ifndef WEFT_RUN_GROUNDWORK_H
#define WEFT_RUN_GROUNDWORK_H

#include "run/tables.h"
#include "store/pipelines.h"

/* A device's groundwork, found by key. */
typedef struct groundwork_store groundwork_store;

/* One device's share of a graph. */
typedef struct device_share {
  weft_graph *graph;
  uint64_t key;
  const weft_plan_desc *plan_desc;
} device_share;

/* Only groundwork.c changes it. */
typedef struct groundwork {
  groundwork_store *store;
  uint32_t references;
  uint64_t key;
  weft_plan *plan;
  gpu_heaps *heaps;
  const gpu_pipeline **pipelines; /* for each step */
  feed *feed;
  const bool *restless; /* for each pass; see rest.h */
  plan_tables tables;
  plan_tables tables_at_rest; /* for frames in which the other passes rest */
} groundwork;

/* Graphs of one key differ only in bound numbers. It is the whole graph's, so that all devices change their
 * editions together. */
uint64_t groundwork_key(weft_graph *graph);

/* NULL if memory ran out. */
groundwork_store *groundwork_store_create(arena *arena, pipeline_store *pipelines, depot *depot,
                                          weft_trace *trace);

/* Whether groundwork_take would make nothing. */
bool groundwork_is_ready(const groundwork_store *store, uint64_t key);

/* Finds it among the prepared and the current, or else makes it. Release *taken even on failure. */
weft_status groundwork_take(groundwork_store *store, const device_share *share, groundwork **taken,
                            weft_error *error);
void groundwork_release(groundwork *groundwork);

/* It is that of the latest graph, until another is or it is destroyed. */
void groundwork_make_current(groundwork *groundwork);

/* Replaces those that are prepared. With no shares it cannot fail. */
weft_status groundwork_prepare(groundwork_store *store, const device_share *shares, uint32_t count,
                               weft_error *error);

#endif
