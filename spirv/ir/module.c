#include "spirv/ir/module.h"

#include <spirv/unified1/NonSemanticDebugBreak.h>

#include <spirv/unified1/NonSemanticDebugPrintf.h>
#include <string.h>

const char *sb_literal_string(const struct sb_inst *inst, size_t index)
{
    if (index >= inst->length)
        return NULL;
    const char *text = (const char *)&inst->words[index];
    return memchr(text, 0, (inst->length - index) * sizeof(uint32_t)) ? text : NULL;
}

const char *sb_string(const struct sb_module *module, uint32_t id)
{
    /* The parser has seen the terminator. */
    const struct sb_inst *inst = sb_definition_as(module, id, SpvOpString);
    return inst ? (const char *)&inst->words[2] : NULL;
}

const char *sb_name(const struct sb_module *module, uint32_t id)
{
    uint32_t after =
        id < module->id_count && !sb_import_named(module, id) ? module->ids[id].name : 0;
    const char *name = after ? (const char *)&module->insts.items[after - 1].words[2] : "";
    return *name ? name : NULL;
}

const struct sb_entry_point *sb_find_entry_point(const struct sb_module *module,
                                                 SpvExecutionModel model, const char *name)
{
    SB_EACH (entry, module->entry_points)
        if (entry->model == model && strcmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

struct sb_insts sb_section(const struct sb_module *module, enum sb_section section)
{
    size_t first = section ? module->section_end[section - 1] : 0;
    return (struct sb_insts){module->insts.items + first, module->section_end[section] - first};
}

bool sb_is_int32_type(const struct sb_module *module, uint32_t type)
{
    const struct sb_inst *inst = sb_definition_as(module, type, SpvOpTypeInt);
    return inst && inst->words[2] == 32;
}

bool sb_constant_u32(const struct sb_module *module, uint32_t id, uint32_t *value)
{
    const struct sb_inst *constant = sb_definition_as(module, id, SpvOpConstant);
    if (!constant || !sb_is_int32_type(module, constant->words[1]))
        return false;
    *value = constant->words[3];
    return true;
}

bool sb_has_capability(const struct sb_module *module, SpvCapability capability)
{
    struct sb_insts capabilities = sb_section(module, SB_SECTION_CAPABILITIES);
    SB_EACH (inst, capabilities)
        if (inst->op == SpvOpCapability && inst->words[1] == (uint32_t)capability)
            return true;
    return false;
}

bool sb_has_extension(const struct sb_module *module, const char *name)
{
    struct sb_insts extensions = sb_section(module, SB_SECTION_EXTENSIONS);
    SB_EACH (inst, extensions)
        if (inst->op == SpvOpExtension && strcmp(sb_literal_string(inst, 1), name) == 0)
            return true;
    return false;
}

bool sb_ends_block(const struct sb_inst *inst)
{
    switch (inst->op) {
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpKill:
    case SpvOpUnreachable:
    case SpvOpTerminateInvocation:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpTerminateRayKHR:
    case SpvOpEmitMeshTasksEXT:
        return true;
    default:
        return false;
    }
}

void *sb_alloc_by_id(struct sb_arena *arena, const struct sb_module *module, size_t size)
{
    void *items = sb_alloc(arena, module->id_count, size);
    /* A fresh page that is read first faults twice. Sparse ids had better leave theirs alone. */
    return module->id_count <= module->word_count ? memset(items, 0, module->id_count * size)
                                                  : items;
}

bool sb_imports_any(const struct sb_module *module, unsigned sets)
{
    SB_EACH (import, module->imports)
        if (sets & 1U << import->set)
            return true;
    return false;
}

const struct sb_inst *sb_semantic_use(const struct sb_module *module, const struct sb_inst *inst,
                                      unsigned sets)
{
    const struct sb_import *own = sb_import_of(module, inst);
    if ((own && own->set != SB_SET_SEMANTIC) || inst->op == SpvOpName ||
        inst->op == SpvOpDecorate || inst->op == SpvOpDecorateString)
        return NULL;
    struct sb_uses uses = sb_uses_of(inst);
    /* Other semantic sets mix literals with their ids. */
    if (own && strcmp(own->name, "GLSL.std.450") == 0)
        uses.shape = "trilI";
    for (uint32_t id; sb_next_use(&uses, &id);) {
        const struct sb_inst *used = sb_definition(module, id);
        const struct sb_import *import = used ? sb_import_of(module, used) : NULL;
        if (used && used->op == SpvOpExtInstImport)
            import = sb_import_named(module, id);
        if (import && sets & 1U << import->set)
            return used;
    }
    return NULL;
}

const struct sb_inst *sb_type_of(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *inst = sb_definition(module, id);
    if (!inst || inst->op == SpvOpFunction || sb_opcode(inst->op)->shape[0] != 't')
        return NULL;
    return sb_definition(module, inst->words[1]);
}

bool sb_is_break(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(module, inst);
    return import && import->set == SB_SET_BREAK &&
           inst->words[4] == NonSemanticDebugBreakDebugBreak;
}

bool sb_is_printf_set(const struct sb_import *import)
{
    return import->set == SB_SET_NON_SEMANTIC &&
           strcmp(import->name, "NonSemantic.DebugPrintf") == 0;
}

bool sb_is_printf(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(module, inst);
    return import && sb_is_printf_set(import) &&
           inst->words[4] == NonSemanticDebugPrintfDebugPrintf;
}

bool sb_discards(const struct sb_inst *inst)
{
    return inst->op == SpvOpKill || inst->op == SpvOpTerminateInvocation ||
           inst->op == SpvOpDemoteToHelperInvocation;
}

bool sb_ends_invocation(const struct sb_inst *inst)
{
    return sb_discards(inst) || inst->op == SpvOpIgnoreIntersectionKHR ||
           inst->op == SpvOpTerminateRayKHR || inst->op == SpvOpIgnoreIntersectionNV ||
           inst->op == SpvOpTerminateRayNV || inst->op == SpvOpEmitMeshTasksEXT;
}

bool sb_may_end_invocation(const struct sb_inst *inst)
{
    return sb_ends_invocation(inst) || inst->op == SpvOpReportIntersectionKHR;
}

size_t sb_case_words(const struct sb_module *module, const struct sb_inst *branch)
{
    const struct sb_inst *type = sb_type_of(module, branch->words[1]);
    return type && type->op == SpvOpTypeInt && type->words[2] > 32 ? 3 : 2;
}
