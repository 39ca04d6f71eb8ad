/* Whether the last DebugValue of a variable still holds.
 *
 * spirv-opt deletes a DebugValue that repeats an earlier one, or whose assignment nothing reads,
 * and then an older one seems current. So one is believed only if the variable's stores are still
 * there, if it can have no other assignment, or if the shader goes on to read it and so rules
 * out both causes. */
#include "spirv/analysis/loops.h"
#include "spirv/variables/viewer.h"

struct question {
    struct sb_viewer *viewer;
    struct sb_track *track;
    const struct sb_write *last;
    uint32_t scalar;
};

static bool loop_lies_between(struct sb_flow *flow, const struct sb_inst *earlier,
                              const struct sb_inst *later)
{
    const struct sb_block *top = sb_block_of(flow->dominators, earlier);
    for (const struct sb_block *block = sb_block_of(flow->dominators, later); block && block != top;
         block = block->immediate) {
        const struct sb_block *merge = sb_loop_merge(flow, block);
        flow->steps++;
        if (merge && !sb_dominates(flow->dominators, merge->label, later))
            return true;
    }
    return false;
}

/* DXC passes by reference, so a DebugValue may have the line of a callee's assignment. This gives
 * that of the call, or else 0. */
static uint32_t line_of_call(const struct question *q, const struct sb_inst *event)
{
    const struct sb_flow *flow = q->viewer->flow;
    uint32_t line = flow->language == SpvSourceLanguageHLSL ? sb_line_at(flow, event) : 0;
    for (const struct sb_inst *inst = event - 1;
         line && event - inst <= SB_MAX_MARKS_BETWEEN && sb_line_at(flow, inst) == line; inst--) {
        uint32_t call = sb_line_of_call(flow, inst, q->track->copy);
        if (call)
            return call;
    }
    return 0;
}

static uint32_t line_of_write(const struct question *q, const struct sb_write *write)
{
    uint32_t call = line_of_call(q, write->inst);
    return call ? call : sb_line_at(q->viewer->flow, write->inst);
}

static size_t values_on_line(const struct question *q, uint32_t line)
{
    size_t count = 0;
    q->viewer->flow->steps += q->track->history.writes.count;
    const struct sb_write *previous = NULL;
    SB_EACH (write, q->track->history.writes) {
        if (!write->meaning || !sb_covers(write->scalars, q->scalar) ||
            line_of_write(q, write) != line)
            continue;
        /* Slang and then spirv-opt each describe the one assignment. */
        count += !previous || previous->meaning != write->meaning ||
                 write->inst - previous->inst > SB_MAX_MARKS_BETWEEN;
        previous = write;
    }
    return count;
}

enum agreement {
    AGREES,
    UNCLEAR,
    CONTRADICTS,
};

/* Does each assignment that the source has, from the last value up to `point`, have its own? */
static enum agreement compare_with_source(const struct question *q, const struct sb_inst *point,
                                          uint32_t line)
{
    const struct sb_mentions *source = sb_mentions_of(q->viewer, q->track);
    if (!source->known || !line)
        return UNCLEAR;
    uint32_t from = line_of_write(q, q->last);
    uint32_t to = loop_lies_between(q->viewer->flow, q->last->inst, point) ? UINT32_MAX : line;
    /* The step of a `for` runs after the lines below it. */
    from = from <= line ? from : 0;
    enum agreement agreement = AGREES;
    for (size_t first = 0, next = 0; first < source->list.count; first = next) {
        uint32_t at = source->list.items[first].line;
        size_t sure = 0;
        size_t possible = 0;
        for (; next < source->list.count && source->list.items[next].line == at; next++) {
            const struct sb_mention *mention = &source->list.items[next];
            sure += mention->writes && sb_covers(mention->scalars, q->scalar);
            possible += mention->may_write && sb_covers(mention->scalars, q->scalar);
        }
        size_t found = possible && at >= from && at <= to ? values_on_line(q, at) : possible;
        if (found < sure)
            return CONTRADICTS;
        if (found != possible)
            agreement = UNCLEAR;
    }
    return agreement;
}

static bool is_written_in_parts(const struct question *q)
{
    const struct sb_mentions *source = sb_mentions_of(q->viewer, q->track);
    SB_EACH (mention, source->list)
        if (mention->may_write && sb_covers(mention->scalars, q->scalar) &&
            (mention->is_partial || mention->scalars.first > q->last->scalars.first ||
             mention->scalars.end < q->last->scalars.end))
            return true;
    return false;
}

/* An optimizer drops the assignment of a component that nothing reads. The composite then has an
 * older one, and so has all that is made from it. */
