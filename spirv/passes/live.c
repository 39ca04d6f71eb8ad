/* Each instruction that uses IsDebuggingEnabled, or a constant derived from it, gets its own read
 * of the control block. The constants themselves stay, for the places that need one. */
#include "spirv/analysis/live_uses.h"
#include "spirv/ir/operands.h"
#include "spirv/passes/passes.h"

#define LIKELY_WEIGHT 1000
#define MAX_CONDITION_DEPTH 4

struct pass {
    struct sb_builder *b;
    const struct sb_control_block *control_block;
    struct sb_live_constants live;
    const struct sb_constants *when_off;
    const struct sb_inst **block_ends; /* by label: its merge instruction, or else its last */
    bool is_near_site; /* the read's loop, or else its function, has one, and so writes memory */
    uint32_t use;      /* counts the reads */
    struct recomputed {
        uint32_t use, id;
    } * recomputed; /* by constant */
};

static uint32_t emit_read(struct pass *pass, uint32_t type)
{
    struct sb_builder *b = pass->b;
    if (!pass->is_near_site)
        sb_anchor_reads(b, pass->control_block);
    uint32_t word = sb_read_control_word(b, pass->control_block, SB_CONTROL_ENABLED);
    if (sb_definition_as(b->module, type, SpvOpTypeBool))
        return SB_VALUE(b, SpvOpINotEqual, type, word, sb_uint(b, 0));
    return type == sb_uint_type(b) ? word : SB_VALUE(b, SpvOpBitcast, type, word);
}

static uint32_t recompute(struct pass *pass, uint32_t constant);

static uint32_t emit_derived(struct pass *pass, const struct sb_inst *inst)
{
    struct sb_builder *b = pass->b;
    uint8_t *roles = sb_alloc(b->arena, inst->length, 1);
    sb_word_roles(b->module, inst, roles);
    uint32_t *words = sb_copy(b->arena, inst->words, inst->length, sizeof *words);
    uint32_t first = inst->op == SpvOpSpecConstantOp ? 4 : 3;
    for (uint32_t word = first; word < inst->length; word++)
        if (roles[word] == SB_ROLE_ID && sb_is_live_id(&pass->live, words[word]) &&
            pass->live.cost[words[word]] < pass->live.cost[inst->id])
            words[word] = recompute(pass, words[word]);
    SpvOp op = inst->op == SpvOpSpecConstantOp          ? (uint16_t)words[3]
               : inst->op == SpvOpSpecConstantComposite ? SpvOpCompositeConstruct
                                                        : SpvOpCompositeConstructReplicateEXT;
    return sb_value(b, op, words[1], words + first, inst->length - first);
}

static uint32_t recompute(struct pass *pass, uint32_t constant)
{
    struct recomputed *known = &pass->recomputed[constant];
    const struct sb_inst *inst = sb_definition(pass->b->module, constant);
    if (known->use != pass->use)
        known->id = pass->live.cost[constant] == 1 ? emit_read(pass, inst->words[1])
                                                   : emit_derived(pass, inst);
    known->use = pass->use;
    return known->id;
}

/* True if debugging being off is enough to give the condition its `value`. */
static bool is_decided_when_off(const struct pass *pass, uint32_t id, int depth, uint32_t *value)
{
    if (sb_is_live_id(&pass->live, id))
        return sb_constant_value(pass->when_off, id, value);
    const struct sb_inst *inst = sb_definition(pass->b->module, id);
    if (!inst || depth == MAX_CONDITION_DEPTH)
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t operand = 0;
        uint32_t other = 0;
        bool is_logic = inst->op >= SpvOpLogicalOr && inst->op <= SpvOpLogicalNot;
        bool compares = inst->op == SpvOpIEqual || inst->op == SpvOpINotEqual;
        if ((!is_logic && !compares) ||
            !is_decided_when_off(pass, sb_word(inst, 3 + side), depth + 1, &operand))
            continue;
        if (inst->op == SpvOpLogicalNot)
            return *value = !operand, true;
        if (is_logic && operand == (inst->op == SpvOpLogicalOr))
            return *value = operand, true;
        if (compares && sb_constant_value(pass->when_off, sb_word(inst, 4 - side), &other))
            return *value = (operand == other) == (inst->op == SpvOpIEqual), true;
    }
    return false;
}

/* An initializer must be a constant, so it becomes a store after the function's variables. */
static void initialize_later(struct pass *pass, const struct sb_inst *variable)
{
    struct sb_builder *b = pass->b;
    const struct sb_inst *last = variable;
    const struct sb_inst *end = b->module->insts.items + b->module->insts.count - 1;
    for (const struct sb_inst *inst = variable; inst < end && !sb_ends_block(inst); inst++)
        if (sb_is_variable(inst))
            last = inst;
    sb_replace(b, variable);
    sb_emit(b, SpvOpVariable, variable->words + 1, 3);
    sb_insert_before(b, last + 1);
    uint32_t value = recompute(pass, variable->words[4]);
    SB_EMIT(b, SpvOpStore, variable->id, value);
}

/* Where the value of that word has to be ready. NULL if the module is malformed. */
static const struct sb_inst *place_for(struct pass *pass, const struct sb_inst *inst, uint32_t word)
{
    if (inst->op == SpvOpPhi) {
        uint32_t parent = sb_word(inst, word + 1);
        pass->use++;
        return parent < pass->b->module->id_count ? pass->block_ends[parent] : NULL;
    }
    bool follows_merge = inst[-1].op == SpvOpSelectionMerge || inst[-1].op == SpvOpLoopMerge;
    return follows_merge ? inst - 1 : inst;
}

