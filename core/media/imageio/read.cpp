#include "media/imageio/imageio.h"

#include "media/tags.h"

namespace {

enum { MOST_CHANNELS = 64, BAND_ROWS = 64 };
constexpr uint64_t MOST_BAND_BYTES = uint64_t(1) << 30;

weft_status library_failed(const decoding *job, OIIO::ImageInput &input) {
  std::string reason = input.geterror();
  reason.resize(std::min(reason.find('\n'), reason.size()));
  return decoding_damaged(job, reason.empty() ? "it is cut short, or damaged" : reason.c_str());
}

weft_status unsupported(const decoding *job, const char *what) {
  return fail(job->error, WEFT_UNSUPPORTED, weft_origin{},
              "the %s file \"%s\" has %s, which Weft does not read", job->type, job->path, what);
}

/* ---- Opening ---- */

weft_status open_input(decoding *job, const std::string &kind, bool keep_inks, picture_reader &reader) {
  reader.input = OIIO::ImageInput::create(kind);
  if (!reader.input || kind != reader.input->format_name())
    return fail(job->error, WEFT_UNSUPPORTED, weft_origin{},
                "\"%s\" needs an OpenImageIO that reads %s files (%s)", job->path, job->type,
                OIIO::geterror().c_str());
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  config.attribute("oiio:RawColor", int(keep_inks));
  config.attribute("raw:ColorSpace", "sRGB-linear");
  if (kind == "dpx") {
    reader.dpx = std::make_unique<dpx_stream>(fileno(job->stream));
    if (reader.dpx->is_cut_short)
      return decoding_damaged(job, "it is cut short");
    TRY(module_check_size(job, reader.dpx->width(), reader.dpx->height()));
    reader.input->set_ioproxy(reader.dpx.get());
  }
  if (!reader.input->open(job->path, reader.spec, config))
    return library_failed(job, *reader.input);
  TRY(choose_page(job, *reader.input, reader.choice));
  reader.spec = reader.input->spec();
  return WEFT_OK;
}

/* Unless it is told to leave inks, the library turns them into RGB with no regard for a profile, and overruns
 * its memory if they are in tiles. */
bool has_inks(const OIIO::ImageSpec &spec) {
  return spec.get_string_attribute("tiff:ColorSpace") == "CMYK";
}

weft_format format_for(const OIIO::ImageSpec &spec) {
  for (OIIO::TypeDesc type : spec.channelformats)
    if (type != spec.format)
      return WEFT_FORMAT_RGBA32F;
  if (spec.format == OIIO::TypeDesc::UINT8)
    return WEFT_FORMAT_RGBA8;
  if (spec.format == OIIO::TypeDesc::UINT16)
    return WEFT_FORMAT_RGBA16;
  return spec.format == OIIO::TypeDesc::HALF ? WEFT_FORMAT_RGBA16F : WEFT_FORMAT_RGBA32F;
}

/* libtiff converts these to RGB itself. It also mirrors them as their tag says, but turns none on its side.
 */
bool is_converted_by_libtiff(const OIIO::ImageSpec &spec) {
  std::string model = spec.get_string_attribute("tiff:ColorSpace");
  return model == "YCbCr" || model.find("LAB") != std::string::npos || model.find("LOG") == 0 ||
         (spec.get_string_attribute("compression") == "jpeg" && spec.nchannels != 3);
}

int orientation_of(const OIIO::ImageSpec &spec, const std::string &kind) {
  static const int after_mirroring[] = {1, 1, 1, 1, 1, 5, 7, 5, 7};
  int orientation = spec.get_int_attribute("Orientation", 1);
  /* A PSD's pixels are upright, whatever the EXIF that it has kept from a camera says. */
  if (orientation < 1 || orientation > 8 || kind == "psd")
    return 1;
  return is_converted_by_libtiff(spec) ? after_mirroring[orientation] : orientation;
}

int band_rows(const OIIO::ImageSpec &spec) {
  if (spec.tile_width)
    return spec.tile_height;
  /* Whole strips are inflated side by side. */
  int strip = spec.get_int_attribute("tiff:RowsPerStrip", 1);
  return strip > 0 && strip <= BAND_ROWS ? 4 * BAND_ROWS / strip * strip : BAND_ROWS;
}

weft_status check_layout(const decoding *job, const picture_reader &reader) {
  const OIIO::ImageSpec &spec = reader.spec;
  TRY(module_check_size(job, spec.width, spec.height));
  if (spec.nchannels < 1 || spec.tile_width < 0 || band_rows(spec) < 1)
    return decoding_damaged(job, "its header is damaged");
  uint64_t band_pixels = uint64_t(std::max(spec.width, spec.tile_width)) * uint64_t(band_rows(spec));
  if (spec.nchannels > MOST_CHANNELS || spec.tile_depth > 1 ||
      band_pixels > MOST_BAND_BYTES / std::max<size_t>(spec.pixel_bytes(), 1))
    return fail(job->error, WEFT_LIMIT, weft_origin{},
                "\"%s\" is past the limit of %d channels, or of 1 GiB for a row of flat tiles", job->path,
                MOST_CHANNELS);
  if (spec.deep || spec.depth > 1)
    return unsupported(job, "a volume");
  std::string model = spec.get_string_attribute("tiff:ColorSpace");
  bool has_odd_inks =
      model == "color separated" || (has_inks(spec) && (spec.format.size() > 2 || spec.format.is_signed()));
  if (has_odd_inks && !reader.choice.is_by_name)
    return unsupported(job, "inks other than CMYK of 8 or 16 bits");
  if (model == "palette" && spec.get_int_attribute("oiio:BitsPerSample") > 8)
    return unsupported(job, "a palette of more than 256 colours");
  return WEFT_OK;
}

/* ---- Pixels ---- */

template <typename Value>
void spread_row(const void *row, int channels, const channel_choice &choice, Value one, void *to, int width) {
  const auto *from = static_cast<const Value *>(row);
  const int *chosen = choice.channels;
  Value constants[4];
  for (int c = 0; c < 4; c++)
    constants[c] = chosen[c] == channel_choice::ONE ? one : 0;
  for (int x = 0; x < width; x++, from += channels) {
    Value pixel[4];
    for (int c = 0; c < 4; c++)
      pixel[c] = chosen[c] < 0 ? constants[c] : from[chosen[c]];
    memcpy(static_cast<Value *>(to) + 4 * size_t(x), pixel, sizeof pixel);
  }
}

void store_row(const picture_reader &reader, const void *row, const weft_plane *into, int y) {
  constexpr uint16_t HALF_ONE = 0x3c00;
  int channels = reader.spec.nchannels, width = reader.spec.width;
  void *to = plane_row(into, size_t(y));
  if (into->format == WEFT_FORMAT_RGBA8)
    spread_row<uint8_t>(row, channels, reader.choice, 0xff, to, width);
  else if (into->format == WEFT_FORMAT_RGBA32F)
    spread_row<float>(row, channels, reader.choice, 1, to, width);
  else
    spread_row<uint16_t>(row, channels, reader.choice, into->format == WEFT_FORMAT_RGBA16 ? 0xffff : HALF_ONE,
                         to, width);
}

bool read_band(picture_reader &reader, int top, int bottom, OIIO::TypeDesc type, void *to) {
  const OIIO::ImageSpec &spec = reader.spec;
  int page = reader.choice.page;
  if (spec.tile_width)
    return reader.input->read_tiles(page, 0, spec.x, spec.x + spec.width, spec.y + top, spec.y + bottom,
                                    spec.z, spec.z + 1, 0, spec.nchannels, type, to);
  return reader.input->read_scanlines(page, 0, spec.y + top, spec.y + bottom, spec.z, 0, spec.nchannels, type,
                                      to);
}

weft_status read_usual_dpx(dpx_stream &dpx, const decoding *job) {
  for (uint32_t y = 0; y < job->into->height && !dpx.is_cut_short; y++)
    dpx.read_usual_row(y, reinterpret_cast<uint16_t *>(plane_row(job->into, y)));
  return dpx.is_cut_short ? decoding_damaged(job, "it is cut short") : WEFT_OK;
}

} // namespace

