/* A parsed SPIR-V module. It never changes after parsing, so threads may share it; rewriting
 * happens in a builder. Every accessor checks its id or index, and all pointers lead into the
 * arena that the module was parsed with. */
#ifndef SB_SPIRV_IR_MODULE_H
#define SB_SPIRV_IR_MODULE_H

#include "base/arena.h"
#include "spirv/ir/grammar.h"

#include <spirv/unified1/spirv.h>
#include <stdint.h>
#include <string.h>

#define SB_HEADER_WORDS 5
#define SB_MAX_MODULE_BYTES ((size_t)256 << 20)
#define SB_SPIRV_1_4 0x10400U    /* from which an entry point lists all the globals that it uses */
#define SB_MAX_ID_BOUND 4194303U /* SPIR-V's universal limit */

struct sb_findings;

enum sb_section {
    SB_SECTION_CAPABILITIES,
    SB_SECTION_EXTENSIONS,
    SB_SECTION_IMPORTS,
    SB_SECTION_MEMORY_MODEL,
    SB_SECTION_ENTRY_POINTS,
    SB_SECTION_EXECUTION_MODES,
    SB_SECTION_DEBUG,
    SB_SECTION_ANNOTATIONS,
    SB_SECTION_GLOBALS,
    SB_SECTION_FUNCTIONS,
    SB_SECTION_COUNT,
};

struct sb_inst {
    const uint32_t *words;
    uint32_t id; /* the result; 0 if there is none, or the opcode is unknown */
    uint16_t op;
    uint16_t length;
};

struct sb_insts {
    const struct sb_inst *items;
    size_t count;
};

enum sb_set {
    SB_SET_SEMANTIC,
    SB_SET_NON_SEMANTIC, /* any that is not named below */
    SB_SET_BREAK,
    SB_SET_SHADER_DEBUG_INFO,
    SB_SET_BAD_DEBUG_INFO, /* NonSemantic.Shader.DebugInfo with a version that cannot exist */
    SB_SET_OPENCL_DEBUG_INFO,
    SB_SET_OLD_DEBUG_INFO,
};

/* Several sets are a mask with a bit for each. */
#define SB_DEBUG_INFO_SETS                                                                         \
    (1U << SB_SET_SHADER_DEBUG_INFO | 1U << SB_SET_BAD_DEBUG_INFO |                                \
     1U << SB_SET_OPENCL_DEBUG_INFO | 1U << SB_SET_OLD_DEBUG_INFO)
#define SB_NOT_SEMANTIC_SETS (~(1U << SB_SET_SEMANTIC))

struct sb_import {
    const struct sb_inst *inst;
    const char *name;
    enum sb_set set;
    bool is_non_semantic; /* by its name, which the older debug sets are not */
    uint32_t version;     /* of NonSemantic.Shader.DebugInfo */
};

struct sb_entry_point {
    const struct sb_inst *inst;
    const char *name;
    SpvExecutionModel model;
    uint32_t function;
    uint32_t first_interface_word;
};

struct sb_id {
    uint32_t definition; /* an instruction's index plus one, or 0 */
    uint32_t name;       /* likewise, but for an import: its place in `imports` */
};

struct sb_module {
    const uint32_t *words; /* in the host's byte order */
    size_t word_count;
    uint32_t version, generator, bound;
    struct sb_insts insts;
    size_t section_end[SB_SECTION_COUNT];
    struct sb_id *ids;
    uint32_t id_count; /* the highest result plus one, which may be far below the bound */
    bool has_unknown_opcodes;
    bool has_forward_refs; /* any OpExtInstWithForwardRefsKHR */
    bool has_semantic_use; /* sb_semantic_use finds one somewhere */
    const struct sb_inst *memory_model;
    SB_ARRAY(struct sb_import) imports;
    SB_ARRAY(struct sb_entry_point) entry_points;
};

/* Copies the code. False, with exactly one finding, if the module cannot be trusted. */
bool sb_module_parse(struct sb_arena *arena, const void *code, size_t size,
                     struct sb_module *module, struct sb_findings *findings);
/* The same with no copy: the code must outlive the module, and is put in the host's byte order. */
bool sb_module_parse_in_place(struct sb_arena *arena, uint32_t *code, size_t size,
                              struct sb_module *module, struct sb_findings *findings);

/* 0 past the instruction's end. */
static inline uint32_t sb_word(const struct sb_inst *inst, size_t index)
{
    return index < inst->length ? inst->words[index] : 0;
}

