/* A file stores each of these types as a row of ints, floats or doubles. So they all go through that form,
 * and need no code of their own. */
#include "media/exr/values.h"

#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstring>

namespace exr {
namespace {

enum Scalar { ints, floats, doubles, bytes };

struct Type {
  const char *name;
  Scalar scalar;
  size_t count; /* 0 for any */
};

/* Of those that fit some numbers, the first is the usual one. */
constexpr Type types[] = {
    {"int", ints, 1},
    {"float", floats, 1},
    {"double", doubles, 1},
    {"v2f", floats, 2},
    {"v2d", doubles, 2},
    {"v3f", floats, 3},
    {"v3d", doubles, 3},
    {"m33f", floats, 9},
    {"m33d", doubles, 9},
    {"m44f", floats, 16},
    {"m44d", doubles, 16},
    {"floatvector", floats, 0},
    {"v2i", ints, 2},
    {"v3i", ints, 3},
    {"box2i", ints, 4},
    {"box2f", floats, 4},
    {"chromaticities", floats, 8},
    {"keycode", ints, 7},
    {"rational", ints, 2},
    {"envmap", bytes, 1},
};

const Type *find_type(const char *name) {
  for (const Type &type : types)
    if (strcmp(type.name, name) == 0)
      return &type;
  return nullptr;
}

double shortest(float value) {
  char text[32];
  double result = value;
  std::from_chars(text, std::to_chars(text, text + sizeof text, value).ptr, result);
  return result;
}

bool is_whole(double number, double least, double most) {
  return number == std::floor(number) && number >= least && number <= most;
}

bool fits(const Type &type, const Numbers &numbers) {
  auto holds = [&](double number) {
    if (type.scalar == floats)
      return !std::isfinite(number) || std::fabs(number) <= FLT_MAX;
    return type.scalar == doubles ||
           (type.scalar == ints ? is_whole(number, INT_MIN, INT_MAX) : is_whole(number, 0, 1));
  };
  return (!type.count || type.count == numbers.size()) && std::all_of(numbers.begin(), numbers.end(), holds);
}

/* A fraction is worth a float's digits, but a count or a date is worth all of its own. */
bool loses_digits(const Type &type, const Numbers &numbers) {
  return type.scalar == floats && type.count == 1 && std::fabs(numbers[0]) > 0x1p24;
}

template <typename Value> Numbers read_all(const std::string &stored) {
  Numbers numbers;
  const char *at = stored.data();
  for (Value value{}; numbers.size() < stored.size() / sizeof value;) {
    Imf::Xdr::read<Imf::CharPtrIO>(at, value);
    numbers.push_back(std::is_same_v<Value, float> ? shortest(static_cast<float>(value)) : value);
  }
  return numbers;
}

template <typename Value> std::string write_all(const Numbers &numbers) {
  std::string stored(numbers.size() * sizeof(Value), 0);
  char *at = stored.data();
  for (double number : numbers)
    Imf::Xdr::write<Imf::CharPtrIO>(at, static_cast<Value>(number));
  return stored;
}

} // namespace

Numbers numbers_of(const Imf::Attribute &attribute) {
  constexpr std::array readers = {read_all<int>, read_all<float>, read_all<double>, read_all<unsigned char>};
  const Type *type = find_type(attribute.typeName());
  if (!type)
    return {};
  Imf::StdOSStream stream;
  attribute.writeValueTo(stream, Imf::EXR_VERSION);
  return readers[type->scalar](stream.str());
}

std::unique_ptr<Imf::Attribute> attribute_from(const Numbers &numbers, const char *name) {
  constexpr std::array writers = {write_all<int>, write_all<float>, write_all<double>,
                                  write_all<unsigned char>};
  const Type *type = find_type(name);
  if (!type || !fits(*type, numbers))
    return nullptr;
  std::string stored = writers[type->scalar](numbers);
  Imf::StdISStream stream;
  stream.str(stored);
  std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::newAttribute(name));
  attribute->readValueFrom(stream, static_cast<int>(stored.size()), Imf::EXR_VERSION);
  return attribute;
}

const char *type_for(const Numbers &numbers) {
  for (const Type &type : types)
    if (fits(type, numbers) && !loses_digits(type, numbers))
      return type.name;
  return "floatvector";
}

} // namespace exr
