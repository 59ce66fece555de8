/* Temperatures and their limits, from sysfs and from NVIDIA's management library. */
#include "base/arena.h"
#include "base/error.h"
#include "weft/pace.h"

#include <dlfcn.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Degrees: fair begins this far below the limit at which the system throttles, and critical this far below
 * the one at which it protects itself. */
#define FAIR_BELOW 10
#define CRITICAL_BELOW 5
#define LEAST_GAP 3
#define USUAL_GAP 10 /* between serious and critical, when only one is known */

enum { NVML_GPU_TEMPERATURE = 0, NVML_SLOWDOWN = 1, NVML_GPU_MAX = 3, MOST_TRIPS = 32 };

typedef struct source {
  weft_sensor sensor;
  const char *path;
  void *gpu; /* instead */
} source;

struct weft_sensors {
  arena arena;
  LIST(source) sources;
  void *nvml;
  int (*gpu_temperature)(void *gpu, int which, unsigned *celsius);
};

/* The first line of the file whose path is the two parts; "" if there is none. */
static const char *read_line(const char *stem, const char *rest, char line[64]) {
  char path[4096];
  snprintf(path, sizeof path, "%s%s", stem, rest);
  FILE *file = fopen(path, "re");
  if (!file || !fgets(line, 64, file))
    *line = '\0';
  if (file)
    fclose(file);
  line[strcspn(line, "\r\n")] = '\0';
  return line;
}

/* Firmware reports a missing figure as 0 or something absurd; those give NaN. */
static double read_celsius(const char *stem, const char *rest) {
  char line[64];
  double celsius = strtod(read_line(stem, rest, line), NULL) / 1000;
  return celsius > 0 && celsius < 200 ? celsius : NAN;
}

static void add_source(weft_sensors *sensors, source found, const char *name, double throttles,
                       double protects) {
  weft_sensor *sensor = &found.sensor;
  snprintf(sensor->name, sizeof sensor->name, "%s", name ? name : "");
  sensor->critical_at = isnan(protects) ? throttles + USUAL_GAP : protects - CRITICAL_BELOW;
  sensor->serious_at =
      isnan(throttles) ? sensor->critical_at - USUAL_GAP : fmin(throttles, sensor->critical_at - LEAST_GAP);
  source *added = !sensor->has_temperature || !isnan(sensor->critical_at)
                      ? LIST_ADD(&sensors->arena, sensors->sources)
                      : NULL;
  if (added)
    *added = found;
}

static void add_zone(weft_sensors *sensors, const char *path) {
  char *folder = arena_printf(&sensors->arena, "%.*s", (int)(strlen(path) - strlen("temp")), path), line[64],
       file[64];
  double throttles = NAN, protects = NAN;
  for (int i = 0; folder && i < MOST_TRIPS; i++) {
    snprintf(file, sizeof file, "trip_point_%d_type", i);
    const char *type = read_line(folder, file, line);
    double *limit = !strcmp(type, "passive")                            ? &throttles
                    : !strcmp(type, "hot") || !strcmp(type, "critical") ? &protects
                                                                        : NULL;
    snprintf(file, sizeof file, "trip_point_%d_temp", i);
    if (limit)
      *limit = fmin(*limit, read_celsius(folder, file));
  }
  if (folder)
    add_source(sensors, (source){.sensor.has_temperature = true, .path = arena_text(&sensors->arena, path)},
               read_line(folder, "type", line), throttles, protects);
}

static void add_hwmon(weft_sensors *sensors, const char *path) {
  const char *file = strrchr(path, '/') + 1;
  char *folder = arena_printf(&sensors->arena, "%.*s", (int)(file - path), path), chip[64];
  char *stem = arena_printf(&sensors->arena, "%.*s", (int)(strlen(path) - strlen("_input")), path);
  /* A lighter frame does not cool a disk. */
  if (!folder || !stem || !strcmp(read_line(folder, "name", chip), "nvme") || !strcmp(chip, "drivetemp"))
    return;
  add_source(sensors, (source){.sensor.has_temperature = true, .path = arena_text(&sensors->arena, path)},
             arena_printf(&sensors->arena, "%s %s", chip, strrchr(stem, '/') + 1), read_celsius(stem, "_max"),
             read_celsius(stem, "_crit"));
}

static void add_profile(weft_sensors *sensors, const char *path) {
  add_source(sensors, (source){.path = arena_text(&sensors->arena, path)}, "power profile", NAN, NAN);
}

