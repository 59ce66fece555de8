/* What the header of a DDS or a KTX2 file says, in terms that suit both. */
#ifndef WEFT_MEDIA_CONTAINERS_HEADER_H
#define WEFT_MEDIA_CONTAINERS_HEADER_H

#include "io/file.h"
#include "media/codec.h"
#include "media/containers/codes.h"
#include "media/containers/texels.h"
#include "weft/container.h"
#include "weft/pack.h"

enum { CONTAINER_MOST_MIPS = 16, CONTAINER_MOST_LAYERS = 2048 };

#define CONTAINER_MOST_BYTES (UINT64_C(4) << 30)

/* Where a mip lies in the file. */
typedef struct stored_mip {
  uint64_t offset;
  uint64_t stride;       /* from one of its layers or slices to the next */
  uint64_t packed_bytes; /* of them all, if there is a codec */
} stored_mip;

typedef struct container_header {
  const decoding *job; /* has the path, the error, and the metadata if that is wanted */
  open_file file;
  weft_container shape; /* as it is stored; its format holds the texels, unpacked if need be */
  bool wants_mips, has_alpha;
  bool is_packed; /* the texels are as `layout` says, and not as the format does */
  texel_layout layout;
  bool pads_rows;          /* to four bytes */
  char swizzle[5];         /* a letter of "rgba01" for each channel; empty if there is none */
  bool is_reversed[3];     /* along x, y and z */
  const weft_codec *codec; /* of each mip; NULL if there is none */
  stored_mip mips[CONTAINER_MOST_MIPS];
} container_header;

/* Each fills in a header that has its job and its file, and gives the job's metadata its tags. On success the
 * file holds every mip. */
weft_status dds_read_header(container_header *header);
weft_status ktx2_read_header(container_header *header);

/* Which of the formats that pictures decode to holds the file's values. */
weft_format container_picture_format(const container_header *header);

/* ---- For those two ---- */

/* Fails if the file ends too soon. */
weft_status header_read(const container_header *header, uint64_t offset, size_t bytes, void *to);

void header_take_codes(container_header *header, const format_codes *codes);

/* Gives the shape its layers. Fails unless a texture can be like that, within the limits, so no size
 * overflows afterwards. */
weft_status header_settle_shape(container_header *header, uint64_t layers);

/* Fails with `unsupported`. `what` names the file's format. */
weft_status header_refuse(const container_header *header, const char *what);

/* Says that the values are linear, where a picture of their depth would be taken for sRGB. */
void header_tag_linear(const container_header *header);

/* Of one row of texels or blocks, and of one layer or slice, as they are stored. */
uint64_t header_row_bytes(const container_header *header, uint32_t mip);
uint64_t header_layer_bytes(const container_header *header, uint32_t mip);

#endif
