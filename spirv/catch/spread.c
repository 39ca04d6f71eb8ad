/* Finds which nodes can be bad, and which of those anything depends on. Only they get code. */
#include "spirv/catch/graph.h"

#include "spirv/catch/ranges.h"

/* Plain arithmetic is watched only where there is little of it. These count scalars. */
#define MAX_PLAIN_OUTSIDE_LOOPS 48
#define MAX_PLAIN_IN_LOOPS 4

struct spreading {
    struct sb_graph *graph;
    struct sb_node *nodes;
    uint32_t *first_user, *users; /* by node, and one more */
    SB_ARRAY(uint32_t) pending;
    struct sb_memo suspects, captures;
    bool watches_plain[2]; /* outside loops, and in them */
};

static void find_users(struct spreading *s)
{
    struct sb_graph *graph = s->graph;
    s->first_user = sb_alloc(graph->finder->scratch, graph->nodes.count + 1, sizeof *s->first_user);
    s->users = sb_alloc(graph->finder->scratch, graph->inputs.count, sizeof *s->users);
    SB_EACH (input, graph->inputs)
        s->first_user[*input]++;
    for (size_t i = 0; i < graph->nodes.count; i++)
        s->first_user[i + 1] += s->first_user[i];
    SB_EACH (node, graph->nodes)
        for (uint32_t i = 0; i < node->inputs; i++)
            s->users[--s->first_user[sb_inputs_of(graph, node)[i]]] = (uint32_t)(node - s->nodes);
}

static void raise_flags(struct spreading *s, uint8_t *flags, unsigned more, uint32_t node)
{
    if (more & ~(unsigned)*flags)
        SB_PUSH(s->graph->finder->scratch, s->pending, node);
    *flags |= (uint8_t)more;
}

static bool passes_floats(const struct sb_node *from, const struct sb_node *to)
{
    return from->is_float && to->is_float && to->role != SB_ENTERS;
}

static bool is_move(const struct sb_node *node)
{
    return node->kind != SB_NODE_RESULT && node->kind != SB_NODE_ESCAPE;
}

static void want(struct spreading *s)
{
    while (s->pending.count) {
        const struct sb_node *node = &s->nodes[s->pending.items[--s->pending.count]];
        for (uint32_t i = 0; i < node->inputs; i++) {
            uint32_t input = sb_inputs_of(s->graph, node)[i];
            unsigned cut = passes_floats(&s->nodes[input], node) ? 0 : SB_HAS_NONFINITE_SHADOW;
            raise_flags(s, &s->nodes[input].wanted, node->wanted & ~cut, input);
        }
    }
}

/* For any-nan: every result that something computes with. */
static void want_used_results(struct spreading *s)
{
    SB_EACH (node, s->graph->nodes)
        for (uint32_t i = 0; !is_move(node) && i < node->inputs; i++) {
            uint32_t input = sb_inputs_of(s->graph, node)[i];
            raise_flags(s, &s->nodes[input].wanted, SB_IS_USED, input);
        }
    want(s);
    SB_EACH (node, s->graph->nodes)
        if (node->wanted & SB_IS_USED && node->is_float &&
            (node->role == SB_PLAIN || node->role == SB_RISKY))
            raise_flags(s, &node->wanted, SB_HAS_NONFINITE_SHADOW, (uint32_t)(node - s->nodes));
}

static void find_wanted(struct spreading *s)
{
    const struct sb_catch_options *options = s->graph->finder->options;
    unsigned families = 0;
    for (enum sb_catch check = 0; check < SB_CATCH_COUNT; check++)
        families |= (unsigned)sb_catches(options, check) << sb_family_of(check);
    if (sb_catches(options, SB_CATCH_ANY_NAN))
        want_used_results(s);
    SB_EACH (node, s->graph->nodes)
        if (node->kind == SB_NODE_ESCAPE)
            raise_flags(s, &node->wanted, families & 1U << node->family,
                        (uint32_t)(node - s->nodes));
    want(s);
}

static bool is_wanted_float(const struct sb_node *node)
{
    return node->is_float && node->wanted & SB_HAS_NONFINITE_SHADOW;
}