static void rewrite_uses(struct pass *pass, const struct sb_inst *inst)
{
    struct sb_builder *b = pass->b;
    uint32_t *words = NULL;
    pass->use++;
    sb_word_roles(b->module, inst, pass->live.roles);
    for (uint32_t word = 1; word < inst->length; word++) {
        if (pass->live.roles[word] != SB_ROLE_ID ||
            !sb_is_live_id(&pass->live, inst->words[word]) ||
            !sb_takes_any_value(b->module, inst, word))
            continue;
        if (inst->op == SpvOpVariable) {
            initialize_later(pass, inst);
            return;
        }
        const struct sb_inst *place = place_for(pass, inst, word);
        if (!place)
            sb_arena_fail(b->arena, "an OpPhi names a block that there is not");
        sb_insert_before(b, place);
        words = words ? words : sb_copy(b->arena, inst->words, inst->length, sizeof *words);
        words[word] = recompute(pass, inst->words[word]);
    }

    uint32_t taken = 0;
    if (inst->op == SpvOpBranchConditional && inst->length == 4 &&
        is_decided_when_off(pass, inst->words[1], 0, &taken)) {
        sb_replace(b, inst);
        SB_EMIT(b, inst->op, words ? words[1] : inst->words[1], inst->words[2], inst->words[3],
                taken ? LIKELY_WEIGHT : 1, taken ? 1 : LIKELY_WEIGHT);
    } else if (words) {
        sb_replace(b, inst);
        sb_emit(b, inst->op, words + 1, inst->length - 1U);
    }
}

/* glslang marks its copy of a constant table so, and a driver may believe it. */
static void allow_late_stores(struct sb_builder *b)
{
    struct sb_insts annotations = sb_section(b->module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        const struct sb_inst *variable =
            inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationNonWritable
                ? sb_definition_as(b->module, inst->words[1], SpvOpVariable)
                : NULL;
        if (variable && b->replacements[variable - b->module->insts.items])
            sb_remove(b, inst);
    }
}

static void find_block_ends(struct pass *pass, struct sb_insts functions)
{
    uint32_t label = 0;
    SB_EACH (inst, functions) {
        if (inst->op == SpvOpLabel)
            label = inst->id;
        bool ends =
            inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge || sb_ends_block(inst);
        if (ends && label && !pass->block_ends[label])
            pass->block_ends[label] = inst;
    }
}

struct region {
    struct region *outer;
    uint32_t merge; /* 0 for a function */
    bool has_site;
};

static void note_site(struct region *region)
{
    region->has_site = true;
    for (region = region->outer; region && !region->has_site; region = region->outer)
        region->has_site = true;
}

/* For each instruction, its innermost loop or else its function. Sites call functions that the
 * module did not have, whose ids start at `added`. */
static struct region **find_regions(struct sb_arena *arena, struct sb_insts functions,
                                    uint32_t added)
{
    struct region **regions = sb_alloc(arena, functions.count, sizeof(struct region *));
    struct region *region = sb_alloc(arena, 1, sizeof *region);
    const struct sb_inst *label = functions.items;
    SB_EACH (inst, functions) {
        if (inst->op == SpvOpFunction)
            region = sb_alloc(arena, 1, sizeof *region);
        label = inst->op == SpvOpLabel ? inst : label;
        if (inst->op == SpvOpLabel && region->outer && inst->id == region->merge)
            region = region->outer;
        if (inst->op == SpvOpLoopMerge) {
            region = sb_copy(arena, &(struct region){region, .merge = inst->words[1]}, 1,
                             sizeof *region);
            for (const struct sb_inst *header = label; header < inst; header++)
                regions[header - functions.items] = region;
        }
        if (inst->op == SpvOpFunctionCall && inst->words[3] >= added)
            note_site(region);
        regions[inst - functions.items] = region;
    }
    return regions;
}

/* The ids of IsDebuggingEnabled, frozen as false. */
static struct sb_words find_roots(const struct sb_rewriting *r)
{
    struct sb_words roots = {0};
    SB_EACH (constant, r->shader->spec_constants)
        if (sb_is_debug_constant(r->shader, constant, r->options->constant_rule))
            SB_PUSH(r->b->arena, roots, constant->inst->id);
    return roots;
}

void sb_pass_live(struct sb_rewriting *r)
{
    if (!r->plan->control.is_live)
        return;
    const struct sb_module written = sb_reparse(r->b->arena, r->words);
    const struct sb_module *module = &written;
    struct sb_builder builder;
    struct sb_builder *b = &builder;
    sb_builder_init(b, r->b->arena, module);
    const struct sb_shader bare = {.module = *module};
    struct pass pass = {
        b,
        &r->control_block,
        sb_find_live_constants(b->arena, module, find_roots(r)),
        sb_evaluate_constants(b->arena, &bare, (struct sb_specialization){0},
                              (struct sb_constant_rule){0}),
        sb_alloc(b->arena, module->id_count, sizeof(struct sb_inst *)),
        .recomputed = sb_alloc(b->arena, module->id_count, sizeof *pass.recomputed),
    };
    struct sb_insts functions = sb_section(module, SB_SECTION_FUNCTIONS);
    find_block_ends(&pass, functions);
    struct region **regions = find_regions(b->arena, functions, r->b->module->id_count);
    SB_EACH (inst, functions) {
        pass.is_near_site = regions[inst - functions.items]->has_site;
        rewrite_uses(&pass, inst);
    }
    allow_late_stores(b);
    if (r->options->static_use)
        *r->options->static_use = pass.live.static_use;
    r->words = sb_builder_write(b);
}
