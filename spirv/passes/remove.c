/* Passes that take non-semantic instructions out. */
#include "spirv/check/check.h"
#include "spirv/passes/passes.h"

#include <string.h>

static bool names_removed(const struct sb_builder *b, uint32_t id)
{
    const struct sb_inst *named = sb_definition(b->module, id);
    return named && sb_is_removed(b, named);
}

static bool uses_removed(const struct sb_builder *b, const struct sb_inst *inst)
{
    for (size_t word = SB_FIRST_DEBUG_OPERAND; word < inst->length; word++)
        if (names_removed(b, inst->words[word]))
            return true;
    return names_removed(b, inst->words[1]);
}

/* Whether or not its opcode allows that. */
static bool looks_ahead(const struct sb_module *module, const struct sb_inst *inst)
{
    for (size_t word = 1; word < inst->length; word++) {
        bool is_use = word == 1 || word >= SB_FIRST_DEBUG_OPERAND;
        const struct sb_inst *named = is_use ? sb_definition(module, inst->words[word]) : NULL;
        if (named && named > inst)
            return true;
    }
    return false;
}

static bool stays_in(const struct sb_builder *b, const struct sb_inst *inst, enum sb_set set)
{
    const struct sb_import *import = sb_import_of(b->module, inst);
    return import && import->set == set && !sb_is_removed(b, inst);
}

/* Takes out the instructions of other sets that name a removed result. True if one of those that
 * stay does so all the same, by a forward reference. */
static bool remove_dependents(struct sb_builder *b, bool with_forward_refs)
{
    const struct sb_module *module = b->module;
    SB_EACH (inst, module->insts)
        if (stays_in(b, inst, SB_SET_NON_SEMANTIC) &&
            (uses_removed(b, inst) || (with_forward_refs && looks_ahead(module, inst))))
            sb_remove(b, inst);
    SB_EACH (inst, module->insts)
        if (stays_in(b, inst, SB_SET_NON_SEMANTIC) && uses_removed(b, inst))
            return true;
    return false;
}

/* A break needs no operands, so it can stay without them. */
static void detach_breaks(struct sb_builder *b)
{
    SB_EACH (inst, b->module->insts) {
        if (!stays_in(b, inst, SB_SET_BREAK) || !uses_removed(b, inst))
            continue;
        uint32_t type = sb_void_type(b);
        sb_replace(b, inst);
        SB_EMIT(b, SpvOpExtInst, type, inst->id, inst->words[3], inst->words[4]);
    }
}

static void mend_references(struct sb_builder *b)
{
    /* Following forward references one by one could take a sweep for each, so all go at once. */
    if (remove_dependents(b, false))
        remove_dependents(b, true);
    detach_breaks(b);
}

static bool is_needed_to_run(const struct sb_module *module, unsigned sets)
{
    if (!module->has_semantic_use)
        return false;
    SB_EACH (inst, module->insts)
        if (sb_semantic_use(module, inst, sets))
            return true;
    return false;
}

static void remove_sets(struct sb_builder *b, unsigned sets)
{
    const struct sb_module *module = b->module;
    /* A module whose code uses such a result is invalid, but an undefined id would be worse. */
    if (!sb_imports_any(module, sets) || is_needed_to_run(module, sets | 1U << SB_SET_NON_SEMANTIC))
        return;
    SB_EACH (import, module->imports)
        if (sets & 1U << import->set)
            sb_remove(b, import->inst);
    SB_EACH (inst, module->insts) {
        const struct sb_import *import = sb_import_of(module, inst);
        if (import && sets & 1U << import->set)
            sb_remove(b, inst);
    }
    mend_references(b);
}

void sb_remove_debug_info(struct sb_builder *b)
{
    remove_sets(b, SB_DEBUG_INFO_SETS);
}

void sb_remove_breaks(struct sb_builder *b)
{
    remove_sets(b, 1U << SB_SET_BREAK);
}

void sb_remove_stray_resets(struct sb_builder *b)
{
    const struct sb_module *module = b->module;
    if (module->has_semantic_use)
        return;
    struct sb_cursor cursor = {0};
    SB_EACH (inst, module->insts) {
        sb_cursor_step(module, &cursor, inst);
        if (cursor.function && !cursor.block && stays_in(b, inst, SB_SET_SHADER_DEBUG_INFO) &&
            (inst->words[4] == SB_DEBUG(NoScope) || inst->words[4] == SB_DEBUG(NoLine)))
            sb_remove(b, inst);
    }
    mend_references(b);
    SB_EACH (inst, module->insts) {
        if (stays_in(b, inst, SB_SET_SHADER_DEBUG_INFO) && uses_removed(b, inst)) {
            sb_remove_debug_info(b);
            return;
        }
    }
}

static bool keeps_forward_refs(const struct sb_builder *b)
{
    if (!b->module->has_forward_refs)
        return false;
    SB_EACH (inst, b->module->insts)
        if (inst->op == SpvOpExtInstWithForwardRefsKHR && !sb_is_removed(b, inst))
            return true;
    return false;
}

void sb_tidy_extensions(struct sb_builder *b)
{
    const struct sb_module *module = b->module;
    bool has_non_semantic = false;
    SB_EACH (import, module->imports)
        has_non_semantic |= !sb_is_removed(b, import->inst) && import->is_non_semantic;
    bool has_forward_refs = keeps_forward_refs(b);

    struct sb_insts extensions = sb_section(module, SB_SECTION_EXTENSIONS);
    SB_EACH (inst, extensions) {
        const char *name = inst->op == SpvOpExtension ? sb_literal_string(inst, 1) : "";
        /* glslang 12 declares the set's name as an extension, which no driver has. */
        if (strcmp(name, "NonSemantic.DebugBreak") == 0 ||
            (!has_non_semantic && strcmp(name, SB_NON_SEMANTIC_EXTENSION) == 0) ||
            (!has_forward_refs && strcmp(name, SB_RELAXED_EXTENSION) == 0))
            sb_remove(b, inst);
    }
}

/* Our specialization constants make some tools run spirv-opt, which turns an OpLine outside a block
 * into invalid code if the module has NonSemantic.Shader.DebugInfo too. glslang 12 writes both. */
void sb_remove_lines_outside_blocks(struct sb_builder *b)
{
    if (!sb_imports_any(b->module, 1U << SB_SET_SHADER_DEBUG_INFO))
        return;
    struct sb_cursor cursor = {0};
    SB_EACH (inst, b->module->insts) {
        sb_cursor_step(b->module, &cursor, inst);
        if (!cursor.block && (inst->op == SpvOpLine || inst->op == SpvOpNoLine))
            sb_remove(b, inst);
    }
}
