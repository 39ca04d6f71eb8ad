/* Drivers unroll a short loop by the size of its body, and count our cold code in. So a loop that
 * they would have unrolled without its sites is marked for unrolling. */
#include "spirv/analysis/loops.h"
#include "spirv/passes/passes.h"

/* About where Mesa's compiler stops. */
#define MAX_ROUNDS 32
#define MAX_UNROLLED_OPERATIONS 832
/* Each copy of a site costs time to compile, so a stage gets only this many more. */
#define MAX_SITE_COPIES 64

/* Of a stretch of code, with all that it calls. Each saturates. */
struct size {
    uint32_t operations, sites, loops;
};

struct pass {
    const struct sb_plan *plan;
    const struct sb_flow *flow;
    uint32_t *sites;        /* by instruction */
    struct size *functions; /* by id */
};

static void grow(uint32_t *total, uint32_t more)
{
    *total = *total + more < UINT16_MAX ? *total + more : UINT16_MAX;
}

static void add(const struct pass *pass, struct size *size, const struct sb_inst *inst)
{
    const struct sb_module *module = pass->flow->module;
    const struct sb_function *callee =
        inst->op == SpvOpFunctionCall ? sb_callee(pass->flow, inst) : NULL;
    struct size called = callee ? pass->functions[callee->inst->id] : (struct size){0};
    const struct sb_import *import = sb_import_of(module, inst);
    /* Moves between variables and parts of vectors mostly vanish. */
    bool operates = import ? import->set == SB_SET_SEMANTIC
                           : inst->op >= SpvOpImageSampleImplicitLod && inst->op < SpvOpPhi;
    grow(&size->operations, called.operations + operates);
    grow(&size->sites, called.sites + pass->sites[inst - module->insts.items]);
    grow(&size->loops, called.loops + (inst->op == SpvOpLoopMerge));
}

/* 0 if the number is not known. */
static uint32_t rounds_of(const struct sb_flow *flow, const struct sb_inst *loop_merge)
{
    const struct sb_block *header = sb_block_of(flow->dominators, loop_merge);
    const struct sb_block *merge = sb_loop_merge(flow, header);
    const struct sb_inst *way_out =
        merge && merge->predecessors ? merge->predecessors->from->terminator : NULL;
    const struct sb_inst *test = way_out && way_out->op == SpvOpBranchConditional
                                     ? sb_definition(flow->module, way_out->words[1])
                                     : NULL;
    struct sb_counted_loop loop;
    return test && sb_find_counted_loop(flow, sb_word(test, 3), &loop) && loop.header == header &&
                   loop.first < loop.end
               ? loop.end - loop.first
               : 0;
}

/* SPIRV-Tools' unroller can crash on a loop of several blocks whose merge block comes before its
 * end, as Slang's does. A call of ours adds blocks. */
static bool is_unsafe_to_unroll(const struct sb_plan *plan, const struct sb_module *module,
                                const struct sb_inst *loop)
{
    return plan->driver_runs_spirv_opt &&
           sb_definition(module, loop->words[1]) < sb_definition(module, loop->words[2]);
}

static void unmark_loop(struct sb_builder *b, const struct sb_inst *loop)
{
    uint32_t *operands = sb_copy(b->arena, loop->words + 1, loop->length - 1, sizeof *operands);
    operands[2] &= ~(uint32_t)SpvLoopControlUnrollMask;
    sb_replace(b, loop);
    sb_emit(b, SpvOpLoopMerge, operands, loop->length - 1);
}

static void mark_loops(struct sb_builder *b, const struct pass *pass,
                       const struct sb_function *function, uint32_t *copies)
{
    const struct sb_inst *loop = NULL; /* the innermost; one that holds another stays as it is */
    struct size body = {0};
    for (const struct sb_inst *inst = function->inst; inst < function->end; inst++) {
        add(pass, &body, inst);
        if (inst->op == SpvOpLoopMerge) {
            loop = is_unsafe_to_unroll(pass->plan, b->module, inst) ? NULL : inst;
            body = (struct size){0};
            if (!loop && inst->words[3] & SpvLoopControlUnrollMask)
                unmark_loop(b, inst);
        }
        if (!loop || inst->op != SpvOpLabel || inst->id != loop->words[1])
            continue;
        bool is_candidate = body.sites && !body.loops && loop->words[3] == SpvLoopControlMaskNone;
        uint32_t rounds = is_candidate ? rounds_of(pass->flow, loop) : 0;
        if (rounds && rounds <= MAX_ROUNDS && rounds * body.operations <= MAX_UNROLLED_OPERATIONS &&
            *copies + rounds * body.sites <= MAX_SITE_COPIES) {
            *copies += rounds * body.sites;
            sb_replace(b, loop);
            SB_EMIT(b, SpvOpLoopMerge, loop->words[1], loop->words[2], SpvLoopControlUnrollMask);
        }
        loop = NULL;
    }
}

void sb_pass_keep_unrolling(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    const struct sb_plan *plan = r->plan;
    const struct sb_module *module = b->module;
    struct pass pass = {plan, plan->stacks->flow,
                        sb_alloc(b->arena, module->insts.count, sizeof *pass.sites),
                        sb_alloc(b->arena, module->id_count, sizeof *pass.functions)};
    SB_EACH (site, sb_placed_sites(plan))
        pass.sites[site->inst - module->insts.items]++;
    uint32_t copies = 0;
    for (size_t i = pass.flow->sorted.count; i > 0; i--) {
        const struct sb_function *function = pass.flow->sorted.items[i - 1];
        for (const struct sb_inst *inst = function->inst; inst < function->end; inst++)
            add(&pass, &pass.functions[function->inst->id], inst);
        mark_loops(b, &pass, function, &copies);
    }
}
