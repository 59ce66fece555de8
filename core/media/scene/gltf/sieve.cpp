#include "media/scene/gltf/sieve.h"

#include "media/scene/gltf/extensions.h"
#include "media/scene/gltf/properties.h"
#include "media/scene/model.h"
#include "media/scene/report.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/writer.h>

namespace gltf {

namespace {

using json = rapidjson::Value;
using writer = rapidjson::Writer<rapidjson::StringBuffer>;

enum { MOST_DEPTH = 24 };

/* Where a value is: under a key, or else at an index. */
struct place {
  const place *outer;
  std::string_view key;
  int index = -1;

  int depth() const {
    return outer ? outer->depth() + 1 : 0;
  }
  std::string_view owner() const {
    return index < 0 ? key : outer->key;
  }

  std::string path() const {
    if (index >= 0)
      return outer->path() + "[" + std::to_string(index) + "]";
    return outer && outer->outer ? outer->path() + "." + std::string(key) : std::string(key);
  }
};

void expect(bool holds, const place &at, const char *what) {
  if (!holds)
    refuse("bad-file", "its %s is not %s", at.path().c_str(), what);
}

std::string_view text_of(const json &value) {
  return {value.GetString(), value.GetStringLength()};
}

/* Null, which some exporters write, counts as missing. */
const json *member(const json &object, const char *key) {
  auto found = object.FindMember(key);
  return found == object.MemberEnd() || found->value.IsNull() ? nullptr : &found->value;
}

int whole_number(const json &value, const place &at, shape shape) {
  double number = value.IsNumber() ? value.GetDouble() : -1;
  expect(number >= 0 && number == std::floor(number), at, "a whole number of 0 or more");
  if (number > INT32_MAX)
    refuse(shape == shape::size ? "limit" : "bad-file", "its %s is %.15g, and the most is %d",
           at.path().c_str(), number, INT32_MAX);
  return (int)number;
}

/* tinygltf takes only UTF-8, and older exporters write names in their system's encoding. */
std::string as_utf8(const json &value) {
  std::string text(text_of(value));
  rapidjson::MemoryStream stream(text.data(), text.size());
  bool is_valid = true;
  for (unsigned code; is_valid && stream.Peek();)
    is_valid = rapidjson::UTF8<>::Decode(stream, &code);
  if (!is_valid)
    std::replace_if(
        text.begin(), text.end(), [](char byte) { return byte & 0x80; }, '?');
  return text;
}

void copy_object(writer &out, const json &object, const place &at);

void copy_attributes(writer &out, const json &object, const place &at) {
  out.StartObject();
  for (const auto &entry : object.GetObject()) {
    out.Key(as_utf8(entry.name).c_str());
    out.Int(whole_number(entry.value, {&at, text_of(entry.name)}, shape::index));
  }
  out.EndObject();
}

void copy_extensions(writer &out, const json &object, const place &at) {
  out.StartObject();
  for (const auto &entry : object.GetObject())
    if (!entry.value.IsNull() && accept_extension(text_of(entry.name))) {
      out.Key(entry.name.GetString());
      copy_object(out, entry.value, {&at, text_of(entry.name)});
    }
  out.EndObject();
}

void copy_value(writer &out, const json &value, const place &at, shape shape) {
  switch (shape) {
  case shape::index:
  case shape::size:
    out.Int(whole_number(value, at, shape));
    break;
  case shape::number:
    expect(value.IsNumber() && std::isfinite(value.GetDouble()), at, "a finite number");
    out.Double(std::clamp<double>(value.GetDouble(), -FLT_MAX, FLT_MAX));
    break;
  case shape::boolean:
    expect(value.IsBool(), at, "true or false");
    out.Bool(value.GetBool());
    break;
  case shape::text:
  case shape::name:
    expect(value.IsString() || shape == shape::name, at, "a string");
    out.String(value.IsString() ? as_utf8(value).c_str() : "");
    break;
  default:
    expect(value.IsObject(), at, "an object");
    (shape == shape::attributes   ? copy_attributes
     : shape == shape::extensions ? copy_extensions
                                  : copy_object)(out, value, at);
  }
}

void copy_list(writer &out, const json &list, const place &at, property property) {
  expect(list.IsArray(), at, "a list");
  if (property.length && list.Size() != property.length)
    refuse("bad-file", "its %s has %u numbers, not %u", at.path().c_str(), list.Size(), property.length);
  out.StartArray();
  for (unsigned i = 0; i < list.Size(); i++)
    copy_value(out, list[i], {&at, {}, (int)i}, property.shape);
  out.EndArray();
}

void copy_member(writer &out, std::string_view key, const json &value, const place &at) {
  std::string_view owner = at.owner();
  property property = property_of(owner, key);
  if (property.shape == shape::unread || value.IsNull())
    return;
  bool is_misjudged =
      (owner == "primitives" && key == "indices") || (owner == "bufferViews" && key == "byteStride");
  out.Key(is_misjudged ? "extras" : key.data());
  if (property.is_list)
    copy_list(out, value, {&at, key}, property);
  else
    copy_value(out, value, {&at, key}, property.shape);
}

void copy_object(writer &out, const json &object, const place &at) {
  expect(object.IsObject(), at, "an object");
  expect(at.depth() < MOST_DEPTH, at, "part of glTF");
  for (const char *key : required_keys(at.owner()))
    if (!member(object, key))
      refuse("bad-file", "its %s has no \"%s\"", at.path().c_str(), key);
  out.StartObject();
  for (const auto &entry : object.GetObject())
    copy_member(out, text_of(entry.name), entry.value, at);
  if (at.owner() == "target" && !member(object, "node")) {
    out.Key("node");
    out.Int(NONE);
  }
  out.EndObject();
}

resource read_resource(const json &object, const place &at) {
  expect(object.IsObject(), at, "an object");
  resource found;
  if (const json *uri = member(object, "uri")) {
    expect(uri->IsString(), {&at, "uri"}, "a string");
    found.uri = text_of(*uri);
  }
  if (const json *view = member(object, "bufferView"))
    found.view = whole_number(*view, {&at, "bufferView"}, shape::index);
  if (const json *length = member(object, "byteLength"))
    found.length = whole_number(*length, {&at, "byteLength"}, shape::size);
  return found;
}

std::vector<resource> read_resources(const json &root, const char *key) {
  const place at = {nullptr, key};
  const json *list = member(root, key);
  expect(!list || list->IsArray(), at, "a list");
  std::vector<resource> found;
  for (unsigned i = 0; list && i < list->Size(); i++)
    found.push_back(read_resource((*list)[i], {&at, {}, (int)i}));
  return found;
}

/* A later minor version can be read, unless it says that it cannot. */
void check_version(const json &root) {
  const json *asset = root.IsObject() ? member(root, "asset") : nullptr;
  const json *version = asset && asset->IsObject() ? member(*asset, "version") : nullptr;
  if (!version || !(version->IsString() || version->IsNumber()))
    refuse("bad-file", "it has no asset.version, so it is no glTF");
  double number = version->IsString() ? atof(version->GetString()) : version->GetDouble();
  if (std::floor(number) != 2)
    refuse("unsupported", "it is glTF %.1f, and Weft reads glTF 2.0", number);
  const json *least = member(*asset, "minVersion");
  if (least && least->IsString() && atof(least->GetString()) > 2)
    refuse("unsupported", "it needs glTF %s, and Weft reads glTF 2.0", least->GetString());
}

std::vector<std::string_view> names_in(const json &root, const char *key) {
  const place at = {nullptr, key};
  const json *list = member(root, key);
  expect(!list || list->IsArray(), at, "a list");
  std::vector<std::string_view> names;
  for (unsigned i = 0; list && i < list->Size(); i++) {
    expect((*list)[i].IsString(), {&at, {}, (int)i}, "a string");
    names.push_back(text_of((*list)[i]));
  }
  return names;
}

/* Some change what the data means, and are named nowhere but in these lists. */
void check_extensions(const json &root) {
  for (std::string_view name : names_in(root, "extensionsRequired"))
    require_extension(name);
  for (std::string_view name : names_in(root, "extensionsUsed"))
    accept_extension(name);
}

} // namespace

sieved sieve(bytes text) {
  char *copy = static_cast<char *>(model_alloc(text.size() + 1, 1)); /* the URIs stay in it */
  text.copy(copy, text.size());
  rapidjson::Document root;
  if (root.ParseInsitu<rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag>(copy).HasParseError())
    refuse("bad-file", "its JSON is broken on line %td: %s",
           1 + std::count(text.begin(), text.begin() + std::min(root.GetErrorOffset(), text.size()), '\n'),
           rapidjson::GetParseError_En(root.GetParseError()));
  check_version(root);
  check_extensions(root);
  rapidjson::StringBuffer buffer;
  writer out(buffer);
  copy_object(out, root, {nullptr, ""});
  return {buffer.GetString(), read_resources(root, "buffers"), read_resources(root, "images")};
}

} // namespace gltf
