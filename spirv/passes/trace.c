/* Has a chosen invocation claim a buffer and write its records there; see trace/records.h and
 * abi/trace_pool.h. Each record is one call, whose one branch all other invocations skip.
 *
 * The code is not cloned for the traced invocation, since barriers and derivatives need it to
 * run with the others. */
#include "spirv/expr/condition.h"
#include "spirv/ir/addresses.h"
#include "spirv/passes/passes.h"
#include "spirv/variables/loads.h"

#define NOT_TRACED UINT32_MAX
#define VECTOR_BYTES (SB_VECTOR_WORDS * (uint32_t)sizeof(uint32_t))
#define MAX_LOOP_VECTORS 32 /* each round chooses among all the words of its loop */

struct pass {
    struct sb_rewriting *r;
    struct sb_builder *b;
    const struct sb_tracing *tracing;
    const struct sb_trace_state *state;
    struct sb_memo writers; /* by their number of words */
};

static uint32_t load(struct sb_builder *b, uint32_t variable)
{
    return SB_VALUE(b, SpvOpLoad, sb_uint_type(b), variable);
}

static uint32_t if_traced(struct sb_builder *b, uint32_t place)
{
    return sb_if_rarely(b, sb_test(b, SpvOpINotEqual, place, sb_uint(b, NOT_TRACED)));
}

static uint32_t load_pointer(struct sb_builder *b, uint32_t type,
                             const uint32_t variables[SB_ADDRESS_WORDS])
{
    uint32_t halves[SB_ADDRESS_WORDS];
    for (size_t half = 0; half < SB_ADDRESS_WORDS; half++)
        halves[half] = load(b, variables[half]);
    return sb_words_at(b, type, halves);
}

void sb_pass_declare_trace(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    struct sb_trace_state *state = &r->trace;
    if (!r->plan->tracing.is_on)
        return;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t zero = sb_uint(b, 0);
    state->place = sb_declare_private(&r->inputs, uint_type, sb_uint(b, NOT_TRACED));
    uint32_t *const words[] = {&state->lap, &state->buffer, &state->pool[0], &state->pool[1]};
    for (size_t i = 0; i < SB_COUNT(words); i++)
        *words[i] = sb_declare_private(&r->inputs, uint_type, zero);
    state->words_type = sb_declare_words(b, false);

    bool needs_hits = false;
    SB_EACH (tried, r->plan->tracing.requests)
        needs_hits |= tried->request->needs_hit && !tried->fault;
    if (!needs_hits)
        return;
    state->note_hit = sb_begin_function(b, sb_void_type(b), NULL, 0);
    uint32_t buffer = load(b, state->buffer);
    uint32_t merge = sb_if_rarely(b, sb_test(b, SpvOpINotEqual, buffer, zero));
    uint32_t owner = sb_word_pointer(b, load_pointer(b, state->words_type, state->pool),
                                     sb_with_literal(b, SpvOpIAdd, buffer, SB_POOL_OWNERS - 1));
    SB_VALUE(b, SpvOpAtomicOr, uint_type, owner, r->scope, zero, sb_uint(b, SB_OWNER_HAS_HIT));
    sb_end_if(b, merge);
    sb_end_function(b, 0);
}

