#include "gpu/figures.h"

#include <math.h>
#include <strings.h>

enum { MOST_EXECUTABLES = 16, MOST_STATISTICS = 64 };

/* ---- The figures that most drivers have, each under names of its own ---- */

typedef enum common_figure { REGISTERS, SPILLS, SCRATCH_BYTES, OCCUPANCY, COMMON_COUNT } common_figure;

static const struct {
  const char *name; /* in either letter case, which has changed between releases */
  common_figure figure;
} NAMES[] = {
    /* NVIDIA */
    {"Register Count", REGISTERS},
    {"Local Memory Size", SCRATCH_BYTES},
    /* RADV */
    {"VGPRs", REGISTERS},
    {"Spilled VGPRs", SPILLS},
    {"Spilled SGPRs", SPILLS},
    {"Scratch size", SCRATCH_BYTES},
    {"Subgroups per SIMD", OCCUPANCY},
    /* ANV */
    {"Max live registers", REGISTERS},
    {"Spill Count", SPILLS},
    {"Spills", SPILLS},
    {"Scratch Memory Size", SCRATCH_BYTES},
    /* NVK */
    {"Number of GPRs", REGISTERS},
    {"Spills to memory", SPILLS},
    {"SLM Size", SCRATCH_BYTES},
    {"Max warps/SM", OCCUPANCY},
};

/* Negative if the driver does not tell. NVIDIA's sets bit 36 of its bytes, whatever they are. */
static double find_figure(const weft_executable *executable, common_figure figure) {
  double sum = -1;
  for (const weft_figure *told = executable->figures; told < executable->figures + executable->figure_count;
       told++)
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
      if (NAMES[i].figure == figure && !strcasecmp(NAMES[i].name, told->name))
        sum = fmax(sum, 0) + fmod(told->value, 0x1p32);
  return sum;
}

/* Each quarter of an NVIDIA multiprocessor has 512 registers for each thread of a warp, and gives them out by
 * eights. */
static double estimate_occupancy(const gpu_adapter *adapter, double registers) {
  enum { QUARTERS = 4, QUARTER_REGISTERS = 512, GRANULE = 8 };
  double taken = GRANULE * ceil(fmax(registers, 1) / GRANULE);
  return fmin(adapter->multiprocessors.shaderWarpsPerSM, QUARTERS * floor(QUARTER_REGISTERS / taken));
}

static void sum_up(const gpu_adapter *adapter, weft_pass_code *code) {
  for (const weft_executable *each = code->executables; each < code->executables + code->executable_count;
       each++) {
    double spills = find_figure(each, SPILLS), occupancy = find_figure(each, OCCUPANCY);
    code->registers = fmax(code->registers, find_figure(each, REGISTERS));
    code->scratch_bytes = fmax(code->scratch_bytes, find_figure(each, SCRATCH_BYTES));
    if (spills >= 0)
      code->spills = fmax(code->spills, 0) + spills;
    if (occupancy >= 0 && (code->occupancy < 0 || occupancy < code->occupancy))
      code->occupancy = occupancy;
  }
  code->occupancy_estimated =
      code->occupancy < 0 && code->registers >= 0 && adapter->multiprocessors.shaderWarpsPerSM;
  if (code->occupancy_estimated)
    code->occupancy = estimate_occupancy(adapter, code->registers);
}

/* ---- Asking ---- */

static double value_of(const VkPipelineExecutableStatisticKHR *statistic) {
  switch (statistic->format) {
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
    return statistic->value.b32;
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
    return (double)statistic->value.i64;
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
    return (double)statistic->value.u64;
  default:
    return statistic->value.f64;
  }
}

static VkResult read_statistics(const weft_device *device, VkPipeline pipeline, uint32_t index, arena *arena,
                                weft_executable *executable) {
  VkPipelineExecutableInfoKHR which = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                       .pipeline = pipeline,
                                       .executableIndex = index};
  VkPipelineExecutableStatisticKHR told[MOST_STATISTICS];
  uint32_t count = COUNT_OF(told);
  for (uint32_t i = 0; i < count; i++)
    told[i] =
        (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
  VkResult result = device->list_statistics(device->handle, &which, &count, told);
  weft_figure *figures = result < 0 ? NULL : ARENA_NEW(arena, weft_figure, count);
  for (uint32_t i = 0; figures && i < count; i++)
    figures[executable->figure_count++] = (weft_figure){arena_text(arena, told[i].name), value_of(&told[i])};
  executable->figures = figures;
  return result;
}

VkResult figures_read(const weft_device *device, VkPipeline pipeline, arena *arena, weft_pass_code *code) {
  VkPipelineInfoKHR which = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
  VkPipelineExecutablePropertiesKHR told[MOST_EXECUTABLES];
  uint32_t count = COUNT_OF(told);
  for (uint32_t i = 0; i < count; i++)
    told[i] =
        (VkPipelineExecutablePropertiesKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
  VkResult result = device->list_executables(device->handle, &which, &count, told);
  weft_executable *executables = result < 0 ? NULL : ARENA_NEW(arena, weft_executable, count);
  for (uint32_t i = 0; executables && result >= 0 && i < count; i++) {
    executables[i] =
        (weft_executable){.name = arena_text(arena, told[i].name), .subgroup_size = told[i].subgroupSize};
    result = read_statistics(device, pipeline, i, arena, &executables[i]);
  }
  if (result < 0 || arena->failed)
    return result < 0 ? result : VK_ERROR_OUT_OF_HOST_MEMORY;
  code->executables = executables;
  code->executable_count = count;
  sum_up(&device->adapter, code);
  return VK_SUCCESS;
}
