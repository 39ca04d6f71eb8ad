/* Adds coverage. A probe sets a bit in a private word, with no branch and no access to memory. As
 * the invocation ends it compares those words with the context's, and writes only if it has news.
 */
#include "spirv/emit/private_words.h"
#include "spirv/ir/addresses.h"
#include "spirv/passes/passes.h"

#define MAX_UNROLLED_WORDS 2 /* each atomic takes long to compile on some drivers */

struct pass {
    struct sb_rewriting *r;
    struct sb_builder *b;
    const struct sb_coverage *coverage;
    uint32_t *variables;
    uint32_t words; /* their number */
};

static uint32_t either(struct sb_builder *b, uint32_t left, uint32_t right)
{
    return left ? sb_test(b, SpvOpLogicalOr, left, right) : right;
}

static uint32_t is_case(struct sb_builder *b, const struct sb_inst *branch, size_t word)
{
    const struct sb_inst *type = sb_type_of(b->module, branch->words[1]);
    if (!type || type->op != SpvOpTypeInt)
        sb_arena_fail(b->arena, "a switch has no integer to choose by");
    bool is_long = type->words[2] > 32;
    uint64_t value = branch->words[word] | (is_long ? (uint64_t)branch->words[word + 1] << 32 : 0);
    return sb_test(b, SpvOpIEqual, branch->words[1],
                   sb_constant(b, type->id, is_long ? 64 : 32, value));
}

/* The default is taken unless a case goes elsewhere. */
static uint32_t bit_of_way(struct sb_builder *b, const struct sb_probe *probe, uint32_t bit)
{
    const struct sb_inst *branch = probe->inst;
    bool is_first = branch->words[2] == probe->target;
    uint32_t zero = sb_uint(b, 0);
    if (branch->op == SpvOpBranchConditional)
        return sb_choose(b, branch->words[1], is_first ? bit : zero, is_first ? zero : bit);
    size_t stride = sb_case_words(b->module, branch);
    uint32_t any = 0;
    for (size_t word = 3; word + stride <= branch->length; word += stride)
        if ((branch->words[word + stride - 1] == probe->target) != is_first)
            any = either(b, any, is_case(b, branch, word));
    return !any ? bit : sb_choose(b, any, is_first ? zero : bit, is_first ? bit : zero);
}

/* Nothing may come between a merge and its branch. Invalid debug info does, and is removed. */
static const struct sb_inst *start_of_branch(const struct sb_builder *b,
                                             const struct sb_inst *branch)
{
    const struct sb_inst *inst = branch - 1;
    while (inst->op == SpvOpLine || inst->op == SpvOpNoLine || sb_import_of(b->module, inst))
        inst--;
    return inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge ? inst : branch;
}

static void emit_probe(const struct pass *pass, size_t number)
{
    struct sb_builder *b = pass->b;
    const struct sb_probe *probe = &pass->coverage->probes.items[number];
    uint32_t bit = sb_uint(b, 1U << number % SB_PROBES_IN_WORD);
    if (probe->target) {
        sb_insert_before(b, start_of_branch(b, probe->inst));
        bit = bit_of_way(b, probe, bit);
    } else {
        sb_insert_after(b, probe->inst);
    }
    sb_add_to_word(b, pass->variables[number / SB_PROBES_IN_WORD], bit);
}

static uint32_t atomic(const struct pass *pass, SpvOp op, uint32_t words, uint32_t index,
                       uint32_t value)
{
    struct sb_builder *b = pass->b;
    return SB_VALUE(b, op, sb_uint_type(b), sb_word_pointer(b, words, index), pass->r->scope,
                    sb_uint(b, SpvMemorySemanticsMaskNone), value);
}

static void add_in_loop(const struct pass *pass, uint32_t counters, const uint32_t *bits)
{
    struct sb_builder *b = pass->b;
    uint32_t first = pass->coverage->bits;
    struct sb_loop loop = sb_do(b);
    uint32_t next = sb_new_id(b);
    uint32_t index =
        SB_VALUE(b, SpvOpPhi, sb_uint_type(b), sb_uint(b, first), loop.entry, next, loop.body);
    uint32_t value = bits[0];
    for (uint32_t i = 1; i < pass->words; i++)
        value = sb_choose(b, sb_test(b, SpvOpIEqual, index, sb_uint(b, first + i)), bits[i], value);
    atomic(pass, SpvOpAtomicOr, counters, index, value);
    SB_EMIT(b, SpvOpIAdd, sb_uint_type(b), next, index, sb_uint(b, 1));
    sb_while(b, loop, sb_test(b, SpvOpULessThan, next, sb_uint(b, first + pass->words)));
}