/* Returns the buffer's number plus one, or 0 if another invocation has it. */
static uint32_t claim_buffer(const struct pass *pass, const struct sb_transport *transport)
{
    struct sb_builder *b = pass->b;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t zero = sb_uint(b, 0);
    uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
    uint32_t halves[SB_ADDRESS_WORDS];
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++) {
        halves[half] = sb_emit_load(
            transport, sb_word_pointer(b, counters, sb_uint(b, pass->tracing->pool_word + half)));
        SB_EMIT(b, SpvOpStore, pass->state->pool[half], halves[half]);
    }
    uint32_t pool = sb_words_at(b, pass->state->words_type, halves);
    uint32_t ticket = SB_VALUE(b, SpvOpAtomicIAdd, uint_type,
                               sb_word_pointer(b, pool, sb_uint(b, SB_POOL_TICKETS)),
                               transport->scope, zero, sb_uint(b, 1));
    uint32_t buffer = sb_with_literal(b, SpvOpUMod, ticket, pass->tracing->pool.buffers);
    uint32_t owner =
        sb_word_pointer(b, pool, sb_with_literal(b, SpvOpIAdd, buffer, SB_POOL_OWNERS));
    uint32_t before = SB_VALUE(b, SpvOpAtomicCompareExchange, uint_type, owner, transport->scope,
                               zero, zero, sb_uint(b, SB_OWNER_IS_THERE), zero);
    uint32_t is_ours = sb_test(b, SpvOpIEqual, before, zero);
    SB_EMIT(b, SpvOpStore, pass->state->place, sb_choose(b, is_ours, zero, sb_uint(b, NOT_TRACED)));
    buffer = sb_choose(b, is_ours, sb_with_literal(b, SpvOpIAdd, buffer, 1), zero);
    SB_EMIT(b, SpvOpStore, pass->state->buffer, buffer);
    return buffer;
}

/* void start(request), where that is NOT_TRACED for most. */
static uint32_t emit_start(const struct pass *pass, const struct sb_planned_site *site)
{
    struct sb_builder *b = pass->b;
    struct sb_transport transport = pass->r->transport;
    transport.note_hit = 0;
    transport.records_in_loops = pass->tracing->writes_in_loops;
    uint32_t request = sb_uint_type(b);
    uint32_t function = sb_begin_function(b, sb_void_type(b), &request, 1);
    uint32_t is_chosen = sb_test(b, SpvOpINotEqual, request, sb_uint(b, NOT_TRACED));
    if (pass->r->plan->entry->model == SpvExecutionModelFragment)
        is_chosen = sb_test(
            b, SpvOpLogicalAnd, is_chosen,
            SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), sb_load_is_helper(&pass->r->inputs)));
    uint32_t merge = sb_if_rarely(b, is_chosen);
    struct sb_open_record record = sb_begin_record(&transport, site, 0);
    record.of_callee[SB_TRACE_REQUEST] = request;
    record.of_callee[SB_TRACE_BUFFER] = claim_buffer(pass, &transport);
    sb_end_record(&transport, site, &record);
    if (!sb_count_is_ticket(&site->channel))
        sb_emit_count(&transport, site);
    sb_end_if(b, merge);
    sb_end_function(b, 0);
    return function;
}

static void choose_invocations(const struct pass *pass)
{
    struct sb_builder *b = pass->b;
    const struct sb_planned_site *site = sb_trace_site(pass->r->plan);
    uint32_t start = emit_start(pass, site);
    sb_insert_before(b, site->inst);
    uint32_t request = sb_uint(b, NOT_TRACED);
    for (size_t i = pass->tracing->requests.count; i--;) {
        const struct sb_tried_request *tried = &pass->tracing->requests.items[i];
        if (tried->fault)
            continue;
        struct sb_emitted_condition condition =
            sb_emit_condition(&pass->r->inputs, tried->request->condition, tried->operands);
        if (condition.fault)
            sb_arena_fail(b->arena, condition.fault);
        request = sb_choose(b, condition.truth, sb_uint(b, (uint32_t)i), request);
    }
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), start, request);
}

/* Ids: where a vector goes within the buffer, and the lap of that. */
struct place {
    uint32_t vector, lap;
};

/* The ids that a writer works with. */
struct writing {
    struct place first;
    uint32_t next_lap, buffer_start;
    uint32_t tag; /* of the first vector */
    uint32_t last_bit;
    const uint32_t *words;
    uint32_t count, vectors; /* no ids */
};

