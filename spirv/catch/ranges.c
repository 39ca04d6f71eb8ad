#include "spirv/catch/ranges.h"

#include "spirv/analysis/loops.h"
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

/* These keep each proof's cost constant. */
#define MAX_DEPTH 6
#define MAX_ACCESSES 64

#define UNBOUNDED UINT64_MAX

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t bound_of_counter(const struct sb_flow *flow, const struct sb_inst *inst,
                                 const struct sb_inst *at)
{
    struct sb_counted_loop loop;
    if (!sb_find_counted_loop(flow, inst->id, &loop) || loop.first >= loop.end)
        return UNBOUNDED;
    at = inst->op == SpvOpLoad ? inst : at;
    const struct sb_block *test = loop.merge->predecessors->from;
    bool has_passed = sb_block_of(flow->dominators, at) != test &&
                      sb_dominates(flow->dominators, test->label, at) &&
                      !sb_dominates(flow->dominators, loop.merge->label, at);
    return has_passed ? loop.end - 1 : UNBOUNDED;
}

/* The only store to the variable that it loads, if that has run; or NULL. */
static const struct sb_inst *only_store(const struct sb_flow *flow, const struct sb_inst *load,
                                        struct sb_accesses accesses)
{
    const struct sb_inst *store = NULL;
    SB_EACH (access, accesses) {
        if (access->inst->op == SpvOpLoad)
            continue;
        if (store || access->inst->op != SpvOpStore || access->pointer != load->words[3])
            return NULL;
        store = access->inst;
    }
    return store && sb_precedes(flow->dominators, store, load) ? store : NULL;
}

/* Of what is loaded through the pointer, if that is a local id; for a vector, of its `axis`. */
static uint64_t bound_of_local_id(struct sb_finder *finder, uint32_t pointer, uint32_t axis)
{
    const struct sb_inst *chain = sb_definition_as(finder->module, pointer, SpvOpAccessChain);
    const uint32_t *sizes = finder->workgroup.sizes;
    uint32_t built_in = 0;
    if ((chain && !sb_constant_value(finder->flow->constants, sb_word(chain, 4), &axis)) ||
        !sb_find_decoration(finder->decorations, chain ? chain->words[3] : pointer, SB_NO_MEMBER,
                            SpvDecorationBuiltIn, &built_in))
        return UNBOUNDED;
    /* An unknown size is 0, which wraps to no bound. */
    if (built_in == SpvBuiltInLocalInvocationIndex)
        return (uint64_t)sizes[0] * sizes[1] * sizes[2] - 1;
    bool is_axis = built_in == SpvBuiltInLocalInvocationId && axis < SB_WORKGROUP_AXES;
    return is_axis ? (uint64_t)sizes[axis] - 1 : UNBOUNDED;
}

static uint64_t bound_of_component(struct sb_finder *finder, const struct sb_inst *extract)
{
    const struct sb_inst *vector = sb_definition(finder->module, extract->words[3]);
    uint32_t axis = sb_word(extract, 4);
    if (vector && vector->op == SpvOpVectorShuffle && axis < SB_WORKGROUP_AXES &&
        5 + axis < vector->length) {
        axis = vector->words[5 + axis];
        vector = sb_definition(finder->module, vector->words[3]);
    }
    return vector && vector->op == SpvOpLoad ? bound_of_local_id(finder, vector->words[3], axis)
                                             : UNBOUNDED;
}

static uint64_t bound_of(struct sb_finder *finder, uint32_t id, const struct sb_inst *at, int depth)
{
    const struct sb_flow *flow = finder->flow;
    const struct sb_inst *inst = sb_definition(finder->module, id);
    const struct sb_value_type *value_type = sb_shadowed_type_of(finder, id);
    uint32_t constant = 0;
    if (sb_constant_value(flow->constants, id, &constant))
        return constant;
    if (!value_type || depth++ == MAX_DEPTH)
        return UNBOUNDED;
    uint32_t width = sb_find_scalar(value_type, 0).value_type->width;
    uint32_t function = sb_standard_function(finder->module, inst);
    const uint32_t *words = inst->words;
    uint64_t bound = 0;
    if (function == GLSLstd450UMin && inst->length == 7)
        return least(bound_of(finder, words[5], at, depth), bound_of(finder, words[6], at, depth));
    switch (inst->op) {
    case SpvOpConstantComposite:
        for (uint32_t word = 3; word < inst->length; word++) {
            uint64_t part = bound_of(finder, words[word], at, depth);
            bound = part > bound ? part : bound;
        }
        return bound;
    case SpvOpBitcast:
        return sb_shadowed_type_of(finder, words[3]) && value_type->form == SB_FORM_SCALAR &&
                       sb_shadowed_type_of(finder, words[3])->width == width
                   ? bound_of(finder, words[3], at, depth)
                   : UNBOUNDED;
    case SpvOpBitwiseAnd:
        return least(bound_of(finder, words[3], at, depth), bound_of(finder, words[4], at, depth));
    case SpvOpUMod:
        return sb_constant_value(flow->constants, words[4], &constant) && constant ? constant - 1
                                                                                   : UNBOUNDED;
    case SpvOpUDiv:
        return sb_constant_value(flow->constants, words[4], &constant) && constant
                   ? bound_of(finder, words[3], at, depth) / constant
                   : UNBOUNDED;
    case SpvOpShiftRightLogical:
        return sb_constant_value(flow->constants, words[4], &constant) && constant < width &&
                       width == 32
                   ? least(bound_of(finder, words[3], at, depth), UINT32_MAX) >> constant
                   : UNBOUNDED;
    case SpvOpIAdd:
    case SpvOpIMul: {
        uint64_t left = bound_of(finder, words[3], at, depth);
        uint64_t right = left <= INT32_MAX ? bound_of(finder, words[4], at, depth) : UNBOUNDED;
        return right > INT32_MAX ? UNBOUNDED : inst->op == SpvOpIAdd ? left + right : left * right;
    }
    case SpvOpPhi:
        return bound_of_counter(flow, inst, at);
    case SpvOpCompositeExtract:
        return bound_of_component(finder, inst);
    case SpvOpLoad: {
        const struct sb_inst *variable = sb_definition_as(finder->module, words[3], SpvOpVariable);
        if (!variable || variable->words[3] != SpvStorageClassFunction)
            return bound_of_local_id(finder, words[3], SB_WORKGROUP_AXES);
        if (sb_accesses_of(flow, variable->id).count > MAX_ACCESSES)
            return UNBOUNDED;
        const struct sb_inst *store = only_store(flow, inst, sb_accesses_of(flow, variable->id));
        return store ? bound_of(finder, store->words[2], store, depth)
                     : bound_of_counter(flow, inst, at);
    }
    default:
        return UNBOUNDED;
    }
}

