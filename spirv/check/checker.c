/* The checker's walk, and what it says of imports and extensions. */
#include "spirv/check/checker.h"

#include <spirv/unified1/NonSemanticDebugBreak.h>
#include <string.h>

#define NON_SEMANTIC_IS_CORE 0x10600

static void check_version(struct sb_checker *c, const struct sb_import *import)
{
    uint32_t word = sb_offset(c->module, import->inst);
    if (import->set == SB_SET_BAD_DEBUG_INFO) {
        sb_shield_import(c, import);
        sb_add_finding(c->lasting, c->findings, SB_RULE_VERSION_INVALID, word,
                       "the import \"%.80s\" must end in a version of 100 or more, such as "
                       "\".100\"; its debug info is not read",
                       import->name);
    } else if (import->version > SB_NEWEST_DEBUG_INFO) {
        sb_add_finding(c->lasting, c->findings, SB_RULE_VERSION_NEWER, word,
                       "the import \"%s\" is newer than version %d, the last that shaderbreak "
                       "knows; what it adds is skipped",
                       import->name, SB_NEWEST_DEBUG_INFO);
    } else if (strcmp(import->name, "NonSemantic.Shader.DebugInfo") == 0) {
        sb_add_finding(c->lasting, c->findings, SB_RULE_VERSION_MISSING, word,
                       "the import \"%s\" has no version, so no tool reads it as debug info; "
                       "add one, such as \".100\"",
                       import->name);
    }
}

static void check_imports(struct sb_checker *c)
{
    const struct sb_module *module = c->module;
    bool lacks_extension = module->version < NON_SEMANTIC_IS_CORE &&
                           !sb_has_extension(module, SB_NON_SEMANTIC_EXTENSION);
    SB_EACH (import, module->imports) {
        check_version(c, import);
        if (!lacks_extension || !import->is_non_semantic)
            continue;
        sb_shield_import(c, import);
        sb_add_finding(c->lasting, c->findings, SB_RULE_EXTENSION_MISSING,
                       sb_offset(module, import->inst),
                       "before SPIR-V 1.6 the import \"%.80s\" needs OpExtension \"%s\"",
                       import->name, SB_NON_SEMANTIC_EXTENSION);
    }
}

static void check_extensions(struct sb_checker *c)
{
    struct sb_insts extensions = sb_section(c->module, SB_SECTION_EXTENSIONS);
    SB_EACH (inst, extensions)
        if (inst->op == SpvOpExtension &&
            strcmp(sb_literal_string(inst, 1), "NonSemantic.DebugBreak") == 0)
            sb_add_finding(c->lasting, c->findings, SB_RULE_EXTENSION_BOGUS,
                           sb_offset(c->module, inst),
                           "OpExtension \"NonSemantic.DebugBreak\" names an instruction set, not "
                           "an extension; the import alone is enough");
}

static void check_result_type(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    const struct sb_inst *type = sb_definition(c->module, inst->words[1]);
    if (type && type->op != SpvOpTypeVoid)
        sb_fault(c, SB_RULE_RESULT_TYPE, "Result Type is %s; it must be OpTypeVoid",
                 sb_describe(c->module, type).text);
    else if (type && type > inst)
        sb_fault(c, SB_RULE_PLACEMENT, "it stands before its Result Type; move it after the types");
    else if (!type)
        sb_fault(c, SB_RULE_RESULT_TYPE, "Result Type is %%%u; it must be OpTypeVoid",
                 inst->words[1]);
}

/* Whatever a non-semantic instruction means, its operands are ids. */
static void check_plain_ids(struct sb_checker *c)
{
    for (uint32_t word = SB_FIRST_DEBUG_OPERAND; word < c->subject.inst->length; word++)
        sb_check_reference(c, NULL, word);
}

static void check_break(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    check_result_type(c);
    if (inst->words[4] != NonSemanticDebugBreakDebugBreak) {
        sb_fault(c, SB_RULE_INSTRUCTION_UNKNOWN,
                 "NonSemantic.DebugBreak has no instruction %u; DebugBreak is number 1",
                 inst->words[4]);
        return;
    }
    uint32_t misplaced_before = c->findings->seen[SB_RULE_PLACEMENT];
    sb_check_placement(c);
    if (c->cursor.block && c->findings->seen[SB_RULE_PLACEMENT] > misplaced_before)
        c->findings->misplaced_breaks = true;
    if (inst->length > SB_FIRST_DEBUG_OPERAND)
        sb_fault(c, SB_RULE_OPERAND_COUNT, "it takes no operands and has %d",
                 inst->length - SB_FIRST_DEBUG_OPERAND);
}

