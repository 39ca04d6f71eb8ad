#include "spirv/passes/passes.h"

void sb_pass_freeze_constant(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    bool value = r->options->constant == SB_CONSTANT_TRUE;
    if (r->options->constant == SB_CONSTANT_KEEP)
        return;
    SB_EACH (constant, r->shader->spec_constants) {
        if (!sb_is_debug_constant(r->shader, constant, r->options->constant_rule))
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
