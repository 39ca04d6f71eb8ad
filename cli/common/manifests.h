/* Where the Vulkan loader looks for manifests on Linux. */
#ifndef SB_CLI_COMMON_MANIFESTS_H
#define SB_CLI_COMMON_MANIFESTS_H

#include "os/files.h"

#define SB_DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

enum sb_manifest_kind {
    SB_IMPLICIT_MANIFEST,
    SB_EXPLICIT_MANIFEST,
    SB_DRIVER_MANIFEST
};

/* The manifests that a loader of that version finds, in its order, each file once. They live in the
 * arena. */
struct sb_paths sb_find_manifests(struct sb_arena *arena, enum sb_manifest_kind kind,
                                  uint32_t loader_version);

#endif