static struct place place_after(const struct pass *pass, const struct writing *w, uint32_t offset)
{
    struct sb_builder *b = pass->b;
    uint32_t half = pass->tracing->pool.half;
    uint32_t vector = sb_compute(b, SpvOpIAdd, w->first.vector, offset);
    uint32_t fits = sb_test(b, SpvOpULessThan, vector, sb_uint(b, 2 * half));
    vector = sb_choose(b, fits, vector, sb_with_literal(b, SpvOpISub, vector, half));
    return (struct place){vector, sb_choose(b, fits, w->first.lap, w->next_lap)};
}

static void write_vectors(const struct pass *pass, const struct writing *w)
{
    struct sb_builder *b = pass->b;
    const struct sb_transport *transport = &pass->r->transport;
    uint32_t vectors = load_pointer(b, transport->vectors_type, pass->state->pool);
    for (uint32_t i = 0; i < w->vectors; i++) {
        struct place place = place_after(pass, w, sb_uint(b, i));
        uint32_t tag =
            sb_compute(b, SpvOpBitwiseOr, sb_with_literal(b, SpvOpIAdd, w->tag, i), place.lap);
        if (i + 1 == w->vectors)
            tag = sb_compute(b, SpvOpBitwiseOr, tag, w->last_bit);
        uint32_t words[SB_VECTOR_WORDS] = {tag, tag, tag, tag};
        for (uint32_t word = 0; word < SB_VECTOR_PAYLOAD && i * SB_VECTOR_PAYLOAD + word < w->count;
             word++)
            words[word] = w->words[i * SB_VECTOR_PAYLOAD + word];
        sb_store_vector(transport, vectors, sb_compute(b, SpvOpIAdd, w->buffer_start, place.vector),
                        words);
    }
}

/* One word in each round, and so the tags after their values. */
static void write_in_loop(const struct pass *pass, const struct writing *w, uint32_t first,
                          uint32_t end)
{
    struct sb_builder *b = pass->b;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t pool = load_pointer(b, pass->state->words_type, pass->state->pool);
    struct sb_loop loop = sb_do(b);
    uint32_t next = sb_new_id(b);
    uint32_t index = SB_VALUE(b, SpvOpPhi, uint_type, sb_uint(b, first * SB_VECTOR_WORDS),
                              loop.entry, next, loop.body);
    uint32_t vector = sb_with_literal(b, SpvOpShiftRightLogical, index, 2);
    struct place place = place_after(pass, w, vector);
    uint32_t value =
        sb_compute(b, SpvOpBitwiseOr, sb_compute(b, SpvOpIAdd, w->tag, vector), place.lap);
    value = sb_choose(b, sb_test(b, SpvOpIEqual, vector, sb_uint(b, w->vectors - 1)),
                      sb_compute(b, SpvOpBitwiseOr, value, w->last_bit), value);
    for (uint32_t i = first * SB_VECTOR_PAYLOAD; i < end * SB_VECTOR_PAYLOAD && i < w->count; i++)
        value = sb_choose(b, sb_test(b, SpvOpIEqual, index, sb_uint(b, i + i / SB_VECTOR_PAYLOAD)),
                          w->words[i], value);
    uint32_t offset = sb_with_literal(
        b, SpvOpIMul, sb_compute(b, SpvOpIAdd, w->buffer_start, place.vector), SB_VECTOR_WORDS);
    offset = sb_compute(b, SpvOpIAdd, offset,
                        sb_with_literal(b, SpvOpBitwiseAnd, index, SB_VECTOR_WORDS - 1));
    SB_VALUE(b, SpvOpAtomicExchange, uint_type, sb_word_pointer(b, pool, offset), pass->r->scope,
             sb_uint(b, 0), value);
    SB_EMIT(b, SpvOpIAdd, uint_type, next, index, sb_uint(b, 1));
    sb_while(b, loop, sb_test(b, SpvOpULessThan, next, sb_uint(b, end * SB_VECTOR_WORDS)));
}

