/* Turns bytes into a module, and refuses what later code could not walk safely. */
#include "spirv/ir/findings.h"
#include "spirv/ir/grammar.h"
#include "spirv/ir/module.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    struct sb_arena *arena;
    struct sb_module *module;
    struct sb_findings *findings;
};

#define REFUSE(p, rule, word, ...)                                                                 \
    (sb_add_finding((p)->arena, (p)->findings, rule, (uint32_t)(word), __VA_ARGS__), false)

static bool contains(const char *bytes, size_t size, const char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i + length <= size; i++)
        if (memcmp(bytes + i, text, length) == 0)
            return true;
    return false;
}

static const char *guess_content(const char *bytes, size_t size)
{
    size = size < 4096 ? size : 4096;
    if (size == 0)
        return "it is empty";
    if (size >= 4 && (memcmp(bytes, "DXBC", 4) == 0 || memcmp(bytes, "BC\xc0\xde", 4) == 0))
        return "it seems to be DXIL or DXBC; compile with -spirv";
    if (contains(bytes, size, "OpCapability") || contains(bytes, size, "; SPIR-V"))
        return "it seems to be SPIR-V assembly text; assemble it with spirv-as";
    if (contains(bytes, size, "#version"))
        return "it seems to be GLSL source; compile it first";
    if (!memchr(bytes, 0, size))
        return "it seems to be text; if it is shader source, compile it first";
    return "it does not start with the magic number 0x07230203";
}

/* `own` is the code again if it may be used where it is, else NULL. */
static bool read_header(struct parser *p, const void *code, uint32_t *own, size_t size)
{
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, code, sizeof magic);
    bool swapped = magic == SB_SWAP_BYTES(SpvMagicNumber);
    if (magic != SpvMagicNumber && !swapped)
        return REFUSE(p, SB_RULE_NOT_SPIRV, 0, "this is not SPIR-V: %s", guess_content(code, size));
    if (size > SB_MAX_MODULE_BYTES)
        return REFUSE(p, SB_RULE_LIMIT, 0, "the module is larger than the limit of %zu MiB",
                      SB_MAX_MODULE_BYTES >> 20);
    if (size % 4 || size < SB_HEADER_WORDS * sizeof(uint32_t))
        return REFUSE(p, SB_RULE_MALFORMED, size / 4,
                      "the module is cut short: %zu bytes are not a header and whole words", size);

    uint32_t *words = own ? own : sb_copy(p->arena, code, size / 4, 4);
    for (size_t i = 0; swapped && i < size / 4; i++)
        words[i] = SB_SWAP_BYTES(words[i]);
    *p->module = (struct sb_module){.words = words,
                                    .word_count = size / 4,
                                    .version = words[1],
                                    .generator = words[2],
                                    .bound = words[3]};
    if (words[1] >> 16 != 1)
        return REFUSE(p, SB_RULE_MALFORMED, 1, "0x%08x is not a SPIR-V 1.x version", words[1]);
    if (words[3] > SB_MAX_ID_BOUND)
        return REFUSE(p, SB_RULE_LIMIT, 3, "the id bound %u is past the limit of %u", words[3],
                      SB_MAX_ID_BOUND);
    return true;
}

static bool count_instructions(struct parser *p, size_t *count)
{
    const struct sb_module *module = p->module;
    for (size_t at = SB_HEADER_WORDS; at < module->word_count; ++*count) {
        uint32_t length = module->words[at] >> SpvWordCountShift;
        if (length == 0)
            return REFUSE(p, SB_RULE_MALFORMED, at, "an instruction has a length of 0 words");
        if (length > module->word_count - at)
            return REFUSE(p, SB_RULE_MALFORMED, at,
                          "the module is cut short: an instruction needs %u words and %zu are left",
                          length, module->word_count - at);
        at += length;
    }
    return true;
}

static bool read_instruction(struct parser *p, size_t at, struct sb_inst *inst)
{
    struct sb_module *module = p->module;
    const uint32_t *words = &module->words[at];
    *inst = (struct sb_inst){.words = words,
                             .op = (uint16_t)(words[0] & SpvOpCodeMask),
                             .length = (uint16_t)(words[0] >> SpvWordCountShift)};
    const struct sb_opcode *opcode = sb_opcode(inst->op);
    if (!opcode) {
        module->has_unknown_opcodes = true;
        return true;
    }
    if (inst->length < opcode->min_length)
        return REFUSE(p, SB_RULE_MALFORMED, at, "%s has %u words and needs at least %u",
                      opcode->name, inst->length, opcode->min_length);

    if (opcode->string_word && opcode->string_word < inst->length &&
        !sb_literal_string(inst, opcode->string_word))
        return REFUSE(p, SB_RULE_MALFORMED, at, "the string in %s has no end", opcode->name);
    if (!opcode->result_word)
        return true;
    inst->id = words[opcode->result_word];
    if (inst->id == 0 || inst->id >= module->bound)
        return REFUSE(p, SB_RULE_MALFORMED, at,
                      "%s defines %%%u, but ids must be above 0 and below the bound, %u",
                      opcode->name, inst->id, module->bound);
    if (inst->id >= module->id_count)
        module->id_count = inst->id + 1;
    return true;
}

