/* The profiles of codecs, and the samples that each is for. */
#include "media/ffmpeg/write/write.h"

#include <strings.h>

static const codec_profile PROFILES[] = {
    {AV_CODEC_ID_PRORES, "proxy", "0", 10, 10, {1, 0}, false, true},
    {AV_CODEC_ID_PRORES, "lt", "1", 10, 10, {1, 0}, false, true},
    {AV_CODEC_ID_PRORES, "standard", "2", 10, 10, {1, 0}, false, true},
    {AV_CODEC_ID_PRORES, "hq", "3", 10, 10, {1, 0}, false, true},
    {AV_CODEC_ID_PRORES, "4444", "4", 10, 12, {0, 0}, true, true},
    {AV_CODEC_ID_PRORES, "4444xq", "5", 10, 12, {0, 0}, true, true},
    {AV_CODEC_ID_DNXHD, "dnxhr_hq", "3", 8, 8, {1, 0}, false, true},
    {AV_CODEC_ID_DNXHD, "dnxhr_sq", "2", 8, 8, {1, 0}, false, true},
    {AV_CODEC_ID_DNXHD, "dnxhr_lb", "1", 8, 8, {1, 0}, false, true},
    {AV_CODEC_ID_DNXHD, "dnxhr_hqx", "4", 10, 10, {1, 0}, false, true},
    {AV_CODEC_ID_DNXHD, "dnxhr_444", "5", 10, 10, {0, 0}, false, true},
    {AV_CODEC_ID_H264, "baseline", NULL, 8, 8, {1, 1}, false, false},
    {AV_CODEC_ID_H264, "main", NULL, 8, 8, {1, 1}, false, false},
    {AV_CODEC_ID_H264, "high", NULL, 8, 8, {1, 1}, false, false},
    {AV_CODEC_ID_H264, "high10", NULL, 10, 10, {1, 1}, false, false},
    {AV_CODEC_ID_H264, "high422", NULL, 8, 10, {1, 0}, false, false},
    {AV_CODEC_ID_H264, "high444", "high444p", 8, 10, {0, 0}, false, false},
    {AV_CODEC_ID_HEVC, "main", "main-intra", 8, 8, {1, 1}, false, false},
    {AV_CODEC_ID_HEVC, "main10", "main10-intra", 10, 10, {1, 1}, false, false},
    {AV_CODEC_ID_HEVC, "main12", "main12-intra", 12, 12, {1, 1}, false, false},
    {AV_CODEC_ID_HEVC, "main422-10", "main422-10-intra", 10, 10, {1, 0}, false, false},
    {AV_CODEC_ID_HEVC, "main422-12", "main422-12-intra", 12, 12, {1, 0}, false, false},
    {AV_CODEC_ID_HEVC, "main444-8", "main444-intra", 8, 8, {0, 0}, false, false},
    {AV_CODEC_ID_HEVC, "main444-10", "main444-10-intra", 10, 10, {0, 0}, false, false},
    {AV_CODEC_ID_HEVC, "main444-12", "main444-12-intra", 12, 12, {0, 0}, false, false},
    {AV_CODEC_ID_VP9, "0", NULL, 8, 8, {1, 1}, true, false},
    {AV_CODEC_ID_VP9, "1", NULL, 8, 8, {0, 0}, false, false},
    {AV_CODEC_ID_VP9, "2", NULL, 10, 12, {1, 1}, true, false},
    {AV_CODEC_ID_VP9, "3", NULL, 10, 12, {0, 0}, false, false},
    {AV_CODEC_ID_AV1, "0", "main", 8, 10, {1, 1}, false, false},
    {AV_CODEC_ID_AV1, "1", "high", 8, 10, {0, 0}, false, false},
    {AV_CODEC_ID_MPEG2VIDEO, "0", NULL, 8, 8, {1, 0}, false, false},
};

const codec_profile *find_profile(enum AVCodecID codec, const char *name) {
  for (const codec_profile *each = PROFILES; name && each < PROFILES + COUNT_OF(PROFILES); each++)
    if (each->codec == codec &&
        (!strcasecmp(each->name, name) || (each->other_name && !strcasecmp(each->other_name, name))))
      return each;
  return NULL;
}

/* The first of those that share a format is the finest. */
const char *dnxhr_profile_for(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  for (const codec_profile *each = PROFILES; each < PROFILES + COUNT_OF(PROFILES); each++)
    if (each->codec == AV_CODEC_ID_DNXHD && each->most_depth == about->comp->depth &&
        each->chroma_shift[0] == about->log2_chroma_w)
      return each->name;
  return NULL;
}
