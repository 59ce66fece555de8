/* Readies a 1D LUT to be inverted by a search, with OpenColorIO's rules for one that has no single inverse.
 */
#include "table.h"

#include <algorithm>

namespace {

enum { SIGN, POSITIVE_PART, NEGATIVE_PART = POSITIVE_PART + 2, HEADER = NEGATIVE_PART + 2 };

/* The bits of some half floats. */
constexpr size_t HALF_ONE = 0x3c00, HALF_LARGEST = 0x7bff, HALF_SIGN = 0x8000;

struct Part {
  size_t first, last;
};

/* Multiplies a part by `sign`, and levels it wherever it then dips, or is under `least`. */
void make_rising(Table &curves, size_t channel, Part part, float sign, float least) {
  for (size_t i = part.first; i <= part.last; i++) {
    least = std::max(least, sign * curves[i][channel]);
    curves[i][channel] = least;
  }
}

/* The inverse of a flat end is its innermost entry. */
Part without_flat_ends(const Table &curves, size_t channel, Part part) {
  while (part.last > part.first && curves[part.last - 1][channel] == curves[part.last][channel])
    part.last--;
  while (part.first < part.last && curves[part.first + 1][channel] == curves[part.first][channel])
    part.first++;
  return part;
}

void note_part(Texel *bounds, size_t channel, Part part) {
  bounds[0][channel] = static_cast<float>(part.first);
  bounds[1][channel] = static_cast<float>(part.last);
}

} // namespace

Table searchable_curves(Table curves, bool has_half_domain) {
  const Part positive = {0, has_half_domain ? HALF_LARGEST : curves.size() - 1};
  const Part negative = {HALF_SIGN, HALF_SIGN | HALF_LARGEST};
  Table table(HEADER);
  for (size_t channel = 0; channel < 3; channel++) {
    const float at_zero = curves[0][channel];
    const float sign = at_zero < curves[has_half_domain ? HALF_ONE : positive.last][channel] ? 1 : -1;
    table[SIGN][channel] = sign;
    make_rising(curves, channel, positive, sign, sign * at_zero);
    note_part(&table[POSITIVE_PART], channel, without_flat_ends(curves, channel, positive));
    if (has_half_domain) {
      make_rising(curves, channel, negative, -sign, -sign * at_zero);
      note_part(&table[NEGATIVE_PART], channel, without_flat_ends(curves, channel, negative));
    }
  }
  table.insert(table.end(), curves.begin(), curves.end());
  return table;
}
