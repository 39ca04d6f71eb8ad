/* What a module's code shows of the assignments that an optimizer may have removed.
 *
 * To lose one, it must replace the variable by values, and then remove dead code. A variable that
 * nothing loads shows that it has not. So does a DebugBreak, since spirv-opt removes no dead code
 * next to a set that it does not know. A plain variable, or a call that could have been
 * inlined, shows that it has not begun, unless some value is gone. */
#include "spirv/variables/viewer.h"

/* Which of the source's variables an OpVariable stands for. */
struct claim {
    uint32_t local;
    bool is_disputed, is_declared;
    bool is_examined, is_only_stored;
};

/* What all DebugValues of one variable have in common. */
struct values {
    uint32_t first;
    const struct sb_inst *change; /* the first that has another value, or NULL */
    bool lack_stores;             /* one of them, and not for a phi */
};

static struct claim *claim_on(struct sb_viewer *viewer, const struct sb_inst *variable)
{
    struct claim *claim =
        SB_MEMO(viewer->scratch, &viewer->evidence->claims, struct claim, variable->id);
    if (!claim->is_examined) {
        struct sb_accesses accesses = sb_accesses_of(viewer->flow, variable->id);
        claim->is_examined = claim->is_only_stored = true;
        SB_EACH (access, accesses)
            claim->is_only_stored &=
                access->inst->op == SpvOpStore && access->pointer == variable->id;
    }
    return claim;
}

static struct values *values_of(struct sb_viewer *viewer, const struct sb_inst *event)
{
    /* Each member of a struct that was split up has values of its own. */
    uint32_t member = 0;
    for (size_t word = SB_FIRST_DEBUG_OPERAND + 3; word < event->length; word++)
        member = member * 65599 + event->words[word];
    return SB_MEMO(viewer->scratch, &viewer->evidence->values, struct values,
                   sb_debug_operand(event, 0), member);
}

static const struct sb_inst *function_variable(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *variable = sb_definition_as(module, id, SpvOpVariable);
    return variable && variable->words[3] == SpvStorageClassFunction ? variable : NULL;
}

const struct sb_inst *sb_store_beside(const struct sb_viewer *viewer, const struct sb_inst *event)
{
    const struct sb_module *module = viewer->module;
    /* spirv-opt writes the DebugValue after the store, and Slang before it. */
    int step = viewer->flow->language == SpvSourceLanguageSlang ? 1 : -1;
    const struct sb_inst *store = event + step;
    for (int passed = 0;
         passed < SB_MAX_MARKS_BETWEEN && sb_debug_op(module, store) != SB_NOT_DEBUG &&
         store < sb_function_at(viewer->flow, event)->end;
         passed++)
        store += step;
    return sb_debug_op(module, event) == SB_DEBUG(Value) && store->op == SpvOpStore &&
                   store->words[2] == sb_debug_operand(event, 1)
               ? store
               : NULL;
}

/* NULL unless the store beside it is to a variable that no DebugDeclare names. */
static const struct sb_inst *undeclared_store(struct sb_viewer *viewer, const struct sb_inst *event)
{
    const struct sb_inst *store = sb_store_beside(viewer, event);
    const struct sb_inst *variable =
        store ? function_variable(viewer->module, store->words[1]) : NULL;
    return variable && !claim_on(viewer, variable)->is_declared ? store : NULL;
}

/* A scalar or a vector that is only loaded and stored whole is the first to be replaced. */
static bool is_plain_variable(struct sb_viewer *viewer, const struct sb_inst *variable)
{
    const struct sb_inst *pointer = sb_type_of(viewer->module, variable->id);
    const struct sb_inst *type =
        pointer ? sb_definition(viewer->module, sb_word(pointer, 3)) : NULL;
    if (!type || type->op < SpvOpTypeBool || type->op > SpvOpTypeVector)
        return false;
    struct sb_accesses accesses = sb_accesses_of(viewer->flow, variable->id);
    SB_EACH (access, accesses) {
        uint32_t plain_length = access->inst->op == SpvOpLoad    ? 4
                                : access->inst->op == SpvOpStore ? 3
                                                                 : 0;
        if (access->inst->length != plain_length || access->pointer != variable->id)
            return false;
    }
    return true;
}

static void note_declaration(struct sb_viewer *viewer, const struct sb_inst *event)
{
    const struct sb_inst *variable = function_variable(viewer->module, sb_debug_operand(event, 1));
    if (!variable || claim_on(viewer, variable)->is_declared)
        return;
    struct claim *claim = claim_on(viewer, variable);
    claim->is_declared = true;
    viewer->evidence->has_dead_code |= claim->is_only_stored;
    viewer->evidence->has_plain_variable |= is_plain_variable(viewer, variable);
}

