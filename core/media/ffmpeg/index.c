/* When each frame of a stream is shown. Counting by the rate goes wrong with edit lists and uneven frames. */
#include "media/ffmpeg/module.h"

static bool note(frame_index *index, key_frame at, bool key, bool discarded) {
  index->untimed |= at.shown == AV_NOPTS_VALUE;
  int64_t *time = discarded ? NULL : LIST_ADD(&index->arena, index->times);
  key_frame *added = key ? LIST_ADD(&index->arena, index->keys) : NULL;
  if (time)
    *time = at.shown;
  if (added)
    *added = (key_frame){at.shown, at.decoded == AV_NOPTS_VALUE ? at.shown : at.decoded};
  return !index->arena.failed;
}

static int earlier(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Files of key frames alone are huge, and their container's own index is enough. */
static bool index_is_enough(AVFormatContext *format, AVStream *stream) {
  const AVCodecDescriptor *about = avcodec_descriptor_get(stream->codecpar->codec_id);
  return about && about->props & AV_CODEC_PROP_INTRA_ONLY && strstr(format->iformat->name, "mov") &&
         stream->nb_frames > 0 && stream->nb_frames == avformat_index_get_entries_count(stream);
}

int index_frames(AVFormatContext *format, AVStream *stream, frame_index *index) {
  bool enough = index_is_enough(format, stream);
  for (int i = 0; enough && i < stream->nb_frames; i++) {
    const AVIndexEntry *entry = avformat_index_get_entry(stream, i);
    note(index, (key_frame){entry->timestamp, entry->timestamp}, true, entry->flags & AVINDEX_DISCARD_FRAME);
  }
  AVPacket *packet = av_packet_alloc();
  if (!packet)
    return AVERROR(ENOMEM);
  for (bool more = !enough; more && av_read_frame(format, packet) >= 0; av_packet_unref(packet))
    if (packet->stream_index == stream->index && packet->size && !(packet->flags & AV_PKT_FLAG_CORRUPT))
      more = note(index, (key_frame){packet->pts, packet->dts}, packet->flags & AV_PKT_FLAG_KEY,
                  packet->flags & AV_PKT_FLAG_DISCARD);
  av_packet_free(&packet);
  if (index->arena.failed || !index->times.count)
    return index->arena.failed ? AVERROR(ENOMEM) : AVERROR_INVALIDDATA;
  qsort(index->times.items, index->times.count, sizeof(int64_t), earlier);
  /* What is shown before the first key frame, as in a cut recording, cannot be decoded. */
  while (!index->untimed && index->keys.count && index->times.count > 1 &&
         *index->times.items < index->keys.items->shown) {
    index->times.items++;
    index->times.count--;
  }
  for (uint32_t i = 1; i < index->times.count; i++)
    index->untimed |= index->times.items[i] == index->times.items[i - 1];
  return 0;
}

int64_t key_before(const frame_index *index, int64_t number) {
  int64_t low = -1, high = index->untimed ? 0 : index->keys.count;
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(index->keys.items[middle].shown <= index->times.items[number] ? &low : &high) = middle;
  }
  return low;
}
