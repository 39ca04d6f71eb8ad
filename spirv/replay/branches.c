/* Which branch lets an instruction run: the last one whose sides have not all met again. */
#include "spirv/replay/replayer.h"

/* What lies between a branch and the first block that all ways from it pass. A way that ends in a
 * discard does not count, or all that follows one would hang on its condition. */
struct sb_region {
    const struct sb_inst *end; /* a label; NULL for the function's end */
    struct sb_numbers written;
    struct sb_inst_list phis; /* of the loops that the branch may leave */
};

struct visit {
    uint32_t found, listed, on_path, place; /* the first three are marks */
    const struct sb_block *before;
};

struct search {
    struct sb_script_parts *s;
    SB_ARRAY(const struct sb_block *) blocks, path;
};

static struct visit *visit_of(struct sb_script_parts *s, const struct sb_block *block)
{
    return SB_MEMO(s->arena, &s->blocks, struct visit, block->label->id);
}

static bool returns(const struct sb_block *block)
{
    SpvOp op = block->terminator ? block->terminator->op : SpvOpUnreachable;
    return op == SpvOpReturn || op == SpvOpReturnValue || op == SpvOpEmitMeshTasksEXT;
}

/* The shortest way to a return, from its end back to the start. Empty if there is none. */
static void find_path(struct sb_arena *arena, struct search *search, const struct sb_block *start)
{
    struct sb_script_parts *s = search->s;
    SB_PUSH(arena, search->blocks, start);
    visit_of(s, start)->found = s->mark;
    visit_of(s, start)->before = NULL;
    for (size_t i = 0; i < search->blocks.count && !search->path.count; i++) {
        const struct sb_block *block = search->blocks.items[i];
        for (const struct sb_block *on = returns(block) ? block : NULL; on;
             on = visit_of(s, on)->before) {
            visit_of(s, on)->on_path = s->mark;
            visit_of(s, on)->place = 1 + (uint32_t)SB_PUSH(arena, search->path, on);
        }
        for (const struct sb_edge *edge = block->successors; edge; edge = edge->next_successor) {
            struct visit *next = visit_of(s, edge->to);
            if (next->found == s->mark)
                continue;
            next->found = s->mark;
            next->before = block;
            SB_PUSH(arena, search->blocks, edge->to);
        }
    }
}

/* The end is the first block of the path that no detour from an earlier one gets round. Leaves the
 * blocks before it in the list. */
static const struct sb_inst *find_end(struct sb_arena *arena, struct search *search,
                                      const struct sb_block *start)
{
    struct sb_script_parts *s = search->s;
    search->blocks.count = 0;
    size_t nearest = search->path.count; /* to the return, which is at place 1 */
    size_t place = nearest;
    for (size_t done = 0;; done++) {
        const struct sb_block *block = done ? search->blocks.items[done - 1] : start;
        nearest = returns(block) ? 0 : nearest;
        for (const struct sb_edge *edge = block->successors; edge; edge = edge->next_successor) {
            struct visit *next = visit_of(s, edge->to);
            if (next->on_path == s->mark && next->place < nearest)
                nearest = next->place;
            if (next->listed == s->mark || (next->on_path == s->mark && edge->to != start))
                continue;
            next->listed = s->mark;
            SB_PUSH(arena, search->blocks, edge->to);
        }
        if (done < search->blocks.count)
            continue;
        if (place <= 1)
            return NULL;
        if (--place == nearest)
            return search->path.items[place - 1]->label;
        SB_PUSH(arena, search->blocks, search->path.items[place - 1]);
    }
}

static void add_root(struct sb_replayer *r, uint32_t pointer, struct sb_numbers *roots,
                     bool only_global)
{
    const struct sb_inst *root = sb_path_of(r->module, pointer).root;
    if (!sb_is_own_memory(r->script->code, root) ||
        (only_global && sb_function_at(&r->script->flow, root)))
        return;
    SB_EACH (id, *roots)
        if (*id == root->id)
            return;
    SB_PUSH(r->script->arena, *roots, root->id);
}

static const struct sb_numbers *written_by(struct sb_replayer *r,
                                           const struct sb_function *function)
{
    struct known {
        bool is_sought;
        struct sb_numbers roots;
    } *known = SB_MEMO(r->script->arena, &r->script->blocks, struct known, function->inst->id, 1);
    if (!known->is_sought) {
        known->is_sought = true;
        sb_list_written(r, function->inst, function->end, &known->roots);
    }
    return &known->roots;
}

void sb_list_written(struct sb_replayer *r, const struct sb_inst *first, const struct sb_inst *last,
                     struct sb_numbers *roots)
{
    for (const struct sb_inst *inst = first; inst <= last; inst++) {
        const struct sb_function *callee =
            inst->op == SpvOpFunctionCall ? sb_callee(&r->script->flow, inst) : NULL;
        if (callee) {
            SB_EACH (id, *written_by(r, callee)) {
                add_root(r, *id, roots, true);
                for (size_t i = 0; i < callee->parameters.count; i++)
                    if (callee->parameters.items[i]->id == *id)
                        add_root(r, sb_word(inst, 4 + i), roots, false);
            }
        } else if (inst->op == SpvOpCopyMemory) {
            add_root(r, inst->words[1], roots, false);
        } else if (inst->op != SpvOpLoad && !sb_chain_base(r->module, inst) &&
                   sb_debug_op(r->module, inst) == SB_NOT_DEBUG) {
            struct sb_uses uses =
                sb_opcode(inst->op) ? sb_operands_of(inst) : (struct sb_uses){inst, "I", 1};
            for (uint32_t id; sb_next_use(&uses, &id);)
                add_root(r, id, roots, false);
        }
    }
}

