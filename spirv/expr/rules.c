#include "spirv/expr/rules.h"

#include "spirv/expr/functions.h"

#include <string.h>

#define MAX_LISTED_MEMBERS 40

struct walk {
    struct sb_machine *m;
    const struct sb_operand *arguments; /* within a function's formula: a, b and c */
};

static struct sb_term run(const struct walk *w, const struct sb_expression *node);

static struct sb_term computed(struct sb_operand operand)
{
    return (struct sb_term){.operand = operand};
}

/* For a term that is to be read or taken apart. */
static struct sb_term available(struct sb_machine *m, struct sb_term term)
{
    if (!term.place || !term.place->unavailable)
        return term;
    return computed(sb_lack(m, term.place->variable, term.place->unavailable));
}

static struct sb_term part_of(struct sb_machine *m, const struct sb_place *place,
                              struct sb_operand index)
{
    if (index.is_literal && place->length && index.type.bits >= place->reachable)
        return computed(sb_refuse(m, "only the first %u parts of %.80s can be reached",
                                  place->reachable, place->type));
    const struct sb_place *part = m->fault ? NULL : place->kind->part(m, place, index);
    return part ? (struct sb_term){.place = part} : computed(sb_literal_word(0));
}

static bool is_matrix(const struct sb_place *place, struct sb_named_type *type)
{
    return place->form == SB_FORM_ARRAY && sb_read_type_name(place->type, type) &&
           type->vectors == place->length && type->vectors;
}

bool sb_is_readable(const struct sb_place *place)
{
    struct sb_named_type type;
    return place->form == SB_FORM_SCALAR || is_matrix(place, &type) ||
           (place->form == SB_FORM_VECTOR && place->length && place->length <= SB_MAX_VECTOR);
}

static void append(struct sb_machine *m, struct sb_operand *to, struct sb_operand more)
{
    bool differs =
        to->count && (to->type.kind != more.type.kind || to->type.width != more.type.width);
    if (differs || to->count + more.count > SB_MAX_COMPONENTS) {
        *to = sb_refuse(m, "a value does not match its type");
        return;
    }
    to->type = more.type;
    memcpy(to->cells + to->count, more.cells, more.count * sizeof *more.cells);
    to->count += more.count;
    to->trouble = sb_join_troubles(m, to->trouble, more.trouble);
}

static void note_dialect(struct sb_machine *m, const struct sb_place *place)
{
    struct sb_named_type type;
    if (sb_read_type_name(place->type, &type) &&
        (type.components > 1 || type.dialect == SB_LIKE_WGSL))
        m->dialect = type.dialect;
}

struct sb_operand sb_read_term(struct sb_machine *m, struct sb_term term)
{
    term = available(m, term);
    const struct sb_place *place = term.place;
    if (!place || m->fault)
        return place ? sb_literal_word(0) : term.operand;
    if (!sb_is_readable(place))
        return sb_refuse(m,
                         "%.80s gives a %.80s, and an expression computes only with scalars, "
                         "vectors and matrices",
                         place->variable, place->type);
    m->has_read_shared |= place->is_shared;
    struct sb_operand result = {0};
    if (place->form == SB_FORM_SCALAR || place->kind->reads_whole)
        result = place->kind->read(m, place);
    else
        for (uint32_t i = 0; i < place->length; i++)
            append(m, &result, sb_read_term(m, part_of(m, place, sb_literal_word(i))));
    note_dialect(m, place);
    struct sb_named_type type = {.components = place->form == SB_FORM_VECTOR ? place->length : 1};
    if (place->form == SB_FORM_ARRAY && is_matrix(place, &type)) {
        result.vectors = type.vectors;
        result.is_algebraic = type.dialect != SB_LIKE_HLSL;
    }
    bool fits = result.count == type.components * (type.vectors ? type.vectors : 1);
    return fits && !m->fault ? result
                             : sb_refuse(m, "%.80s does not match its type", place->variable);
}

struct sb_operand sb_read_result(struct sb_machine *m, struct sb_term term)
{
    struct sb_operand result = sb_read_term(m, term);
    if (result.fold == SB_FOLD_EQUAL || result.fold == SB_FOLD_UNEQUAL)
        return sb_fold_if_able(m, result);
    return result.is_literal ? sb_settle(m, result) : result;
}

/* The parts that an index chooses among; 0 if it takes none, or only the shader's run knows. */
static uint32_t length_of(struct sb_term term)
{
    if (term.place)
        return term.place->length;
    return term.operand.vectors     ? term.operand.vectors
           : term.operand.count > 1 ? term.operand.count
                                    : 0;
}

