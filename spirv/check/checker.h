/* What the checker's files share. sb_check walks the module once and puts each extended instruction
 * before each of them. */
#ifndef SB_SPIRV_CHECK_CHECKER_H
#define SB_SPIRV_CHECK_CHECKER_H

#include "spirv/check/check.h"
#include "spirv/debuginfo/debug_info.h"
#include "spirv/debuginfo/debug_table.h"

/* The instruction under judgement. */
struct sb_subject {
    const struct sb_inst *inst;
    const struct sb_import *import;   /* NULL unless it is an extended instruction */
    const struct sb_debug_spec *spec; /* NULL unless it is a debug instruction that we know */
    bool faulty;                      /* one of its operands has an error */
    bool looks_ahead;
};

/* What is known of an id. */
struct sb_id_facts {
    uint8_t class;
    bool is_entry_point; /* of an OpFunction, and of the DebugFunction that is defined as it */
    bool is_defined;     /* of a DebugFunction */
    bool is_checked;     /* of the OpString of a build identifier */
    union {
        uint32_t interfaces; /* of a variable: how many entry points, from the first on, list it */
        uint32_t text;       /* of a DebugSource: its place in `texts` plus one, or 0 */
    };
};

/* The embedded text of a DebugSource. */
struct sb_text {
    SB_ARRAY(uint32_t) line_lengths;
};

struct sb_checker {
    struct sb_arena *arena; /* working memory */
    struct sb_arena *lasting;
    const struct sb_module *module;
    struct sb_findings *findings;
    const struct sb_inst *functions; /* where their section starts */
    struct sb_id_facts *ids;
    bool has_relaxed_extension;
    bool has_forward_references; /* without one there is no cycle */

    struct sb_subject subject;
    struct sb_cursor cursor;
    const struct sb_inst *entry_block, *second_block;
    const struct sb_inst *last_opener; /* the block's last OpPhi or OpVariable */
    const struct sb_inst *merge;       /* the block's merge instruction, once it is passed */
    const struct sb_inst *definition;  /* the function's first DebugFunctionDefinition */

    SB_ARRAY(struct sb_text) texts;
    bool has_line_directives;
    struct sb_dominators *dominators; /* NULL until they are needed */
};

/* A finding about the subject, whose name opens the message. An error calls sb_shield. */
void sb_fault(struct sb_checker *c, enum sb_rule rule, const char *format, ...) SB_PRINTF(3, 4);
/* Keeps the debug info or the breaks from the driver, whichever the subject is part of. */
void sb_shield(struct sb_checker *c);
void sb_shield_import(struct sb_checker *c, const struct sb_import *import);
void sb_set_subject(struct sb_checker *c, const struct sb_inst *inst);

/* A result as messages name it, such as "OpTypeFloat %12". It takes no memory from an arena, so
 * findings past the cap cost none. */
struct sb_description {
    char text[96];
};
struct sb_description sb_describe(const struct sb_module *module, const struct sb_inst *inst);

static inline bool sb_is_older_set(enum sb_set set)
{
    return set == SB_SET_OPENCL_DEBUG_INFO || set == SB_SET_OLD_DEBUG_INFO;
}

/* NULL unless it is a debug instruction that we know. */
const struct sb_debug_spec *sb_spec_of(const struct sb_module *module, const struct sb_inst *inst);
/* The word of a known debug instruction's first operand of a kind; 0 if it has none. */
uint32_t sb_find_operand(const struct sb_module *module, const struct sb_inst *inst,
                         enum sb_operand_kind kind);
/* The value of that operand. False if there is none or it is no 32-bit constant. */
bool sb_operand_number(const struct sb_module *module, const struct sb_inst *inst,
                       enum sb_operand_kind kind, uint32_t *value);
enum sb_class sb_class_of(struct sb_checker *c, const struct sb_inst *inst);

/* Each of these judges the subject. */
void sb_check_placement(struct sb_checker *c);
void sb_check_operands(struct sb_checker *c);
/* What the word names, or NULL if that is a finding or cannot be known. `operand` may be NULL. */
const struct sb_inst *sb_check_reference(struct sb_checker *c,
                                         const struct sb_operand_spec *operand, uint32_t word);
void sb_check_forward_opcode(struct sb_checker *c);
void sb_check_printf(struct sb_checker *c);
/* These three rely on operands that are not faulty. */
void sb_check_meaning(struct sb_checker *c);
void sb_check_position(struct sb_checker *c);
void sb_check_value(struct sb_checker *c);

/* Follows functions and blocks; it must see every instruction. */
void sb_track_placement(struct sb_checker *c, const struct sb_inst *inst);

/* Over the whole module: the first before the walk, the others after it. */
void sb_measure_texts(struct sb_checker *c);
void sb_check_entry_points(struct sb_checker *c);
void sb_check_cycles(struct sb_checker *c);

#endif
