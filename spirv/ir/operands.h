/* Tells the ids from the literals in every word of an instruction, also past its grammar shape. */
#ifndef SB_SPIRV_IR_OPERANDS_H
#define SB_SPIRV_IR_OPERANDS_H

#include "spirv/ir/module.h"

#define SB_MAX_INSTRUCTION_WORDS 65536

enum sb_role {
    SB_ROLE_LITERAL,
    SB_ROLE_RESULT,
    SB_ROLE_ID,
    SB_ROLE_UNKNOWN, /* either an id or a literal: a caller must be right for both */
};

/* Writes an enum sb_role for each word. The first, the opcode, is a literal. */
void sb_word_roles(const struct sb_module *module, const struct sb_inst *inst, uint8_t *roles);

/* True for a type, constant, string or import that means nothing until something names it. */
bool sb_is_plain_declaration(const struct sb_inst *inst);

#endif