static void add_each(weft_sensors *sensors, const char *root, const char *pattern,
                     void (*add)(weft_sensors *, const char *)) {
  char *whole = arena_alloc(&sensors->arena, 2 * strlen(root) + strlen(pattern) + 1, 1), *end = whole;
  for (; whole && *root; *end++ = *root++)
    if (strchr("*?[\\", *root))
      *end++ = '\\';
  glob_t found = {0};
  if (whole && memcpy(end, pattern, strlen(pattern) + 1) && glob(whole, 0, NULL, &found) == 0)
    for (size_t i = 0; i < found.gl_pathc; i++)
      add(sensors, found.gl_pathv[i]);
  globfree(&found);
}

static void add_gpus(weft_sensors *sensors) {
  void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE);
  if (!library)
    return;
  int (*start)(void) = dlsym(library, "nvmlInit_v2");
  int (*find)(unsigned, void **) = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
  int (*name_of)(void *, char *, unsigned) = dlsym(library, "nvmlDeviceGetName");
  int (*threshold)(void *, int, unsigned *) = dlsym(library, "nvmlDeviceGetTemperatureThreshold");
  sensors->gpu_temperature = dlsym(library, "nvmlDeviceGetTemperature");
  if (!start || !find || !name_of || !threshold || !sensors->gpu_temperature || start() != 0) {
    dlclose(library);
    return;
  }
  sensors->nvml = library;
  void *gpu;
  for (unsigned i = 0, limit; find(i, &gpu) == 0; i++) {
    char name[96] = "NVIDIA GPU";
    name_of(gpu, name, sizeof name);
    double throttles = threshold(gpu, NVML_GPU_MAX, &limit) == 0 ? (double)limit : NAN;
    double protects = threshold(gpu, NVML_SLOWDOWN, &limit) == 0 ? (double)limit : NAN;
    add_source(sensors, (source){.sensor.has_temperature = true, .gpu = gpu}, name, throttles, protects);
  }
}

weft_status weft_sensors_create(const char *sysfs, weft_sensors **sensors, weft_error *error) {
  weft_sensors *made = *sensors = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  const char *root = sysfs ? sysfs : "/sys";
  add_each(made, root, "/class/thermal/thermal_zone*/temp", add_zone);
  add_each(made, root, "/class/hwmon/hwmon*/temp*_input", add_hwmon);
  add_each(made, root, "/firmware/acpi/platform_profile", add_profile);
  if (!sysfs)
    add_gpus(made);
  if (!made->arena.failed)
    return WEFT_OK;
  weft_sensors_destroy(made);
  *sensors = NULL;
  return fail_memory(error);
}

void weft_sensors_destroy(weft_sensors *sensors) {
  if (!sensors)
    return;
  int (*stop)(void) = sensors->nvml ? dlsym(sensors->nvml, "nvmlShutdown") : NULL;
  if (stop)
    stop();
  if (sensors->nvml)
    dlclose(sensors->nvml);
  arena_free(&sensors->arena);
  free(sensors);
}

const weft_sensor *weft_sensors_read(weft_sensors *sensors, uint32_t index) {
  if (index >= sensors->sources.count)
    return NULL;
  const source *from = &sensors->sources.items[index];
  weft_sensor *sensor = &sensors->sources.items[index].sensor;
  char line[64];
  unsigned degrees;
  if (!sensor->has_temperature) {
    bool saving = !strcmp(read_line(from->path, "", line), "low-power") || !strcmp(line, "quiet") ||
                  !strcmp(line, "cool");
    sensor->state = saving ? WEFT_THERMAL_LOW_POWER : WEFT_THERMAL_NOMINAL;
    return sensor;
  }
  if (from->gpu)
    sensor->celsius =
        sensors->gpu_temperature(from->gpu, NVML_GPU_TEMPERATURE, &degrees) == 0 ? (double)degrees : NAN;
  else
    sensor->celsius = read_celsius(from->path, "");
  sensor->state = sensor->celsius >= sensor->critical_at               ? WEFT_THERMAL_CRITICAL
                  : sensor->celsius >= sensor->serious_at              ? WEFT_THERMAL_SERIOUS
                  : sensor->celsius >= sensor->serious_at - FAIR_BELOW ? WEFT_THERMAL_FAIR
                                                                       : WEFT_THERMAL_NOMINAL;
  return sensor;
}
