/* Counts and records an invocation's notes as it ends. Drivers inline all of this at each place
 * that calls it, so there are as few of those as can be. */
#include "spirv/ir/addresses.h"
#include "spirv/sanitize/sanitizer.h"

struct tallying {
    struct sb_sanitizer *s;
    struct sb_builder *b;
    uint32_t record;     /* void record(tag, shadow) */
    uint32_t flushes[2]; /* void flush(), without outputs and with them */
};

/* True if the word is now `value`, whoever has written it. Nothing is written unless `may`. */
static uint32_t claim(const struct tallying *t, uint32_t pointer, uint32_t value, uint32_t may)
{
    struct sb_builder *b = t->b;
    uint32_t zero = sb_uint(b, 0);
    uint32_t offered = may ? sb_choose(b, may, value, zero) : value;
    uint32_t before = SB_VALUE(b, SpvOpAtomicCompareExchange, sb_uint_type(b), pointer,
                               t->s->transport->scope, zero, zero, offered, zero);
    uint32_t was_free = sb_test(b, SpvOpIEqual, before, zero);
    uint32_t is_ours = sb_test(b, SpvOpLogicalOr, was_free, sb_test(b, SpvOpIEqual, before, value));
    return may ? sb_test(b, SpvOpLogicalAnd, may, is_ours) : is_ours;
}

/* They are claimed in order, so the host need not look past the first that is idle. */
static uint32_t find_tally(const struct tallying *t, const uint32_t key[SB_KEY_WORDS])
{
    struct sb_builder *b = t->b;
    uint32_t last = sb_uint(b, t->s->checks->tallies - 1);
    uint32_t counters = sb_emit_part(&t->s->transport->address, SB_PART_COUNTERS);
    struct sb_loop loop = sb_do(b);
    uint32_t next = sb_new_id(b);
    uint32_t place =
        SB_VALUE(b, SpvOpPhi, sb_uint_type(b), sb_uint(b, 0), loop.entry, next, loop.body);
    uint32_t first = sb_with_literal(b, SpvOpIMul, place, SB_KEY_WORDS);
    uint32_t is_ours = 0;
    for (uint32_t i = 0; i < SB_KEY_WORDS; i++) {
        uint32_t index = sb_with_literal(b, SpvOpIAdd, first, t->s->checks->keys + i);
        is_ours = claim(t, sb_word_pointer(b, counters, index), key[i], is_ours);
    }
    SB_EMIT(b, SpvOpIAdd, sb_uint_type(b), next, place, sb_uint(b, 1));
    uint32_t found = sb_choose(b, is_ours, place, last);
    uint32_t has_more = sb_test(b, SpvOpULessThan, next, last);
    sb_while(b, loop, sb_test(b, SpvOpLogicalAnd, has_more, sb_test(b, SpvOpIEqual, found, last)));
    return found;
}

static uint32_t emit_record(const struct tallying *t)
{
    struct sb_builder *b = t->b;
    const struct sb_checks *checks = t->s->checks;
    uint32_t key[SB_KEY_WORDS] = {sb_uint_type(b), sb_uint_type(b)};
    uint32_t function = sb_begin_function(b, sb_void_type(b), key, SB_KEY_WORDS);
    struct sb_transport transport = *t->s->transport;
    const struct sb_plan *plan = transport.plan;
    const struct sb_planned_site *first = &plan->sites.items[plan->sites.count - checks->tallies];
    transport.later_site = find_tally(t, key);
    transport.records_in_loops = plan->scatters_stores;

    struct sb_open_record record = sb_begin_record(&transport, first, 0);
    memcpy(record.of_callee, key, sizeof key);
    for (uint32_t i = 0; i < checks->slot_words; i++)
        record.of_callee[SB_KEY_WORDS + i] = sb_load_word(b, t->s->slots[i]);
    sb_end_record(&transport, first, &record);
    if (!sb_count_is_ticket(&first->channel))
        sb_emit_count(&transport, first);
    sb_end_function(b, 0);
    return function;
}

static bool is_flushed(const struct tallying *t, size_t note, bool with_outputs)
{
    return with_outputs || !t->s->checks->notes.items[note].is_of_output;
}

