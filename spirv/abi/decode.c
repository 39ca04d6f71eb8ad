#include "spirv/abi/decode.h"

#include "spirv/expr/machine.h"

#include <string.h>

struct decoder {
    struct sb_arena *arena;
    const struct sb_call *call;
    const uint32_t **slots; /* the words of each slot of the call's callee, or NULL */
};

static struct sb_data new_data(struct sb_arena *arena, size_t count)
{
    return (struct sb_data){sb_alloc(arena, count, sizeof(struct sb_datum)), count};
}

static const uint32_t *slot_words(const struct decoder *decoder, uint32_t slot)
{
    return slot == SB_NO_SLOT ? NULL : decoder->slots[slot];
}

static struct sb_number number_in(const struct sb_value_type *stored, const uint32_t *words)
{
    if (stored->only_stored && stored->kind == SB_HALF)
        return (struct sb_number){SB_FLOAT, 32, words[0]};
    return (struct sb_number){stored->kind, stored->width,
                              stored->words == 2 ? (uint64_t)words[1] << 32 | words[0] : words[0]};
}

struct sb_datum sb_decode_value(struct sb_arena *arena, const struct sb_value_type *stored,
                                const uint32_t *words)
{
    struct sb_datum datum = {.form = stored->form,
                             sb_copy_string(arena, stored->name),
                             .parts = new_data(arena, stored->shown)};
    if (stored->form == SB_FORM_SCALAR)
        datum.number = number_in(stored, words);
    for (uint32_t i = 0; i < stored->shown; i++) {
        struct sb_part part = sb_part(stored, i);
        datum.parts.items[i] = sb_decode_value(arena, part.value_type, words + part.first_word);
        datum.parts.items[i].name = sb_copy_string(arena, part.name);
    }
    return datum;
}

static void decode_scalar(const struct decoder *decoder, const struct sb_value_type *value_type,
                          const struct sb_scalar_source *scalar, struct sb_datum *datum)
{
    const uint32_t *words = scalar->unavailable
                                ? NULL
                                : slot_words(decoder, decoder->call->holder_slots[scalar->holder]);
    if (!words) {
        datum->unavailable =
            scalar->unavailable ? scalar->unavailable : "the record has no room for it";
        return;
    }
    const uint32_t *flags =
        scalar->if_unset ? slot_words(decoder, decoder->call->holder_slots[scalar->flag_holder])
                         : NULL;
    if (scalar->if_unset && !(flags && *flags >> scalar->flag_bit & 1)) {
        datum->unavailable = flags ? scalar->if_unset : sb_may_be_unset;
        return;
    }
    struct sb_scalar_place place = sb_find_scalar(
        decoder->call->view.holders.items[scalar->holder].value_type, scalar->scalar);
    const struct sb_value_type *stored = place.value_type;
    words += place.word;
    datum->may_be_stale = scalar->currency != SB_PROVED_CURRENT;
    datum->number = number_in(stored, words);
    if (!sb_is_float(stored->kind))
        datum->number.kind = value_type->kind;
    SB_EACH (enumerator, value_type->enumerators)
        if (!datum->enumerator &&
            sb_as_unsigned((struct sb_number){SB_UNSIGNED, stored->width, enumerator->value}) ==
                sb_as_unsigned(datum->number))
            datum->enumerator = sb_copy_string(decoder->arena, enumerator->name);
}

/* A whole that is unavailable for one reason says so once. */
static void fold_unavailable(struct sb_datum *datum)
{
    const char *reason = datum->parts.items[0].unavailable;
    SB_EACH (part, datum->parts)
        if (!part->unavailable || strcmp(part->unavailable, reason) != 0 ||
            part->form == SB_FORM_OPAQUE)
            return;
    *datum = (struct sb_datum){datum->name, datum->form, datum->type, .unavailable = reason};
}

static struct sb_datum decode_part(const struct decoder *decoder, struct sb_part part,
                                   const struct sb_scalar_source *scalars)
{
    const struct sb_value_type *value_type = part.value_type;
    struct sb_datum datum = {sb_copy_string(decoder->arena, part.name), .form = value_type->form};
    scalars += part.first_scalar;
    if (value_type->form == SB_FORM_OPAQUE) {
        datum.form = value_type->reason ? SB_FORM_SCALAR : SB_FORM_OPAQUE;
        datum.unavailable = value_type->reason ? value_type->reason : "its type is opaque";
    } else if (value_type->form == SB_FORM_SCALAR) {
        decode_scalar(decoder, value_type, scalars, &datum);
    } else {
        datum.parts = new_data(decoder->arena, value_type->shown);
        datum.cut = value_type->length - value_type->shown;
        datum.may_be_stale = true;
        for (uint32_t i = 0; i < value_type->shown; i++) {
            datum.parts.items[i] = decode_part(decoder, sb_part(value_type, i), scalars);
            datum.may_be_stale &= datum.parts.items[i].may_be_stale;
        }
        fold_unavailable(&datum);
    }
    datum.type = sb_copy_string(decoder->arena, value_type->name);
    return datum;
}