static void note_value(struct sb_viewer *viewer, const struct sb_inst *event)
{
    uint32_t value = sb_debug_operand(event, 1);
    const struct sb_inst *store = undeclared_store(viewer, event);
    struct values *values = values_of(viewer, event);
    if (values->first && values->first != value && !values->change)
        values->change = event;
    values->first = value;
    const struct sb_inst *inst = sb_definition(viewer->module, value);
    values->lack_stores |=
        !store && sb_line_at(viewer->flow, event) && !(inst && inst->op == SpvOpPhi);
    viewer->evidence->has_lost_value |= inst && inst->op == SpvOpUndef;
    if (!store)
        return;
    struct claim *claim = claim_on(viewer, sb_definition(viewer->module, store->words[1]));
    viewer->evidence->has_leftover_stores |= claim->is_only_stored;
    if (sb_line_at(viewer->flow, store) != sb_line_at(viewer->flow, event))
        return;
    claim->is_disputed |= claim->local && claim->local != sb_debug_operand(event, 0);
    claim->local = sb_debug_operand(event, 0);
}

static void visit(struct sb_viewer *viewer, uint32_t op,
                  void (*note)(struct sb_viewer *, const struct sb_inst *))
{
    SB_EACH (function, viewer->flow->sorted)
        for (const struct sb_inst *inst = (*function)->inst; inst <= (*function)->end; inst++)
            if (sb_debug_op(viewer->module, inst) == op)
                note(viewer, inst);
}

void sb_gather_evidence(struct sb_viewer *viewer)
{
    struct sb_evidence *found = viewer->evidence = sb_alloc(viewer->scratch, 1, sizeof *found);
    visit(viewer, SB_DEBUG(Declare), note_declaration);
    visit(viewer, SB_DEBUG(Value), note_value);
    bool has_calls = false;
    SB_EACH (function, viewer->flow->sorted)
        has_calls |= (*function)->callers.count &&
                     !((*function)->inst->words[3] & SpvFunctionControlDontInlineMask);
    /* Slang's usual passes replace only some variables. */
    bool is_untouched = (found->has_plain_variable || has_calls) && !found->has_lost_value &&
                        viewer->flow->language != SpvSourceLanguageSlang;
    if (found->has_leftover_stores)
        found->retention = SB_KEEPS_STORES;
    else if (found->has_dead_code || sb_imports_any(viewer->module, 1U << SB_SET_BREAK) ||
             is_untouched)
        found->retention = SB_KEEPS_VARIABLES;
}

struct sb_home sb_home_of(struct sb_viewer *viewer, const struct sb_inst *event)
{
    const struct sb_inst *store = undeclared_store(viewer, event);
    if (!store)
        return (struct sb_home){0};
    const struct sb_inst *variable = sb_definition(viewer->module, store->words[1]);
    const struct claim *claim = claim_on(viewer, variable);
    /* A constant's DebugValue may follow another variable's store of the same value. */
    if (!claim->is_disputed && claim->local && claim->local != sb_debug_operand(event, 0))
        return (struct sb_home){0};
    /* One that is still loaded may be a temporary, with the same value for now. */
    const char *name = sb_name(viewer->module, variable->id);
    const char *wanted = sb_debug_string(
        viewer->module, sb_definition(viewer->module, sb_debug_operand(event, 0)), 0);
    bool is_own = claim->is_only_stored || (name && wanted && strcmp(name, wanted) == 0);
    bool is_complete =
        claim->local && !claim->is_disputed && !values_of(viewer, event)->lack_stores;
    return (struct sb_home){variable, .is_own = is_own, .is_sure = is_own && is_complete};
}

const struct sb_inst *sb_first_change(struct sb_viewer *viewer, const struct sb_inst *event)
{
    return values_of(viewer, event)->change;
}

static void note_user(struct sb_viewer *viewer, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(viewer->module, inst);
    if (import && import->set != SB_SET_SEMANTIC)
        return;
    struct sb_uses uses = sb_uses_of(inst);
    for (uint32_t id; sb_next_use(&uses, &id);) {
        struct sb_inst_list *users =
            SB_MEMO(viewer->scratch, &viewer->evidence->users, struct sb_inst_list, id);
        SB_PUSH(viewer->scratch, *users, inst);
    }
}

const struct sb_inst_list *sb_users_of(struct sb_viewer *viewer, const struct sb_inst *event)
{
    if (!viewer->evidence->knows_users)
        visit(viewer, SB_NOT_DEBUG, note_user);
    viewer->evidence->knows_users = true;
    return SB_MEMO(viewer->scratch, &viewer->evidence->users, struct sb_inst_list,
                   sb_debug_operand(event, 1));
}
