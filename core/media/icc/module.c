/* ICC profiles, by Little CMS. The intent is relative colorimetric with black point compensation, which is
 * what Photoshop converts by. */
#include "media/profile.h"

#include <lcms2.h>

static cmsHPROFILE linear_rec709(void) {
  const cmsCIExyY white = {0.3127, 0.329, 1};
  const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}};
  cmsToneCurve *line = cmsBuildGamma(NULL, 1);
  if (!line)
    return NULL;
  cmsHPROFILE profile = cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){line, line, line});
  cmsFreeToneCurve(line);
  return profile;
}

/* Closes `target`. The fourth channel of the result is left as it was. */
static bool convert(byte_span profile, uint32_t from, cmsHPROFILE target, uint32_t to,
                    const weft_plane *plane) {
  cmsHPROFILE source = cmsOpenProfileFromMem(profile.data, (uint32_t)profile.bytes);
  cmsHTRANSFORM transform = NULL;
  if (source && target)
    transform = cmsCreateTransform(source, from, target, to, INTENT_RELATIVE_COLORIMETRIC,
                                   cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_HIGHRESPRECALC);
  for (uint32_t y = 0; transform && y < plane->height; y++)
    cmsDoTransform(transform, plane_row(plane, y), plane_row(plane, y), plane->width);
  if (transform)
    cmsDeleteTransform(transform);
  cmsCloseProfile(source);
  cmsCloseProfile(target);
  return transform;
}

static bool to_light(byte_span profile, const weft_plane *plane) {
  return convert(profile, TYPE_RGBA_FLT, linear_rec709(), TYPE_RGBA_FLT, plane);
}

static bool print(byte_span profile, const weft_plane *plane) {
  bool is_wide = plane->format == WEFT_FORMAT_RGBA16;
  if (!convert(profile, is_wide ? TYPE_CMYK_16 : TYPE_CMYK_8, cmsCreate_sRGBProfile(),
               is_wide ? TYPE_RGBA_16 : TYPE_RGBA_8, plane))
    return false;
  for (size_t at = 3; at < (size_t)plane->width * plane->height * 4; at += 4)
    if (is_wide)
      ((uint16_t *)plane->data)[at] = 0xffff;
    else
      ((uint8_t *)plane->data)[at] = 0xff;
  return true;
}

WEFT_API const profile_module weft_profile_module = {.to_light = to_light, .print = print};
