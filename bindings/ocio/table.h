/* The tables that fx/ocio_curves.glsl and fx/ocio_cube.glsl read. Whole numbers in them are floats too. */
#pragma once

#include <array>
#include <cstddef>
#include <vector>

using Texel = std::array<float, 4>;
using Table = std::vector<Texel>;

/* Five texels, and then the curves made to rise. The five hold, for each channel: 1 if its curve rose and
 * else -1; the first and last entry of the part that is not flat; and those of a half domain's negative side.
 */
Table searchable_curves(Table curves, bool has_half_domain);

/* The cube with one more entry at both ends of each axis, and then a tree of boxes around its cells' values.
 * Red changes fastest. Nodes come before their children, and have two texels: the box's low corner with the
 * count of nodes in the subtree, and its high corner with the first entry of a leaf's cell, or else -1. */
Table searchable_cube(const Table &cube, size_t size);