static bool takes_index(struct sb_term term)
{
    return term.place ? term.place->form == SB_FORM_ARRAY || term.place->form == SB_FORM_VECTOR
                      : term.operand.count > 1;
}

static struct sb_operand slice(struct sb_operand whole, uint32_t index)
{
    struct sb_operand part = {whole.type, .count = whole.vectors ? whole.count / whole.vectors : 1,
                              .trouble = whole.trouble};
    memcpy(part.cells, whole.cells + (size_t)index * part.count, part.count * sizeof *part.cells);
    return part;
}

/* Components are read one by one, since the others may be unavailable. */
static struct sb_term swizzle(struct sb_machine *m, struct sb_term term, const char *letters)
{
    static const char names[] = "xyzwrgbastpq";
    uint32_t length = takes_index(term) ? length_of(term) : 1;
    if (term.place)
        note_dialect(m, term.place);
    if (!takes_index(term))
        term = computed(sb_settle(m, sb_read_term(m, term)));
    struct sb_operand result = {0};
    for (uint32_t i = 0; letters[i]; i++) {
        const char *found = strchr(names, letters[i]);
        uint32_t index = found ? (uint32_t)(found - names) % SB_MAX_VECTOR : UINT32_MAX;
        if (i == SB_MAX_VECTOR || index >= length)
            return computed(
                length == 1
                    ? sb_refuse(m, "what stands before .%.80s has no members", letters)
                    : sb_refuse(m, "a vector of %u components has no .%.80s", length, letters));
        struct sb_term one = term.place ? part_of(m, term.place, sb_literal_word(index))
                                        : computed(slice(term.operand, index));
        if (!letters[1])
            return one;
        append(m, &result, sb_read_term(m, one));
    }
    return computed(result);
}

static struct sb_term member(struct sb_machine *m, struct sb_term term, const char *name)
{
    const struct sb_place *place = term.place;
    if (place ? place->form == SB_FORM_VECTOR || place->form == SB_FORM_SCALAR
              : !term.operand.vectors)
        return swizzle(m, term, name);
    if (!place || place->form != SB_FORM_STRUCT)
        return computed(sb_refuse(m, "what stands before .%.80s has no members", name));
    const char *names = "";
    for (uint32_t i = 0; i < place->reachable; i++) {
        const char *each = place->kind->member_name(m, place, i);
        if (strcmp(each, name) == 0)
            return part_of(m, place, sb_literal_word(i));
        if (i < MAX_LISTED_MEMBERS)
            names = sb_format(m->arena, "%s%s%.80s", names, i ? ", " : "", each);
    }
    return computed(
        sb_refuse(m, "%.80s has no member %.80s; it has %s%s", place->type, name, names,
                  place->reachable < place->length ? ", and more that cannot be reached" : ""));
}

/* A word that is out of every range if the index does not fit in one. */
static struct sb_operand as_word(struct sb_machine *m, struct sb_operand index)
{
    struct sb_operand word = sb_convert(m, index, SB_WORD);
    if (index.type.width == 64) {
        uint32_t fits = SB_OPERATE(m, SpvOpULessThan, SB_TRUTH, index.cells[0],
                                   sb_cell_of(m, index.type, UINT32_MAX));
        word.cells[0] = SB_OPERATE(m, SpvOpSelect, SB_WORD, fits, word.cells[0],
                                   sb_cell_of(m, SB_WORD, UINT32_MAX));
    }
    return word;
}

static struct sb_term element(struct sb_machine *m, struct sb_term term, struct sb_operand index)
{
    if (index.count != 1 || (index.type.kind != SB_SIGNED && index.type.kind != SB_UNSIGNED))
        return computed(sb_refuse(m, "an index must be an integer"));
    if (!takes_index(term))
        return computed(sb_refuse(m, "only an array, a matrix or a vector takes an index"));
    uint32_t length = length_of(term);
    uint32_t last = length ? length - 1 : INT32_MAX;
    if (index.is_literal && index.type.bits > last)
        return computed(sb_refuse(m, "the index %lld is not from 0 to %u",
                                  (long long)sb_as_signed(index.type), last));
    if (!index.is_literal)
        index = as_word(m, index);
    if (term.place)
        return part_of(m, term.place, index);
    if (index.is_literal)
        return computed(slice(term.operand, (uint32_t)index.type.bits));
    struct sb_operand result = slice(term.operand, 0);
    for (uint32_t i = 1; i < length; i++)
        result = sb_select(m, "[]", sb_apply_binary(m, SB_EQUAL, "[]", index, sb_literal_word(i)),
                           slice(term.operand, i), result);
    uint32_t fits =
        SB_OPERATE(m, SpvOpULessThan, SB_TRUTH, index.cells[0], sb_cell_of(m, SB_WORD, length));
    result.trouble = sb_join_troubles(m, result.trouble, sb_trouble_unless(m, fits, SB_BAD_INDEX));
    return computed(result);
}

