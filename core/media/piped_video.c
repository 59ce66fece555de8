#include "media/piped_video.h"

#include "base/attributes.h"
#include "media/y4m.h"

#include <stdlib.h>
#include <string.h>

/* The most that may follow the word that marks a frame of Y4M. */
enum { MOST_MARKER_BYTES = 256 };

static video_memory *add_memory(video_store *store, bool on_gpu) {
  video_memory *memory = on_gpu ? NULL : calloc(1, sizeof *memory);
  if (!memory || !(memory->data = calloc(1, store->frame_bytes))) {
    free(memory);
    return NULL;
  }
  memory->is_taken = true;
  memory->next = store->memories;
  store->memories = memory;
  return memory;
}

/* ---- Y4M ---- */

static bool open_y4m(piped_video *self) {
  char line[sizeof self->inlet->head];
  const char *head = self->inlet->head;
  size_t bytes = strcspn(head, "\n");
  snprintf(line, sizeof line, "%.*s", (int)bytes, head);
  if (strncmp(line, Y4M_SIGNATURE, strlen(Y4M_SIGNATURE)) != 0 || !head[bytes] ||
      !y4m_read_header(line, &self->reader))
    return false;
  inlet_read(self->inlet, line, bytes + 1);
  return true;
}

/* False unless a frame follows. Anything else that does means that the video is cut. */
static bool pass_marker(piped_video *self) {
  char marker[sizeof Y4M_MARKER - 1];
  char *last = &marker[sizeof marker - 1];
  size_t bytes = inlet_read(self->inlet, marker, sizeof marker);
  self->is_cut = bytes > 0;
  if (bytes < sizeof marker || memcmp(marker, Y4M_MARKER, sizeof marker - 1) != 0)
    return false;
  for (int i = 0; *last != '\n'; i++)
    if (i == MOST_MARKER_BYTES || !inlet_read(self->inlet, last, 1))
      return false;
  return true;
}

static weft_status read_y4m(piped_video *self, video_frame *frame, weft_error *error) {
  const video_memory *memory = frame->memory;
  *frame = (video_frame){.route.coder = "none"};
  if (!pass_marker(self))
    return WEFT_OK;
  if (!memory && !(memory = add_memory(&self->store, false)))
    return fail_memory(error);
  memcpy(memory->data, self->reader.facts.info.components, VIDEO_HEADER);
  self->is_cut =
      inlet_read(self->inlet, memory->data + VIDEO_HEADER, self->reader.raw_bytes) < self->reader.raw_bytes;
  frame->memory = self->is_cut ? NULL : memory;
  return WEFT_OK;
}

/* ---- Either kind ---- */

static weft_status open_coded(piped_video *self, const char *path, weft_error *error) {
  video_reader *reader = &self->reader;
  TRY(video_module_load(path, &reader->module, error));
  TRY(reader->module->open_pipe(path, &self->inlet->source, reader, error));
  reader->module->prepare(reader->decoder, &self->store, WEFT_DECODER_SOFTWARE);
  return WEFT_OK;
}

weft_status piped_video_open(piped_video *self, const char *path, inlet *inlet, weft_error *error) {
  video_reader *reader = &self->reader;
  self->inlet = inlet;
  reader->facts.metadata = reader->metadata = metadata_create();
  if (!reader->metadata)
    return fail_memory(error);
  inlet_look(inlet);
  if (!inlet->head_bytes)
    return fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" has ended with nothing in it; check what writes to it",
                path);
  TRY(open_y4m(self) ? WEFT_OK : open_coded(self, path, error));
  self->store.frame_bytes = reader->facts.info.bytes;
  self->store.add = add_memory;
  return metadata_has_failed(reader->metadata) ? fail_memory(error) : WEFT_OK;
}

weft_status piped_video_read(piped_video *self, int64_t number, video_frame *frame, weft_error *error) {
  const video_reader *reader = &self->reader;
  return reader->decoder ? reader->module->read(reader->decoder, number, frame, error)
                         : read_y4m(self, frame, error);
}

void piped_video_close(piped_video *self, video_frame *frames, size_t count) {
  for (size_t i = 0; self->reader.decoder && i < count; i++)
    self->reader.module->release(&frames[i]);
  video_close(&self->reader);
  while (self->store.memories) {
    video_memory *first = self->store.memories;
    self->store.memories = first->next;
    free(first->data);
    free(first);
  }
}