static void add_news(const struct pass *pass, uint32_t counters, const uint32_t *bits)
{
    struct sb_builder *b = pass->b;
    const struct sb_transport *transport = &pass->r->transport;
    uint32_t first = pass->coverage->bits;
    if (pass->words > MAX_UNROLLED_WORDS && !pass->r->plan->avoids_loops)
        add_in_loop(pass, counters, bits);
    else
        for (uint32_t i = 0; i < pass->words; i++)
            atomic(pass, SpvOpAtomicOr, counters, sb_uint(b, first + i), bits[i]);
    uint32_t earlier =
        atomic(pass, SpvOpAtomicIAdd, counters, sb_uint(b, first + pass->words), sb_uint(b, 1));
    uint32_t count = sb_with_literal(b, SpvOpIAdd, earlier, 1);
    uint32_t signal = sb_word_pointer(b, sb_emit_part(&transport->address, SB_PART_RINGS),
                                      sb_uint(b, pass->coverage->signal));
    SB_EMIT(b, SpvOpAtomicStore, signal, pass->r->scope, sb_uint(b, sb_release_of(transport)),
            count);
}

/* void flush() */
static uint32_t emit_flush(const struct pass *pass)
{
    struct sb_builder *b = pass->b;
    struct sb_rewriting *r = pass->r;
    uint32_t function = sb_begin_function(b, sb_void_type(b), NULL, 0);
    uint32_t counters = sb_emit_part(&r->transport.address, SB_PART_COUNTERS);
    uint32_t *bits = sb_alloc(b->arena, pass->words, sizeof *bits);
    uint32_t news = 0;
    for (uint32_t i = 0; i < pass->words; i++) {
        bits[i] = sb_load_word(b, pass->variables[i]);
        uint32_t known = sb_emit_load(
            &r->transport, sb_word_pointer(b, counters, sb_uint(b, pass->coverage->bits + i)));
        uint32_t unknown = SB_VALUE(b, SpvOpNot, sb_uint_type(b), known);
        news = sb_unite(b, news, sb_compute(b, SpvOpBitwiseAnd, bits[i], unknown));
    }
    uint32_t has_news = sb_test(b, SpvOpINotEqual, news, sb_uint(b, 0));
    /* What a helper invocation loads is undefined, so it is chosen away and not branched on. */
    if (r->plan->entry->model == SpvExecutionModelFragment)
        has_news = SB_VALUE(b, SpvOpSelect, sb_bool_type(b), sb_load_is_helper(&r->inputs),
                            sb_null(b, sb_bool_type(b)), has_news);
    uint32_t merge = sb_if_rarely(b, has_news);
    add_news(pass, counters, bits);
    sb_end_if(b, merge);
    sb_end_function(b, 0);
    return function;
}

void sb_pass_cover(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    struct pass pass = {r, b, &r->plan->coverage, .words = sb_coverage_words(&r->plan->coverage)};
    if (!pass.words)
        return;
    pass.variables = sb_alloc(b->arena, pass.words, sizeof *pass.variables);
    for (uint32_t i = 0; i < pass.words; i++)
        pass.variables[i] = sb_declare_private(&r->inputs, sb_uint_type(b), sb_uint(b, 0));
    for (size_t i = 0; i < pass.coverage->probes.count; i++)
        emit_probe(&pass, i);

    const struct sb_flow *flow = r->plan->stacks->flow;
    uint32_t flush = emit_flush(&pass);
    SB_EACH (function, flow->sorted) {
        for (const struct sb_inst *inst = (*function)->inst; inst < (*function)->end; inst++) {
            if (sb_may_end_invocation(inst)) {
                sb_insert_before(b, inst);
                SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), flush);
            }
        }
    }
    sb_call_at_return(&r->inputs, flow, flush);
    sb_drop_purity(b, flow);
}
