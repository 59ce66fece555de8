#include "media/space.h"

#include "base/number.h"
#include "media/channel.h"

#define WHITE_NITS 203.0
#define HLG_PEAK (1000 / WHITE_NITS)
#define HLG_GAMMA 1.2

/* The constants of BT.2100. */
#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 32)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 128)
#define PQ_C3 (2392.0 / 128)
#define HLG_A 0.17883277
#define HLG_B 0.28466892
#define HLG_C 0.55991073

typedef struct matrix {
  double at[3][3]; /* by column */
} matrix;

static double unchanged(double value) {
  return value;
}

static double rec709_to_linear(double value) {
  return copysign(pow(fabs(value), 2.4), value);
}

static double linear_to_rec709(double value) {
  return copysign(pow(fabs(value), 1 / 2.4), value);
}

static double pq_to_linear(double value) {
  double root = pow(fmin(fmax(value, 0), 1), 1 / PQ_M2);
  return 10000 / WHITE_NITS * pow(fmax(root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
}

static double linear_to_pq(double value) {
  double power = pow(fmin(fmax(value * WHITE_NITS / 10000, 0), 1), PQ_M1);
  return pow((PQ_C1 + PQ_C2 * power) / (1 + PQ_C3 * power), PQ_M2);
}

static double hlg_to_scene(double value) {
  return value <= 0.5 ? pow(fmax(value, 0), 2) / 3 : (exp((value - HLG_C) / HLG_A) + HLG_B) / 12;
}

static double scene_to_hlg(double value) {
  return value <= 1.0 / 12 ? sqrt(3 * fmax(value, 0)) : HLG_A * log(12 * value - HLG_B) + HLG_C;
}

static const double REC709[] = {0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329};
static const double P3[] = {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329};
static const double REC2020[] = {0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329};
static const double AP1[] = {0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767};

static const struct {
  const double *primaries;
  double (*decode)(double), (*encode)(double);
} SPACES[] = {[WEFT_SPACE_LINEAR] = {REC709, unchanged, unchanged},
              [WEFT_SPACE_SRGB] = {REC709, srgb_to_linear, linear_to_srgb},
              [WEFT_SPACE_REC709] = {REC709, rec709_to_linear, linear_to_rec709},
              [WEFT_SPACE_P3] = {P3, srgb_to_linear, linear_to_srgb},
              [WEFT_SPACE_PQ] = {REC2020, pq_to_linear, linear_to_pq},
              [WEFT_SPACE_HLG] = {REC2020, hlg_to_scene, scene_to_hlg},
              [WEFT_SPACE_ACESCG] = {AP1, unchanged, unchanged}};

const double *weft_space_primaries(weft_space space) {
  return SPACES[space].primaries;
}

static void transform(const matrix *m, double v[3]) {
  double x = v[0], y = v[1], z = v[2];
  for (int row = 0; row < 3; row++)
    v[row] = m->at[0][row] * x + m->at[1][row] * y + m->at[2][row] * z;
}

static matrix product(matrix a, matrix b) {
  for (int column = 0; column < 3; column++)
    transform(&a, b.at[column]);
  return b;
}

static matrix inverse(matrix m) {
  matrix adjugate;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      adjugate.at[j][i] = m.at[(i + 1) % 3][(j + 1) % 3] * m.at[(i + 2) % 3][(j + 2) % 3] -
                          m.at[(i + 1) % 3][(j + 2) % 3] * m.at[(i + 2) % 3][(j + 1) % 3];
  double determinant = product(m, adjugate).at[0][0];
  for (int i = 0; i < 9; i++)
    adjugate.at[i / 3][i % 3] /= determinant;
  return adjugate;
}

/* CIE XYZ names the white of equal energy only to scale its axes. Its values are absolute. */
static bool is_xyz(const double xy[8]) {
  static const double XYZ[] = {1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3};
  for (int i = 0; i < 8; i++)
    if (!(fabs(xy[i] - XYZ[i]) < 1e-3))
      return false;
  return true;
}

/* To Bradford's cone responses, each as a share of the white's. XYZ is seen by the graph's own white. */
static matrix to_cones(const double xy[8]) {
  static const matrix bradford = {
      {{0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}}};
  matrix corners = {{{xy[0], xy[1], 1 - xy[0] - xy[1]},
                     {xy[2], xy[3], 1 - xy[2] - xy[3]},
                     {xy[4], xy[5], 1 - xy[4] - xy[5]}}};
  matrix back = inverse(corners), cones = product(bradford, corners);
  double shares[] = {xy[6], xy[7], 1 - xy[6] - xy[7]}, white[] = {shares[0], shares[1], shares[2]};
  if (is_xyz(xy)) {
    shares[0] = shares[1] = shares[2] = white[1] = REC709[7];
    white[0] = REC709[6];
    white[2] = 1 - white[0] - white[1];
  }
  transform(&back, shares);
  transform(&bradford, white);
  for (int i = 0; i < 9; i++)
    cones.at[i / 3][i % 3] *= shares[i / 3] / white[i % 3];
  return cones;
}

bool weft_primaries_matrix(const double from[8], const double to[8], double result[9]) {
  matrix made = product(inverse(to_cones(to)), to_cones(from));
  bool finite = true;
  for (int i = 0; i < 9; i++)
    finite &= fabs(result[i] = made.at[i / 3][i % 3]) < 1e6;
  return finite;
}

/* Multiplies by `gain`, and raises the luminance to `power`. */
static void apply_hlg_gamma(double rgb[3], double gain, double power) {
  double luminance = 0.2627 * fmax(rgb[0], 0) + 0.678 * fmax(rgb[1], 0) + 0.0593 * fmax(rgb[2], 0);
  for (int i = 0; i < 3; i++)
    rgb[i] *= luminance > 0 ? gain * pow(luminance, power - 1) : 0;
}

void space_convert(const weft_plane *from, const weft_plane *to) {
  const double *source = SPACES[from->space].primaries, *target = SPACES[to->space].primaries;
  matrix gamut = product(inverse(to_cones(target)), to_cones(source));
  for (uint32_t layer = 0; layer < MAX(MIN(from->layers, to->layers), 1); layer++)
    for (size_t at = 0; at < (size_t)from->width * from->height; at++) {
      double rgba[4];
      weft_plane_get(from, at % from->width, at / from->width, layer, rgba);
      for (int i = 0; i < 3; i++)
        rgba[i] = SPACES[from->space].decode(rgba[i]);
      if (from->space == WEFT_SPACE_HLG)
        apply_hlg_gamma(rgba, HLG_PEAK, HLG_GAMMA);
      if (source != target)
        transform(&gamut, rgba);
      if (to->space == WEFT_SPACE_HLG)
        apply_hlg_gamma(rgba, pow(HLG_PEAK, -1 / HLG_GAMMA), 1 / HLG_GAMMA);
      for (int i = 0; i < 3; i++)
        rgba[i] = SPACES[to->space].encode(rgba[i]);
      weft_plane_set(to, at % from->width, at / from->width, layer, rgba);
    }
}
