#include "media/ffmpeg/survey.h"

int survey_open(survey *self, const AVStream *stream) {
  *self = (survey){.codec = stream->codecpar->codec_id, .last_time = AV_NOPTS_VALUE};
  bool may_have_fields = self->codec == AV_CODEC_ID_H264 || self->codec == AV_CODEC_ID_MPEG2VIDEO;
  if (!may_have_fields || !(self->parser = av_parser_init((int)self->codec)))
    return 0;
  self->parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  self->parsed = avcodec_alloc_context3(NULL);
  return self->parsed ? avcodec_parameters_to_context(self->parsed, stream->codecpar) : AVERROR(ENOMEM);
}

void survey_close(survey *self) {
  av_parser_close(self->parser);
  avcodec_free_context(&self->parsed);
}

/* A superframe, which its last byte marks, always has a frame to show. Else the header begins with two bits
 * of a marker, two or for profile 3 three of a profile, show_existing_frame, frame_type and show_frame. */
static bool vp9_shows(const AVPacket *packet) {
  unsigned bits = (packet->data[0] & 0x30) == 0x30 ? packet->data[0] << 1 : packet->data[0];
  return (packet->data[packet->size - 1] & 0xe0) == 0xc0 || bits & 0x0a;
}

/* The lowest bits of its header are frame_type, three of a version, and show_frame. */
static bool vp8_shows(const AVPacket *packet) {
  return packet->data[0] & 0x10;
}

static bool completes_pair(survey *self, enum AVPictureStructure structure) {
  bool is_field =
      structure == AV_PICTURE_STRUCTURE_TOP_FIELD || structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD;
  bool is_second = is_field && self->unpaired != AV_PICTURE_STRUCTURE_UNKNOWN && self->unpaired != structure;
  self->unpaired = is_field && !is_second ? structure : AV_PICTURE_STRUCTURE_UNKNOWN;
  return is_second;
}

static void check_order(survey *self, const AVPacket *packet) {
  int order = self->parser->output_picture_number;
  if (self->parser->pict_type == AV_PICTURE_TYPE_B && order < self->last_order)
    self->is_misordered |= self->last_time != AV_NOPTS_VALUE && packet->pts > self->last_time;
  self->last_order = order;
  self->last_time = packet->pts;
}

/* MPEG-2 has both fields of a frame in one packet. */
static bool parsed_starts_frame(survey *self, const AVPacket *packet) {
  uint8_t *data;
  int bytes;
  av_parser_parse2(self->parser, self->parsed, &data, &bytes, packet->data, packet->size, AV_NOPTS_VALUE,
                   AV_NOPTS_VALUE, -1);
  if (self->fields == VIDEO_NO_FIELDS)
    self->fields = fields_of_tag(self->parser->field_order);
  if (self->codec != AV_CODEC_ID_H264)
    return true;
  if (completes_pair(self, self->parser->picture_structure))
    return false;
  check_order(self, packet);
  return true;
}

packet_role survey_take(survey *self, const AVPacket *packet) {
  if (self->parser)
    return parsed_starts_frame(self, packet) ? ROLE_FRAME : ROLE_SECOND_FIELD;
  bool is_hidden = (self->codec == AV_CODEC_ID_VP9 && !vp9_shows(packet)) ||
                   (self->codec == AV_CODEC_ID_VP8 && !vp8_shows(packet));
  return is_hidden ? ROLE_HIDDEN : ROLE_FRAME;
}
