/* Resolves a condition's names, members and indexes against the variables of a view. */
#include "spirv/expr/condition.h"

#include "spirv/expr/arithmetic.h"
#include "spirv/variables/loads.h"

#include <string.h>

#define MAX_LISTED_NAMES 40

struct emitter {
    struct sb_arithmetic a;
    struct sb_entry_inputs *inputs;
    const struct sb_view *view;
    const char *unproved;
};

/* An index that is not constant picks among elements that lie `stride` scalars apart. */
struct choice {
    const struct choice *outer;
    struct sb_operand index;
    uint32_t count, stride;
};

/* A part of a variable that has not been read yet, or else an operand. */
struct term {
    const struct sb_variable *variable;
    struct sb_part part;
    const struct choice *choice;
    struct sb_operand operand;
};

static struct term emit(struct emitter *e, const struct sb_expression *node);

static struct term computed(struct sb_operand operand)
{
    return (struct term){.operand = operand};
}

/* 0 if it always is. */
static uint32_t is_set(struct emitter *e, const struct sb_scalar_source *scalar)
{
    struct sb_builder *b = e->a.b;
    if (!scalar->if_unset)
        return 0;
    uint32_t type = sb_uint_type(b);
    uint32_t flags = SB_VALUE(b, SpvOpLoad, type, e->view->holders.items[scalar->flag_holder].id);
    uint32_t flag = SB_VALUE(b, SpvOpBitwiseAnd, type, flags, sb_uint(b, 1U << scalar->flag_bit));
    return sb_test(b, SpvOpINotEqual, flag, sb_uint(b, 0));
}

static struct sb_operand read_scalar(struct emitter *e, const struct term *term,
                                     const struct sb_value_type *value_type, uint32_t number)
{
    struct sb_builder *b = e->a.b;
    const struct sb_scalar_source *scalar = &term->variable->scalars[number];
    if (scalar->unavailable || scalar->currency == SB_MAY_BE_STALE)
        return sb_refuse(&e->a, "%s is unavailable: %s", term->variable->name,
                         scalar->unavailable ? scalar->unavailable : SB_STALE);
    if (scalar->currency == SB_LIKELY_CURRENT)
        e->unproved = term->variable->name;
    const struct sb_holder *holder = &e->view->holders.items[scalar->holder];
    struct sb_scalar_place place = sb_find_scalar(holder->value_type, scalar->scalar);
    const struct sb_value_type *stored = place.value_type;
    if (stored->kind == SB_ADDRESS || value_type->kind == SB_ADDRESS)
        return sb_refuse(&e->a, "%s is a pointer, which a condition cannot use",
                         term->variable->name);

    struct sb_number type = {value_type->kind, stored->width > 32 ? 64 : 32, 0};
    if (sb_is_float(type.kind))
        type.kind = type.width == 64 ? SB_DOUBLE : SB_FLOAT;
    uint32_t value = sb_load_scalar(b, holder, holder->id, &place);
    if (value_type->kind == SB_BOOL && stored->kind != SB_BOOL) {
        uint32_t words[2];
        sb_emit_words(b, stored, value, words);
        value = sb_test(b, SpvOpINotEqual, words[0], sb_uint(b, 0));
    } else if (stored->type != sb_operand_type(b, type)) {
        SpvOp op = stored->width >= 32             ? SpvOpBitcast
                   : type.kind == SB_FLOAT         ? SpvOpFConvert
                   : value_type->kind == SB_SIGNED ? SpvOpSConvert
                                                   : SpvOpUConvert;
        value = SB_VALUE(b, op, sb_operand_type(b, type), value);
    }
    return (struct sb_operand){type, .count = 1, .ids = {value}, .valid = is_set(e, scalar)};
}

static uint32_t is_index(struct sb_builder *b, SpvOp op, struct sb_operand index, uint32_t number)
{
    uint32_t constant = sb_constant(b, sb_operand_type(b, index.type), index.type.width, number);
    return sb_test(b, op, index.ids[0], constant);
}

