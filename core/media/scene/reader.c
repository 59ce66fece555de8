#include "media/scene/reader.h"

#include "media/scene/describe.h"
#include "media/scene/parts.h"
#include "media/scene/pictures.h"
#include "media/scene/primitives.h"
#include "media/scene/records.h"
#include "media/scene/spread.h"
#include "media/scene/streams.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_SECONDS = 60 };

static void limit_process(void) {
#ifndef __SANITIZE_ADDRESS__
  setrlimit(RLIMIT_AS, &(struct rlimit){MOST_BYTES, MOST_BYTES});
#endif
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 2); /* each takes 64 MiB of that address space */
#endif
  setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS + 1});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void save_pictures(void *model) {
  pictures_save(model);
}

static void add_tangents(void *model) {
  primitives_add_tangents(model);
}

/* Weft takes the records in on one thread, so the slow work goes on meanwhile, and its results come last. */
static void put_model(model *model) {
  side_job pictures = side_job_start(save_pictures, model);
  primitives_prepare(model);
  side_job tangents = side_job_start(add_tangents, model);
  layout layout = parts_lay_out(model);
  put_description(model, &layout);
  open_table("streams");
  put_plain_streams(model, &layout);
  side_job_finish(&tangents);
  put_tangent_streams(model, &layout);
  close_table();
  side_job_finish(&pictures);
}

int reader_main(int count, char **arguments, front_end *read) {
  static char buffer[1 << 16];
  if (count != 2)
    return 2;
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  widen_output();
  limit_process();
  model model = {0};
  read(&model, arguments[1]);
  put_model(&model);
  put_record(RECORD_END, "", NULL, 0);
  _exit(fflush(stdout) != 0);
}
