/* Whether an instruction may name an id: it is defined, early enough, and within reach. */
#include "spirv/check/checker.h"
#include "spirv/ir/dominators.h"

static void check_forward(struct sb_checker *c, const char *name, bool may_look_ahead,
                          const struct sb_inst *named)
{
    c->subject.looks_ahead = true;
    c->has_forward_references = true;
    if (c->subject.inst->op == SpvOpExtInstWithForwardRefsKHR)
        return;
    if (!sb_is_older_set(c->subject.import->set))
        sb_fault(c, SB_RULE_FORWARD_REFERENCE,
                 "%s is %s, which is not defined yet; define it first, or use "
                 "OpExtInstWithForwardRefsKHR and OpExtension \"%s\"",
                 name, sb_describe(c->module, named).text, SB_RELAXED_EXTENSION);
    else if (!may_look_ahead)
        sb_fault(c, SB_RULE_FORWARD_REFERENCE,
                 "%s is %s, which is not defined yet; define it first, for in %s only a "
                 "composite's Members and a function's Function may come later",
                 name, sb_describe(c->module, named).text, c->subject.import->name);
}

/* Of a value that some function makes, from within a function. */
static bool is_within_reach(struct sb_checker *c, const struct sb_inst *named)
{
    const struct sb_inst *block = c->cursor.block;
    if (named < c->cursor.function || named > c->subject.inst)
        return false;
    if (!block || named > block || !c->second_block || named < c->second_block)
        return true;
    if (!c->dominators)
        c->dominators = sb_find_dominators(c->arena, c->module);
    return sb_dominates(c->dominators, named, c->subject.inst);
}

/* To spirv-val, a function uses a global variable even if only its debug info names it. */
static bool may_be_unlisted(const struct sb_checker *c, const struct sb_inst *global)
{
    if (!sb_is_variable(global))
        return false;
    bool is_interface = c->module->version >= SB_SPIRV_1_4 ||
                        global->words[3] == SpvStorageClassInput ||
                        global->words[3] == SpvStorageClassOutput;
    return is_interface && c->ids[global->id].interfaces < c->module->entry_points.count;
}

const struct sb_inst *sb_check_reference(struct sb_checker *c,
                                         const struct sb_operand_spec *operand, uint32_t word)
{
    const struct sb_module *module = c->module;
    const char *name = operand ? operand->name : "an operand";
    uint32_t id = c->subject.inst->words[word];
    const struct sb_inst *named = sb_definition(module, id);
    if (!named) {
        c->subject.faulty = true;
        /* An opcode that is newer than the headers may define it. */
        if (!module->has_unknown_opcodes || id == 0 || id >= module->bound)
            sb_fault(c, SB_RULE_UNDEFINED_ID, "%s is %%%u, which nothing defines%s", name, id,
                     c->subject.spec ? "; DebugInfoNone stands for what is missing" : "");
        return NULL;
    }

    bool is_ahead = named >= c->subject.inst;
    bool is_local = named >= c->functions && named->op != SpvOpFunction;
    /* Most operands are these, of which nothing more can be wrong. */
    if (!is_ahead && !is_local && (named->op == SpvOpConstant || named->op == SpvOpString))
        return named;
    if (is_ahead)
        check_forward(c, name, operand && operand->traits & SB_AHEAD, named);
    const struct sb_import *import = sb_import_of(module, named);
    bool is_debug = import && SB_DEBUG_INFO_SETS & 1U << import->set;
    if (c->subject.spec && is_debug && import != c->subject.import &&
        import->set != SB_SET_BAD_DEBUG_INFO) {
        sb_shield(c);
        sb_fault(c, SB_RULE_CROSS_IMPORT,
                 "%s is %s of the import \"%s\" (%%%u), not of this instruction's \"%s\" (%%%u); "
                 "use one import for both",
                 name, sb_describe(module, named).text, import->name, import->inst->id,
                 c->subject.import->name, c->subject.import->inst->id);
    }

    if (!is_local && c->subject.spec && c->cursor.function && may_be_unlisted(c, named))
        sb_shield(c);
    bool is_reported = is_ahead && c->subject.inst->op == SpvOpExtInst;
    if (is_local && c->subject.spec && c->cursor.function && !is_debug && !is_reported &&
        !is_within_reach(c, named))
        sb_fault(c, SB_RULE_OUT_OF_REACH,
                 "%s is %s, which is not made on every path to here; name a value of this "
                 "function that dominates the instruction",
                 name, sb_describe(module, named).text);
    return named;
}

void sb_check_forward_opcode(struct sb_checker *c)
{
    const struct sb_import *import = c->subject.import;
    if (import->set == SB_SET_SEMANTIC || sb_is_older_set(import->set))
        sb_fault(c, SB_RULE_FORWARD_MISUSE,
                 "OpExtInstWithForwardRefsKHR is for non-semantic sets only, and \"%.80s\" is "
                 "not one; use OpExtInst",
                 import->name);
    else if (!c->subject.looks_ahead && !c->subject.faulty)
        sb_fault(c, SB_RULE_FORWARD_MISUSE,
                 "OpExtInstWithForwardRefsKHR must have a forward reference and has none; use "
                 "OpExtInst");
    if (!c->has_relaxed_extension)
        sb_fault(c, SB_RULE_EXTENSION_MISSING,
                 "OpExtInstWithForwardRefsKHR needs OpExtension \"%s\"", SB_RELAXED_EXTENSION);
}