static bool may_lack_components(const struct question *q)
{
    const struct sb_module *module = q->viewer->module;
    const struct sb_inst *value = sb_definition(module, sb_debug_operand(q->last->inst, 1));
    if (q->last->scalars.end - q->last->scalars.first == 1 ||
        q->viewer->evidence->retention != SB_KEEPS_UNKNOWN)
        return false;
    bool is_original = value->op == SpvOpLoad || !sb_function_at(q->viewer->flow, value) ||
                       (value->op == SpvOpCompositeConstruct &&
                        value->length - 3U == q->last->scalars.end - q->last->scalars.first);
    return !is_original || is_written_in_parts(q);
}

static bool needs_scalar(const struct question *q, const struct sb_inst *user)
{
    const struct sb_inst *type = sb_type_of(q->viewer->module, sb_debug_operand(q->last->inst, 1));
    if (user->op == SpvOpCompositeExtract && type && type->op == SpvOpTypeVector)
        return sb_word(user, 4) == q->scalar - q->last->scalars.first;
    return user->op == SpvOpStore || user->op == SpvOpFunctionCall ||
           (user->op >= SpvOpVectorTimesMatrix && user->op <= SpvOpDot);
}

static bool is_read_on(const struct question *q, uint32_t line)
{
    const struct sb_mentions *source = sb_mentions_of(q->viewer, q->track);
    q->viewer->flow->steps += source->list.count;
    SB_EACH (mention, source->list)
        if (mention->line == line && mention->reads && sb_covers(mention->scalars, q->scalar))
            return true;
    return false;
}

/* True if later code takes this value where the source reads the variable. */
static bool is_read_later(const struct question *q)
{
    struct sb_viewer *viewer = q->viewer;
    struct sb_flow *flow = viewer->flow;
    const struct sb_inst_list *users = sb_users_of(viewer, q->last->inst);
    bool is_in_parts = may_lack_components(q);
    SB_EACH (each, *users) {
        const struct sb_inst *user = *each;
        uint32_t line = sb_line_at(flow, user);
        if (flow->steps++ > SB_MAX_STEPS || user->op == SpvOpPhi ||
            sb_copy_at(flow, user) != q->track->copy || (is_in_parts && !needs_scalar(q, user)) ||
            (user != viewer->before && !sb_precedes(flow->dominators, viewer->before, user)) ||
            !is_read_on(q, line))
            continue;
        struct sb_reaching there = sb_reaching(flow, &q->track->history, q->scalar, user);
        if (there.write == q->last && !there.several && !there.missing &&
            compare_with_source(q, user, line) == AGREES)
            return true;
    }
    return false;
}

/* What this line reads was not deleted as unread, and so far there is no other value to repeat. The
 * read itself may have been folded away. */
static bool is_read_here(const struct question *q, uint32_t line)
{
    struct sb_viewer *viewer = q->viewer;
    const struct sb_inst *change = sb_first_change(viewer, q->last->inst);
    bool may_repeat = change && (change < viewer->before ||
                                 sb_function_at(viewer->flow, change) != viewer->function ||
                                 loop_lies_between(viewer->flow, q->last->inst, viewer->before));
    return !may_repeat && is_read_on(q, line) && !may_lack_components(q);
}

static bool has_home(const struct question *q)
{
    SB_EACH (home, q->track->homes)
        if (home->is_own && sb_covers(sb_scalars_of(home->part), q->scalar))
            return true;
    return false;
}

static bool is_assigned_on_one_line(const struct question *q)
{
    uint32_t line = sb_line_at(q->viewer->flow, q->last->inst);
    SB_EACH (event, q->track->events)
        if (sb_line_at(q->viewer->flow, *event) != line)
            return false;
    return true;
}

enum sb_currency sb_currency_of(struct sb_viewer *viewer, struct sb_track *track,
                                const struct sb_write *last, uint32_t scalar, uint32_t line)
{
    const struct question q = {viewer, track, last, scalar};
    enum sb_retention retention = viewer->evidence->retention;
    if (has_home(&q))
        return SB_PROVED_CURRENT;
    bool is_constant = sb_mentions_of(viewer, track)->is_constant;
    enum agreement agreement = is_constant ? AGREES : compare_with_source(&q, viewer->before, line);
    if (retention == SB_KEEPS_VARIABLES && agreement != CONTRADICTS)
        return SB_PROVED_CURRENT;

    /* Where stores are kept, a variable with none never had any. */
    bool is_assigned_once =
        is_constant ||
        (retention == SB_KEEPS_STORES && agreement != CONTRADICTS && is_assigned_on_one_line(&q));
    if (is_assigned_once && !may_lack_components(&q) &&
        (!sb_first_change(viewer, last->inst) ||
         (retention == SB_KEEPS_STORES && !sb_starts_over(viewer, track, last->inst))))
        return SB_PROVED_CURRENT;
    if (agreement != AGREES)
        return SB_MAY_BE_STALE;
    if (is_read_here(&q, line) || is_read_later(&q))
        return SB_PROVED_CURRENT;
    return may_lack_components(&q) || is_constant ? SB_MAY_BE_STALE : SB_LIKELY_CURRENT;
}
