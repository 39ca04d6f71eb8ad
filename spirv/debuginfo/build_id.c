#include "spirv/debuginfo/build_id.h"

#include "spirv/debuginfo/debug_info.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

struct sb_build_id sb_build_id_of(const struct sb_module *module)
{
    struct sb_build_id build = {0};
    const char *marked = NULL;
    SB_EACH (inst, module->insts) {
        uint32_t op = sb_debug_op(module, inst);
        const char *text = sb_string(module, inst->id);
        if (op == SB_DEBUG(BuildIdentifier) && !build.identifier) {
            build.identifier = sb_debug_string(module, inst, 0);
            build.flags = sb_debug_number(module, inst, 1);
        } else if (op == SB_DEBUG(StoragePath) && !build.storage_path) {
            build.storage_path = sb_debug_string(module, inst, 0);
        } else if (text && strncmp(text, SB_IDENTIFIER_PREFIX, strlen(SB_IDENTIFIER_PREFIX)) == 0) {
            marked = text + strlen(SB_IDENTIFIER_PREFIX);
        }
    }
    if (!build.identifier && sb_is_plain_identifier(marked))
        return (struct sb_build_id){marked, build.storage_path, .in_string = true};
    return build;
}

bool sb_is_plain_identifier(const char *identifier)
{
    size_t digits = identifier ? strspn(identifier, "0123456789abcdef") : 0;
    return digits >= 32 && digits <= 128 && !identifier[digits];
}

struct sb_digest sb_digest_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    struct sb_digest digest;
    (void)snprintf(digest.text, sizeof digest.text, "%016" PRIx64 "%016" PRIx64, hash.high64,
                   hash.low64);
    return digest;
}

struct sb_digest sb_content_identifier(const struct sb_module *module)
{
    return sb_digest_of(module->words, module->word_count * sizeof *module->words);
}

static bool survives_stripping(const char *name)
{
    return strcmp(name, SB_CONSTANT_NAME) == 0 || strcmp(name, SB_OTHER_CONSTANT_NAME) == 0;
}

static enum sb_detail detail_of(const struct sb_module *module, const struct sb_inst *inst)
{
    uint32_t op = sb_debug_op(module, inst);
    if (op == SB_DEBUG(Line) || op == SB_DEBUG(Scope))
        return SB_DETAIL_DEBUG_INFO;
    if (inst->op == SpvOpLine)
        return SB_DETAIL_LINES;
    const char *file = op == SB_DEBUG(Source) ? sb_debug_string(module, inst, 0) : NULL;
    bool names = (file && *file) || inst->op == SpvOpSource || inst->op == SpvOpMemberName ||
                 (inst->op == SpvOpName && !survives_stripping(sb_literal_string(inst, 2)));
    return names ? SB_DETAIL_NAMES : SB_DETAIL_NONE;
}

enum sb_detail sb_detail_of(const struct sb_module *module)
{
    enum sb_detail most = SB_DETAIL_NONE;
    SB_EACH (inst, module->insts) {
        enum sb_detail detail = detail_of(module, inst);
        most = detail > most ? detail : most;
    }
    return most;
}
