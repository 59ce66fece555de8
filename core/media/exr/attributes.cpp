#include "media/exr/attributes.h"

#include "media/exr/values.h"

#include <ImfFramesPerSecond.h>
#include <ImfIntAttribute.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <set>
#include <sstream>

#include "media/tags.h"

namespace exr {
namespace {

using Names = std::set<std::string>;

/* How a file is laid out, which its writer decides. */
bool is_encoding(const std::string &name) {
  static const Names names = {"channels",
                              "chunkCount",
                              "compression",
                              "dataWindow",
                              "deepImageState",
                              "displayWindow",
                              "dwaCompressionLevel",
                              "lineOrder",
                              "maxSamplesPerPixel",
                              "multiView",
                              "tiles",
                              "type",
                              "version",
                              "acesImageContainerFlag"};
  return names.count(name) || is_tag(name.c_str());
}

/* What holds only while the pixels stay as they are. */
bool is_of_pixels(const std::string &name) {
  static const Names names = {"adoptedNeutral", "chromaticities", "colorInteropID",
                              "name",           "preview",        "whiteLuminance"};
  return names.count(name);
}

/* Which program wrote a file, and by what commands. That is not true of another file. */
bool is_of_writer(const std::string &name) {
  return name == "Software" || name == "Exif:ImageHistory";
}

/* OpenImageIO 2.4 writes the rate with a capital. */
constexpr const char *other_rate_name = "FramesPerSecond";

/* By the common names of weft/metadata.h. */
const std::map<std::string, std::string> &standard_names() {
  static const std::map<std::string, std::string> names = {{"fps", "framesPerSecond"},
                                                           {"pixel_aspect", "pixelAspectRatio"},
                                                           {"reel", "reelName"},
                                                           {"timecode", "timeCode"}};
  return names;
}

/* Where the standard's type is not the one that type_for would guess. */
const char *standard_type(const std::string &name) {
  static const Names floats = {
      "altitude",       "aperture",  "effectiveFocalLength", "expTime",      "focus", "isoSpeed",
      "latitude",       "longitude", "nominalFocalLength",   "shutterAngle", "tStop", "utcOffset",
      "whiteLuminance", "xDensity"};
  static const std::map<std::string, const char *> others = {{"captureRate", "rational"},
                                                             {"chromaticities", "chromaticities"},
                                                             {"envmap", "envmap"},
                                                             {"keyCode", "keycode"},
                                                             {"originalDataWindow", "box2i"}};
  auto found = others.find(name);
  return found != others.end() ? found->second : floats.count(name) ? "float" : nullptr;
}

/* ---- Timecodes ---- */

/* 0 if it has none. */
double fps_of(const Imf::Header &header) {
  for (const char *name : {"framesPerSecond", other_rate_name})
    if (const auto *rate = header.findTypedAttribute<Imf::RationalAttribute>(name);
        rate && rate->value().d > 0)
      return rate->value();
  return 0;
}

/* A timecode has bits for 40 frames. At a higher rate, SMPTE ST 12-1 has it count pairs of frames and flag
 * the second of each. Not every program does so, but ACES's attribute for the timecode's own rate tells. */
constexpr int most_frames = 40;

bool counts_pairs(const Imf::Header &header) {
  const auto *rate = header.findTypedAttribute<Imf::IntAttribute>("timecodeRate");
  return rate && std::fabs(fps_of(header) - 2.0 * rate->value()) < 0.5;
}

std::string text_of(const Imf::TimeCode &code, bool in_pairs) {
  char text[64];
  int frame = in_pairs ? 2 * code.frame() + code.fieldPhase() : code.frame();
  snprintf(text, sizeof text, "%02d:%02d:%02d%c%02d", code.hours(), code.minutes(), code.seconds(),
           code.dropFrame() ? ';' : ':', frame);
  return text;
}

/* An attribute that every file must have goes back to its default. Header::erase leaks in OpenEXR 3.1. */
void leave_out(const std::string &name, Imf::Header &header) {
  if (header.find(name) == header.end())
    return;
  Imf::Header rest;
  for (auto each = header.begin(); each != header.end(); ++each)
    if (each.name() != name)
      rest.insert(each.name(), each.attribute());
  header = rest;
}

/* Any user bits that the header has are kept. */
void set_timecode(const std::string &text, Imf::Header &header) {
  int hours = 0, minutes = 0, seconds = 0, frame = 0;
  char marks[3] = {};
  std::istringstream fields(text);
  bool in_pairs = fps_of(header) > most_frames && fps_of(header) <= 2 * most_frames;
  if (Imf::hasTimeCode(header) && text_of(Imf::timeCode(header), counts_pairs(header)) == text)
    return;
  if (!(fields >> hours >> marks[0] >> minutes >> marks[1] >> seconds >> marks[2] >> frame) || !fields.eof())
    throw std::runtime_error("it must be like \"01:02:03:04\"");
  if (frame >= (in_pairs ? 2 : 1) * most_frames)
    throw std::runtime_error("it counts frames up to 39, or up to 79 with an `fps` of 41 to 80");
  Imf::TimeCode code(hours, minutes, seconds, in_pairs ? frame / 2 : frame, marks[2] == ';');
  code.setFieldPhase(in_pairs && frame % 2);
  if (Imf::hasTimeCode(header))
    code.setUserData(Imf::timeCode(header).userData());
  Imf::addTimeCode(header, code);
  if (in_pairs || counts_pairs(header))
    leave_out("timecodeRate", header);
  if (in_pairs)
    header.insert("timecodeRate", Imf::IntAttribute(static_cast<int>(std::lround(fps_of(header) / 2))));
}

/* ---- Reading ---- */

template <typename Value> const Value *value_of(const Imf::Attribute &attribute) {
  const auto *typed = dynamic_cast<const Imf::TypedAttribute<Value> *>(&attribute);
  return typed ? &typed->value() : nullptr;
}

std::string join_lines(const Imf::StringVector &lines) {
  std::string text;
  for (const std::string &line : lines)
    text += (&line == lines.data() ? "" : "\n") + line;
  return text;
}

void tell(const Imf::Header &header, const char *name, const Imf::Attribute &attribute, weft_metadata *to) {
  if (const auto *text = value_of<std::string>(attribute))
    metadata_set_text(to, name, text->c_str());
  else if (const auto *lines = value_of<Imf::StringVector>(attribute))
    metadata_set_text(to, name, join_lines(*lines).c_str());
  else if (const auto *code = value_of<Imf::TimeCode>(attribute))
    metadata_set_text(to, name, text_of(*code, counts_pairs(header)).c_str());
  else if (Numbers numbers = numbers_of(attribute); !numbers.empty())
    metadata_set_numbers(to, name, numbers.data(), static_cast<uint32_t>(numbers.size()));
}

/* Every file has these three, and nearly always with these values. */
bool is_default(const std::string &name, const Imf::Attribute &attribute) {
  if (name == "pixelAspectRatio" || name == "screenWindowWidth")
    return numbers_of(attribute) == Numbers{1};
  return name == "screenWindowCenter" && numbers_of(attribute) == Numbers{0, 0};
}

void tell_common(const Imf::Header &from, weft_metadata *to) {
  if (Imf::hasTimeCode(from))
    tell(from, "timecode", from["timeCode"], to);
  if (const auto *reel = from.findTypedAttribute<Imf::StringAttribute>("reelName"))
    tell(from, "reel", *reel, to);
  if (fps_of(from) > 0)
    metadata_set_number(to, "fps", fps_of(from));
  if (std::isnormal(from.pixelAspectRatio()) && from.pixelAspectRatio() > 0 && from.pixelAspectRatio() != 1)
    tell(from, "pixel_aspect", from["pixelAspectRatio"], to);
  tell(from, "data_window", from["dataWindow"], to);
  tell(from, "display_window", from["displayWindow"], to);
}

bool has_common_name(const std::string &name) {
  return name == other_rate_name || std::any_of(standard_names().begin(), standard_names().end(),
                                                [&](const auto &pair) { return pair.second == name; });
}

/* ---- Writing ---- */

void take_away(const std::string &name, Imf::Header &header) {
  leave_out(name, header);
  if (name == "framesPerSecond")
    leave_out(other_rate_name, header);
}

/* 23.976 stands for 24000/1001. */
Imf::Rational rate_of(double fps) {
  double whole = std::round(fps * 1.001);
  bool is_ntsc =
      whole >= 1 && whole <= 1000 && fps != std::round(fps) && std::fabs(fps - whole / 1.001) < 0.0005;
  return is_ntsc ? Imf::Rational(static_cast<int>(whole) * 1000, 1001) : Imf::guessExactFps(fps);
}

void set_numbers(const std::string &name, const Numbers &numbers, Imf::Header &header) {
  if (name == "framesPerSecond" && numbers.size() == 1) {
    take_away(name, header);
    return Imf::addFramesPerSecond(header, rate_of(numbers[0]));
  }
  std::unique_ptr<Imf::Attribute> made;
  if (header.find(name) != header.end())
    made = attribute_from(numbers, header[name].typeName());
  const char *type = standard_type(name);
  made = made ? std::move(made) : attribute_from(numbers, type ? type : type_for(numbers));
  if (!made)
    throw std::runtime_error(std::string("these numbers make no ") + (type ? type : "list of floats"));
  take_away(name, header);
  header.insert(name, *made);
}

void set_text(const std::string &name, const char *text, Imf::Header &header) {
  if (name == "timeCode")
    return set_timecode(text, header);
  if (auto *list = header.findTypedAttribute<Imf::StringVectorAttribute>(name)) {
    std::istringstream lines(text);
    list->value().clear();
    for (std::string line; std::getline(lines, line);)
      list->value().push_back(line);
    return;
  }
  take_away(name, header);
  header.insert(name, Imf::StringAttribute(text));
}

bool is_same(const weft_attribute &a, const weft_attribute &b) {
  if (a.text || b.text)
    return a.text && b.text && strcmp(a.text, b.text) == 0;
  return std::equal(a.numbers, a.numbers + a.number_count, b.numbers, b.numbers + b.number_count);
}

void set_attribute(const weft_attribute &attribute, Imf::Header &header) {
  auto standard = standard_names().find(attribute.name);
  std::string name = standard == standard_names().end() ? attribute.name : standard->second;
  if (is_encoding(name) || name == "data_window" || name == "display_window")
    return;
  try {
    if (name.size() > Imf::Name::MAX_LENGTH)
      throw std::runtime_error("its name is longer than 255 bytes");
    if (attribute.text)
      set_text(name, attribute.text, header);
    else if (attribute.number_count)
      set_numbers(name, Numbers(attribute.numbers, attribute.numbers + attribute.number_count), header);
    else
      take_away(name, header);
  } catch (const std::exception &problem) {
    throw Refusal(WEFT_BAD_VALUE,
                  "OpenEXR cannot hold this " + in_quotes(attribute.name) + ": " + problem.what());
  }
}

} // namespace

Imf::Header attributes_of(const File &file, int part) {
  Imf::Header attributes = file.parts[part];
  for (auto each = file.parts[0].begin(); each != file.parts[0].end(); ++each)
    if (attributes.find(each.name()) == attributes.end() && each.name() != std::string("view"))
      attributes.insert(each.name(), each.attribute());
  return attributes;
}

void tell_attributes(const Imf::Header &from, weft_metadata *to) {
  tell_common(from, to);
  for (auto each = from.begin(); each != from.end(); ++each) {
    std::string name = each.name();
    if (!is_encoding(name) && !is_of_pixels(name) && !is_of_writer(name) && !has_common_name(name) &&
        !is_default(name, each.attribute()))
      tell(from, each.name(), each.attribute(), to);
  }
}

void inherit_attributes(const Imf::Header &from, bool has_same_pixels, Imf::Header &to) {
  for (auto each = from.begin(); each != from.end(); ++each)
    if (!is_encoding(each.name()) && !is_of_writer(each.name()) &&
        (has_same_pixels || !is_of_pixels(each.name())))
      to.insert(each.name(), each.attribute());
}

/* What is not changed is not touched, and so keeps all that metadata cannot tell of it. */
void set_attributes(const weft_metadata &from, Imf::Header &to) {
  std::unique_ptr<weft_metadata, void (*)(weft_metadata *)> had(metadata_create(), weft_metadata_destroy);
  if (!had)
    throw std::bad_alloc();
  tell_attributes(to, had.get());
  for (uint32_t i = 0; i < had->count; i++)
    if (!metadata_find(&from, had->attributes[i].name)) {
      weft_attribute nothing{};
      nothing.name = had->attributes[i].name;
      set_attribute(nothing, to);
    }
  const weft_attribute *timecode = metadata_find(&from, "timecode");
  for (const weft_attribute *each = from.attributes; each != from.attributes + from.count; each++) {
    const weft_attribute *old = metadata_find(had.get(), each->name);
    if (each != timecode && !(old && is_same(*old, *each)))
      set_attribute(*each, to);
  }
  if (timecode) /* last, since the rate says how it is stored */
    set_attribute(*timecode, to);
}

void inherit_manifests(const Imf::Header &from, Imf::Header &to) {
  for (auto each = from.begin(); each != from.end(); ++each)
    if (is_of_cryptomatte(each.name()) && to.find(each.name()) == to.end())
      to.insert(each.name(), each.attribute());
}

} // namespace exr