static inline uint32_t sb_offset(const struct sb_module *module, const struct sb_inst *inst)
{
    return (uint32_t)(inst->words - module->words);
}

static inline const struct sb_inst *sb_definition(const struct sb_module *module, uint32_t id)
{
    uint32_t after = id < module->id_count ? module->ids[id].definition : 0;
    return after ? &module->insts.items[after - 1] : NULL;
}

/* Lookups answer NULL for what is absent or of another kind. */
static inline const struct sb_inst *sb_definition_as(const struct sb_module *module, uint32_t id,
                                                     SpvOp op)
{
    const struct sb_inst *inst = sb_definition(module, id);
    return inst && inst->op == op ? inst : NULL;
}

static inline const struct sb_import *sb_import_named(const struct sb_module *module, uint32_t id)
{
    return sb_definition_as(module, id, SpvOpExtInstImport)
               ? &module->imports.items[module->ids[id].name]
               : NULL;
}

static inline const struct sb_import *sb_import_of(const struct sb_module *module,
                                                   const struct sb_inst *inst)
{
    bool is_extended = inst->op == SpvOpExtInst || inst->op == SpvOpExtInstWithForwardRefsKHR;
    return is_extended ? sb_import_named(module, inst->words[3]) : NULL;
}

static inline bool sb_is_variable(const struct sb_inst *inst)
{
    return inst && (inst->op == SpvOpVariable || inst->op == SpvOpUntypedVariableKHR);
}

const char *sb_literal_string(const struct sb_inst *inst, size_t index);
const char *sb_string(const struct sb_module *module, uint32_t id);
const char *sb_name(const struct sb_module *module, uint32_t id);
const struct sb_entry_point *sb_find_entry_point(const struct sb_module *module,
                                                 SpvExecutionModel model, const char *name);

struct sb_insts sb_section(const struct sb_module *module, enum sb_section section);
bool sb_is_int32_type(const struct sb_module *module, uint32_t type);
/* True if the id is a 32-bit integer constant that cannot be specialized. */
bool sb_constant_u32(const struct sb_module *module, uint32_t id, uint32_t *value);
bool sb_has_capability(const struct sb_module *module, SpvCapability capability);
bool sb_has_extension(const struct sb_module *module, const char *name);
bool sb_ends_block(const struct sb_inst *inst);
bool sb_discards(const struct sb_inst *inst);
/* True of all that end an invocation, but for the entry point's return. */
bool sb_ends_invocation(const struct sb_inst *inst);
/* Also of those that end it only at times. */
bool sb_may_end_invocation(const struct sb_inst *inst);
/* Of each case of an OpSwitch: its value and its label. */
size_t sb_case_words(const struct sb_module *module, const struct sb_inst *branch);
/* The type of a value, or NULL if the id is no value. */
const struct sb_inst *sb_type_of(const struct sb_module *module, uint32_t id);

/* Steps through the ids that an instruction uses, as far as its grammar's shape goes. */
struct sb_uses {
    const struct sb_inst *inst;
    const char *shape;
    uint32_t word;
};

static inline struct sb_uses sb_uses_of(const struct sb_inst *inst)
{
    const struct sb_opcode *opcode = sb_opcode(inst->op);
    return (struct sb_uses){inst, opcode ? opcode->shape : "", 1};
}

static inline bool sb_next_use(struct sb_uses *uses, uint32_t *id)
{
    while (*uses->shape && uses->word < uses->inst->length) {
        char letter = *uses->shape;
        if (letter != 'I')
            uses->shape++;
        if (letter == 's') {
            const char *text = sb_literal_string(uses->inst, uses->word);
            if (!text)
                return false;
            uses->word += (uint32_t)strlen(text) / 4 + 1;
            continue;
        }
        *id = uses->inst->words[uses->word++];
        if (letter != 'r' && letter != 'l')
            return true;
    }
    return false;
}

/* A zeroed array with an item for each id, most of which will be used. */
void *sb_alloc_by_id(struct sb_arena *arena, const struct sb_module *module, size_t size);

bool sb_is_break(const struct sb_module *module, const struct sb_inst *inst);
bool sb_is_printf_set(const struct sb_import *import);
bool sb_is_printf(const struct sb_module *module, const struct sb_inst *inst);
bool sb_imports_any(const struct sb_module *module, unsigned sets);
/* An instruction or import of these sets whose result `inst` needs in order to run, or NULL. */
const struct sb_inst *sb_semantic_use(const struct sb_module *module, const struct sb_inst *inst,
                                      unsigned sets);

#endif
