/* Between OpenImageIO's attributes and Weft's. */
#include "media/imageio/imageio.h"

#include "media/tags.h"

namespace {

namespace Strutil = OIIO::Strutil;

enum { LINEAR_TRANSFER = 8, REC709 = 1, MOST_NUMBERS = 64, DROP_FRAME = 0x40 };

/* The starts of the names that describe one file's encoding, or that have a common name. */
const char *const OF_THE_FILE[] = {TAG_PREFIX,
                                   "oiio:",
                                   "tiff:",
                                   "raw:",
                                   "targa:",
                                   "bmp:",
                                   "pnm:",
                                   "thumbnail",
                                   "ICCProfile",
                                   "compression",
                                   "planarconfig",
                                   "Orientation",
                                   "PixelAspectRatio",
                                   "textureformat",
                                   "wrapmodes",
                                   "smpte:TimeCode",
                                   "photoshop:Color",
                                   "photoshop:ICC",
                                   "psd:",
                                   "Exif:ColorSpace",
                                   "Exif:Pixel",
                                   "Exif:YCbCr",
                                   "Exif:Photometric",
                                   "Exif:BitsPer",
                                   "Exif:Image",
                                   "dpx:Transfer",
                                   "dpx:Colorimetric",
                                   "dpx:ImageDescriptor",
                                   "dpx:Packing",
                                   "dpx:Version",
                                   "dpx:EndOf",
                                   "dpx:Low",
                                   "dpx:High",
                                   "dpx:TimeCode",
                                   "dpx:Interlace",
                                   "dpx:FieldNumber",
                                   "dpx:FrameRate",
                                   "dpx:TemporalFrameRate",
                                   "dpx:EncryptKey",
                                   "dpx:DittoKey",
                                   "dpx:UserData",
                                   "dpx:Signal"};

bool is_of_the_file(OIIO::string_view name) {
  return std::any_of(std::begin(OF_THE_FILE), std::end(OF_THE_FILE),
                     [&](const char *start) { return Strutil::istarts_with(name, start); });
}

/* ---- Reading ---- */

void note_attribute(const OIIO::ParamValue &attribute, weft_metadata *metadata) {
  OIIO::TypeDesc type = attribute.type();
  size_t count = type.basevalues();
  if (type == OIIO::TypeString && !attribute.get_ustring().empty()) {
    metadata_set_text(metadata, attribute.name().c_str(), attribute.get_ustring().c_str());
  } else if (type.basetype > OIIO::TypeDesc::INT8 && type.basetype <= OIIO::TypeDesc::DOUBLE &&
             count <= MOST_NUMBERS) {
    double numbers[MOST_NUMBERS];
    for (int i = 0; i < int(count); i++)
      numbers[i] =
          type.is_floating_point() ? double(attribute.get_float_indexed(i)) : attribute.get_int_indexed(i);
    if (std::all_of(numbers, numbers + count, [](double number) { return std::isfinite(number); }))
      metadata_set_numbers(metadata, attribute.name().c_str(), numbers, uint32_t(count));
  }
}

/* Each byte of SMPTE 12M's word has two decimal digits, under its flags. */
void note_timecode(const OIIO::ImageSpec &spec, weft_metadata *metadata) {
  const OIIO::ParamValue *found = spec.find_attribute("smpte:TimeCode", OIIO::TypeTimeCode);
  if (!found)
    return;
  uint32_t word = found->get<uint32_t>();
  char text[16];
  snprintf(text, sizeof text, "%02x:%02x:%02x%c%02x", word >> 24 & 0x3f, word >> 16 & 0x7f, word >> 8 & 0x7f,
           word & DROP_FRAME ? ';' : ':', word & 0x3f);
  if (!strpbrk(text, "abcdef"))
    metadata_set_text(metadata, "timecode", text);
}

void note_dpx_curve(const OIIO::ImageSpec &spec, weft_metadata *metadata) {
  std::string transfer = spec.get_string_attribute("dpx:Transfer");
  /* FFmpeg writes "linear" whatever the values are, and also as the colorimetry, which has no such code. */
  bool is_linear = transfer == "Linear" && spec.get_string_attribute("dpx:Colorimetric") != "Linear";
  if (transfer == "Printing density" || transfer == "Logarithmic" || transfer == "ADX")
    metadata_set_text(metadata, TAG_CURVE, transfer.c_str());
  else if (is_linear || Strutil::starts_with(transfer, "Z depth"))
    tag_cicp(metadata, REC709, LINEAR_TRANSFER);
  else if (Strutil::starts_with(transfer, "ITU") || transfer == "SMPTE 274M" ||
           Strutil::ends_with(transfer, "video"))
    tag_cicp(metadata, REC709, REC709);
}

void note_dpx(const OIIO::ImageSpec &spec, weft_metadata *metadata) {
  note_dpx_curve(spec, metadata);
  note_timecode(spec, metadata);
  std::string device = spec.get_string_attribute("dpx:InputDevice");
  if (!device.empty())
    metadata_set_text(metadata, "reel", device.c_str());
  for (const char *name : {"dpx:TemporalFrameRate", "dpx:FrameRate"})
    if (float rate = spec.get_float_attribute(name); rate >= 1 && rate < 1e4)
      metadata_set_number(metadata, "fps", rate);
  if (spec.get_int_attribute("dpx:Interlace") == 1)
    metadata_set_text(metadata, "field_order",
                      spec.get_int_attribute("dpx:FieldNumber") == 2 ? "bottom" : "top");
}

void note_curve(const OIIO::ImageSpec &spec, const std::string &kind, weft_metadata *metadata) {
  float gamma = spec.get_float_attribute("oiio:Gamma");
  if (kind == "cineon")
    metadata_set_text(metadata, TAG_CURVE, "Printing density");
  else if (kind == "raw" || (kind != "dpx" && spec.get_string_attribute("oiio:ColorSpace") == "Linear"))
    tag_cicp(metadata, REC709, LINEAR_TRANSFER);
  else if (gamma > 0.1f && gamma < 10)
    metadata_set_number(metadata, TAG_GAMMA, gamma < 1 ? 1 / gamma : gamma);
  else if (spec.format == OIIO::TypeDesc::UINT32)
    metadata_set_number(metadata, TAG_SRGB, 0); /* it is read as floats, which would else be light */
}

/* ---- Writing ---- */

bool is_whole(double number) {
  return number == std::floor(number) && std::fabs(number) < 0x1p31;
}

/* No writer takes a list of numbers. */
void set_attribute(const weft_attribute &attribute, OIIO::ImageSpec &spec) {
  bool is_number = !attribute.text && attribute.number_count == 1;
  if (attribute.text)
    spec.attribute(attribute.name, attribute.text);
  else if (is_number && is_whole(*attribute.numbers) && !Strutil::ends_with(attribute.name, "Resolution"))
    spec.attribute(attribute.name, int(*attribute.numbers));
  else if (is_number)
    spec.attribute(attribute.name, float(*attribute.numbers));
}

void set_timecode(const weft_metadata *metadata, OIIO::ImageSpec &spec) {
  const char *text = metadata_text(metadata, "timecode");
  if (!text || strlen(text) != strlen("00:00:00:00"))
    return;
  uint32_t words[2] = {0, uint32_t(spec.get_int_attribute("dpx:UserBits"))};
  for (size_t at = 0; at < 12; at += 3)
    words[0] = words[0] << 8 | uint32_t(text[at] & 0xf) << 4 | uint32_t(text[at + 1] & 0xf);
  words[0] |= text[8] == ';' ? DROP_FRAME : 0;
  spec.attribute("smpte:TimeCode", OIIO::TypeTimeCode, words);
}

const char *dpx_transfer(const weft_metadata *metadata) {
  const char *curve = metadata_text(metadata, TAG_CURVE);
  const double *cicp = metadata_numbers(metadata, TAG_CICP, 4);
  if (const char *given = metadata_text(metadata, "dpx:Transfer"))
    return given;
  if (curve)
    return curve;
  if (cicp && cicp[1] == LINEAR_TRANSFER)
    return "Linear";
  return cicp && cicp[1] == REC709 ? "ITU-R 709-4" : "User defined";
}

void set_dpx(const weft_metadata *metadata, OIIO::ImageSpec &spec) {
  std::string transfer = dpx_transfer(metadata);
  spec.attribute("dpx:Transfer", transfer);
  spec.attribute("dpx:Colorimetric",
                 transfer == "Linear" || transfer == "Logarithmic" ? "User defined" : transfer);
  spec.attribute("oiio:Endian", "big");
  spec.attribute("Orientation", 1);
  set_timecode(metadata, spec);
  if (const char *reel = metadata_text(metadata, "reel"))
    spec.attribute("dpx:InputDevice", reel);
  if (const double *fps = metadata_numbers(metadata, "fps", 1)) {
    spec.attribute("dpx:FrameRate", float(*fps));
    spec.attribute("dpx:TemporalFrameRate", float(*fps));
  }
  const char *field_order = metadata_text(metadata, "field_order");
  spec.attribute("dpx:Interlace", field_order ? 1 : 0);
  spec.attribute("dpx:FieldNumber", !field_order ? 0 : strcmp(field_order, "bottom") ? 1 : 2);
}

/* A TIFF has its pixel aspect only as the ratio of its densities. */
void set_pixel_aspect(const weft_metadata *metadata, OIIO::ImageSpec &spec) {
  uint32_t fraction[2] = {1, 1};
  bool is_square = !pixel_aspect_of(metadata, UINT16_MAX, fraction);
  float aspect = float(fraction[0]) / float(fraction[1]),
        across = spec.get_float_attribute("XResolution", 72);
  spec.attribute("PixelAspectRatio", aspect);
  if (!is_square || spec.find_attribute("XResolution")) {
    spec.attribute("XResolution", across);
    spec.attribute("YResolution", across * aspect);
  }
}

} // namespace

