// Literals and type names that glslang misreads.
#include "shader/worker/hlsl/mend/mend.h"

#include <climits>

namespace mend {
namespace {

// glslang has no texture of 16-bit numbers. One of 32 gives the same values, which convert as they are used.
EHlslTokenClass widened(EHlslTokenClass type) {
  static const struct {
    EHlslTokenClass scalar, vector, wide_scalar, wide_vector;
  } types[] = {{EHTokHalf, EHTokHalf1, EHTokFloat, EHTokFloat1},
               {EHTokMin16float, EHTokMin16float1, EHTokFloat, EHTokFloat1},
               {EHTokMin16int, EHTokMin16int1, EHTokInt, EHTokInt1},
               {EHTokMin16uint, EHTokMin16uint1, EHTokUint, EHTokUint1}};
  for (const auto &row : types) {
    if (type == row.scalar)
      return row.wide_scalar;
    if (type >= row.vector && type < row.vector + 4)
      return EHlslTokenClass(row.wide_vector + (type - row.vector));
  }
  return type;
}

bool is_texture(EHlslTokenClass word) {
  return word == EHTokBuffer || (word >= EHTokTexture1d && word <= EHTokRWBuffer);
}

} // namespace

EHlslTokenClass reclass(const HlslToken &token, Preceding preceding, bool has_16_bits) {
  // glslang makes a negative int of 0x80000000 and above. Only the lowest int is written so.
  if (token.tokenClass == EHTokIntConstant && token.i < 0)
    return preceding.last == EHTokDash && token.i == INT_MIN ? EHTokIntConstant : EHTokUintConstant;
  if (token.tokenClass == EHTokFloat16Constant && !has_16_bits)
    return EHTokFloatConstant;
  if (has_16_bits && preceding.last == EHTokLeftAngle && is_texture(preceding.before_last))
    return widened(token.tokenClass);
  return token.tokenClass;
}

} // namespace mend
