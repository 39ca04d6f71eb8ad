/* SPIR-V that the application has handed over and that the layer may change. */
#ifndef SB_LAYER_SHADERS_CODE_H
#define SB_LAYER_SHADERS_CODE_H

#include "layer/device/device.h"
#include "spirv/passes/rewrite.h"

#define SB_DRIVER_REFUSED "the driver refused the rewritten shader"

struct sb_device_shaders {
    struct sb_map modules;     /* struct sb_code, for the modules that the layer may change */
    struct sb_map identifiers; /* private to identifiers.c */
    atomic_bool has_seen_any;
};

/* Shared by a shader module and the pipelines that were made from it. */
struct sb_code {
    atomic_uint references;
    struct sb_shader *shader;
    bool needs_symbols; /* it has breaks and no source lines, and the setting `symbols` is empty */
    atomic_bool has_fired; /* under locals=lazy, so that its sites now record everything */
};

/* Parses the code and reports its findings. The shader is the code's debug module, where the symbol
 * folders have one. NULL if the layer has nothing to change in it. */
struct sb_code *sb_read_code(struct sb_device *device, const void *words, size_t bytes);
struct sb_code *sb_retain_code(struct sb_code *code);
/* Takes NULL. */
void sb_release_code(struct sb_code *code);

/* The code as the settings want it but without instrumentation, which is what a shader module
 * holds. Empty if that is the original, or if it cannot be made; the arena owns the words. */
struct sb_words sb_plain_words(struct sb_arena *arena, struct sb_device *device,
                               const struct sb_code *code);

#endif