void note_attributes(const OIIO::ImageSpec &spec, const std::string &kind, weft_metadata *metadata) {
  for (const OIIO::ParamValue &attribute : spec.extra_attribs)
    if (!is_of_the_file(attribute.name()))
      note_attribute(attribute, metadata);
  note_curve(spec, kind, metadata);
  if (kind == "dpx")
    note_dpx(spec, metadata);
  note_pixel_aspect(metadata, spec.get_float_attribute("PixelAspectRatio"), 1);
  int held = int(8 * spec.format.size());
  metadata_set_number(metadata, TAG_BITS, std::min(spec.get_int_attribute("oiio:BitsPerSample", held), held));
  bool is_straight = spec.get_int_attribute("oiio:UnassociatedAlpha") || kind == "psd";
  if (spec.channel_name(spec.alpha_channel) == "A" && spec.alpha_channel > 0 &&
      (kind == "tiff" || kind == "psd"))
    metadata_set_text(metadata, TAG_ALPHA, is_straight ? "straight" : "premultiplied");
}

void set_attributes(const weft_metadata *metadata, const std::string &kind, OIIO::ImageSpec &spec) {
  for (uint32_t i = 0; i < metadata->count; i++)
    if (!is_of_the_file(metadata->attributes[i].name))
      set_attribute(metadata->attributes[i], spec);
  size_t bytes;
  if (const void *profile = metadata_bytes(metadata, TAG_PROFILE, &bytes))
    spec.attribute("ICCProfile", OIIO::TypeDesc(OIIO::TypeDesc::UINT8, int(bytes)), profile);
  const char *alpha = metadata_text(metadata, TAG_ALPHA);
  bool is_straight = alpha ? !strcmp(alpha, "straight") : !spec.format.is_floating_point();
  spec.attribute("oiio:UnassociatedAlpha", int(is_straight));
  set_pixel_aspect(metadata, spec);
  if (kind == "rla")
    spec.attribute("oiio:ColorSpace", "Gamma2.2"); /* or it would claim to be linear */
  if (kind == "dpx")
    set_dpx(metadata, spec);
}
