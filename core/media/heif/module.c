#include "media/heif/heif.h"

/* libheif must be set up before threads share it. */
__attribute__((constructor)) static void set_up(void) {
  heif_init(NULL);
}

WEFT_API const still_module weft_still_module = {
    .open = open_heif, .read = read_heif, .close = close_heif, .write = write_heif};
