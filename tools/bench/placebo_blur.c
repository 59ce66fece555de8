/* weft-bench-blur SIGMA FRAMES: prints the ms that libplacebo's separable Gaussian, out to four sigmas, takes
 * on a random 3840x2160 rgba16f image, in compute shaders as Weft's. tools/bench/scenes.lua holds fx.blur
 * beside it. */
#include "timing.h"

#include <libplacebo/dispatch.h>
#include <libplacebo/shaders/custom.h>
#include <libplacebo/shaders/sampling.h>
#include <libplacebo/vulkan.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 3840, HEIGHT = 2160, VALUES = WIDTH * HEIGHT * 4 };

static uint16_t before[VALUES], after[VALUES];

/* Of a half from 0.5 up to 2. */
static double value_at(const uint16_t *image, int x, int y) {
  uint16_t code = image[(size_t)4 * (y * WIDTH + x)];
  return ldexp(1024 + code % 1024, code / 1024 - 25);
}

static void check(double sigma) {
  double sum = 0, total = 0;
  for (int reach = (int)(4 * sigma), y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++) {
      double weight = exp(-(x * x + y * y) / (2 * sigma * sigma));
      sum += weight * value_at(before, 999 + x, 999 + y);
      total += weight;
    }
  need(fabs(sum / total - value_at(after, 999, 999)) < 3e-3, "blur by that sigma");
}

/* A storable target only allows compute: libplacebo moves to it by itself only where it has more compute
 * queues than others. So an empty step asks for it, with the workgroup that libplacebo would take. */
static void make_compute(pl_shader shader) {
  struct pl_custom_shader step = {.input = PL_SHADER_SIG_COLOR,
                                  .output = PL_SHADER_SIG_COLOR,
                                  .compute = true,
                                  .compute_group_size = {16, 16}};
  need(pl_shader_custom(shader, &step) && pl_shader_is_compute(shader), "use a compute shader");
}

static double blur(pl_gpu gpu, pl_dispatch dispatch, const pl_tex images[3],
                   const struct pl_sample_filter_params *filter, int frames) {
  double start = now();
  for (int i = 0; i < 2 * frames; i++) {
    pl_shader shader = pl_dispatch_begin(dispatch);
    need(pl_shader_sample_ortho(shader, i % 2 ? PL_SEP_HORIZ : PL_SEP_VERT,
                                pl_sample_src(.tex = images[i % 2]), filter),
         "sample");
    make_compute(shader);
    need(pl_dispatch_finish(dispatch, pl_dispatch_params(.shader = &shader, .target = images[i % 2 + 1])),
         "dispatch");
    if (i % 2)
      pl_gpu_flush(gpu);
  }
  pl_gpu_finish(gpu);
  return 1e3 * (now() - start) / frames;
}

int main(int count, char **arguments) {
  double sigma = count == 3 ? strtod(arguments[1], NULL) : 0;
  need(sigma > 0 && sigma <= 64, "start without a sigma up to 64 and a count of frames");
  pl_vulkan vulkan = pl_vulkan_create(NULL, pl_vulkan_params(.allow_software = true));
  need(vulkan, "open the device");
  for (uint32_t i = 0, random = 1; i < VALUES; i++, random = random * 1664525 + 1013904223)
    before[i] = (uint16_t)(0x3800 + (random >> 21));
  pl_fmt format = pl_find_fmt(vulkan->gpu, PL_FMT_FLOAT, 4, 16, 16,
                              PL_FMT_CAP_LINEAR | PL_FMT_CAP_RENDERABLE | PL_FMT_CAP_STORABLE);
  pl_tex images[3];
  for (int i = 0; i < 3; i++)
    images[i] =
        pl_tex_create(vulkan->gpu, pl_tex_params(.w = WIDTH, .h = HEIGHT, .format = format,
                                                 .sampleable = true, .renderable = true, .storable = true,
                                                 .host_readable = i == 2, .initial_data = before));
  struct pl_filter_function kernel = pl_filter_function_gaussian;
  kernel.radius = (float)(4 * sigma);
  kernel.params[0] = (float)(4 * sigma * sigma);
  pl_shader_obj weights = NULL;
  struct pl_sample_filter_params filter = {.filter.kernel = &kernel, .lut = &weights};
  pl_dispatch dispatch = pl_dispatch_create(NULL, vulkan->gpu);
  int frames = (int)strtol(arguments[2], NULL, 10);
  blur(vulkan->gpu, dispatch, images, &filter, frames);
  double ms = blur(vulkan->gpu, dispatch, images, &filter, frames);
  need(pl_tex_download(vulkan->gpu, pl_tex_transfer_params(.tex = images[2], .ptr = after)), "download");
  check(sigma);
  printf("%.4f\n", ms);
  return 0;
}