static void check_unknown_instruction(struct sb_checker *c)
{
    const struct sb_import *import = c->subject.import;
    sb_shield(c);
    if (import->version > SB_NEWEST_DEBUG_INFO) {
        check_plain_ids(c);
        return;
    }
    c->subject.faulty = true;
    if (import->set == SB_SET_SHADER_DEBUG_INFO)
        sb_fault(c, SB_RULE_INSTRUCTION_UNKNOWN,
                 "%s has no instruction %u, nor has any version up to %d; an instruction of a "
                 "later version needs that version's import",
                 import->name, c->subject.inst->words[4], SB_NEWEST_DEBUG_INFO);
    else
        sb_fault(c, SB_RULE_INSTRUCTION_UNKNOWN, "%s has no instruction %u", import->name,
                 c->subject.inst->words[4]);
}

static void check_debug_instruction(struct sb_checker *c)
{
    const struct sb_subject *subject = &c->subject;
    check_result_type(c);
    if (!subject->spec) {
        check_unknown_instruction(c);
        return;
    }
    if (subject->spec->since > subject->import->version)
        sb_fault(c, SB_RULE_VERSION_MISMATCH,
                 "it came with version %u and the import is version %u; import "
                 "\"NonSemantic.Shader.DebugInfo.%u\"",
                 subject->spec->since, subject->import->version, subject->spec->since);
    sb_check_placement(c);
    sb_check_operands(c);
    if (subject->faulty)
        return;
    sb_check_meaning(c);
    sb_check_position(c);
}

static void check_instruction(struct sb_checker *c)
{
    const struct sb_import *import = c->subject.import;
    enum sb_set set = import ? import->set : SB_SET_SEMANTIC;
    if (set == SB_SET_BAD_DEBUG_INFO)
        return;
    if (set == SB_SET_SEMANTIC) {
        const struct sb_inst *used =
            c->module->has_semantic_use
                ? sb_semantic_use(c->module, c->subject.inst, SB_NOT_SEMANTIC_SETS)
                : NULL;
        if (used)
            sb_fault(c, SB_RULE_SEMANTIC_USE,
                     "it uses %s, but only non-semantic instructions may use such a result",
                     sb_describe(c->module, used).text);
    } else if (set == SB_SET_BREAK) {
        check_break(c);
    } else if (set == SB_SET_NON_SEMANTIC) {
        check_plain_ids(c);
        if (sb_is_printf(c->module, c->subject.inst))
            sb_check_printf(c);
    } else {
        check_debug_instruction(c);
    }
    if (c->subject.inst->op == SpvOpExtInstWithForwardRefsKHR)
        sb_check_forward_opcode(c);
}

static void mark_entry_points(struct sb_checker *c)
{
    const struct sb_module *module = c->module;
    SB_EACH (entry, module->entry_points) {
        if (entry->function < module->id_count)
            c->ids[entry->function].is_entry_point = true;
        for (uint32_t word = entry->first_interface_word; word < entry->inst->length; word++) {
            uint32_t id = entry->inst->words[word];
            if (sb_is_variable(sb_definition(module, id)) &&
                c->ids[id].interfaces == (size_t)(entry - module->entry_points.items))
                c->ids[id].interfaces++;
        }
    }
}

static void check_instructions(void *context)
{
    struct sb_checker *c = context;
    const struct sb_module *module = c->module;

    bool has_debug_info = sb_imports_any(module, SB_DEBUG_INFO_SETS);
    c->functions = sb_section(module, SB_SECTION_FUNCTIONS).items;
    c->has_relaxed_extension = sb_has_extension(module, SB_RELAXED_EXTENSION);
    if (has_debug_info) {
        c->ids = sb_alloc_by_id(c->arena, module, sizeof *c->ids);
        mark_entry_points(c);
        sb_measure_texts(c);
    }
    SB_EACH (inst, module->insts) {
        sb_track_placement(c, inst);
        if (sb_import_of(module, inst) || module->has_semantic_use) {
            sb_set_subject(c, inst);
            check_instruction(c);
        }
    }
    if (has_debug_info) {
        c->cursor = (struct sb_cursor){0};
        sb_check_entry_points(c);
        sb_check_cycles(c);
    }
}

void sb_check(struct sb_arena *arena, const struct sb_module *module, struct sb_findings *findings)
{
    struct sb_arena working = {.serves = arena};
    struct sb_checker c = {
        .arena = &working, .lasting = arena, .module = module, .findings = findings};
    check_extensions(&c);
    check_imports(&c);
    if (module->has_forward_refs || sb_imports_any(module, SB_NOT_SEMANTIC_SETS)) {
        bool finished = sb_arena_run(arena, check_instructions, &c);
        sb_arena_free(&working);
        if (!finished)
            sb_arena_fail(arena, arena->failure);
    }
    sb_mention_omitted_findings(arena, findings);
}

bool sb_debug_info_needs_relaxed(const struct sb_module *module)
{
    return sb_imports_any(module, SB_DEBUG_INFO_SETS) &&
           (module->has_forward_refs || sb_has_extension(module, SB_RELAXED_EXTENSION));
}
