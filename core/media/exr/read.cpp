/* Probing and reading OpenEXR. No exception leaves this file. */
#include "media/exr/attributes.h"
#include "media/exr/pixels.h"

#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cstring>

/* Last, because their `fail` macro is also the name of a method of the standard streams. */
#include "base/attributes.h"
#include "media/codec.h"

namespace exr {
namespace {

void tell_primaries(const Imf::Header &attributes, weft_picture_info &info) {
  if (!Imf::hasChromaticities(attributes))
    return;
  const Imf::Chromaticities &xy = Imf::chromaticities(attributes);
  const std::array<double, 8> primaries = {xy.red.x,  xy.red.y,  xy.green.x, xy.green.y,
                                           xy.blue.x, xy.blue.y, xy.white.x, xy.white.y};
  std::copy(primaries.begin(), primaries.end(), info.primaries);
}

void describe(decoding &job, const File &file, const Selection &selection) {
  Imf::Header attributes = attributes_of(file, selection.part);
  if ((selection.model == Model::colour || selection.model == Model::chroma) && !selection.is_cryptomatte)
    tell_primaries(attributes, job.info);
  else
    metadata_set_text(job.metadata, "encoding:model", "data");
  bool has_box = job.layers.count && job.layers.wanted->box.width;
  attributes.dataWindow() = has_box ? selection.window : selection.data;
  if (job.metadata)
    tell_attributes(attributes, job.metadata);
}

weft_status check_size(decoding &job, const Selection &selection) {
  return decoding_header(&job, width_of(selection.window), height_of(selection.window), selection.format(),
                         bool(selection.channels[3]));
}

weft_status read_file(decoding &job) {
  job.layers.is_honoured = true;
  File file(job.path);
  std::vector<Layer> layers = layers_of(file);
  for (size_t i = 0; job.layers.names && i < layers.size(); i++)
    metadata_set_text(job.layers.names, layers[i].name.c_str(), list_channels(layers[i]).c_str());
  std::vector<Request> requests;
  for (uint32_t i = 0; i < std::max(job.layers.count, 1u); i++) {
    Selection selection =
        select(file, layers, job.layers.count ? job.layers.wanted[i] : weft_picture_layer{});
    decoding other = job;
    other.into = job.into ? job.into + i : nullptr;
    TRY(check_size(i == 0 ? job : other, selection));
    requests.push_back({selection, job.into ? job.into[i] : weft_plane{}});
  }
  describe(job, file, requests[0].selection);
  if (job.into)
    read_pixels(file, requests);
  return WEFT_OK;
}

} // namespace
} // namespace exr

weft_status decode_exr(decoding *job) {
  try {
    return exr::read_file(*job);
  } catch (const exr::Refusal &refusal) {
    return fail(job->error, refusal.status, weft_origin{}, "%s", refusal.what());
  } catch (const std::exception &problem) {
    /* The library's messages begin by naming the file, as Weft's already do. */
    const char *after_name = strstr(problem.what(), "\". ");
    return decoding_damaged(job, after_name ? after_name + 3 : problem.what());
  }
}
