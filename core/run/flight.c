#include "run/flight.h"

#include "feed/slots.h"

typedef struct timeline {
  uint64_t planned;
  _Atomic uint64_t sent;
  uint64_t done;
} timeline;

struct flight {
  monitor *monitor;
  uint32_t place, slot_count;
  frame frames[MOST_SLOTS];
  _Atomic uint64_t submitted;
  uint64_t settled, retired;
  timeline timelines[CHANNEL_COUNT];
  atomic_bool closing;
  fault fault;
};

flight *flight_create(arena *arena, monitor *monitor, uint32_t place, uint32_t slot_count) {
  flight *flight = ARENA_NEW(arena, struct flight, 1);
  if (!flight)
    return NULL;
  flight->monitor = monitor;
  flight->place = place;
  flight->slot_count = slot_count;
  flight->fault.serial = NO_FAULT;
  return flight;
}

monitor *flight_monitor(const flight *flight) {
  return flight->monitor;
}

uint32_t flight_place(const flight *flight) {
  return flight->place;
}

/* ---- Frames ---- */

uint32_t flight_slot(const flight *flight, uint64_t serial) {
  return (uint32_t)(serial % flight->slot_count);
}

frame *flight_frame(flight *flight, uint64_t serial) {
  return &flight->frames[flight_slot(flight, serial)];
}

uint64_t flight_submitted(const flight *flight) {
  return flight->submitted;
}

uint64_t flight_settled(const flight *flight) {
  return flight->settled;
}

uint64_t flight_retired(const flight *flight) {
  return flight->retired;
}

void flight_submit(flight *flight, const frame *prepared) {
  frame *frame = flight_frame(flight, prepared->serial);
  *frame = *prepared;
  if (frame->first)
    flight->timelines[CHANNEL_RENDER].planned++;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    frame->base[c] = flight->timelines[c].planned;
    frame->end[c] = frame->base[c] + frame->tables->plan->batch_counts[c];
    flight->timelines[c].planned = frame->end[c];
  }
  flight->submitted++;
  flight_settle(flight);
}

static bool has_ended(const flight *flight, const frame *frame) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (flight->timelines[c].done < frame->end[c])
      return false;
  return true;
}

/* An event with no signaller takes a frame's number as soon as the frames before it have settled, since that
 * frame may itself be waiting for the value. */
void flight_settle(flight *flight) {
  while (flight->settled < flight->submitted) {
    const frame *frame = flight_frame(flight, flight->settled + 1);
    for (uint32_t i = 0; i < frame->events->unsignalled.count; i++)
      event_signal(frame->events->unsignalled.items[i], flight->place, frame->number);
    if (!has_ended(flight, frame))
      return;
    flight->settled++;
    monitor_wake_host(flight->monitor);
  }
}

void flight_retire(flight *flight) {
  flight->retired++;
}

/* ---- Batches ---- */

uint64_t flight_sent(const flight *flight, int channel) {
  return flight->timelines[channel].sent;
}

uint64_t flight_done(const flight *flight, int channel) {
  return flight->timelines[channel].done;
}

void flight_note_sent(flight *flight, int channel) {
  flight->timelines[channel].sent++;
}

void flight_note_done(flight *flight, int channel) {
  flight->timelines[channel].done++;
}

frame_batch flight_batch(flight *flight, uint64_t passed, int channel, uint64_t value) {
  for (uint64_t serial = passed + 1; serial <= flight->submitted; serial++) {
    frame *frame = flight_frame(flight, serial);
    if (value <= frame->end[channel])
      return batch_signalling(frame, channel, value);
  }
  return (frame_batch){0};
}

frame_batch flight_running_batch(flight *flight, int channel) {
  return flight_batch(flight, flight->retired, channel, flight->timelines[channel].done + 1);
}

bool flight_is_running(flight *flight, int channel) {
  if (flight->timelines[channel].done == flight->timelines[channel].sent)
    return false;
  uint64_t waits[CHANNEL_COUNT];
  batch_waits(flight_running_batch(flight, channel), waits);
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (waits[c] > flight->timelines[c].done)
      return false;
  return true;
}

bool flight_is_idle(const flight *flight) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (flight->timelines[c].done != flight->timelines[c].sent)
      return false;
  return true;
}

/* ---- Ending ---- */

fault *flight_fault(flight *flight) {
  return &flight->fault;
}

void flight_fail(flight *flight, const weft_error *error) {
  monitor_lock(flight->monitor);
  fault_note(&flight->fault, 0, error);
  monitor_wake_host(flight->monitor);
  monitor_unlock(flight->monitor);
}

void flight_close(flight *flight) {
  flight->closing = true;
}

bool flight_is_closing(const flight *flight) {
  return flight->closing;
}
