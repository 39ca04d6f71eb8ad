/* Where the Vulkan loader looks for manifests, and what ours say. Results live in the arena. */
#ifndef SB_CLI_COMMON_MANIFESTS_H
#define SB_CLI_COMMON_MANIFESTS_H

#include "os/files.h"

#define SB_LOCATED_LAYER "VK_LAYER_NSDI_shaderbreak"
#define SB_32_BIT_SUFFIX "_32" /* of the names of the layer for 32-bit programs, and its files */
#define SB_MANIFEST_GLOB "VkLayer_shaderbreak*.json"
#define SB_DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

enum sb_manifest_kind {
    SB_IMPLICIT_MANIFEST,
    SB_EXPLICIT_MANIFEST,
    SB_DRIVER_MANIFEST
};

/* The manifests that a loader of that version finds, in its order, each file once. No drivers are
 * listed on Windows, unless a variable names them all. */
struct sb_paths sb_find_manifests(struct sb_arena *arena, enum sb_manifest_kind kind,
                                  uint32_t loader_version);
/* Those that it finds with none of its own variables set. */
struct sb_paths sb_find_standing_manifests(struct sb_arena *arena, enum sb_manifest_kind kind);
/* On Windows the loader mixes the program's code page with UTF-8. */
#define SB_LOADER_MAY_MISS                                                                         \
    "most programs will not find a manifest whose path has letters outside ASCII"
bool sb_loader_may_miss(const char *path);
/* Spelled so that it is not missed, if that can be done. */
const char *sb_path_for_loader(struct sb_arena *arena, const char *path);
/* The XDG one, or NULL. */
const char *sb_user_data_folder(struct sb_arena *arena);

struct sb_layer_manifest {
    bool is_json, is_ours; /* the rest is zero for another layer's */
    bool is_32_bit;        /* by its name */
    bool can_be_off, is_relative;
    const char *bits; /* or NULL */
    const char
        *library; /* NULL, a bare name, or a path, which is the real one if the file exists */
};
struct sb_layer_manifest sb_read_layer_manifest(struct sb_arena *arena, const char *path);

#endif
