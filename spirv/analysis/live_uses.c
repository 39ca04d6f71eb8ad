#include "spirv/analysis/live_uses.h"

#include "base/memo.h"
#include "spirv/ir/operands.h"

#include <xxhash.h>

/* Bounds both the code at each use and the recursion that emits it. */
#define MAX_COST 256

/* Such an index would need a feature to vary at all, and another to differ between invocations.
 * In a lone block it would be a member's number, which is never specialized. */
static bool chooses_descriptor(const struct sb_module *module, const struct sb_inst *inst,
                               uint32_t word)
{
    bool is_chain = inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain;
    const struct sb_inst *base =
        is_chain && word == 4 ? sb_definition_as(module, inst->words[3], SpvOpVariable) : NULL;
    return base && (base->words[3] == SpvStorageClassUniformConstant ||
                    base->words[3] == SpvStorageClassUniform ||
                    base->words[3] == SpvStorageClassStorageBuffer);
}

static bool is_free_image_operand(const struct sb_inst *inst, uint32_t word)
{
    const uint32_t constants = SpvImageOperandsConstOffsetMask | SpvImageOperandsConstOffsetsMask |
                               SpvImageOperandsMakeTexelAvailableMask |
                               SpvImageOperandsMakeTexelVisibleMask;
    if (inst->op < SpvOpImageSampleImplicitLod || inst->op > SpvOpImageWrite)
        return false;
    size_t mask = strlen(sb_opcode(inst->op)->shape) - 1;
    return word > mask && !(inst->words[mask] & constants);
}

/* What is not listed is taken to need a constant: that errs toward a valid module. */
bool sb_takes_any_value(const struct sb_module *module, const struct sb_inst *inst, uint32_t word)
{
    static const struct {
        SpvOp first, last;
        uint32_t from_word, to_word; /* 0 for up to the end */
    } places[] = {
        {SpvOpFunctionCall, SpvOpFunctionCall, 4, 0},
        {SpvOpVariable, SpvOpVariable, 4, 4},
        {SpvOpImageTexelPointer, SpvOpImageTexelPointer, 4, 4},
        {SpvOpStore, SpvOpStore, 2, 2},
        {SpvOpAccessChain, SpvOpPtrAccessChain, 4, 0},
        {SpvOpVectorExtractDynamic, SpvOpTranspose, 3, 0},
        {SpvOpImageSampleImplicitLod, SpvOpImageRead, 4, 4},
        {SpvOpImageWrite, SpvOpImageWrite, 2, 3},
        {SpvOpImageQuerySizeLod, SpvOpImageQuerySizeLod, 4, 4},
        {SpvOpConvertFToU, SpvOpFwidthCoarse, 3, 0}, /* all conversions, arithmetic and logic */
        {SpvOpAtomicStore, SpvOpAtomicStore, 4, 4},
        {SpvOpAtomicExchange, SpvOpAtomicExchange, 6, 6},
        {SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchange, 7, 8},
        {SpvOpAtomicIAdd, SpvOpAtomicXor, 6, 6},
        {SpvOpPhi, SpvOpPhi, 3, 0},
        {SpvOpBranchConditional, SpvOpSwitch, 1, 1},
        {SpvOpReturnValue, SpvOpReturnValue, 1, 1},
        {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformBallot, 4, 4},
        {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleDown, 4, 5},
        {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor, 5, 5},
        {SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap, 4, 4},
        {SpvOpTraceRayKHR, SpvOpTraceRayKHR, 2, 10},
        {SpvOpRayQueryInitializeKHR, SpvOpRayQueryInitializeKHR, 3, 8},
        {SpvOpCopyLogical, SpvOpCopyLogical, 3, 3},
        {SpvOpEmitMeshTasksEXT, SpvOpSetMeshOutputsEXT, 1, 3},
    };
    const struct sb_import *import = sb_import_of(module, inst);
    if (import)
        return strcmp(import->name, "GLSL.std.450") == 0 || sb_is_printf_set(import);
    if (is_free_image_operand(inst, word))
        return true;
    if (chooses_descriptor(module, inst, word))
        return false;
    for (size_t i = 0; i < SB_COUNT(places); i++)
        if (inst->op >= places[i].first && inst->op <= places[i].last)
            return word >= places[i].from_word && (!places[i].to_word || word <= places[i].to_word);
    return false;
}

static bool derives(const struct sb_inst *inst)
{
    return inst->op == SpvOpSpecConstantOp || inst->op == SpvOpSpecConstantComposite ||
           inst->op == SpvOpSpecConstantCompositeReplicateEXT;
}

/* Only what is defined earlier counts, so that a malformed module cannot make a cycle. `roles` must
 * be those of the instruction. */
static bool is_live_operand(const struct sb_live_constants *live, const struct sb_inst *inst,
                            uint32_t word)
{
    return live->roles[word] == SB_ROLE_ID && sb_is_live_id(live, inst->words[word]) &&
           sb_definition(live->module, inst->words[word]) < inst;
}