static const struct sb_region *region_of(struct sb_replayer *r, const struct sb_inst *branch)
{
    struct sb_script_parts *s = r->script;
    struct sb_cue *cue = sb_cue_of(r, branch);
    if (cue->region)
        return cue->region;
    struct sb_region *region = sb_alloc(s->arena, 1, sizeof *region);
    struct search search = {.s = s};
    const struct sb_block *start = sb_block_of(s->flow.dominators, branch);
    s->mark++;
    find_path(r->scratch, &search, start);
    region->end = find_end(r->scratch, &search, start);
    SB_EACH (each, search.blocks) {
        const struct sb_block *block = *each;
        if (!block->terminator || sb_discards(block->terminator))
            continue;
        sb_list_written(r, block->label, block->terminator, &region->written);
        for (const struct sb_inst *inst = block->label; inst < block->terminator; inst++)
            if (inst->op == SpvOpPhi && sb_dominates(s->flow.dominators, inst, branch))
                SB_PUSH(s->arena, region->phis, inst);
    }
    return cue->region = region;
}

struct sb_cause *sb_deciding_cause(const struct sb_replayer *r)
{
    return r->decisions.count ? r->decisions.items[r->decisions.count - 1].cause : NULL;
}

static uint32_t target_of(const struct sb_inst *branch, struct sb_number number)
{
    uint64_t value = sb_as_unsigned(number);
    if (branch->op == SpvOpBranchConditional)
        return branch->words[value ? 2 : 3];
    uint32_t words = number.width > 32 ? 2 : 1;
    for (uint32_t word = 3; word + words < branch->length; word += words + 1) {
        number.bits = words == 2 ? (uint64_t)branch->words[word + 1] << 32 | branch->words[word]
                                 : branch->words[word];
        if (sb_as_unsigned(number) == value)
            return branch->words[word + words];
    }
    return branch->words[2];
}

uint32_t sb_take_branch(struct sb_replayer *r, const struct sb_inst *branch)
{
    const struct sb_object_state *condition = sb_value_of(r, branch->words[1]);
    if (condition->type->form != SB_FORM_SCALAR || !sb_cue_of(r, branch)->entry_count)
        return 0;
    struct sb_cell cell = *condition->cells;
    sb_take_recorded(r, branch, &cell);
    uint32_t target = target_of(branch, cell.number);
    /* Compilers wrap code in a switch or a loop that always goes one way, to leave it early. */
    if (sb_cue_of(r, branch)->is_hidden ||
        (!cell.cause &&
         !sb_function_at(&r->script->flow, sb_definition(r->module, branch->words[1]))))
        return target;
    sb_note(r,
            (struct sb_noting){SB_AS_BRANCH, branch->op == SpvOpSwitch ? "selector" : "condition",
                               .type = condition->type},
            &cell);
    /* A loop's test takes the place of its last one. */
    const struct sb_inst *end = region_of(r, branch)->end;
    for (size_t i = r->decisions.count; i-- > sb_running(r)->first_decision &&
                                        region_of(r, r->decisions.items[i].branch)->end == end;)
        if (r->decisions.items[i].branch == branch)
            r->decisions.count = i;
    SB_PUSH(r->scratch, r->decisions, (struct sb_omission){branch, cell.cause, r->time});
    return target;
}

/* A variable that one side would have assigned owes its value to the branch too. */
static void note_omissions(struct sb_replayer *r, struct sb_omission decision,
                           const struct sb_region *region)
{
    SB_EACH (id, region->written) {
        struct sb_object_state *object = sb_memory_of(r, sb_resolve(r, *id).root);
        if (!object)
            continue;
        size_t place = 0;
        while (place < object->omissions.count &&
               object->omissions.items[place].branch != decision.branch)
            place++;
        if (place == object->omissions.count)
            SB_PUSH(r->scratch, object->omissions, decision);
        object->omissions.items[place] = decision;
    }
    SB_EACH (phi, region->phis) {
        struct sb_object_state *value = sb_value_of(r, (*phi)->id);
        for (uint32_t i = 0; i < value->type->scalars; i++)
            value->cells[i].cause = sb_join(r, value->cells[i].cause, decision.cause);
    }
}

struct sb_cause *sb_leave_branches(struct sb_replayer *r, const struct sb_inst *label)
{
    size_t first = sb_running(r)->first_decision;
    size_t kept = label ? r->decisions.count : first;
    /* A branch with a side that discards has no end on that side, and lies above those that do. */
    for (size_t i = r->decisions.count; label && i-- > first;)
        kept = region_of(r, r->decisions.items[i].branch)->end == label ? i : kept;
    struct sb_cause *last = kept < r->decisions.count ? sb_deciding_cause(r) : NULL;
    while (r->decisions.count > kept) {
        struct sb_omission decision = r->decisions.items[--r->decisions.count];
        note_omissions(r, decision, region_of(r, decision.branch));
    }
    return last;
}