static struct sb_operand array_length(struct sb_machine *m, struct sb_term term)
{
    if (!takes_index(term))
        return sb_refuse(m, "only an array, a matrix or a vector has a length()");
    if (!length_of(term) && term.place && term.place->kind->length)
        return term.place->kind->length(m, term.place);
    return (struct sb_operand){{SB_SIGNED, 64, length_of(term)}, .is_literal = true, .count = 1};
}

/* Compilers name some variables `input.uv` or `in.var.COLOR`. NULL unless the node is such a run.
 */
static const char *dotted_name(struct sb_arena *arena, const struct sb_expression *node)
{
    if (node->op != SB_MEMBER)
        return node->op == SB_NAME ? node->text : NULL;
    const char *start = dotted_name(arena, *node->operands.items);
    return start ? sb_format(arena, "%s.%s", start, node->text) : NULL;
}

static struct sb_term run_member(const struct walk *w, const struct sb_expression *node)
{
    struct sb_machine *m = w->m;
    const char *name = w->arguments ? NULL : dotted_name(m->arena, node);
    struct sb_term found = {0};
    if (name) {
        /* A variable of the first name, such as the parameter that an input fills, comes first. */
        const char *first = sb_format(m->arena, "%.*s", (int)strcspn(name, "."), name);
        if (!m->look_up(m, first, &found) && m->look_up(m, name, &found))
            return found;
    }
    return member(m, available(m, run(w, *node->operands.items)), node->text);
}

static struct sb_operand call(const struct walk *w, const struct sb_expression *node,
                              struct sb_operand *arguments)
{
    struct sb_machine *m = w->m;
    const char *formula = NULL;
    struct sb_operand result = sb_call(m, node->text, arguments, node->operands.count, &formula);
    const struct sb_expression *tree = NULL;
    if (!formula || m->fault)
        return result;
    sb_parse_condition(m->arena, formula, &tree);
    result = sb_read_term(m, run(&(struct walk){m, arguments}, tree));
    if (m->fault && !w->arguments)
        m->fault =
            sb_format(m->arena, "%s() cannot take these arguments: %s", node->text, m->fault);
    return result;
}

static struct sb_operand apply(const struct walk *w, const struct sb_expression *node)
{
    struct sb_machine *m = w->m;
    struct sb_operand *values = sb_alloc(m->arena, node->operands.count, sizeof *values);
    for (size_t i = 0; i < node->operands.count; i++) {
        values[i] = sb_read_term(m, run(w, node->operands.items[i]));
        if (values[i].type.kind == SB_ADDRESS)
            sb_refuse(m, "%s cannot take a pointer", node->text);
    }
    if (m->fault)
        return sb_literal_word(0);
    if (node->op == SB_CALL)
        return call(w, node, values);
    if (node->op == SB_CHOOSE)
        return sb_select(m, node->text, sb_fold_if_able(m, values[0]),
                         sb_fold_if_able(m, values[1]), sb_fold_if_able(m, values[2]));
    return node->operands.count == 1
               ? sb_apply_unary(m, node->op, node->text, values[0])
               : sb_apply_binary(m, node->op, node->text, values[0], values[1]);
}

static struct sb_term run(const struct walk *w, const struct sb_expression *node)
{
    struct sb_machine *m = w->m;
    struct sb_term term = computed(sb_literal_word(0));
    if (m->fault)
        return term;
    switch (node->op) {
    case SB_LITERAL:
        return computed((struct sb_operand){node->number, .is_literal = true, .count = 1});
    case SB_NAME:
        if (w->arguments && !node->text[1])
            return computed(w->arguments[*node->text - 'a']);
        return m->look_up(m, node->text, &term)
                   ? term
                   : computed(sb_refuse(m, "%s", m->why_unknown(m, node->text)));
    case SB_MEMBER:
        return run_member(w, node);
    case SB_LENGTH:
        return computed(array_length(m, available(m, run(w, *node->operands.items))));
    case SB_INDEX:
        term = available(m, run(w, *node->operands.items));
        return element(m, term, sb_read_term(m, run(w, node->operands.items[1])));
    default:
        return computed(apply(w, node));
    }
}

struct sb_term sb_run_expression(struct sb_machine *m, const struct sb_expression *tree)
{
    return run(&(struct walk){m, NULL}, tree);
}