static void judge_cost(struct spreading *s)
{
    const struct sb_finder *finder = s->graph->finder;
    size_t plain[2] = {0};
    SB_EACH (node, s->graph->nodes) {
        /* Dividing by a constant is as plain as multiplying. */
        if (node->role == SB_RISKY && node->inst->op == SpvOpFDiv &&
            sb_is_nonzero_constant(finder->module, node->inst->words[4]))
            node->role = SB_PLAIN;
        plain[node->is_in_loop] += is_wanted_float(node) && node->role == SB_PLAIN;
    }
    bool all = finder->options->suspects_all || sb_catches(finder->options, SB_CATCH_ANY_NAN);
    s->watches_plain[0] = all || plain[0] + plain[1] <= MAX_PLAIN_OUTSIDE_LOOPS;
    s->watches_plain[1] = all || (s->watches_plain[0] && plain[1] <= MAX_PLAIN_IN_LOOPS);
}

static struct sb_capture *capture_operands(struct spreading *s, const struct sb_inst *inst)
{
    struct sb_finder *finder = s->graph->finder;
    struct sb_capture **capture =
        SB_MEMO(finder->scratch, &s->captures, struct sb_capture *, inst->id);
    if (!*capture) {
        *capture = sb_alloc(finder->lasting, 1, sizeof **capture);
        for (uint32_t word = sb_operation_of(finder->module, inst).first; word < inst->length;
             word++)
            sb_capture_value(finder, *capture, inst->words[word]);
    }
    return *capture;
}

/* The scalars of an instruction share one. */
static void suspect(struct spreading *s, struct sb_node *node, enum sb_catch check,
                    enum sb_suspicion suspicion)
{
    struct sb_finder *finder = s->graph->finder;
    const struct sb_inst *inst = node->inst;
    struct sb_suspect **known = SB_MEMO(finder->scratch, &s->suspects, struct sb_suspect *,
                                        sb_offset(finder->module, inst), check, suspicion);
    if (!*known) {
        bool has_subject = suspicion == SB_BRINGS_IN || suspicion == SB_BRINGS_IN_EITHER ||
                           suspicion == SB_READS_UNSET;
        uint32_t subject = sb_word(inst, inst->op == SpvOpExtInst      ? 5
                                         : inst->op == SpvOpCopyMemory ? 2
                                                                       : 3);
        *known = sb_add_suspect(
            finder, (struct sb_suspect){
                        inst, check, suspicion, .subject = has_subject ? subject : 0,
                        .capture = suspicion == SB_COMPUTES ? capture_operands(s, inst) : NULL});
    }
    node->suspects[sb_family_of(check)] = *known;
}

static unsigned seed_fixed(struct spreading *s, struct sb_node *node)
{
    bool finds_unset = sb_catches(s->graph->finder->options, SB_CATCH_UNDEFINED);
    if (node->scalar == SB_CONSTANT_NAN && node->inst && is_wanted_float(node)) {
        suspect(s, node, SB_CATCH_NAN, SB_USES_CONSTANT);
        return SB_HAS_NONFINITE_SHADOW | SB_MAY_BE_NONFINITE;
    }
    if (node->scalar == SB_UNDEF && node->inst && finds_unset &&
        node->wanted & SB_HAS_UNDEFINED_SHADOW) {
        suspect(s, node, SB_CATCH_UNDEFINED, SB_USES_UNDEF);
        return SB_HAS_UNDEFINED_SHADOW;
    }
    return node->scalar == SB_CONSTANT_INFINITY             ? SB_HAS_NONFINITE_SHADOW
           : node->scalar == SB_UNSET_MEMORY && finds_unset ? SB_MAY_BE_UNSET
                                                            : node->has;
}

static unsigned seed_result(struct spreading *s, struct sb_node *node)
{
    struct sb_finder *finder = s->graph->finder;
    unsigned flags = 0;
    bool divides = node->domain == SB_NO_ZERO_DIVISOR || node->domain == SB_NO_SIGNED_OVERFLOW;
    enum sb_catch check = divides ? SB_CATCH_DIV : SB_CATCH_UNDEFINED;
    if (node->domain && node->wanted & SB_HAS_UNDEFINED_SHADOW &&
        sb_catches(finder->options, check) &&
        !sb_stays_in_domain(finder, node->inst, node->domain)) {
        suspect(s, node, check, SB_COMPUTES);
        flags = SB_HAS_UNDEFINED_SHADOW;
    }
    if (!is_wanted_float(node) || node->role < SB_PLAIN)
        return flags;
    node->is_watched = node->role != SB_PLAIN || s->watches_plain[node->is_in_loop];
    if (node->is_watched)
        suspect(s, node, SB_CATCH_NAN,
                node->role <= SB_RISKY ? SB_COMPUTES
                : node->role == SB_RELAYS || s->watches_plain[node->is_in_loop]
                    ? SB_BRINGS_IN
                    : SB_BRINGS_IN_EITHER);
    return flags | SB_MAY_BE_NONFINITE | (node->is_watched ? SB_HAS_NONFINITE_SHADOW : 0) |
           (node->role == SB_ENTERS ? SB_MAY_BE_BITS : 0);
}

