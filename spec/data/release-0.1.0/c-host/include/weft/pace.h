/* When frames are shown, and how much work they may do. Nothing here touches a GPU or reads a clock, so the
 * same code serves a paced run and a simulation. Times are in seconds. */
#ifndef WEFT_PACE_H
#define WEFT_PACE_H

#include "error.h"

#include <stdbool.h>
#include <stdint.h>

/* ---- The pacer ---- */

typedef struct weft_pacer weft_pacer;

typedef struct weft_rate {
  double fps;     /* 0: every refresh */
  bool automatic; /* the highest even rate, up to `fps`, that the frames can hold */
} weft_rate;

typedef struct weft_showing {
  double time;
  double interval;    /* that frames are now meant to have */
  uint32_t refreshes; /* for which the frame before stayed */
  bool missed;        /* it came after its refresh */
  bool uneven; /* the frame before stayed for a time that neither the rate nor its neighbour explains */
} weft_showing;

/* The display refreshes at time 0 and then `refresh` times a second. */
WEFT_API weft_status weft_pacer_create(double refresh, weft_pacer **pacer, weft_error *error);
WEFT_API void weft_pacer_destroy(weft_pacer *pacer);
WEFT_API void weft_pacer_set_rate(weft_pacer *pacer, weft_rate rate);

/* Each frame goes through these three in order, and may start before the one before it is shown. `at` is
 * when it should appear, or 0 to follow the rate. The first returns the latest safe time to start; the second
 * takes when its work ended and how long that took, and returns when to show it. */
WEFT_API double weft_pacer_start(const weft_pacer *pacer, double at);
WEFT_API double weft_pacer_finish(weft_pacer *pacer, double at, double done, double cost);
WEFT_API weft_showing weft_pacer_show(weft_pacer *pacer, double time);

/* Tells it of a true refresh, to follow the display's own clock. */
WEFT_API void weft_pacer_follow(weft_pacer *pacer, double time);

/* ---- Heat ---- */

/* From best to worst. */
typedef enum weft_thermal {
  WEFT_THERMAL_NOMINAL,
  WEFT_THERMAL_LOW_POWER,
  WEFT_THERMAL_FAIR,
  WEFT_THERMAL_SERIOUS,
  WEFT_THERMAL_CRITICAL,
} weft_thermal;

typedef struct weft_sensors weft_sensors;

typedef struct weft_sensor {
  char name[128];
  bool has_temperature; /* else it is the platform's power profile */
  double celsius, serious_at, critical_at;
  weft_thermal state;
} weft_sensor;

/* Finds the thermal zones and hwmon inputs that have limits, the power profile, and NVIDIA's GPUs. With a
 * `sysfs` folder to stand for /sys it looks only there. Finding none is no failure. */
WEFT_API weft_status weft_sensors_create(const char *sysfs, weft_sensors **sensors, weft_error *error);
WEFT_API void weft_sensors_destroy(weft_sensors *sensors);

/* Reads one afresh; NULL past the last. */
WEFT_API const weft_sensor *weft_sensors_read(weft_sensors *sensors, uint32_t index);

typedef struct weft_governor weft_governor;

typedef struct weft_governor_desc {
  double hold;                 /* for which a better state must last before it applies; default 5 */
  double min_scale, max_scale; /* between which the scale follows the frames' cost; default 1 */
} weft_governor_desc;

WEFT_API weft_status weft_governor_create(const weft_governor_desc *desc, weft_governor **governor,
                                          weft_error *error);
WEFT_API void weft_governor_destroy(weft_governor *governor);

/* Takes what the sensors say, and returns the state that applies. */
WEFT_API weft_thermal weft_governor_state(weft_governor *governor, double now, weft_thermal sensed);

/* Takes the scale and cost of a frame and the time that it may have, and returns the scale for the next. */
WEFT_API double weft_governor_scale(weft_governor *governor, double now, double scale, double cost,
                                    double budget);

#endif
