/* What each kind of pass is. */
#include "graph/declare.h"

/* For the kinds that are never declared, and so never checked, and whose views say all about them. */
static const pass_operations ADDED_COPY = {.hash_work = pass_hash_views};
static const pass_operations NOTHING = {0};

const pass_traits PASS_TRAITS[PASS_KIND_COUNT] = {
    [PASS_COMPUTE] = {"compute", &COMPUTE_OPERATIONS, .pipeline = PIPELINE_COMPUTE,
                      .spare_stage = STAGE_COMPUTE},
    [PASS_RENDER] = {"render", &RENDER_OPERATIONS, .pipeline = PIPELINE_GRAPHICS,
                     .spare_stage = STAGE_FRAGMENT},

    [PASS_COPY] = {"blit", .operations = &BLIT_OPERATIONS},
    [PASS_SCALE] = {"blit", .operations = &BLIT_OPERATIONS},
    [PASS_RESOLVE] = {"blit", .operations = &BLIT_OPERATIONS},
    [PASS_MIPS] = {"blit", .operations = &MIPS_OPERATIONS},

    [PASS_HOST_UPLOAD] = {"upload", &HOST_UPLOAD_OPERATIONS, .direction = DIRECTION_UP},
    [PASS_HOST_DOWNLOAD] = {"download", &HOST_DOWNLOAD_OPERATIONS, .direction = DIRECTION_DOWN,
                            .skippable = true},

    [PASS_CLEAR] = {"clear", .operations = &ADDED_COPY},
    [PASS_CARRY] = {"carry", .operations = &ADDED_COPY},

    [PASS_DECODE] = {"upload", &DECODE_OPERATIONS, .direction = DIRECTION_UP, .patched = true,
                     .reads_file = true},
    [PASS_ENCODE] = {"download", &ENCODE_OPERATIONS, .direction = DIRECTION_DOWN},
    [PASS_LOAD_RANGE] = {"load", &LOAD_RANGE_OPERATIONS, .direction = DIRECTION_UP, .patched = true,
                         .reads_file = true},
    [PASS_LANDING] = {"load", &LANDING_OPERATIONS, .direction = DIRECTION_UP, .patched = true,
                      .sparse = true},
    [PASS_WANTED_PAGES] = {"download", &WANTED_PAGES_OPERATIONS, .direction = DIRECTION_DOWN, .sparse = true},
    [PASS_PAGE_UPLOAD] = {"load", &PAGE_UPLOAD_OPERATIONS, .direction = DIRECTION_UP, .patched = true,
                          .reads_file = true, .sparse = true},

    [PASS_SEND] = {"send", &ADDED_COPY, .direction = DIRECTION_DOWN, .crosses = true},
    [PASS_SEND_TILES] = {"send", &ADDED_COPY, .direction = DIRECTION_DOWN, .patched = true, .crosses = true},
    [PASS_RECEIVE] = {"receive", &ADDED_COPY, .direction = DIRECTION_UP, .crosses = true},
    [PASS_TILED] = {"compute", &COMPUTE_OPERATIONS, .pipeline = PIPELINE_COMPUTE,
                    .spare_stage = STAGE_COMPUTE},
    [PASS_DEAL] = {"tiles", &NOTHING, .patched = true, .idle = true},
    [PASS_KEEP_HISTORY] = {"keep", &NOTHING, .idle = true},
};
