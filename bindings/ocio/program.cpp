#include "program.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace {

/* They fill an image of the size that every device allows. */
constexpr size_t MOST_TEXELS = size_t{4096} * 4096;

Span add_table(Program &program, const Table &table, size_t size) {
  const size_t first = program.texels.size();
  if (first + table.size() > MOST_TEXELS)
    throw Refusal{"limit",
                  "its LUTs are over the limit of " + std::to_string(MOST_TEXELS) + " entries in all"};
  program.texels.insert(program.texels.end(), table.begin(), table.end());
  return {first, size};
}

/* ---- LUTs ---- */

/* As the library does, so that a weight of zero takes nothing from an entry. */
Table made_finite(Table table) {
  for (Texel &texel : table)
    for (float &value : texel)
      value = std::isnan(value) ? 0 : std::clamp(value, -FLT_MAX, FLT_MAX);
  return table;
}

bool is_inverse(const OCIO::Transform &transform) {
  return transform.getDirection() == OCIO::TRANSFORM_DIR_INVERSE;
}

void add_curves(Program &program, const OCIO::Lut1DTransform &lut) {
  Table curves(lut.getLength());
  for (size_t i = 0; i < curves.size(); i++)
    lut.getValue(i, curves[i][0], curves[i][1], curves[i][2]);
  const bool has_half_domain = lut.getInputHalfDomain();
  Step step;
  step.function = std::string(is_inverse(lut) ? "back_through" : "through") +
                  (has_half_domain ? "_half" : "") + "_curves";
  step.table =
      add_table(program, is_inverse(lut) ? searchable_curves(curves, has_half_domain) : made_finite(curves),
                curves.size());
  step.keeps_hue = lut.getHueAdjust() == OCIO::HUE_DW3;
  program.steps.push_back(step);
}

/* To the library, every other interpolation is trilinear, even "nearest". */
bool is_tetrahedral(const OCIO::Lut3DTransform &lut) {
  return lut.getInterpolation() == OCIO::INTERP_TETRAHEDRAL || lut.getInterpolation() == OCIO::INTERP_BEST;
}

void add_cube(Program &program, const OCIO::Lut3DTransform &lut) {
  const size_t size = lut.getGridSize();
  Table cube(size * size * size);
  for (size_t i = 0; i < cube.size(); i++)
    lut.getValue(i % size, i / size % size, i / size / size, cube[i][0], cube[i][1], cube[i][2]);
  Step step;
  step.function = is_inverse(lut)       ? "back_through_cube"
                  : is_tetrahedral(lut) ? "through_tetrahedra"
                                        : "through_cube";
  step.table = add_table(program, is_inverse(lut) ? searchable_cube(cube, size) : made_finite(cube), size);
  program.steps.push_back(step);
}

/* ---- Formulas ---- */

/* The output transforms of ACES 2 look values up in short rows, and interpolate for themselves. */
void add_sampler(Program &program, Step &step, const OCIO::GpuShaderDesc &shader, unsigned index) {
  const char *texture = nullptr;
  const char *sampler = nullptr;
  unsigned width = 0;
  unsigned height = 0;
  OCIO::GpuShaderDesc::TextureType type{};
  OCIO::Interpolation interpolation{};
#if OCIO_VERSION_HEX >= 0x02030000
  OCIO::GpuShaderDesc::TextureDimensions dimensions{};
  shader.getTexture(index, texture, sampler, width, height, type, dimensions, interpolation);
#else
  shader.getTexture(index, texture, sampler, width, height, type, interpolation);
#endif
  if (height != 1 || interpolation != OCIO::INTERP_NEAREST)
    throw Refusal{"unsupported", std::string("Weft cannot sample OpenColorIO's table ") + texture};
  const float *values = nullptr;
  shader.getTextureValues(index, values);
  const size_t channels = type == OCIO::GpuShaderDesc::TEXTURE_RED_CHANNEL ? 1 : 3;
  Table row(width);
  for (size_t i = 0; i < row.size(); i++)
    std::copy_n(values + i * channels, channels, row[i].begin());
  step.samplers[sampler] = add_table(program, row, width);
}

void add_formula(Program &program, const OCIO::ConstTransformRcPtr &transform) {
  Step step;
  step.function = "ocio_step" + std::to_string(program.steps.size() + 1);
  OCIO::GpuShaderDescRcPtr shader = OCIO::GpuShaderDesc::CreateShaderDesc();
  shader->setLanguage(OCIO::GPU_LANGUAGE_GLSL_4_0);
  shader->setFunctionName(step.function.c_str());
  shader->setResourcePrefix(step.function.c_str());
  const OCIO::ConstProcessorRcPtr processor = OCIO::Config::CreateRaw()->getProcessor(transform);
  /* Values that an application could adjust stay as the config has them. */
  processor->getOptimizedGPUProcessor(OCIO::OPTIMIZATION_NO_DYNAMIC_PROPERTIES)->extractGpuShaderInfo(shader);
  step.glsl = shader->getShaderText();
  for (unsigned i = 0; i < shader->getNumTextures(); i++)
    add_sampler(program, step, *shader, i);
  program.steps.push_back(step);
}

} // namespace

Program program_of(const OCIO::Processor &processor) {
  Program program;
  const OCIO::GroupTransformRcPtr group =
      processor.getOptimizedProcessor(OCIO::OPTIMIZATION_LOSSLESS)->createGroupTransform();
  for (int i = 0; i < group->getNumTransforms(); i++) {
    const OCIO::ConstTransformRcPtr transform = group->getTransform(i);
    if (const auto curves = OCIO::DynamicPtrCast<const OCIO::Lut1DTransform>(transform))
      add_curves(program, *curves);
    else if (const auto cube = OCIO::DynamicPtrCast<const OCIO::Lut3DTransform>(transform))
      add_cube(program, *cube);
    else
      add_formula(program, transform);
  }
  return program;
}
