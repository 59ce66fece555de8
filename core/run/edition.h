/* A graph made ready to run on one device: its kept resources, its uniforms, and the commands of each slot.
 * It serves every later graph that differs only in bound numbers. For the host's thread. */
#ifndef WEFT_RUN_EDITION_H
#define WEFT_RUN_EDITION_H

#include "run/frame.h"
#include "run/tracer.h"

/* It takes up where `earlier` leaves off, which is the last edition to have run, or NULL. Release *made even
 * on failure. */
weft_status edition_create(const recording_desc *desc, groundwork_store *store, const device_share *share,
                           const edition *earlier, edition **made, weft_error *error);
edition *edition_retain(edition *edition);
void edition_release(edition *edition);

/* Comes before its first frame, under the lock. See events_bind, and for `moves_unsignalled`
 * events_list_unsignalled. */
weft_status edition_bind_events(edition *edition, event_table *table, uint64_t past_frames,
                                bool moves_unsignalled, weft_error *error);
const event_bindings *edition_events(const edition *edition);

groundwork *edition_groundwork(const edition *edition);

/* The latest graph. The plan has the first. */
weft_graph *edition_graph(const edition *edition);

/* Takes the numbers of a graph with the same key, from the next frame on. */
void edition_reload(edition *edition, weft_graph *graph);

/* Whether the next frame's calls can be made with the numbers that the variables have. */
weft_status edition_check_variables(const edition *edition, const weft_device *device, weft_error *error);

weft_status edition_set_variable(edition *edition, weft_variable variable, const double *numbers,
                                 uint32_t count, weft_error *error);

/* The host has written this step's upload, for the next frame in the slot. */
void edition_note_input(edition *edition, uint32_t slot, uint32_t step);

/* The kept image that a frame may show in a window. */
weft_status edition_find_screen(const edition *edition, weft_resource image, gpu_resource **screen,
                                weft_error *error);

/* Gives a frame that has its numbers and its descriptor a reference, the slot with its values written, and
 * its commands. */
void edition_start_frame(edition *edition, frame *frame, uint32_t slot, weft_clock clock);

/* Counts the times of a finished frame, and notes it with `tracer` unless that is NULL. */
void edition_end_frame(edition *edition, const frame *frame, tracer *tracer);

/* A step's mean time on the GPU; negative if it was never measured. */
double edition_step_ms(const edition *edition, uint32_t step);

#endif