/* True if the constant follows. */
static bool spread(struct sb_live_constants *live, const struct sb_inst *inst)
{
    uint32_t cost = 0;
    sb_word_roles(live->module, inst, live->roles);
    for (uint32_t word = 3; word < inst->length; word++)
        if (is_live_operand(live, inst, word))
            cost += live->cost[inst->words[word]];
    if (cost >= MAX_COST)
        live->static_use = "a constant that takes over 256 steps to derive";
    live->cost[inst->id] = cost && cost < MAX_COST ? (uint16_t)(cost + 1) : 0;
    return live->cost[inst->id];
}

/* Constants that are derived alike are pinned together: glslang writes an array's size out again
 * for each length(). */
struct pins {
    struct sb_arena *arena;
    struct sb_memo by_spelling;
    uint32_t *first_alike; /* by live id */
    bool *is_pinned;       /* by the first of those that are alike */
};

static uint32_t find_first_alike(const struct sb_live_constants *live, struct pins *pins,
                                 const struct sb_inst *inst)
{
    XXH64_hash_t hash = inst->words[1];
    for (uint32_t word = 3; word < inst->length; word++) {
        const uint32_t *spelled = is_live_operand(live, inst, word)
                                      ? &pins->first_alike[inst->words[word]]
                                      : &inst->words[word];
        hash = XXH3_64bits_withSeed(spelled, sizeof *spelled, hash);
    }
    uint32_t *first = SB_MEMO(pins->arena, &pins->by_spelling, uint32_t, inst->op, (uint32_t)hash,
                              (uint32_t)(hash >> 32));
    return *first = *first ? *first : inst->id;
}

/* A bool follows in any case, so that no check is lost to an array's size. */
static void pin(const struct sb_live_constants *live, struct pins *pins, uint32_t id)
{
    if (!sb_definition_as(live->module, sb_definition(live->module, id)->words[1], SpvOpTypeBool))
        pins->is_pinned[pins->first_alike[id]] = true;
}

static bool only_describes(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(module, inst);
    if (import)
        return import->set != SB_SET_SEMANTIC;
    return inst->op == SpvOpName || inst->op == SpvOpDecorateString ||
           (inst->op == SpvOpDecorate && inst->words[2] != SpvDecorationBuiltIn);
}

static const char *name_of_use(const struct sb_inst *inst)
{
    switch (inst->op) {
    case SpvOpTypeArray:
        return "the size of an array";
    case SpvOpVariable:
        return "the initializer of a global variable";
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return "an index into an array of descriptors";
    case SpvOpDecorate:
    case SpvOpExecutionModeId:
        return "the size of the workgroup or another execution mode";
    default:
        return "an operand that may have to be a constant";
    }
}

static void pin_static_uses(struct sb_live_constants *live, struct pins *pins)
{
    const struct sb_module *module = live->module;
    const struct sb_inst *functions = sb_section(module, SB_SECTION_FUNCTIONS).items;
    SB_EACH (inst, module->insts) {
        if (derives(inst) || only_describes(module, inst))
            continue;
        sb_word_roles(module, inst, live->roles);
        for (uint32_t word = 1; word < inst->length; word++) {
            uint8_t role = live->roles[word];
            if (role == SB_ROLE_LITERAL || role == SB_ROLE_RESULT ||
                !sb_is_live_id(live, inst->words[word]) ||
                (role == SB_ROLE_ID && inst >= functions && sb_takes_any_value(module, inst, word)))
                continue;
            pin(live, pins, inst->words[word]);
            live->static_use = live->static_use ? live->static_use : name_of_use(inst);
        }
    }
}

/* A loop up to `n` must stay inside an array of `n + 1`. */
static void pin_sources(struct sb_live_constants *live, struct pins *pins, struct sb_insts globals)
{
    for (size_t i = globals.count; i--;) {
        const struct sb_inst *inst = &globals.items[i];
        if (!derives(inst) || !pins->is_pinned[inst->id])
            continue;
        sb_word_roles(live->module, inst, live->roles);
        for (uint32_t word = 3; word < inst->length; word++)
            if (is_live_operand(live, inst, word))
                pin(live, pins, inst->words[word]);
    }
}

struct sb_live_constants sb_find_live_constants(struct sb_arena *arena,
                                                const struct sb_module *module,
                                                struct sb_words roots)
{
    struct sb_live_constants live = {module, sb_alloc(arena, module->id_count, sizeof *live.cost),
                                     .roles = sb_alloc(arena, SB_MAX_INSTRUCTION_WORDS, 1)};
    struct pins pins = {arena, .first_alike = sb_alloc(arena, module->id_count, sizeof(uint32_t)),
                        .is_pinned = sb_alloc(arena, module->id_count, sizeof(bool))};
    SB_EACH (root, roots) {
        live.cost[*root] = 1;
        pins.first_alike[*root] = *roots.items;
    }
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (derives(inst) && spread(&live, inst))
            pins.first_alike[inst->id] = find_first_alike(&live, &pins, inst);
    pin_static_uses(&live, &pins);
    pin_sources(&live, &pins, globals);
    SB_EACH (inst, globals) {
        if (!derives(inst) || !live.cost[inst->id])
            continue;
        if (pins.is_pinned[pins.first_alike[inst->id]])
            live.cost[inst->id] = 0;
        else
            spread(&live, inst);
    }
    return live;
}