static unsigned passed_flags(struct spreading *s, const struct sb_node *from, struct sb_node *to)
{
    unsigned flags = from->has;
    if (!passes_floats(from, to))
        flags &= SB_HAS_UNDEFINED_SHADOW | SB_MAY_BE_UNSET;
    if (!is_move(to))
        flags &= ~(unsigned)SB_MAY_BE_BITS;
    if (to->kind != SB_NODE_READ || !(flags & SB_MAY_BE_UNSET) || !(to->is_set || to->is_load))
        return flags;
    if (!to->is_set && to->wanted & SB_HAS_UNDEFINED_SHADOW) {
        suspect(s, to, SB_CATCH_UNDEFINED, SB_READS_UNSET);
        flags |= SB_HAS_UNDEFINED_SHADOW;
    }
    return flags & ~(unsigned)SB_MAY_BE_UNSET;
}

static void find_bad(struct spreading *s)
{
    SB_EACH (node, s->graph->nodes) {
        unsigned flags = node->kind == SB_NODE_FIXED    ? seed_fixed(s, node)
                         : node->kind == SB_NODE_RESULT ? seed_result(s, node)
                                                        : 0;
        node->has = 0;
        raise_flags(s, &node->has, flags, (uint32_t)(node - s->nodes));
    }
    while (s->pending.count) {
        uint32_t from = s->pending.items[--s->pending.count];
        for (uint32_t i = s->first_user[from]; i < s->first_user[from + 1]; i++) {
            struct sb_node *to = &s->nodes[s->users[i]];
            raise_flags(s, &to->has, passed_flags(s, &s->nodes[from], to), s->users[i]);
        }
    }
}

bool sb_merge_bystanders(struct sb_bystanders *into, const struct sb_bystanders *more)
{
    struct sb_bystanders before = *into;
    into->has_more |= more->has_more;
    for (uint32_t i = 0; i < more->count; i++) {
        uint32_t place = 0;
        while (place < into->count && into->items[place] != more->items[i])
            place++;
        if (place == SB_MAX_BYSTANDERS)
            into->has_more = true;
        else if (place == into->count)
            into->items[into->count++] = more->items[i];
    }
    return into->count != before.count || into->has_more != before.has_more;
}

/* A watched result would have owned up to what came before it, so they stop there. */
static void find_bystanders(struct spreading *s)
{
    struct sb_graph *graph = s->graph;
    struct sb_bystanders *all = graph->bystanders =
        sb_alloc(graph->finder->scratch, graph->nodes.count, sizeof *all);
    SB_EACH (node, graph->nodes) {
        if (is_wanted_float(node) && node->role == SB_PLAIN && !node->is_watched) {
            all[node - s->nodes] = (struct sb_bystanders){{node->inst}, .count = 1};
            SB_PUSH(graph->finder->scratch, s->pending, (uint32_t)(node - s->nodes));
        }
    }
    while (s->pending.count) {
        uint32_t from = s->pending.items[--s->pending.count];
        for (uint32_t i = s->first_user[from]; i < s->first_user[from + 1]; i++) {
            const struct sb_node *to = &s->nodes[s->users[i]];
            if (!passes_floats(&s->nodes[from], to) || !is_wanted_float(to))
                continue;
            if (to->is_watched)
                sb_merge_bystanders(&to->suspects[SB_NONFINITE]->bystanders, &all[from]);
            else if (sb_merge_bystanders(&all[s->users[i]], &all[from]))
                SB_PUSH(graph->finder->scratch, s->pending, s->users[i]);
        }
    }
}

void sb_spread(struct sb_graph *graph)
{
    struct spreading s = {graph, .nodes = graph->nodes.items};
    find_users(&s);
    find_wanted(&s);
    judge_cost(&s);
    find_bad(&s);
    find_bystanders(&s);
}