static struct sb_datum decode_extra(struct sb_arena *arena, const struct sb_extra *node,
                                    const uint32_t *words)
{
    struct sb_datum datum = node->datum;
    datum.name = sb_copy_string(arena, datum.name);
    datum.type = sb_copy_string(arena, datum.type);
    datum.unavailable = sb_copy_string(arena, datum.unavailable);
    if (node->trouble_word && words[node->trouble_word - 1])
        return (struct sb_datum){datum.name, datum.form, datum.type,
                                 .unavailable = sb_trouble_text(words[node->trouble_word - 1])};
    if (node->value_word)
        datum.number.bits =
            words[node->value_word - 1] |
            (datum.number.width == 64 ? (uint64_t)words[node->value_word] << 32 : 0);
    struct sb_extra_list parts = node->parts;
    if (node->length_word) {
        uint32_t length = words[node->length_word - 1];
        parts.count = parts.count < length ? parts.count : length;
        datum.cut = length - (uint32_t)parts.count;
    }
    datum.parts = sb_decode_extras(arena, parts, words);
    if (datum.parts.count)
        fold_unavailable(&datum);
    return datum;
}

struct sb_data sb_decode_extras(struct sb_arena *arena, struct sb_extra_list list,
                                const uint32_t *words)
{
    struct sb_data data = new_data(arena, list.count);
    for (size_t i = 0; i < list.count; i++)
        data.items[i] = decode_extra(arena, &list.items[i], words);
    return data;
}

static void decode_frames(const struct decoder *decoder, struct sb_sample *sample)
{
    struct sb_arena *arena = decoder->arena;
    SB_EACH (frame, decoder->call->view.frames) {
        if (sb_is_our_header(frame->position.file))
            continue;
        struct sb_decoded_frame decoded = {
            {sb_copy_string(arena, frame->position.file), frame->position.line,
             .function = sb_copy_string(arena, frame->position.function)},
            new_data(arena, frame->variables.count),
            frame->omitted,
        };
        struct sb_datum *datum = decoded.locals.items;
        SB_EACH (variable, frame->variables) {
            *datum++ = decode_part(
                decoder, (struct sb_part){variable->name, .value_type = variable->value_type},
                variable->scalars);
        }
        SB_PUSH(arena, sample->stack, decoded);
    }
}

/* Moves to the call that ran the current one's function. False if there is none, or it is unknown.
 */
static bool step_out(struct decoder *decoder, struct sb_sample *sample)
{
    const struct sb_callee *within = decoder->call->within;
    if (decoder->call->view.frames.items->position.is_from_unknown_call) {
        sample->stack_is_cut = true;
        return false;
    }
    if (!within || !within->calls.count) {
        sample->stack_is_cut = within && within->has_unknown_callers;
        return false;
    }
    const uint32_t **slots = sb_alloc(decoder->arena, within->slots.count, sizeof *slots);
    for (size_t i = 0; i < within->slots.count; i++)
        slots[i] = slot_words(decoder, decoder->call->inherited_slots[i]);
    uint32_t number = within->calls.count == 1 ? 0 : slots[0] ? *slots[0] : UINT32_MAX;
    sample->stack_is_cut = number >= within->calls.count;
    if (!sample->stack_is_cut)
        *decoder = (struct decoder){decoder->arena, &within->calls.items[number], slots};
    return !sample->stack_is_cut;
}

void sb_drop_wrapper(struct sb_sample *sample)
{
    if (sample->stack.count < 2 || sample->stack_is_cut)
        return;
    const struct sb_position *outer = &sample->stack.items[sample->stack.count - 1].position;
    const struct sb_position *inner = &sample->stack.items[sample->stack.count - 2].position;
    sample->stack.count -= strcmp(outer->function, inner->function) == 0 ||
                           strcmp(outer->function, "wrapper") == 0 ||
                           strcmp(outer->function, "__dxc_setup") == 0;
}

struct sb_data sb_decode_invocation(struct sb_arena *arena, const struct sb_stage *stage,
                                    const uint32_t *words)
{
    struct sb_data ids = new_data(arena, stage->ids.count);
    for (size_t i = 0; i < ids.count; i++) {
        const struct sb_invocation_id *id = &stage->ids.items[i];
        struct sb_data parts = new_data(arena, id->components);
        SB_EACH (part, parts)
            *part = (struct sb_datum){.form = SB_FORM_SCALAR, .number = {id->kind, 32, *words++}};
        ids.items[i] = parts.count == 1 ? *parts.items
                                        : (struct sb_datum){.form = SB_FORM_VECTOR, .parts = parts};
        ids.items[i].name = id->key;
    }
    return ids;
}

struct sb_sample sb_decode_payload(struct sb_arena *arena, const struct sb_stage *stage,
                                   bool has_sequence, const struct sb_callee *callee,
                                   const uint32_t *payload)
{
    struct sb_sample sample = {.invocation = sb_decode_invocation(arena, stage, payload)};
    payload += sb_invocation_words(stage);
    if (has_sequence)
        sample.sequence = *payload++;

    struct decoder decoder = {arena, callee->calls.items,
                              sb_alloc(arena, callee->slots.count, sizeof(uint32_t *))};
    for (size_t i = 0; i < callee->slots.count; i++)
        decoder.slots[i] = payload + callee->slots.items[i].word;
    do
        decode_frames(&decoder, &sample);
    while (step_out(&decoder, &sample));
    sb_drop_wrapper(&sample);
    return sample;
}
