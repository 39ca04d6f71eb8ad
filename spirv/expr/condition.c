/* The emitter's instructions and conversions. */
#include "spirv/expr/condition.h"

#include "spirv/expr/emitter.h"
#include "spirv/variables/loads.h"

#include <string.h>

uint32_t sb_cell_type(struct sb_builder *b, struct sb_number type)
{
    if (type.kind == SB_BOOL)
        return sb_bool_type(b);
    if (type.kind == SB_ADDRESS)
        return SB_TYPE(b, SpvOpTypeVector, sb_uint_type(b), 2);
    return sb_is_float(type.kind) ? SB_TYPE(b, SpvOpTypeFloat, type.width)
                                  : SB_TYPE(b, SpvOpTypeInt, type.width, 0);
}

struct sb_number sb_widened_type(const struct sb_value_type *stored, enum sb_scalar_kind kind)
{
    uint32_t width = stored->width > 32 && kind != SB_BOOL ? 64 : 32;
    if (stored->kind == SB_ADDRESS)
        kind = SB_ADDRESS;
    return (struct sb_number){!sb_is_float(kind) ? kind
                              : width == 64      ? SB_DOUBLE
                                                 : SB_FLOAT,
                              width, 0};
}

uint32_t sb_widen(struct sb_builder *b, const struct sb_value_type *stored, struct sb_number to,
                  uint32_t value)
{
    if (to.kind == SB_BOOL && stored->kind != SB_BOOL) {
        uint32_t words[2];
        sb_emit_words(b, stored, value, words);
        return sb_test(b, SpvOpINotEqual, words[0], sb_uint(b, 0));
    }
    SpvOp op = stored->width >= 32    ? SpvOpBitcast
               : to.kind == SB_FLOAT  ? SpvOpFConvert
               : to.kind == SB_SIGNED ? SpvOpSConvert
                                      : SpvOpUConvert;
    return stored->type == sb_cell_type(b, to) ? value
                                               : SB_VALUE(b, op, sb_cell_type(b, to), value);
}

/* The device may lack a type that the shader does not use. */
static bool has_type(struct sb_emitter *e, struct sb_number type)
{
    bool is_double = type.kind == SB_DOUBLE;
    if (type.width == 64 && type.kind != SB_ADDRESS &&
        !sb_has_capability(e->b->module, is_double ? SpvCapabilityFloat64 : SpvCapabilityInt64))
        sb_refuse(&e->m, "the shader has no %s, so the device may not",
                  is_double ? "doubles" : "64-bit integers");
    return !e->m.fault;
}

static uint32_t constant(struct sb_machine *m, struct sb_number number)
{
    struct sb_emitter *e = sb_emitter_of(m);
    struct sb_builder *b = e->b;
    if (!has_type(e, number))
        return 0;
    uint32_t id = number.kind != SB_BOOL
                      ? sb_constant(b, sb_cell_type(b, number), number.width, number.bits)
                  : number.bits ? sb_true(b)
                                : sb_null(b, sb_bool_type(b));
    sb_note_constant(&e->hints, id, number);
    return id;
}

static uint32_t standard_set(struct sb_emitter *e)
{
    static const char name[16] = "GLSL.std.450";
    struct sb_builder *b = e->b;
    SB_EACH (import, b->module->imports)
        if (strcmp(import->name, name) == 0)
            return import->inst->id;
    uint32_t *id = SB_MEMO(b->arena, &e->inputs->declared, uint32_t, 0);
    if (!*id) {
        uint32_t words[1 + sizeof name / sizeof(uint32_t)] = { *id = sb_new_id(b)};
        memcpy(words + 1, name, sizeof name);
        sb_declare(b, SB_SECTION_IMPORTS, SpvOpExtInstImport, words, SB_COUNT(words));
    }
    return *id;
}

static uint32_t operate(struct sb_machine *m, uint32_t op, struct sb_number result,
                        const uint32_t *cells, size_t count)
{
    struct sb_emitter *e = sb_emitter_of(m);
    struct sb_builder *b = e->b;
    if (!has_type(e, result))
        return 0;
    uint32_t type = sb_cell_type(b, result);
    uint32_t id = 0;
    if (op == SB_LOW_WORD || op == SB_HIGH_WORD) {
        uint32_t pair = SB_VALUE(b, SpvOpBitcast, SB_TYPE(b, SpvOpTypeVector, type, 2), *cells);
        id = SB_VALUE(b, SpvOpCompositeExtract, type, pair, op == SB_HIGH_WORD);
    } else if (op >= SB_STANDARD) {
        const uint32_t operands[] = {standard_set(e), op - SB_STANDARD, cells[0], cells[count - 1]};
        id = sb_value(b, SpvOpExtInst, type, operands, 2 + count);
    } else {
        id = sb_value(b, op, type, cells, count);
    }
    /* So that the host gets the same bits. FloatControls2 may forbid the decoration. */
    if ((op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv ||
         op == SpvOpFConvert) &&
        !sb_has_capability(b->module, SpvCapabilityFloatControls2))
        SB_DECORATE(b, id, SpvDecorationNoContraction);
    sb_note_operation(&e->hints, id, op, cells, count);
    return id;
}

struct sb_emitter sb_new_emitter(struct sb_entry_inputs *inputs, const struct sb_view *view,
                                 enum sb_proof proof)
{
    struct sb_builder *b = inputs->b;

    struct sb_emitter e = {
        {b->arena, constant, operate, sb_look_up_name, .why_unknown = sb_why_no_name},
        b,
        inputs,
        view,
        view->point ? sb_externals_of(view->point->viewer, inputs->entry->model) : NULL,
        proof,
        .hints.arena = b->arena};
    SpvSourceLanguage language = e.externals ? e.externals->flow->language : SpvSourceLanguageGLSL;
    e.m.dialect = language == SpvSourceLanguageHLSL || language == SpvSourceLanguageSlang
                      ? SB_LIKE_HLSL
                  : language == SpvSourceLanguageWGSL ? SB_LIKE_WGSL
                                                      : SB_LIKE_GLSL;
    return e;
}

struct sb_emitted_condition sb_emit_condition(struct sb_entry_inputs *inputs,
                                              const struct sb_expression *condition,
                                              const struct sb_view *view)
{
    struct sb_emitter e = sb_new_emitter(inputs, view, SB_BY_LOCAL_VALUES);
    struct sb_machine *m = &e.m;
    struct sb_operand truth =
        sb_as_truth(m, sb_read_term(m, sb_run_expression(m, condition)), "a condition");
    const char *hint = m->fault ? NULL : sb_why_never(&e.hints, truth.cells[0]);
    if (truth.trouble) {
        uint32_t is_fine =
            SB_OPERATE(m, SpvOpIEqual, SB_TRUTH, truth.trouble, sb_cell_of(m, SB_WORD, 0));
        truth.cells[0] = SB_OPERATE(m, SpvOpLogicalAnd, SB_TRUTH, truth.cells[0], is_fine);
    }
    return (struct sb_emitted_condition){m->fault, truth.cells[0], e.unproved, hint, e.unsure};
}