static enum sb_section section_of(SpvOp op)
{
    switch (op) {
    case SpvOpCapability:
        return SB_SECTION_CAPABILITIES;
    case SpvOpExtension:
        return SB_SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        return SB_SECTION_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return SB_SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return SB_SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SB_SECTION_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
        return SB_SECTION_DEBUG;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateIdEXT:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return SB_SECTION_ANNOTATIONS;
    case SpvOpFunction:
        return SB_SECTION_FUNCTIONS;
    default:
        return SB_SECTION_GLOBALS;
    }
}

static bool read_instructions(struct parser *p)
{
    struct sb_module *module = p->module;
    size_t count = 0;
    if (!count_instructions(p, &count))
        return false;
    struct sb_inst *insts = sb_alloc(p->arena, count, sizeof *insts);
    module->insts = (struct sb_insts){insts, count};

    size_t section = 0;
    for (size_t i = 0, at = SB_HEADER_WORDS; i < count; at += insts[i++].length) {
        if (!read_instruction(p, at, &insts[i]))
            return false;
        /* An opcode that we do not know stays in the section where it stands. */
        if (section < SB_SECTION_FUNCTIONS && sb_opcode(insts[i].op))
            for (size_t next = section_of(insts[i].op); section < next; section++)
                module->section_end[section] = i;
    }
    for (; section < SB_SECTION_COUNT; section++)
        module->section_end[section] = count;
    return true;
}

static struct sb_import classify_import(const struct sb_inst *inst)
{
    static const char debug_info[] = "NonSemantic.Shader.DebugInfo.";
    static const char non_semantic[] = "NonSemantic.";
    struct sb_import import = {.inst = inst, .name = sb_literal_string(inst, 2)};
    import.is_non_semantic = strncmp(import.name, non_semantic, strlen(non_semantic)) == 0;
    if (strncmp(import.name, debug_info, strlen(debug_info)) == 0) {
        const char *suffix = import.name + strlen(debug_info);
        size_t digits = strspn(suffix, "0123456789");
        if (!suffix[digits] && digits <= 9 && *suffix != '0')
            import.version = (uint32_t)strtoul(suffix, NULL, 10);
        import.set = import.version >= 100 ? SB_SET_SHADER_DEBUG_INFO : SB_SET_BAD_DEBUG_INFO;
    } else if (strcmp(import.name, "NonSemantic.DebugBreak") == 0) {
        import.set = SB_SET_BREAK;
    } else if (import.is_non_semantic) {
        import.set = SB_SET_NON_SEMANTIC;
    } else if (strcmp(import.name, "OpenCL.DebugInfo.100") == 0) {
        import.set = SB_SET_OPENCL_DEBUG_INFO;
    } else if (strcmp(import.name, "DebugInfo") == 0) {
        import.set = SB_SET_OLD_DEBUG_INFO;
    }
    return import;
}

static bool index_instructions(struct parser *p)
{
    struct sb_module *module = p->module;
    module->ids = sb_alloc_by_id(p->arena, module, sizeof *module->ids);
    SB_EACH (inst, module->insts) {
        uint32_t after = (uint32_t)(inst - module->insts.items) + 1;
        const struct sb_inst *earlier = sb_definition(module, inst->id);
        if (earlier)
            return REFUSE(p, SB_RULE_DUPLICATE_ID, sb_offset(module, inst),
                          "%s defines %%%u, which %s at word %u has defined already",
                          sb_opcode(inst->op)->name, inst->id, sb_opcode(earlier->op)->name,
                          sb_offset(module, earlier));
        if (inst->id)
            module->ids[inst->id].definition = after;

        if (inst->op == SpvOpName && inst->words[1] < module->id_count) {
            if (!sb_import_named(module, inst->words[1]))
                module->ids[inst->words[1]].name = after;
        } else if (inst->op == SpvOpExtInstImport) {
            module->ids[inst->id].name = (uint32_t)module->imports.count;
            SB_PUSH(p->arena, module->imports, classify_import(inst));
        } else if (inst->op == SpvOpExtInstWithForwardRefsKHR) {
            module->has_forward_refs = true;
        } else if (inst->op == SpvOpMemoryModel) {
            module->memory_model = inst;
        } else if (inst->op == SpvOpEntryPoint) {
            const char *name = sb_literal_string(inst, 3);
            SB_PUSH(p->arena, module->entry_points,
                    (struct sb_entry_point){inst, name, (SpvExecutionModel)inst->words[1],
                                            inst->words[2], 4 + (uint32_t)strlen(name) / 4});
        }
    }
    return true;
}

