// A Gaussian is two narrower ones in a row, and after the first the picture is so smooth that a coarse grid
// holds all of it. So a blur samples the picture down to that grid with one, and up again with the other. The
// grid widens with sigma, which keeps the work for each pixel the same. Everything here follows from
// uniforms.

uniform float sigma;
uniform ivec2 extent; // of the picture

// What the grid misses is 2 exp(-pi^2 / 2 * SIGMAS_A_STEP^2) of the peak along each axis: 0.05%.
const float SIGMAS_A_STEP = 1.3;

// Below 0.1 the neighbours weigh nothing. Above a million, a picture is the mean of its corners.
float whole_sigma = clamp(sigma, 0.1, 1e6);
int spacing = max(int(whole_sigma / SIGMAS_A_STEP), 1);

// A grid as fine as the picture gains nothing: then the way up reads the picture itself, and does all the
// blurring.
bool has_grid = spacing > 1;
float part_sigma = has_grid ? whole_sigma * sqrt(0.5) : whole_sigma;
int reach = sigma > 0.0 ? int(ceil(4.0 * part_sigma)) : 0;

// Point i of the grid lies on pixel (i - margin) * spacing. It runs past the edges as far as any pixel
// reaches.
int margin = reach / spacing;
ivec2 points = has_grid ? (extent - 1 + reach) / spacing + margin + 1 : extent;

float falloff = -0.5 / log(2.0) / (part_sigma * part_sigma);

float weight_at(float offset) { return exp2(offset * offset * falloff); }

// The workgroups of the passes along x and along y. Along x, threads side by side read far apart, which a GPU
// dislikes; but a CPU dislikes many rows, and the way up runs at every sigma.
const ivec2 DOWN_GROUPS[2] = ivec2[](ivec2(2, 64), ivec2(16, 8));
const ivec2 UP_GROUPS[2] = ivec2[](ivec2(8, 16), ivec2(16, 8));

ivec2 moved(ivec2 at, int axis, int place) {
  at[axis] = place;
  return at;
}
