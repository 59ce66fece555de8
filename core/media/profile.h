/* The ICC profiles that only Little CMS can apply: those of inks, and those that are made of tables. */
#ifndef WEFT_MEDIA_PROFILE_H
#define WEFT_MEDIA_PROFILE_H

#include "media/stored.h"

/* What icc/ exports as `weft_profile_module`. Each changes a plane in place, and is false if the profile is
 * damaged or of another kind. */
typedef struct profile_module {
  bool (*to_light)(byte_span profile, const weft_plane *plane); /* rgba32f; its alpha stays */
  bool (*print)(byte_span profile, const weft_plane *plane);    /* from inks to sRGB, in 8 or 16 bits */
} profile_module;

/* Turns the inks in the job's plane, which this reads, into opaque sRGB. With no profile for them, each ink
 * is taken to be a perfect filter. */
weft_status profile_print(const decoding *job, byte_span profile);

#endif
