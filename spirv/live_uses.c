#include "spirv/live_uses.h"

#include "spirv/operands.h"
#include "spirv/shader.h"

/* Bounds both the code at each use and the recursion that emits it. */
#define MAX_COST 256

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
        {SpvOpCopyLogical, SpvOpCopyLogical, 3, 3},
        {SpvOpEmitMeshTasksEXT, SpvOpSetMeshOutputsEXT, 1, 3},
    };
    const struct sb_import *import = sb_import_of(module, inst);
    if (import)
        return strcmp(import->name, "GLSL.std.450") == 0 || sb_is_printf_set(import);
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

static void keep_static(struct sb_live_constants *live, const char *use)
{
    if (!live->static_use)
        live->static_use = use;
}

static void spread(struct sb_live_constants *live, const bool *is_pinned)
{
    struct sb_insts globals = sb_section(live->module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals) {
        if (!derives(inst))
            continue;
        uint32_t cost = 0;
        sb_word_roles(live->module, inst, live->roles);
        /* Only what is defined earlier, so that a malformed module cannot make a cycle. */
        for (uint32_t word = 3; word < inst->length; word++)
            if (live->roles[word] == SB_ROLE_ID && sb_is_live_id(live, inst->words[word]) &&
                sb_definition(live->module, inst->words[word]) < inst)
                cost += live->cost[inst->words[word]];
        if (cost >= MAX_COST)
            keep_static(live, "a constant that takes over 256 steps to derive");
        live->cost[inst->id] =
            cost && cost < MAX_COST && !is_pinned[inst->id] ? (uint16_t)(cost + 1) : 0;
    }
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
    case SpvOpDecorate:
    case SpvOpExecutionModeId:
        return "the size of the workgroup or another execution mode";
    default:
        return "an operand that may have to be a constant";
    }
}

static void pin(struct sb_live_constants *live, bool *is_pinned)
{
    const struct sb_module *module = live->module;
    const struct sb_inst *functions = sb_section(module, SB_SECTION_FUNCTIONS).items;
    SB_EACH (inst, module->insts) {
        if (derives(inst) || only_describes(module, inst))
            continue;
        sb_word_roles(module, inst, live->roles);
        for (uint32_t word = 1; word < inst->length; word++) {
            if (live->roles[word] != SB_ROLE_ID || !sb_is_live_id(live, inst->words[word]) ||
                (inst >= functions && sb_takes_any_value(module, inst, word)))
                continue;
            is_pinned[inst->words[word]] = true;
            keep_static(live, name_of_use(inst));
        }
    }
}

struct sb_live_constants sb_find_live_constants(struct sb_arena *arena,
                                                const struct sb_module *module,
                                                struct sb_words roots)
{
    struct sb_live_constants live = {module, sb_alloc(arena, module->id_count, sizeof *live.cost),
                                     .roles = sb_alloc(arena, SB_MAX_INSTRUCTION_WORDS, 1)};
    bool *is_pinned = sb_alloc(arena, module->id_count, sizeof *is_pinned);
    SB_EACH (root, roots)
        live.cost[*root] = 1;
    spread(&live, is_pinned);
    pin(&live, is_pinned);
    spread(&live, is_pinned);
    return live;
}
