/* Readies a 3D LUT to be inverted by a search for the cell that holds a colour. Where several do, OpenColorIO
 * takes the first in Z order, so the tree has them in that order. */
#include "table.h"

#include <algorithm>
#include <cmath>

namespace {

/* OpenColorIO surrounds a cube with its outer values, this many times as far from middle grey. */
constexpr float BORDER_SCALE = 4;
constexpr float BOX_MARGIN = 1e-6F;

using Place = std::array<size_t, 3>;

struct Cube {
  Table entries;
  size_t size;
};

struct Box {
  Texel low = {INFINITY, INFINITY, INFINITY, 0};
  Texel high = {-INFINITY, -INFINITY, -INFINITY, 0};
};

size_t index_of(Place place, size_t size) {
  return place[0] + size * (place[1] + size * place[2]);
}

Place corner_of(Place origin, size_t corner, size_t side) {
  return {origin[0] + (corner & 1) * side, origin[1] + (corner >> 1 & 1) * side,
          origin[2] + (corner >> 2) * side};
}

Texel bordered_entry(const Table &cube, size_t size, Place place) {
  Place inner;
  bool is_border = false;
  for (size_t axis = 0; axis < 3; axis++) {
    inner[axis] = std::clamp<size_t>(place[axis], 1, size) - 1;
    is_border = is_border || inner[axis] + 1 != place[axis];
  }
  Texel entry = cube[index_of(inner, size)];
  for (size_t channel = 0; is_border && channel < 3; channel++)
    entry[channel] = (entry[channel] - 0.5F) * BORDER_SCALE + 0.5F;
  return entry;
}

Cube with_border(const Table &cube, size_t size) {
  Cube bordered = {{}, size + 2};
  for (size_t blue = 0; blue < bordered.size; blue++)
    for (size_t green = 0; green < bordered.size; green++)
      for (size_t red = 0; red < bordered.size; red++)
        bordered.entries.push_back(bordered_entry(cube, size, {red, green, blue}));
  return bordered;
}

void widen(Box &box, const Texel &low, const Texel &high, float margin) {
  for (size_t channel = 0; channel < 3; channel++) {
    box.low[channel] = std::min(box.low[channel], low[channel] - margin);
    box.high[channel] = std::max(box.high[channel], high[channel] + margin);
  }
}

/* Colours are clamped to 0 to 1 before the search. */
bool can_be_hit(const Box &box) {
  for (size_t channel = 0; channel < 3; channel++)
    if (box.low[channel] > 1 || box.high[channel] < 0)
      return false;
  return true;
}

/* Adds the subtree of the cells within `side` of `origin`, unless no colour can be in any of them. */
void add_subtree(Table &tree, const Cube &cube, Place origin, size_t side) {
  if (*std::max_element(origin.begin(), origin.end()) + 1 >= cube.size)
    return;
  const size_t node = tree.size();
  Box box;
  tree.resize(node + 2);
  for (size_t corner = 0; corner < 8; corner++) {
    const size_t child = tree.size();
    if (side == 1) {
      const Texel &entry = cube.entries[index_of(corner_of(origin, corner, 1), cube.size)];
      widen(box, entry, entry, BOX_MARGIN);
      continue;
    }
    add_subtree(tree, cube, corner_of(origin, corner, side / 2), side / 2);
    if (tree.size() > child)
      widen(box, tree[child], tree[child + 1], 0);
  }
  const size_t nodes = (tree.size() - node) / 2;
  box.low[3] = static_cast<float>(nodes);
  box.high[3] = side == 1 ? static_cast<float>(index_of(origin, cube.size)) : -1;
  tree[node] = box.low;
  tree[node + 1] = box.high;
  if (node > 0 && !can_be_hit(box))
    tree.resize(node);
}

} // namespace

Table searchable_cube(const Table &cube, size_t size) {
  Cube bordered = with_border(cube, size);
  size_t side = 1;
  while (side < bordered.size - 1)
    side *= 2;
  Table tree;
  add_subtree(tree, bordered, {0, 0, 0}, side);
  bordered.entries.insert(bordered.entries.end(), tree.begin(), tree.end());
  return std::move(bordered.entries);
}
