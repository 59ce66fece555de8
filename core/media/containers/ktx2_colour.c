#include "media/containers/ktx2_colour.h"

#include "base/format.h"
#include "media/containers/ktx2_layout.h"
#include "media/tags.h"

/* Codes of H.273. */
enum {
  CICP_REC709 = 1,
  CICP_LINEAR = 8,
  CICP_REC2020 = 9,
  CICP_P3 = 12,
  CICP_SRGB = 13,
  CICP_PQ = 16,
  CICP_HLG = 18
};

/* By Khronos's numbers: H.273's code for each curve, the power that a display would give it, and its name. */
static const struct transfer {
  int cicp;
  double gamma;
  const char *name;
} TRANSFERS[] = {
    [1] = {CICP_LINEAR, 1, "linear"},
    [2] = {CICP_SRGB, 0, "sRGB"},
    [3] = {CICP_REC709, 2.4, "ITU"},
    [4] = {4, 2.2, "NTSC"},
    [5] = {.name = "S-Log"},
    [6] = {.name = "S-Log2"},
    [7] = {CICP_REC709, 2.4, "BT.1886"},
    [8] = {CICP_HLG, 0, "HLG"},
    [9] = {CICP_HLG, 0, "HLG"},
    [10] = {CICP_PQ, 0, "PQ"},
    [11] = {CICP_PQ, 0, "PQ"},
    [12] = {17, 2.6, "DCI-P3"},
    [13] = {5, 2.8, "PAL"},
    [14] = {5, 2.8, "PAL"},
    [15] = {7, 2.4, "ST 240"},
    [16] = {.name = "ACEScc"},
    [17] = {.name = "ACEScct"},
    [18] = {0, 563 / 256.0, "Adobe RGB"},
};

/* Likewise: H.273's code for each set of primaries, and the x and y of its red, green, blue and white. */
static const struct primaries {
  int cicp;
  double xy[8];
} PRIMARIES[] = {
    [0] = {CICP_REC709, {0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329}},
    [1] = {CICP_REC709, {0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329}},
    [2] = {5, {0.64, 0.33, 0.29, 0.6, 0.15, 0.06, 0.3127, 0.329}},
    [3] = {6, {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.329}},
    [4] = {CICP_REC2020, {0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329}},
    [5] = {10, {1, 0, 0, 1, 0, 0, 1 / 3.0, 1 / 3.0}},
    [6] = {0, {0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767}},
    [7] = {0, {0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767}},
    [8] = {4, {0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.31, 0.316}},
    [9] = {0, {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3101, 0.3162}},
    [10] = {CICP_P3, {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329}},
    [11] = {0, {0.64, 0.33, 0.21, 0.71, 0.15, 0.06, 0.3127, 0.329}},
};

/* Of a pair that has no name, only sRGB's curve is told. The tags have the rest. */
static weft_space space_of(const struct transfer *transfer, const struct primaries *primaries) {
  if (transfer->cicp == CICP_SRGB)
    return primaries->cicp == CICP_P3 ? WEFT_SPACE_P3 : WEFT_SPACE_SRGB;
  if (transfer->cicp == CICP_REC709 && primaries->cicp == CICP_REC709)
    return WEFT_SPACE_REC709;
  if (transfer->cicp == CICP_LINEAR && primaries == &PRIMARIES[PRIMARIES_AP1])
    return WEFT_SPACE_ACESCG;
  if (primaries->cicp == CICP_REC2020 && (transfer->cicp == CICP_PQ || transfer->cicp == CICP_HLG))
    return transfer->cicp == CICP_PQ ? WEFT_SPACE_PQ : WEFT_SPACE_HLG;
  return WEFT_SPACE_LINEAR;
}

static void tag_colour(const container_header *header, const struct transfer *transfer,
                       const struct primaries *primaries) {
  weft_metadata *metadata = header->job->metadata;
  bool is_srgb_anyway = transfer->cicp == CICP_SRGB && !format_is_float(container_picture_format(header));
  if (transfer->cicp == CICP_LINEAR && primaries->cicp == CICP_REC709) {
    header_tag_linear(header);
  } else if (transfer->cicp && primaries->cicp) {
    tag_cicp(metadata, primaries->cicp, transfer->cicp);
  } else if (transfer->gamma || is_srgb_anyway) {
    metadata_set_numbers(metadata, TAG_PRIMARIES, primaries->xy, 8);
    if (transfer->gamma)
      metadata_set_number(metadata, TAG_GAMMA, transfer->gamma);
  } else {
    metadata_set_text(metadata, TAG_CURVE, transfer->name);
  }
}

static void take_space(container_header *header, const ktx2_descriptor *descriptor) {
  bool is_srgb = weft_format_describe(header->shape.format)->numeric == WEFT_NUMERIC_SRGB;
  uint32_t transfer = is_srgb ? TRANSFER_SRGB : MAX(descriptor->transfer, TRANSFER_LINEAR);
  if (transfer >= COUNT_OF(TRANSFERS) || descriptor->primaries >= COUNT_OF(PRIMARIES)) {
    char name[64];
    snprintf(name, sizeof name, "%u with the primaries %u", transfer, descriptor->primaries);
    metadata_set_text(header->job->metadata, TAG_CURVE, name);
    return;
  }
  header->shape.space = space_of(&TRANSFERS[transfer], &PRIMARIES[descriptor->primaries]);
  tag_colour(header, &TRANSFERS[transfer], &PRIMARIES[descriptor->primaries]);
}

void ktx2_take_colour(container_header *header, const ktx2_descriptor *descriptor) {
  take_space(header, descriptor);
  header->shape.premultiplied = descriptor->flags & FLAG_PREMULTIPLIED;
  if (header->shape.premultiplied)
    tag_premultiplied_light(header->job->metadata);
  else
    metadata_set_text(header->job->metadata, TAG_ALPHA, "straight");
}