static uint32_t tag_of(const struct tallying *t, size_t place)
{
    struct sb_builder *b = t->b;
    const struct sb_note *note = &t->s->checks->notes.items[place];
    uint32_t tag = note->check | SB_TAG_MARK;
    if (!t->s->notes[place].escape)
        return sb_uint(b, tag | (note->check == SB_CATCH_BOUNDS ? (uint32_t)place : note->escape)
                                    << SB_TAG_SHIFT);
    uint32_t escape = sb_load_word(b, t->s->notes[place].escape);
    return sb_with_literal(b, SpvOpBitwiseOr,
                           sb_with_literal(b, SpvOpShiftLeftLogical, escape, SB_TAG_SHIFT), tag);
}

/* Records the first note, and clears it with those that say the same of later escapes. Returns
 * whether any is left. */
static uint32_t take_first(const struct tallying *t, bool with_outputs)
{
    struct sb_builder *b = t->b;
    const struct sb_checks *checks = t->s->checks;
    uint32_t zero = sb_uint(b, 0);
    uint32_t *shadows = sb_alloc(b->arena, checks->notes.count, sizeof *shadows);
    uint32_t key[SB_KEY_WORDS] = {zero, zero};
    for (size_t i = checks->notes.count; i--;) {
        if (!is_flushed(t, i, with_outputs))
            continue;
        shadows[i] = sb_load_word(b, t->s->notes[i].shadow);
        uint32_t is_set = sb_test(b, SpvOpINotEqual, shadows[i], zero);
        key[SB_KEY_TAG] = sb_choose(b, is_set, tag_of(t, i), key[SB_KEY_TAG]);
        key[SB_KEY_SHADOW] = sb_choose(b, is_set, shadows[i], key[SB_KEY_SHADOW]);
    }
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), t->record, key[SB_KEY_TAG], key[SB_KEY_SHADOW]);

    uint32_t check = sb_with_literal(b, SpvOpBitwiseAnd, key[SB_KEY_TAG], SB_TAG_CHECK_MASK);
    uint32_t left = zero;
    for (size_t i = 0; i < checks->notes.count; i++) {
        enum sb_catch own = checks->notes.items[i].check;
        if (!shadows[i])
            continue;
        uint32_t is_alike = own == SB_CATCH_BOUNDS
                                ? sb_test(b, SpvOpIEqual, key[SB_KEY_TAG], tag_of(t, i))
                                : sb_test(b, SpvOpIEqual, check, sb_uint(b, own));
        uint32_t taken = sb_choose(b, is_alike, key[SB_KEY_SHADOW], zero);
        uint32_t kept = sb_choose(b, sb_test(b, SpvOpIEqual, shadows[i], taken), zero, shadows[i]);
        SB_EMIT(b, SpvOpStore, t->s->notes[i].shadow, kept);
        left = sb_unite(b, left, kept);
    }
    return sb_test(b, SpvOpINotEqual, left, zero);
}

/* What has a note with its escape need not be among the rest. */
static void trim_rest(const struct tallying *t, enum sb_catch check, bool with_outputs)
{
    struct sb_builder *b = t->b;
    const struct sb_checks *checks = t->s->checks;
    uint32_t rest = checks->graph->rest[check] - 1;
    uint32_t seen = sb_uint(b, ~SB_SHADOW_CODES);
    for (size_t i = 0; i < checks->notes.count; i++)
        if (checks->notes.items[i].check == check && i != rest && is_flushed(t, i, with_outputs))
            seen = sb_unite(b, seen, sb_load_word(b, t->s->notes[i].shadow));
    uint32_t all = sb_load_word(b, t->s->notes[rest].shadow);
    uint32_t unseen =
        sb_compute(b, SpvOpBitwiseAnd, all, SB_VALUE(b, SpvOpNot, sb_uint_type(b), seen));
    /* Longer codes share bits. */
    if (checks->suspects[sb_family_of(check)].count <= SB_CODE_BITS)
        all = sb_unite(b, unseen, sb_with_literal(b, SpvOpBitwiseAnd, all, ~SB_SHADOW_CODES));
    uint32_t zero = sb_uint(b, 0);
    uint32_t kept = sb_choose(b, sb_test(b, SpvOpINotEqual, unseen, zero), all, zero);
    SB_EMIT(b, SpvOpStore, t->s->notes[rest].shadow, kept);
}

