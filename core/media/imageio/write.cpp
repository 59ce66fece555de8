#include "media/imageio/imageio.h"

namespace {

enum { BAND_ROWS = 256, USUAL_DPX_BITS = 10 };

/* The library always asks for five levels of wavelets. With too few pixels for those it writes no picture,
 * and reports nothing. */
constexpr uint32_t LEAST_JPEG2000_SIDE = 32;

uint32_t bits_of(const encoding *job, const std::string &kind) {
  uint32_t asked = job->desc->bits, held = 2 * weft_format_describe(job->from->format)->bytes;
  if (job->from->format != WEFT_FORMAT_RGBA16)
    return held;
  if (!asked && kind == "dpx")
    return USUAL_DPX_BITS;
  return asked == 10 || asked == 12 ? asked : held;
}

OIIO::ImageSpec describe(const encoding *job, const std::string &kind, bool takes_alpha) {
  const weft_picture_desc *desc = job->desc;
  OIIO::ImageSpec spec(int(job->from->width), int(job->from->height), takes_alpha && !desc->no_alpha ? 4 : 3,
                       value_type(job->from->format));
  set_attributes(&desc->metadata, kind, spec);
  spec.attribute("oiio:BitsPerSample", int(bits_of(job, kind)));
  spec.attribute("tiff:half", 1);
  spec.attribute("tiff:write_exif", 0); /* which would read the stream back */
  if (desc->compression)
    spec.attribute("compression", desc->quality ? desc->compression + (":" + std::to_string(desc->quality))
                                                : std::string(desc->compression));
  return spec;
}

/* The library drops the low bits of a value, so it gets values that have been rounded. */
void round_codes(std::vector<uint8_t> &band, uint32_t bits) {
  auto *values = reinterpret_cast<uint16_t *>(band.data());
  for (size_t i = 0; i < band.size() / sizeof *values; i++)
    values[i] = code_widen(code_narrow(values[i], bits), bits);
}

bool write_rows(OIIO::ImageOutput &output, const weft_plane *from, uint32_t bits) {
  OIIO::TypeDesc type = value_type(from->format);
  std::vector<uint8_t> band;
  for (uint32_t top = 0; top < from->height; top += BAND_ROWS) {
    uint32_t bottom = std::min<uint32_t>(top + BAND_ROWS, from->height);
    const uint8_t *rows = plane_row(from, top);
    if (bits < 8 * type.size()) {
      band.assign(plane_row(from, top), plane_row(from, bottom));
      round_codes(band, bits);
      rows = band.data();
    }
    auto pixel = OIIO::stride_t(4 * type.size());
    if (!output.write_scanlines(int(top), int(bottom), 0, type, rows, pixel, pixel * from->width))
      return false;
  }
  return true;
}

/* A writer looks only at the name's ending, in small letters; and a DPX stores the name. */
std::string short_name(const char *path) {
  std::string name = OIIO::Filesystem::filename(path);
  size_t dot = name.rfind('.');
  return name.substr(0, dot) + OIIO::Strutil::lower(name.substr(dot));
}

} // namespace

weft_status write_picture(const encoding *job, const std::string &kind) {
  if (kind == "jpeg2000" && std::min(job->from->width, job->from->height) < LEAST_JPEG2000_SIDE)
    return fail(job->error, WEFT_LIMIT, weft_origin{},
                "\"%s\" would be %ux%u, and Weft writes JPEG 2000 with at least %u pixels a side; write a "
                "PNG instead",
                job->path, job->from->width, job->from->height, LEAST_JPEG2000_SIDE);
  OIIO::Filesystem::IOFile stream(job->stream, OIIO::Filesystem::IOProxy::Write);
  std::unique_ptr<OIIO::ImageOutput> output = OIIO::ImageOutput::create(kind);
  if (!output)
    return fail(job->error, WEFT_UNSUPPORTED, weft_origin{},
                "\"%s\" needs an OpenImageIO that writes %s files (%s)", job->path, kind.c_str(),
                OIIO::geterror().c_str());
  /* The file has no name yet, so a writer that takes no stream opens it by its descriptor. */
  bool takes_stream = output->supports("ioproxy") && output->set_ioproxy(&stream);
  std::string name = takes_stream ? short_name(job->path) : "/dev/fd/" + std::to_string(fileno(job->stream));
  if (output->open(name, describe(job, kind, output->supports("alpha"))) &&
      write_rows(*output, job->from, bits_of(job, kind)) && output->close())
    return WEFT_OK;
  return encoding_failed(job, output->geterror().c_str());
}
