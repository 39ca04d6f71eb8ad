#include "spirv/passes/passes.h"

void sb_pass_freeze_constant(struct sb_builder *b, const struct sb_shader *shader,
                             struct sb_constant_rule rule, bool value)
{
    SB_EACH (constant, shader->spec_constants) {
        if (!sb_is_debug_constant(shader, constant, rule))
            continue;
        const struct sb_inst *inst = constant->inst;
        if (constant->decoration)
            sb_remove(b, constant->decoration);
        sb_replace(b, inst);
        if (inst->op == SpvOpSpecConstant)
            SB_EMIT(b, SpvOpConstant, inst->words[1], inst->id, value);
        else
            SB_EMIT(b, value ? SpvOpConstantTrue : SpvOpConstantFalse, inst->words[1], inst->id);
    }
}