static struct sb_operand read_chosen(struct emitter *e, const struct term *term,
                                     const struct sb_value_type *value_type, uint32_t scalar,
                                     const struct choice *choice)
{
    if (!choice)
        return read_scalar(e, term, value_type, scalar);
    struct sb_builder *b = e->a.b;
    struct sb_operand result = read_chosen(e, term, value_type, scalar, choice->outer);
    for (uint32_t i = 1; i < choice->count && !e->a.fault; i++) {
        struct sb_operand other =
            read_chosen(e, term, value_type, scalar + i * choice->stride, choice->outer);
        uint32_t picked = is_index(b, SpvOpIEqual, choice->index, i);
        result.ids[0] = SB_VALUE(b, SpvOpSelect, sb_operand_type(b, result.type), picked,
                                 other.ids[0], result.ids[0]);
        if (other.valid || result.valid)
            result.valid = SB_VALUE(b, SpvOpSelect, sb_bool_type(b), picked,
                                    other.valid ? other.valid : sb_true(b),
                                    result.valid ? result.valid : sb_true(b));
    }
    return result;
}

static struct sb_operand read_term(struct emitter *e, struct term term)
{
    if (!term.variable)
        return term.operand;
    const struct sb_value_type *value_type = term.part.value_type;
    const struct sb_value_type *scalar =
        value_type->form == SB_FORM_VECTOR ? value_type->element : value_type;
    if (scalar->form != SB_FORM_SCALAR || value_type->scalars > SB_MAX_COMPONENTS)
        return sb_refuse(&e->a, "%s gives a %.80s, and a condition takes only scalars and vectors",
                         term.variable->name, value_type->name);
    struct sb_operand result = {.count = value_type->scalars};
    for (uint32_t i = 0; i < result.count; i++) {
        struct sb_operand one =
            read_chosen(e, &term, scalar, term.part.first_scalar + i, term.choice);
        result.type = one.type;
        result.ids[i] = one.ids[0];
        result.valid = sb_both(e->a.b, result.valid, one.valid);
    }
    for (const struct choice *choice = term.choice; choice; choice = choice->outer)
        result.valid =
            sb_both(e->a.b, result.valid,
                    sb_both(e->a.b, choice->index.valid,
                            is_index(e->a.b, SpvOpULessThan, choice->index, choice->count)));
    return result;
}

static struct sb_operand read_id(struct emitter *e, const struct sb_invocation_id *id)
{
    struct sb_operand result = {{id->kind, 32, 0}, .count = id->components};
    sb_load_id(e->inputs, id, result.ids);
    for (uint32_t i = 0; id->kind == SB_FLOAT && i < result.count; i++)
        result.ids[i] =
            SB_VALUE(e->a.b, SpvOpBitcast, sb_operand_type(e->a.b, result.type), result.ids[i]);
    return result;
}

static struct term look_up(struct emitter *e, const char *name)
{
    struct sb_arena *arena = e->a.b->arena;
    const struct sb_frame *frame = e->view->frames.items;
    const struct sb_variable *variable = sb_variable_named(frame, name);
    if (variable)
        return (struct term){variable, .part.value_type = variable->value_type};
    const struct sb_stage *stage = sb_stage(e->inputs->entry->model);
    SB_EACH (id, stage->ids)
        if (sb_names_id(name, id))
            return computed(read_id(e, id));

    const char *names = "";
    for (size_t i = 0; i < frame->variables.count && i <= MAX_LISTED_NAMES; i++)
        names = sb_format(arena, "%s%.80s, ", names,
                          i < MAX_LISTED_NAMES ? frame->variables.items[i].name : "...");
    SB_EACH (id, stage->ids)
        names = sb_format(arena, "%s%s%s", names, id == stage->ids.items ? "" : ", ", id->key);
    return computed(sb_refuse(&e->a, "there is no %.80s here; in scope are %s", name, names));
}

static struct term step_into(struct emitter *e, struct term term, uint32_t index)
{
    const struct sb_value_type *value_type = term.part.value_type;
    if (index >= value_type->shown)
        return computed(sb_refuse(&e->a, "a condition reaches only the first %u parts of %.80s",
                                  value_type->shown, value_type->name));
    uint32_t first = term.part.first_scalar;
    term.part = sb_part(value_type, index);
    term.part.first_scalar += first;
    return term;
}

/* The component that a letter of a swizzle names, or one past the last. */
static uint32_t component(char letter)
{
    static const char letters[] = "xyzwrgbastpq";
    const char *found = strchr(letters, letter);
    return found ? (uint32_t)(found - letters) % 4 : UINT32_MAX;
}

