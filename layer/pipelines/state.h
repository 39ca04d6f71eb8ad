/* The device's part for making pipelines and shader objects. */
#ifndef SB_LAYER_PIPELINES_STATE_H
#define SB_LAYER_PIPELINES_STATE_H

#include "layer/device/device.h"

struct sb_creation_state {
    bool can_order_depth_access;
    uint8_t shader_binary_uuid[VK_UUID_SIZE]; /* the driver's own */
    struct sb_map shader_binaries; /* struct sb_shader_binary, unless the driver's will do */
    struct sb_map deferrals;       /* private to deferral.c */
    /* Private to pipeline_binaries.c. */
    struct sb_map binary_sources, binaries_with_sites;
    atomic_bool has_given_global_key;
};

#endif
