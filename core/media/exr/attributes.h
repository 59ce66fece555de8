/* Between the attributes of a header and weft/metadata.h. */
#ifndef WEFT_MEDIA_EXR_ATTRIBUTES_H
#define WEFT_MEDIA_EXR_ATTRIBUTES_H

#include "media/exr/file.h"

#include "weft/metadata.h"

namespace exr {

/* A part's, and those of the first part that it lacks: many programs write a file's attributes only there. */
Imf::Header attributes_of(const File &file, int part);

/* Adds those that are texts or numbers and do not describe the encoding, and the two windows. */
void tell_attributes(const Imf::Header &from, weft_metadata *to);

/* Copies all but those that describe the encoding. Those that describe the pixels, such as chromaticities,
 * are copied only if the pixels are the same. */
void inherit_attributes(const Imf::Header &from, bool has_same_pixels, Imf::Header &to);

/* Makes `to` tell just this metadata. An attribute keeps the type that `to` or the standard has for it. The
 * windows are left to the caller. */
void set_attributes(const weft_metadata &from, Imf::Header &to);

/* Copies what a Cryptomatte's layers mean nothing without. */
void inherit_manifests(const Imf::Header &from, Imf::Header &to);

} // namespace exr

#endif
