#include "plan/pass_kinds.h"

const pass_policy PASS_POLICIES[PASS_KIND_COUNT] = {
    [PASS_COMPUTE] = {CHANNEL_RENDER, .can_hide = true, .can_be_tiled = true},
    [PASS_RENDER] = {CHANNEL_RENDER, .rasterizes = true},

    [PASS_COPY] = {.channel = CHANNEL_RENDER},
    [PASS_SCALE] = {.channel = CHANNEL_RENDER},
    [PASS_RESOLVE] = {.channel = CHANNEL_RENDER},
    [PASS_MIPS] = {CHANNEL_RENDER, .general_layout = true},

    [PASS_HOST_UPLOAD] = {CHANNEL_BLIT, .devices = ON_HOST_DEVICE},
    [PASS_HOST_DOWNLOAD] = {CHANNEL_DOWNLOAD, .devices = ON_INPUT_HOLDER},

    [PASS_CLEAR] = {.channel = CHANNEL_RENDER},
    [PASS_CARRY] = {.channel = CHANNEL_RENDER},

    [PASS_DECODE] = {CHANNEL_BLIT, .devices = ON_EACH_READER},
    [PASS_ENCODE] = {CHANNEL_DOWNLOAD, .devices = ON_INPUT_HOLDER},
    [PASS_LOAD_RANGE] = {CHANNEL_BLIT, .devices = ON_EACH_READER},
    [PASS_LANDING] = {CHANNEL_BLIT, .devices = ON_HOST_DEVICE},
    [PASS_WANTED_PAGES] = {CHANNEL_DOWNLOAD, .devices = ON_HOST_DEVICE},
    [PASS_PAGE_UPLOAD] = {CHANNEL_BLIT, ON_HOST_DEVICE, .caches = true, .writes_locally = true},

    [PASS_SEND] = {.channel = CHANNEL_DOWNLOAD},
    [PASS_SEND_TILES] = {.channel = CHANNEL_DOWNLOAD},
    [PASS_RECEIVE] = {.channel = CHANNEL_BLIT},
    [PASS_TILED] = {CHANNEL_RENDER, .can_hide = true, .tiled = true},
    [PASS_DEAL] = {CHANNEL_RENDER, .can_hide = true},
    [PASS_KEEP_HISTORY] = {CHANNEL_RENDER, .can_hide = true},
};
