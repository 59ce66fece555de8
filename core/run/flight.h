/* One device's frames in flight, and how far each channel has come with their batches.
 *
 * A frame is submitted by the host, has settled when the GPU is through with it, and is retired when the host
 * has been told. A batch is sent by the submit thread, and done when a watcher has seen it finish. Each is
 * counted, so a count of frames is also the serial of the last, and one of batches a timeline's value.
 *
 * The submit thread reads frames without the lock. That is safe because a frame is whole before it counts as
 * submitted, and is not retired before its last batch counts as sent. */
#ifndef WEFT_RUN_FLIGHT_H
#define WEFT_RUN_FLIGHT_H

#include "base/fault.h"
#include "run/batch.h"

typedef struct flight flight;

/* NULL if memory ran out. */
flight *flight_create(arena *arena, monitor *monitor, uint32_t place, uint32_t slot_count);

/* ---- On any thread ---- */

monitor *flight_monitor(const flight *flight);
uint32_t flight_place(const flight *flight); /* of its device, among the run's */
uint32_t flight_slot(const flight *flight, uint64_t serial);
frame *flight_frame(flight *flight, uint64_t serial);
uint64_t flight_submitted(const flight *flight);
uint64_t flight_sent(const flight *flight, int channel);

/* The batch that takes a timeline to `value`, among the frames after the serial `passed`. */
frame_batch flight_batch(flight *flight, uint64_t passed, int channel, uint64_t value);

/* No frame from its serial on is started. */
fault *flight_fault(flight *flight);

/* From this call on, no frame is started either. */
void flight_close(flight *flight);
bool flight_is_closing(const flight *flight);

/* ---- Without the lock ---- */

/* The submit thread's. It must not touch the batch's frame afterwards, if that was its last. */
void flight_note_sent(flight *flight, int channel);

/* Stops all frames with this error. */
void flight_fail(flight *flight, const weft_error *error);

/* ---- Under the lock ---- */

/* Gives a copy of the next frame its timeline values, and counts it as submitted. */
void flight_submit(flight *flight, const frame *prepared);

/* Whether the channel's next batch to finish is sent, and waits for nothing more. */
bool flight_is_running(flight *flight, int channel);
frame_batch flight_running_batch(flight *flight, int channel);

/* That batch has finished. Settle afterwards. */
void flight_note_done(flight *flight, int channel);
void flight_settle(flight *flight);

uint64_t flight_done(const flight *flight, int channel);
uint64_t flight_settled(const flight *flight);
bool flight_is_idle(const flight *flight);

/* Only the host retires frames, so it may read their count without the lock. */
void flight_retire(flight *flight);
uint64_t flight_retired(const flight *flight);

#endif