static uint32_t emit_flush(const struct tallying *t, bool with_outputs)
{
    struct sb_builder *b = t->b;
    const struct sb_checks *checks = t->s->checks;
    uint32_t step = sb_begin_function(b, sb_bool_type(b), NULL, 0);
    sb_end_function(b, take_first(t, with_outputs));

    uint32_t function = sb_begin_function(b, sb_void_type(b), NULL, 0);
    for (enum sb_catch check = 0; check < SB_CATCH_BOUNDS; check++)
        if (checks->graph->rest[check])
            trim_rest(t, check, with_outputs);
    uint32_t any = sb_uint(b, 0);
    for (size_t i = 0; i < checks->notes.count; i++)
        if (is_flushed(t, i, with_outputs))
            any = sb_unite(b, any, sb_load_word(b, t->s->notes[i].shadow));
    uint32_t fires = sb_test(b, SpvOpINotEqual, any, sb_uint(b, 0));
    if (t->s->finder->entry->model == SpvExecutionModelFragment)
        fires =
            sb_test(b, SpvOpLogicalAnd, fires,
                    SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), sb_load_is_helper(t->s->inputs)));
    uint32_t merge = sb_if_rarely(b, fires);
    struct sb_loop loop = sb_do(b);
    sb_while(b, loop, SB_VALUE(b, SpvOpFunctionCall, sb_bool_type(b), step));
    sb_end_if(b, merge);
    sb_end_function(b, 0);
    return function;
}

static uint32_t flush_of(struct tallying *t, bool with_outputs)
{
    if (!t->flushes[with_outputs])
        t->flushes[with_outputs] = emit_flush(t, with_outputs);
    return t->flushes[with_outputs];
}

static void flush_before(struct tallying *t, const struct sb_inst *inst, bool with_outputs)
{
    uint32_t flush = flush_of(t, with_outputs);
    sb_insert_before(t->b, inst);
    SB_VALUE(t->b, SpvOpFunctionCall, sb_void_type(t->b), flush);
}

static void emit_vertex(const struct tallying *t, const struct sb_inst *inst)
{
    struct sb_builder *b = t->b;
    sb_insert_before(b, inst);
    for (size_t i = 0; t->s->staged && i < t->s->checks->notes.count; i++) {
        struct sb_note_words staged = t->s->staged[i];
        if (!staged.shadow)
            continue;
        uint32_t shadow = sb_load_word(b, staged.shadow);
        sb_add_to_note(t->s, i, shadow, staged.escape ? sb_load_word(b, staged.escape) : 0);
        SB_EMIT(b, SpvOpStore, staged.shadow, sb_uint(b, 0));
    }
}

static const struct sb_inst *earlier(const struct sb_inst *first, const struct sb_inst *inst,
                                     const struct sb_function *function)
{
    return inst > function->inst && inst < first ? inst : first;
}

/* Before this instruction of the entry point, no note but an output's can have been written. */
static const struct sb_inst *first_to_note(const struct tallying *t,
                                           const struct sb_function *entry)
{
    const struct sb_checks *checks = t->s->checks;
    const struct sb_inst *first = entry->calls.count ? entry->calls.items[0] : entry->end;
    SB_EACH (leak, checks->graph->leaks)
        first = leak->is_of_output ? first : earlier(first, leak->inst, entry);
    SB_EACH (access, *checks->accesses)
        first = earlier(first, access->inst, entry);
    for (const struct sb_inst *inst = entry->inst; inst < first; inst++)
        if (inst->op == SpvOpLoopMerge || sb_catches(&checks->options, SB_CATCH_ANY_NAN))
            return inst;
    return first;
}

static void flush_at_early_ends(struct tallying *t, const struct sb_function *entry)
{
    const struct sb_inst *first = first_to_note(t, entry);
    bool has_notes = false;
    for (size_t i = 0; i < t->s->checks->notes.count; i++)
        has_notes |= is_flushed(t, i, false);
    SB_EACH (function, t->s->finder->flow->sorted) {
        for (const struct sb_inst *inst = (*function)->inst; inst <= (*function)->end; inst++) {
            SpvOp op = inst->op;
            if (sb_may_end_invocation(inst) && has_notes && (*function != entry || inst >= first))
                flush_before(t, inst, false);
            else if (op == SpvOpEmitVertex || op == SpvOpEmitStreamVertex)
                emit_vertex(t, inst);
        }
    }
}

void sb_emit_tallies(struct sb_sanitizer *s)
{
    struct sb_builder *b = s->b;
    const struct sb_function *entry = s->finder->flow->function_by_id[s->finder->entry->function];
    struct tallying t = {s, .b = b};
    t.record = emit_record(&t);
    flush_at_early_ends(&t, entry);
    if (entry->returns.count)
        sb_call_at_return(s->inputs, s->finder->flow, flush_of(&t, true));
}
