/* Adds the automatic checks. */
#include "spirv/passes/passes.h"
#include "spirv/sanitize/sanitizer.h"

void sb_drop_purity(struct sb_builder *b, const struct sb_flow *flow)
{
    const uint32_t purity = SpvFunctionControlPureMask | SpvFunctionControlConstMask;
    SB_EACH (function, flow->sorted) {
        const struct sb_inst *inst = (*function)->inst;
        if (inst->words[3] & purity && !b->replacements[inst - b->module->insts.items]) {
            sb_replace(b, inst);
            SB_EMIT(b, SpvOpFunction, inst->words[1], inst->id, inst->words[3] & ~purity,
                    inst->words[4]);
        }
    }
}

/* Otherwise a driver may compute as if there were no NaNs. */
static void preserve_nans(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    const struct sb_checks *checks = &r->plan->checks;
    if (!checks->suspects[SB_NONFINITE].count ||
        sb_has_capability(b->module, SpvCapabilityFloatControls2) ||
        sb_has_capability(b->module, SpvCapabilitySignedZeroInfNanPreserve))
        return;
    uint32_t widths = 0;
    struct sb_insts globals = sb_section(b->module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (inst->op == SpvOpTypeFloat && inst->length == 3)
            widths |= inst->words[2] & checks->options.preserved_widths;
    if (!widths)
        return;
    sb_require_capability(b, SpvCapabilitySignedZeroInfNanPreserve);
    if (b->module->version < SB_SPIRV_1_4)
        sb_require_extension(b, "SPV_KHR_float_controls");
    for (uint32_t width = 16; width <= 64; width *= 2)
        if (widths & width)
            SB_DECLARE(b, SB_SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                       sb_entry_function(&r->inputs), SpvExecutionModeSignedZeroInfNanPreserve,
                       width);
}

void sb_pass_sanitize(struct sb_rewriting *r)
{
    const struct sb_checks *checks = &r->plan->checks;
    if (!checks->tallies)
        return;
    struct sb_sanitizer s = {r->b, &r->inputs, &r->transport, checks,
                             .finder = checks->graph->finder};
    sb_declare_notes(&s);
    sb_emit_shadows(&s);
    sb_emit_guards(&s);
    sb_emit_tallies(&s);
    sb_drop_purity(r->b, s.finder->flow);
    preserve_nans(r);
}
