/* The module's face to C, which no exception may pass. */
#include "media/imageio/imageio.h"

namespace {

template <typename Work> weft_status trapped(const char *path, weft_error *error, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc &) {
    return fail(error, WEFT_LIMIT, weft_origin{}, "out of host memory");
  } catch (const std::exception &problem) {
    return fail(error, WEFT_BAD_FILE, weft_origin{}, "OpenImageIO failed on \"%s\" (%s)", path,
                problem.what());
  }
}

weft_status open_trapped(decoding *job, const char *kind, void **made, stored_picture *stored) {
  return trapped(job->path, job->error, [&] {
    auto *reader = new picture_reader;
    *made = reader;
    return open_picture(job, kind, *reader, stored);
  });
}

weft_status read_trapped(void *reader, decoding *job) {
  return trapped(job->path, job->error,
                 [&] { return read_pixels(*static_cast<picture_reader *>(reader), job); });
}

void close_reader(void *reader) {
  delete static_cast<picture_reader *>(reader);
}

weft_status write_trapped(const encoding *job, const char *kind, byte_span) {
  return trapped(job->path, job->error, [&] { return write_picture(job, kind); });
}

} // namespace

extern "C" WEFT_API const still_module weft_still_module = {open_trapped, read_trapped, close_reader,
                                                            write_trapped};
