/* Where debug instructions and breaks may stand. */
#include "spirv/check/checker.h"

static const struct sb_inst *find_last_opener(const struct sb_module *module,
                                              const struct sb_inst *label)
{
    const struct sb_inst *last = NULL;
    const struct sb_inst *end = module->insts.items + module->insts.count;
    for (const struct sb_inst *inst = label + 1;
         inst < end && inst->op != SpvOpLabel && inst->op != SpvOpFunctionEnd; inst++)
        if (inst->op == SpvOpPhi || sb_is_variable(inst))
            last = inst;
    return last;
}

void sb_track_placement(struct sb_checker *c, const struct sb_inst *inst)
{
    sb_cursor_step(c->module, &c->cursor, inst);
    if (inst->op == SpvOpFunction) {
        c->entry_block = NULL;
        c->second_block = NULL;
        c->definition = NULL;
    } else if (inst->op == SpvOpLabel) {
        if (!c->entry_block)
            c->entry_block = inst;
        else if (!c->second_block)
            c->second_block = inst;
        c->last_opener = find_last_opener(c->module, inst);
        c->merge = NULL;
    } else if (inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge) {
        c->merge = inst;
    }
}

static void check_outside_block(struct sb_checker *c)
{
    uint32_t op = sb_debug_op(c->module, c->subject.inst);
    const char *where =
        c->entry_block ? "after the end of a block" : "before its function's first OpLabel";
    if (op == SB_DEBUG(NoScope) || op == SB_DEBUG(NoLine)) {
        /* DXC and spirv-opt leave one after a terminator all the time; a rewrite drops it. */
        if (!c->entry_block)
            sb_shield(c);
        sb_fault(c, SB_RULE_STRAY_RESET,
                 "it stands %s, where it has no effect; it belongs inside a block", where);
    } else {
        sb_fault(c, SB_RULE_PLACEMENT, "it stands %s; it must be inside a block", where);
    }
}

static void check_in_function(struct sb_checker *c)
{
    /* The older sets may stand anywhere in a function but between a merge and its branch. */
    bool is_free = sb_is_older_set(c->subject.import->set);
    if (!c->cursor.block) {
        if (!is_free)
            check_outside_block(c);
    } else if (c->merge) {
        sb_fault(c, SB_RULE_PLACEMENT,
                 "it stands between %s and its branch; move it before the merge",
                 sb_describe(c->module, c->merge).text);
    } else if (!is_free && c->last_opener && c->subject.inst < c->last_opener) {
        sb_fault(c, SB_RULE_PLACEMENT,
                 "it stands before %s; move it after the OpVariable and OpPhi instructions that "
                 "open the block",
                 sb_describe(c->module, c->last_opener).text);
    }
}

void sb_check_placement(struct sb_checker *c)
{
    const struct sb_debug_spec *spec = c->subject.spec;
    if (spec && !spec->in_block) {
        if (c->subject.inst >= c->functions)
            sb_fault(c, SB_RULE_PLACEMENT,
                     "it stands %s; it must be between the types and the first OpFunction",
                     c->cursor.function ? "inside a function" : "after a function");
    } else if (c->cursor.function) {
        check_in_function(c);
    } else if (spec) {
        sb_fault(c, SB_RULE_PLACEMENT, "it stands outside any function; it must be inside a block");
    } else {
        sb_fault(c, SB_RULE_BREAK_UNREACHABLE,
                 "it stands outside any function, so it never runs; move it into a block");
    }
}