weft_status open_picture(decoding *job, const std::string &kind, picture_reader &reader,
                         stored_picture *stored) {
  TRY(check_claims(job, kind));
  TRY(open_input(job, kind, false, reader));
  bool is_printed = has_inks(reader.spec);
  if (is_printed)
    TRY(open_input(job, kind, true, reader));
  const OIIO::ImageSpec &spec = reader.spec;
  TRY(choose_channels(job, spec, reader.choice));
  TRY(check_layout(job, reader));
  stored->has_inks = is_printed && !reader.choice.is_by_name && !is_converted_by_libtiff(spec);
  if (is_printed && !reader.choice.is_by_name)
    reader.choice = {reader.choice.page, {0, 1, 2, stored->has_inks ? 3 : channel_choice::ONE}};
  stored->width = spec.width;
  stored->height = spec.height;
  stored->format = format_for(spec);
  stored->has_alpha = reader.choice.channels[3] >= 0 && !stored->has_inks;
  stored->orientation = reader.dpx ? reader.dpx->orientation : orientation_of(spec, kind);
  if (const OIIO::ParamValue *profile = spec.find_attribute("ICCProfile"))
    stored->profile = {static_cast<const uint8_t *>(profile->data()), size_t(profile->datasize())};
  if (job->metadata)
    note_attributes(spec, kind, job->metadata);
  return WEFT_OK;
}

weft_status read_pixels(picture_reader &reader, const decoding *job) {
  if (reader.dpx && reader.dpx->is_usual() && !reader.choice.is_by_name &&
      job->into->format == WEFT_FORMAT_RGBA16)
    return read_usual_dpx(*reader.dpx, job);
  const OIIO::ImageSpec &spec = reader.spec;
  OIIO::TypeDesc type = value_type(job->into->format);
  int rows = std::min(band_rows(spec), spec.height);
  size_t row_bytes = size_t(spec.width) * size_t(spec.nchannels) * type.size();
  std::vector<uint8_t> band(size_t(rows) * row_bytes);
  for (int top = 0; top < spec.height; top += rows) {
    int bottom = std::min(top + rows, spec.height);
    if (!read_band(reader, top, bottom, type, band.data()) || reader.input->has_error())
      return library_failed(job, *reader.input);
    if (reader.dpx && reader.dpx->is_cut_short)
      return decoding_damaged(job, "it is cut short");
    for (int y = top; y < bottom; y++)
      store_row(reader, band.data() + size_t(y - top) * row_bytes, job->into, y);
  }
  return WEFT_OK;
}
