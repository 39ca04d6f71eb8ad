#include "spirv/catch/faults.h"

#include <math.h>

static void add_candidate(const struct sb_explainer *e, struct sb_fault *fault,
                          const struct sb_inst *inst)
{
    if (fault->candidate_count < SB_MAX_CANDIDATES)
        fault->candidates[fault->candidate_count++] = e->locate(e, inst);
    else
        fault->has_more_candidates = true;
}

static void add_bystanders(const struct sb_explainer *e, struct sb_fault *fault,
                           const struct sb_bystanders *bystanders)
{
    for (uint32_t i = 0; i < bystanders->count; i++)
        add_candidate(e, fault, bystanders->items[i]);
    fault->has_more_candidates |= bystanders->has_more;
    fault->is_unwatched = true;
}

static struct sb_fault blame(const struct sb_explainer *e, struct sb_fault fault,
                             const struct sb_suspect *suspect)
{
    fault.suspect = suspect;
    fault.suspicion = suspect->suspicion;
    fault.check = sb_family_of(suspect->check) == SB_NONFINITE ? fault.check : suspect->check;
    fault.origin = e->locate(e, suspect->inst);
    fault.operation = suspect->suspicion == SB_USES_UNDEF      ? "Undef"
                      : suspect->suspicion == SB_USES_CONSTANT ? "Constant"
                                                               : fault.origin->operation;
    fault.resource = sb_resource_of(e->arena, &e->shader->module, suspect->subject);
    return fault;
}

static const struct sb_escape *find_escape(const struct sb_explainer *e, struct sb_fault *fault,
                                           uint32_t number)
{
    if (!number || number > e->checks->escapes.count)
        return NULL;
    const struct sb_escape *escape = &e->checks->escapes.items[number - 1];
    fault->escape = e->locate(e, escape->inst);
    fault->target = sb_resource_of(e->arena, &e->shader->module, escape->subject);
    fault->use = escape->is_index  ? SB_USED_AS_INDEX
                 : escape->subject ? SB_WRITTEN
                                   : SB_BRANCHED_ON;
    return escape;
}

/* With no code, it came of arithmetic that is not watched. One such operation is no guess. */
static struct sb_fault blame_bystanders(const struct sb_explainer *e, struct sb_fault fault,
                                        const struct sb_escape *escape)
{
    if (escape && escape->bystanders.count == 1) {
        fault.origin = e->locate(e, escape->bystanders.items[0]);
        fault.operation = fault.origin->operation;
        fault.is_unwatched = true;
    } else if (escape) {
        add_bystanders(e, &fault, &escape->bystanders);
    }
    return fault;
}

struct sb_faults sb_explain_key(const struct sb_explainer *e, const uint32_t key[SB_KEY_WORDS])
{
    struct sb_faults faults = {0};
    uint32_t shadow = key[SB_KEY_SHADOW];
    uint32_t number = key[SB_KEY_TAG] >> SB_TAG_SHIFT;
    struct sb_fault common = {.check = key[SB_KEY_TAG] & SB_TAG_CHECK_MASK, .origins = 1};
    enum sb_family family = sb_family_of(common.check);
    if (!(key[SB_KEY_TAG] & SB_TAG_MARK) || !shadow)
        return faults;
    const struct sb_escape *escape = family == SB_ACCESSES ? NULL : find_escape(e, &common, number);

    /* A suspect is sure if it alone accounts for one of the bits. */
    SB_ARRAY(const struct sb_suspect *) fitting = {0};
    uint32_t once = 0;
    uint32_t twice = 0;
    SB_EACH (suspect, e->checks->suspects[family]) {
        if ((*suspect)->code & ~shadow || (family == SB_ACCESSES && (*suspect)->note != number))
            continue;
        SB_PUSH(e->arena, fitting, *suspect);
        twice |= once & (*suspect)->code;
        once |= (*suspect)->code;
    }
    struct sb_fault doubtful = common;
    common.was_infinite = common.check == SB_CATCH_NAN && !(shadow & SB_SHADOW_NAN);
    uint32_t explained = 0;
    SB_EACH (suspect, fitting) {
        if ((*suspect)->code & ~twice) {
            SB_PUSH(e->arena, faults, blame(e, common, *suspect));
            explained |= (*suspect)->code;
        }
    }
    SB_EACH (fault, faults)
        fault->origins = fault->escape ? faults.count : 1;
    SB_EACH (suspect, fitting) {
        if ((*suspect)->code & ~explained) {
            add_candidate(e, &doubtful, (*suspect)->inst);
            doubtful.check = family == SB_NONFINITE ? doubtful.check : (*suspect)->check;
        }
    }
    if (doubtful.candidate_count || !faults.count)
        SB_PUSH(e->arena, faults,
                doubtful.candidate_count ? doubtful : blame_bystanders(e, doubtful, escape));
    return faults;
}

void sb_decode_operands(const struct sb_explainer *e, const struct sb_fault *fault,
                        const uint32_t *words, struct sb_sample *sample)
{
    const struct sb_capture *capture = fault->suspect ? fault->suspect->capture : NULL;
    words += SB_KEY_WORDS + (capture ? capture->slot : 0);
    sample->lacks_operands =
        capture ? *words++ != capture->number : fault->suspicion == SB_COMPUTES;
    if (!capture || sample->lacks_operands)
        return;
    sample->operands = (struct sb_data){sb_alloc(e->arena, capture->count, sizeof(struct sb_datum)),
                                        capture->count};
    for (uint32_t i = 0; i < capture->count; i++) {
        const struct sb_captured *operand = &capture->operands[i];
        sample->operands.items[i] = sb_decode_value(
            e->arena, operand->value_type, operand->is_constant ? &operand->constant : words);
        words += operand->is_constant ? 0 : operand->value_type->words;
    }
}

static bool has_part(struct sb_data data, bool infinity_counts)
{
    SB_EACH (datum, data) {
        bool is_float = datum->form == SB_FORM_SCALAR && sb_is_float(datum->number.kind);
        double number = is_float ? sb_as_double(datum->number) : 0;
        if (isnan(number) || (infinity_counts && isinf(number)) ||
            has_part(datum->parts, infinity_counts))
            return true;
    }
    return false;
}

void sb_doubt_origin(const struct sb_explainer *e, struct sb_fault *fault,
                     const struct sb_sample *sample)
{
    if (fault->suspect && sb_family_of(fault->check) == SB_NONFINITE &&
        fault->suspect->bystanders.count &&
        has_part(sample->operands, fault->check == SB_CATCH_INF || fault->was_infinite))
        add_bystanders(e, fault, &fault->suspect->bystanders);
}