/* void write(tag, last_bit, words...) */
static uint32_t emit_writer(const struct pass *pass, const struct sb_trace_record *record)
{
    struct sb_builder *b = pass->b;
    const struct sb_trace_state *state = pass->state;
    uint32_t *parameters = sb_alloc(b->arena, 2 + record->words, sizeof *parameters);
    for (uint32_t i = 0; i < 2 + record->words; i++)
        parameters[i] = sb_uint_type(b);
    uint32_t function = sb_begin_function(b, sb_void_type(b), parameters, 2 + record->words);
    struct writing w = {.first.vector = load(b, state->place),
                        .tag = parameters[0],
                        parameters[1],
                        parameters + 2,
                        record->words,
                        record->vectors};
    uint32_t merge = if_traced(b, w.first.vector);
    w.first.lap = load(b, state->lap);
    uint32_t odd = sb_uint(b, SB_TRACE_ODD_LAP);
    w.next_lap =
        sb_choose(b, sb_test(b, SpvOpIEqual, w.first.lap, odd), sb_uint(b, SB_TRACE_EVEN_LAP), odd);
    uint32_t size = 2 * pass->tracing->pool.half;
    w.buffer_start =
        sb_with_literal(b, SpvOpIAdd, sb_with_literal(b, SpvOpIMul, load(b, state->buffer), size),
                        SB_POOL_HEADER_WORDS / SB_VECTOR_WORDS - size);
    for (uint32_t i = 0; pass->tracing->writes_in_loops && i < w.vectors; i += MAX_LOOP_VECTORS)
        write_in_loop(pass, &w, i,
                      w.vectors - i < MAX_LOOP_VECTORS ? w.vectors : i + MAX_LOOP_VECTORS);
    if (!pass->tracing->writes_in_loops)
        write_vectors(pass, &w);
    struct place next = place_after(pass, &w, sb_uint(b, w.vectors));
    /* A demoted invocation runs on. */
    uint32_t goes_on = sb_test(b, SpvOpIEqual, w.last_bit, sb_uint(b, 0));
    SB_EMIT(b, SpvOpStore, state->place,
            sb_choose(b, goes_on, next.vector, sb_uint(b, NOT_TRACED)));
    SB_EMIT(b, SpvOpStore, state->lap, next.lap);
    sb_end_if(b, merge);
    sb_end_function(b, 0);
    return function;
}

static void write_record(struct pass *pass, const struct sb_trace_record *record)
{
    struct sb_builder *b = pass->b;
    uint32_t *writer = SB_MEMO(b->arena, &pass->writers, uint32_t, record->words);
    if (!*writer)
        *writer = emit_writer(pass, record);
    uint32_t *operands = sb_alloc(b->arena, 3 + record->words + 1, sizeof *operands);
    operands[0] = *writer;
    operands[1] = sb_uint(b, record->first_vector + 1);
    operands[2] = sb_uint(b, record->is_last ? SB_TRACE_LAST : 0);
    sb_insert_before(b, record->before);
    SB_EACH (entry, record->entries) {
        const struct sb_holder holder = {.storage = SpvStorageClassMax};
        uint32_t value = entry->id;
        if (entry->at->op == SpvOpCopyMemory) {
            sb_insert_after(b, entry->at);
            value = SB_VALUE(b, SpvOpLoad, entry->type->type, entry->id);
            sb_insert_before(b, record->before);
        }
        for (uint32_t i = entry->first, word = entry->word; i < entry->end; i++) {
            struct sb_scalar_place place = sb_find_scalar(entry->type, i);
            if (place.value_type->words)
                sb_emit_words(b, place.value_type, sb_load_scalar(b, &holder, value, &place),
                              operands + 3 + word);
            word += place.value_type->words;
        }
    }
    sb_value(b, SpvOpFunctionCall, sb_void_type(b), operands, 3 + record->words);
}

void sb_pass_trace(struct sb_rewriting *r)
{
    struct pass pass = {r, r->b, &r->plan->tracing, .state = &r->trace};
    if (!pass.tracing->is_on)
        return;
    choose_invocations(&pass);
    SB_EACH (record, pass.tracing->records)
        write_record(&pass, record);
    sb_drop_purity(r->b, r->plan->stacks->flow);
}
