/* What ties a stripped module to its debug module, and where a symbol folder keeps the debug
 * module. */
#ifndef SB_SPIRV_DEBUGINFO_BUILD_ID_H
#define SB_SPIRV_DEBUGINFO_BUILD_ID_H

#include "spirv/ir/module.h"

/* Format 1 of a symbol folder has each debug module at v1/<identifier>.spv. Another layout takes
 * another subfolder, and this one stays readable. */
#define SB_SYMBOLS_SUBFOLDER "v1"
/* Starts the OpString that holds the identifier in a module without non-semantic instructions. */
#define SB_IDENTIFIER_PREFIX "shaderbreak.build="
/* Keeps an application's constant with our default SpecId from passing for an unnamed one. */
#define SB_OTHER_CONSTANT_NAME "_"

/* The strings point into the module, and are NULL where it has none. */
struct sb_build_id {
    const char *identifier, *storage_path;
    uint32_t flags; /* of DebugBuildIdentifier */
    bool in_string; /* the identifier is a marked OpString */
};

struct sb_build_id sb_build_id_of(const struct sb_module *module);
/* True for 32 to 128 lower-case hexadecimal digits, which are safe as a file's name. */
bool sb_is_plain_identifier(const char *identifier);

/* 128 bits in hexadecimal. */
struct sb_digest {
    char text[33];
};
struct sb_digest sb_digest_of(const void *bytes, size_t size);
/* The identifier that `strip` gives a module which has none. Part of format 1. */
struct sb_digest sb_content_identifier(const struct sb_module *module);

/* How much a module tells of its source. */
enum sb_detail {
    SB_DETAIL_NONE,
    SB_DETAIL_NAMES,
    SB_DETAIL_LINES,
    SB_DETAIL_DEBUG_INFO,
};
enum sb_detail sb_detail_of(const struct sb_module *module);

#endif
