#include "spirv/passes/strip.h"
#include "spirv/check/check.h"
#include "spirv/ir/operands.h"
#include "spirv/passes/passes.h"

#include <string.h>

#define SPIRV_1_6 0x10600

static bool only_describes(const struct sb_inst *inst)
{
    switch (inst->op) {
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
        return true;
    default:
        return false;
    }
}

static void mark_uses(const struct sb_module *module, const struct sb_inst *inst, uint8_t *roles,
                      bool *used)
{
    sb_word_roles(module, inst, roles);
    for (size_t word = 1; word < inst->length; word++) {
        uint32_t id = inst->words[word];
        /* A literal that happens to be the id of the source text must not ship that text. */
        bool may_use = roles[word] == SB_ROLE_UNKNOWN && !sb_string(module, id);
        if (id < module->id_count && (roles[word] == SB_ROLE_ID || may_use))
            used[id] = true;
    }
}

static void remove_unused_declarations(struct sb_builder *b)
{
    const struct sb_module *module = b->module;
    bool *used = sb_alloc(b->arena, module->id_count, sizeof *used);
    uint8_t *roles = sb_alloc(b->arena, SB_MAX_INSTRUCTION_WORDS, sizeof *roles);
    SB_EACH (inst, module->insts)
        if (!sb_is_plain_declaration(inst) && !sb_is_removed(b, inst))
            mark_uses(module, inst, roles, used);
    /* A declaration comes before those that use it, so one sweep backwards finds all. */
    for (size_t i = module->insts.count; i--;) {
        const struct sb_inst *inst = &module->insts.items[i];
        if (!sb_is_plain_declaration(inst))
            continue;
        if (used[inst->id])
            mark_uses(module, inst, roles, used);
        else
            sb_remove(b, inst);
    }
}

void sb_pass_strip(struct sb_builder *b)
{
    sb_remove_debug_info(b);
    SB_EACH (import, b->module->imports)
        if (SB_DEBUG_INFO_SETS & 1U << import->set && !sb_is_removed(b, import->inst))
            sb_arena_fail(b->arena, "its code uses the result of a debug instruction");
    SB_EACH (inst, b->module->insts)
        if (only_describes(inst))
            sb_remove(b, inst);
    remove_unused_declarations(b);
    sb_tidy_extensions(b);
}

struct sb_module sb_bare_module(struct sb_arena *arena, const struct sb_module *module)
{
    struct sb_builder b;
    sb_builder_init(&b, arena, module);
    sb_pass_strip(&b);
    return sb_reparse(arena, sb_builder_write(&b));
}

/* Declares an instruction that is an id and a string, and returns the id. */
static uint32_t declare_text(struct sb_builder *b, enum sb_section section, SpvOp op, uint32_t id,
                             const char *text)
{
    size_t count = strlen(text) / 4 + 2;
    uint32_t *operands = sb_alloc(b->arena, count, sizeof *operands);
    operands[0] = id;
    memcpy(operands + 1, text, strlen(text) + 1);
    sb_declare(b, section, op, operands, count);
    return id;
}

static uint32_t declare_string(struct sb_builder *b, const char *text)
{
    return declare_text(b, SB_SECTION_DEBUG, SpvOpString, sb_new_id(b), text);
}

static bool has_workgroup_size_constant(const struct sb_module *module)
{
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations)
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationBuiltIn &&
            sb_word(inst, 3) == SpvBuiltInWorkgroupSize)
            return true;
    return false;
}

/* SwiftShader crashes on a DebugBuildIdentifier if, after optimizing, nothing else needs the type
 * of its flags. A workgroup size always does, and so does a compilation unit, which may be empty.
 */
static void anchor_uint_type(struct sb_builder *b, uint32_t set)
{
    if (has_workgroup_size_constant(b->module))
        return;
    uint32_t void_type = sb_void_type(b);
    uint32_t no_name = declare_string(b, "");
    uint32_t version = sb_uint(b, 1);
    uint32_t dwarf_version = sb_uint(b, 4);
    uint32_t language = sb_uint(b, SpvSourceLanguageUnknown);
    uint32_t source = SB_VALUE(b, SpvOpExtInst, void_type, set, SB_DEBUG(Source), no_name);
    SB_VALUE(b, SpvOpExtInst, void_type, set, SB_DEBUG(CompilationUnit), version, dwarf_version,
             source, language);
}

void sb_pass_add_build_id(struct sb_builder *b, struct sb_build_id build)
{
    if (build.identifier && build.in_string) {
        declare_string(b, sb_format(b->arena, SB_IDENTIFIER_PREFIX "%s", build.identifier));
        return;
    }
    if (!build.identifier && !build.storage_path)
        return;
    if (b->module->version < SPIRV_1_6)
        sb_require_extension(b, SB_NON_SEMANTIC_EXTENSION);
    /* The oldest version, since some drivers know no other. */
    uint32_t set = declare_text(b, SB_SECTION_IMPORTS, SpvOpExtInstImport, sb_new_id(b),
                                "NonSemantic.Shader.DebugInfo.100");
    uint32_t void_type = sb_void_type(b);
    sb_append_to(b, SB_SECTION_GLOBALS);
    if (build.identifier) {
        uint32_t identifier = declare_string(b, build.identifier);
        uint32_t flags = sb_uint(b, build.flags);
        SB_VALUE(b, SpvOpExtInst, void_type, set, SB_DEBUG(BuildIdentifier), identifier, flags);
        anchor_uint_type(b, set);
    }
    if (build.storage_path) {
        uint32_t path = declare_string(b, build.storage_path);
        SB_VALUE(b, SpvOpExtInst, void_type, set, SB_DEBUG(StoragePath), path);
    }
}

static void name_mistakable_constants(struct sb_builder *b, const struct sb_shader *shader)
{
    const struct sb_constant_rule rule = {.spec_id = SB_DEFAULT_CONSTANT_ID};
    SB_EACH (constant, shader->spec_constants) {
        struct sb_spec_constant unnamed = {constant->inst, constant->decoration, NULL};
        bool is_ours = sb_is_debug_constant(shader, constant, rule);
        if (is_ours != sb_is_debug_constant(shader, &unnamed, rule))
            declare_text(b, SB_SECTION_DEBUG, SpvOpName, constant->inst->id,
                         is_ours ? SB_CONSTANT_NAME : SB_OTHER_CONSTANT_NAME);
    }
}

struct sb_words sb_strip(struct sb_arena *arena, const struct sb_shader *shader,
                         struct sb_build_id build)
{
    struct sb_module bare = sb_bare_module(arena, &shader->module);
    struct sb_builder b;
    sb_builder_init(&b, arena, &bare);
    /* DebugBuildIdentifier needs a device extension, which the application may not enable. */
    build.in_string =
        !sb_imports_any(&shader->module, ~(1U << SB_SET_SEMANTIC | 1U << SB_SET_OPENCL_DEBUG_INFO |
                                           1U << SB_SET_OLD_DEBUG_INFO));
    sb_pass_add_build_id(&b, build);
    name_mistakable_constants(&b, shader);
    return sb_builder_write(&b);
}