static struct term swizzle(struct emitter *e, struct term term, const char *letters)
{
    uint32_t length = term.variable ? term.part.value_type->length : term.operand.count;
    struct sb_operand result = {0};
    for (uint32_t i = 0; letters[i]; result.count = ++i) {
        uint32_t index = component(letters[i]);
        if (i == SB_MAX_COMPONENTS || index >= length)
            return computed(
                sb_refuse(&e->a, "a vector of %u components has no .%.80s", length, letters));
        /* One by one, since the other components may be unavailable. */
        struct sb_operand one =
            term.variable ? read_term(e, step_into(e, term, index)) : term.operand;
        result.type = one.type;
        result.valid = sb_both(e->a.b, result.valid, one.valid);
        result.ids[i] = one.ids[term.variable ? 0 : index];
    }
    return computed(result);
}

static struct term member(struct emitter *e, struct term term, const char *name)
{
    const struct sb_value_type *value_type = term.part.value_type;
    if (term.variable ? value_type->form == SB_FORM_VECTOR : term.operand.count > 1)
        return swizzle(e, term, name);
    if (!term.variable || !value_type->members)
        return computed(sb_refuse(&e->a, "what stands before .%.80s has no members", name));
    const char *names = "";
    for (uint32_t i = 0; i < value_type->shown; i++) {
        if (strcmp(value_type->members[i].name, name) == 0)
            return step_into(e, term, i);
        if (i < MAX_LISTED_NAMES)
            names = sb_format(e->a.b->arena, "%s%s%.80s", names, i ? ", " : "",
                              value_type->members[i].name);
    }
    return computed(
        sb_refuse(&e->a, "%.80s has no member %.80s; it has %s", value_type->name, name, names));
}

static struct term element(struct emitter *e, struct term term, struct sb_operand index)
{
    const struct sb_value_type *value_type = term.part.value_type;
    if (index.count != 1 || (index.type.kind != SB_SIGNED && index.type.kind != SB_UNSIGNED))
        return computed(sb_refuse(&e->a, "an index must be an integer"));
    if (term.variable ? !value_type->element : term.operand.count == 1)
        return computed(sb_refuse(&e->a, "only an array, a matrix or a vector takes an index"));
    uint32_t length = term.variable ? value_type->length : term.operand.count;
    if (index.is_literal && index.type.bits >= length)
        return computed(sb_refuse(&e->a, "the index %lld is not from 0 to %u",
                                  (long long)sb_as_signed(index.type), length - 1));
    if (index.is_literal)
        return term.variable ? step_into(e, term, (uint32_t)index.type.bits)
                             : swizzle(e, term, (const char[]){"xyzw"[index.type.bits], 0});
    if (!term.variable)
        return computed(
            sb_refuse(&e->a, "only a variable takes an index that is not a plain number"));
    if (value_type->shown < length)
        return step_into(e, term, length);
    struct choice choice = {term.choice, index, length, value_type->element->scalars};
    term.choice = sb_copy(e->a.b->arena, &choice, 1, sizeof choice);
    return step_into(e, term, 0);
}

static struct term emit(struct emitter *e, const struct sb_expression *node)
{
    if (node->op == SB_LITERAL)
        return computed((struct sb_operand){node->number, .is_literal = true, .count = 1});
    if (node->op == SB_NAME)
        return look_up(e, node->text);
    struct term left = emit(e, node->left);
    if (node->op == SB_MEMBER)
        return member(e, left, node->text);
    if (node->op == SB_INDEX)
        return element(e, left, read_term(e, emit(e, node->right)));
    struct sb_operand first = read_term(e, left);
    if (!node->right)
        return computed(sb_apply_unary(&e->a, node, first));
    return computed(sb_apply_binary(&e->a, node, first, read_term(e, emit(e, node->right))));
}

struct sb_emitted_condition sb_emit_condition(struct sb_entry_inputs *inputs,
                                              const struct sb_expression *condition,
                                              const struct sb_view *view)
{
    struct emitter e = {.a.b = inputs->b, .inputs = inputs, .view = view};
    struct sb_operand truth = sb_as_truth(&e.a, read_term(&e, emit(&e, condition)), "a condition");
    return (struct sb_emitted_condition){e.a.fault, sb_both(inputs->b, truth.ids[0], truth.valid),
                                         e.unproved};
}