static bool check_outline(struct parser *p)
{
    const struct sb_module *module = p->module;
    if (!module->memory_model)
        return REFUSE(p, SB_RULE_MALFORMED, module->word_count,
                      "the module has no OpMemoryModel; it may be cut short");
    if (!module->entry_points.count && !module->has_unknown_opcodes &&
        !sb_has_capability(module, SpvCapabilityLinkage) &&
        !sb_has_capability(module, SpvCapabilityGraphARM))
        return REFUSE(p, SB_RULE_MALFORMED, module->word_count,
                      "the module has no OpEntryPoint; it may be cut short");

    bool in_function = false;
    struct sb_insts functions = sb_section(module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, functions) {
        if (inst->op != SpvOpFunction && inst->op != SpvOpFunctionEnd)
            continue;
        if (in_function == (inst->op == SpvOpFunction))
            return REFUSE(p, SB_RULE_MALFORMED, sb_offset(module, inst),
                          "OpFunction and OpFunctionEnd do not pair up");
        in_function = !in_function;
    }
    if (in_function)
        return REFUSE(p, SB_RULE_MALFORMED, module->word_count,
                      "the module is cut short: its last function has no OpFunctionEnd");
    return true;
}

static bool is_extended(const struct sb_inst *inst)
{
    return inst->op == SpvOpExtInst || inst->op == SpvOpExtInstWithForwardRefsKHR;
}

/* It is rare and the checker words it, but looking here saves a second walk over all operands. */
static void look_for_semantic_use(struct sb_module *module, const struct sb_inst *inst)
{
    if (!module->has_semantic_use && sb_semantic_use(module, inst, SB_NOT_SEMANTIC_SETS))
        module->has_semantic_use = true;
}

static bool check_use(struct parser *p, const struct sb_inst *inst, uint32_t id)
{
    const struct sb_module *module = p->module;
    /* An unknown opcode may define any id below the bound. */
    if (!sb_definition(module, id) && !(module->has_unknown_opcodes && id && id < module->bound))
        return REFUSE(p, SB_RULE_MALFORMED, sb_offset(module, inst),
                      "%s uses %%%u, which nothing defines; the module may be cut short",
                      sb_opcode(inst->op)->name, id);
    return true;
}

static bool check_extended(struct parser *p, const struct sb_inst *inst)
{
    if (!check_use(p, inst, inst->words[1]) || !check_use(p, inst, inst->words[3]))
        return false;
    const struct sb_import *import = sb_import_of(p->module, inst);
    if (!import)
        return REFUSE(p, SB_RULE_MALFORMED, sb_offset(p->module, inst),
                      "%s names %%%u, which is not an imported set", sb_opcode(inst->op)->name,
                      inst->words[3]);
    if (import->set == SB_SET_SEMANTIC)
        look_for_semantic_use(p->module, inst);
    return true;
}

static bool check_uses(struct parser *p, const struct sb_inst *inst)
{
    struct sb_module *module = p->module;
    /* A dangling name, decoration or line changes nothing that runs, so it costs no hit. */
    enum sb_section section = section_of(inst->op);
    bool describes =
        section == SB_SECTION_DEBUG || section == SB_SECTION_ANNOTATIONS || inst->op == SpvOpLine;
    bool names_extended = false;
    struct sb_uses uses = sb_uses_of(inst);
    for (uint32_t id; sb_next_use(&uses, &id);) {
        const struct sb_inst *used = sb_definition(module, id);
        if (!used && !describes && !check_use(p, inst, id))
            return false;
        names_extended |= used && (is_extended(used) || used->op == SpvOpExtInstImport);
    }
    if (names_extended)
        look_for_semantic_use(module, inst);

    if (inst->op != SpvOpEntryPoint && inst->op != SpvOpFunctionCall)
        return true;
    uint32_t callee = inst->words[inst->op == SpvOpEntryPoint ? 2 : 3];
    if (!sb_definition_as(module, callee, SpvOpFunction))
        return REFUSE(p, SB_RULE_MALFORMED, sb_offset(module, inst),
                      "%s names %%%u, which is not a function", sb_opcode(inst->op)->name, callee);
    return true;
}

static bool read_body(struct parser *p)
{
    if (!read_instructions(p) || !index_instructions(p) || !check_outline(p))
        return false;
    SB_EACH (inst, p->module->insts)
        if (!(is_extended(inst) ? check_extended(p, inst) : check_uses(p, inst)))
            return false;
    return true;
}

bool sb_module_parse(struct sb_arena *arena, const void *code, size_t size,
                     struct sb_module *module, struct sb_findings *findings)
{
    struct parser p = {arena, module, findings};
    return read_header(&p, code, NULL, size) && read_body(&p);
}

bool sb_module_parse_in_place(struct sb_arena *arena, uint32_t *code, size_t size,
                              struct sb_module *module, struct sb_findings *findings)
{
    struct parser p = {arena, module, findings};
    return read_header(&p, code, code, size) && read_body(&p);
}
