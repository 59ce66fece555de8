#include "gpu/pass_kinds.h"

const pass_recording PASS_RECORDINGS[PASS_KIND_COUNT] = {
    [PASS_COMPUTE] = {.record = record_dispatch},
    [PASS_RENDER] = {.record = record_render},

    [PASS_COPY] = {.record = record_copy_pass},
    [PASS_SCALE] = {.record = record_scale_pass},
    [PASS_RESOLVE] = {.record = record_resolve_pass},
    [PASS_MIPS] = {.record = record_mips_pass},

    [PASS_HOST_UPLOAD] = {.record = record_upload},
    [PASS_HOST_DOWNLOAD] = {.record = record_download},

    [PASS_CLEAR] = {.record = record_clear_pass},
    [PASS_CARRY] = {.record = record_copy_pass},

    [PASS_DECODE] = {.record = record_patched_upload, .record_late = record_late_once},
    [PASS_ENCODE] = {.record = record_download},
    [PASS_LOAD_RANGE] = {.record = record_patched_upload, .record_late = record_late_once},
    [PASS_LANDING] = {.record = record_patched_upload, .record_late = record_late_once},
    [PASS_WANTED_PAGES] = {.record = record_download},
    [PASS_PAGE_UPLOAD] = {.record = record_page_upload, .record_late = record_late_once},

    [PASS_SEND] = {.record = record_download},
    [PASS_SEND_TILES] = {.record = record_send_tiles, .record_late = record_late_once},
    [PASS_RECEIVE] = {.record = record_upload},
    [PASS_TILED] = {.delegated = true},
    [PASS_DEAL] = {.record = record_deal, .record_late = record_late_deal},
    [PASS_KEEP_HISTORY] = {.record = NULL},
};
