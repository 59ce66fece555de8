#include "media/decode.h"

#include "io/file.h"
#include "media/module.h"
#include "media/stb_reader.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A DICOM file's signature lies deepest. */
enum { HEAD_BYTES = 132 };

/* Bytes that begin a file, in which ? stands for any. */
#define STARTS(text) .signature = (text), .signature_bytes = sizeof(text) - 1
#define BY_IMAGEIO(name) .module = &IMAGEIO_MODULE, .kind = (name)

static bool is_netpbm(const uint8_t *head) {
  return head[1] && strchr("123456fF", head[1]) && head[2] && strchr(" \t\r\n", head[2]);
}

static bool is_dicom(const uint8_t *head) {
  return memcmp(head + 128, "DICM", 4) == 0;
}

/* The other brands of this container are videos. */
static bool is_still_heif(const uint8_t *head) {
  static const char *const brands[] = {"heic", "heix", "mif1", "avif"};
  for (size_t i = 0; i < COUNT_OF(brands); i++)
    if (!memcmp(head + 8, brands[i], 4))
      return true;
  return false;
}

/* A file is of the first type whose every sign it has. Endings count only where contents cannot tell.
 * Softimage and Maya IFF are left out, since a few wrong bytes in them crash OpenImageIO 2.4. */
static const struct decoder {
  const char *type;
  const char *signature;
  size_t signature_bytes;
  bool (*is_header)(const uint8_t *head);
  const char *endings; /* each between two dots */
  weft_status (*decode)(decoding *job);
  const module_name *module; /* with no `decode` */
  const char *kind;
} decoders[] = {
    {"PNG", STARTS("\x89PNG"), .decode = decode_png},
    {"JPEG", STARTS("\xff\xd8\xff"), .decode = decode_jpeg},
    {"OpenEXR", STARTS("\x76\x2f\x31\x01"), .decode = decode_exr},
    {"Radiance HDR", STARTS("#?R"), .decode = decode_hdr},
    {"camera raw", .endings = ".3fr.arw.cr2.cr3.crw.dng.iiq.nef.nrw.orf.pef.raf.rw2.srw.", BY_IMAGEIO("raw")},
    {"DICOM", .is_header = is_dicom, BY_IMAGEIO("dicom")},
    {"TIFF", STARTS("II*\0"), BY_IMAGEIO("tiff")},
    {"TIFF", STARTS("MM\0*"), BY_IMAGEIO("tiff")},
    {"TIFF", STARTS("II+\0"), BY_IMAGEIO("tiff")},
    {"TIFF", STARTS("MM\0+"), BY_IMAGEIO("tiff")},
    {"DPX", STARTS("SDPX"), BY_IMAGEIO("dpx")},
    {"DPX", STARTS("XPDS"), BY_IMAGEIO("dpx")},
    {"Cineon", STARTS("\x80\x2a\x5f\xd7"), BY_IMAGEIO("cineon")},
    {"Cineon", STARTS("\xd7\x5f\x2a\x80"), BY_IMAGEIO("cineon")},
    {"WebP", STARTS("RIFF????WEBP"), .module = &WEBP_MODULE},
    {"HEIF", STARTS("????ftyp"), .is_header = is_still_heif, .module = &HEIF_MODULE},
    {"BMP", STARTS("BM"), .is_header = is_plain_bmp_header, .decode = decode_bmp},
    {"BMP", STARTS("BM?????????????\0\0\0"), BY_IMAGEIO("bmp")},
    {"Photoshop", STARTS("8BPS"), BY_IMAGEIO("psd")},
    {"JPEG 2000", STARTS("\0\0\0\x0cjP  ????????ftypjp"), BY_IMAGEIO("jpeg2000")},
    {"JPEG 2000", STARTS("\xff\x4f\xff\x51"), BY_IMAGEIO("jpeg2000")},
    {"Netpbm", STARTS("P"), .is_header = is_netpbm, BY_IMAGEIO("pnm")},
    {"SGI", STARTS("\x01\xda"), BY_IMAGEIO("sgi")},
    {"FITS", STARTS("SIMPLE  ="), BY_IMAGEIO("fits")},
    {"DDS", STARTS("DDS "), .decode = decode_container},
    {"KTX2", STARTS("\xabKTX "), .decode = decode_container},
    {"icon", STARTS("\0\0\1\0"), .endings = ".ico.", BY_IMAGEIO("ico")},
    {"RLA", .endings = ".rla.", BY_IMAGEIO("rla")},
    {"TGA", .is_header = is_tga_header, .decode = decode_tga},
};

static bool has_ending(const char *path, const char *endings) {
  const char *ending = strrchr(path, '.');
  char dotted[8];
  return ending && snprintf(dotted, sizeof dotted, "%s.", ending) < (int)sizeof dotted &&
         strcasestr(endings, dotted);
}

static bool is_for(const struct decoder *decoder, const char *path, const uint8_t *head) {
  for (size_t i = 0; i < decoder->signature_bytes; i++)
    if (decoder->signature[i] != '?' && (uint8_t)decoder->signature[i] != head[i])
      return false;
  return (!decoder->is_header || decoder->is_header(head)) &&
         (!decoder->endings || has_ending(path, decoder->endings));
}

static weft_status open_picture(decoding *job) {
  struct stat status;
  TRY(file_look_for_content(job->path, &status, job->error));
  if (status.st_size == 0)
    return fail(job->error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is empty; copy or export it again", job->path);
  job->info.stamp = file_stamp(&status);
  job->stream = fopen(job->path, "rbe");
  return job->stream ? WEFT_OK : file_failed(job->path, job->error);
}

static weft_status decode_stream(decoding *job) {
  uint8_t head[HEAD_BYTES] = {0};
  if (pread(fileno(job->stream), head, sizeof head, 0) < 0)
    return file_failed(job->path, job->error);
  for (const struct decoder *decoder = decoders; decoder < decoders + COUNT_OF(decoders); decoder++)
    if (is_for(decoder, job->path, head)) {
      job->type = decoder->type;
      return decoder->decode ? decoder->decode(job) : module_decode(decoder->module, decoder->kind, job);
    }
  return fail(job->error, WEFT_BAD_FILE, NOWHERE,
              "\"%s\" is not a PNG, JPEG, OpenEXR, TIFF, DPX or other picture that Weft knows; convert it to "
              "one of those",
              job->path);
}

weft_status decode_file(decoding *job) {
  TRY(open_picture(job));
  weft_status status = decode_stream(job);
  fclose(job->stream);
  return status;
}