uint64_t sb_upper_bound(struct sb_finder *finder, uint32_t id, const struct sb_inst *at)
{
    return bound_of(finder, id, at, 0);
}

struct span {
    double low, high; /* NaN if they are not known */
};

static struct span span_of(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *inst = sb_definition(module, id);
    bool is_composite = inst && inst->op == SpvOpConstantComposite;
    struct span span = {INFINITY, -INFINITY};
    for (uint32_t word = 3; word < (is_composite ? inst->length : 4); word++) {
        const struct sb_inst *part =
            sb_definition_as(module, is_composite ? inst->words[word] : id, SpvOpConstant);
        const struct sb_inst *type =
            part ? sb_definition_as(module, part->words[1], SpvOpTypeFloat) : NULL;
        if (!type || type->length > 3)
            return (struct span){NAN, NAN};
        uint32_t width = type->words[2];
        double value = sb_as_double(
            (struct sb_number){width == 64   ? SB_DOUBLE
                               : width == 32 ? SB_FLOAT
                                             : SB_HALF,
                               width, part->words[3] | (uint64_t)sb_word(part, 4) << 32});
        span = (struct span){value < span.low ? value : span.low,
                             value > span.high ? value : span.high};
    }
    return span;
}

bool sb_is_nonzero_constant(const struct sb_module *module, uint32_t id)
{
    struct span span = span_of(module, id);
    return span.low > 0 || span.high < 0;
}

static bool is_safe_divisor(struct sb_finder *finder, uint32_t id, bool is_signed)
{
    const struct sb_inst *inst = sb_definition(finder->module, id);
    bool is_composite = inst && inst->op == SpvOpConstantComposite;
    for (uint32_t word = 3; word < (is_composite ? inst->length : 4); word++) {
        uint32_t value = 0;
        if (!sb_constant_value(finder->flow->constants, is_composite ? inst->words[word] : id,
                               &value) ||
            !value || (is_signed && value == UINT32_MAX))
            return false;
    }
    return true;
}

bool sb_stays_in_domain(struct sb_finder *finder, const struct sb_inst *inst, enum sb_domain domain)
{
    const struct sb_module *module = finder->module;
    uint32_t first = sb_operation_of(module, inst).first;
    uint32_t last = inst->words[inst->length - 1];
    uint32_t before_last = inst->words[inst->length - 2];
    uint32_t width = sb_find_scalar(sb_shadowed_type_of(finder, inst->id), 0).value_type->width;
    uint32_t low = 0;
    uint32_t high = 0;
    switch (domain) {
    case SB_NO_ZERO_DIVISOR:
    case SB_NO_SIGNED_OVERFLOW:
        return is_safe_divisor(finder, last, domain == SB_NO_SIGNED_OVERFLOW);
    case SB_SHIFT_IN_WIDTH:
        return sb_upper_bound(finder, last, inst) < width;
    case SB_FIELD_IN_WIDTH:
        return least(sb_upper_bound(finder, last, inst), UINT32_MAX) +
                   least(sb_upper_bound(finder, before_last, inst), UINT32_MAX) <=
               width;
    case SB_FITS_SIGNED:
    case SB_FITS_UNSIGNED: {
        /* A float of another encoding cannot be compared. */
        const struct sb_value_type *from = sb_shadowed_type_of(finder, last);
        return !from || sb_find_scalar(from, 0).value_type->kind > SB_HALF;
    }
    case SB_POWER:
        return span_of(module, sb_word(inst, first)).low > 0;
    case SB_FLOAT_BOUNDS:
        return span_of(module, before_last).high <= span_of(module, last).low;
    case SB_RISING_EDGES:
        return span_of(module, sb_word(inst, first)).high < span_of(module, before_last).low;
    case SB_SIGNED_BOUNDS:
    case SB_UNSIGNED_BOUNDS:
        return sb_constant_value(finder->flow->constants, before_last, &low) &&
               sb_constant_value(finder->flow->constants, last, &high) &&
               (domain == SB_SIGNED_BOUNDS ? (int32_t)low <= (int32_t)high : low <= high);
    default:
        return false;
    }
}
