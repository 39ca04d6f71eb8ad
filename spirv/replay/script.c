/* What is worked out once for all replays of a plan. */
#include "spirv/replay/replayer.h"
#include "spirv/sites/stops.h"

bool sb_is_join(const struct sb_flow *flow, const struct sb_inst *event)
{
    const struct sb_inst *phi =
        sb_definition_as(flow->module, sb_debug_operand(event, 1), SpvOpPhi);
    if (!phi || sb_block_of(flow->dominators, phi) != sb_block_of(flow->dominators, event))
        return !sb_line_at(flow, event);
    /* Slang's own assignment has its store next. */
    if (event[1].op == SpvOpStore && event[1].words[2] == phi->id)
        return false;
    for (const struct sb_inst *inst = phi; inst < event; inst++)
        if (sb_rank_of(flow, inst) != SB_NOT_CODE)
            return !sb_line_at(flow, event);
    return true;
}

bool sb_is_parameter(const struct sb_module *module, const struct sb_inst *event)
{
    const struct sb_inst *local =
        sb_debug_definition(module, sb_debug_operand(event, 0), SB_DEBUG(LocalVariable));
    return local && sb_debug_operand(local, SB_ARG_NUMBER);
}

static uint32_t key_of_file(const struct sb_module *module, const char *file)
{
    return (uint32_t)(file - (const char *)module->words);
}

static enum sb_rank *best_of(struct sb_script_parts *s, struct sb_memo *lines,
                             const struct sb_function *function, struct sb_position at)
{
    return SB_MEMO(s->arena, lines, enum sb_rank, function->inst->id,
                   key_of_file(s->flow.module, at.file), at.line);
}

/* An assignment that an optimizer has left no code of is a step all the same. */
static enum sb_rank rank_for_steps(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_module *module = flow->module;
    if (sb_debug_op(module, inst) != SB_DEBUG(Value))
        return sb_rank_of(flow, inst);
    const struct sb_inst *local = sb_definition(module, sb_debug_operand(inst, 0));
    bool is_passed =
        sb_is_parameter(module, inst) &&
        (sb_debug_number(module, local, 3) >= sb_line_at(flow, inst) ||
         !sb_cursor_at(flow, inst)->scope ||
         sb_debug_function_of(module, sb_debug_operand(local, 5)) !=
             sb_debug_function_of(module, sb_debug_operand(sb_cursor_at(flow, inst)->scope, 0)));
    const struct sb_inst *value = sb_definition(module, sb_debug_operand(inst, 1));
    if (is_passed || sb_is_join(flow, inst) || !value || value->op == SpvOpUndef ||
        sb_is_logical_pointer(module, value->id))
        return SB_NOT_CODE;
    return sb_cursor_at(flow, inst)->scope ? SB_SCOPED : SB_UNSCOPED;
}

static void find_visits(struct sb_script_parts *s, const struct sb_function *function,
                        uint32_t *visits)
{
    const struct sb_flow *flow = &s->flow;
    struct sb_memo lines = {0};
    struct sb_memo numbers = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (const struct sb_inst *inst = function->inst; inst < function->end; inst++) {
            struct sb_cue *cue = &s->cues[inst - flow->module->insts.items];
            struct sb_position at = sb_cursor_line(flow->module, sb_cursor_at(flow, inst));
            enum sb_rank rank = rank_for_steps(flow, inst);
            cue->is_hidden = sb_is_our_header(at.file);
            if (!s->code->has_lines && rank != SB_NOT_CODE && inst->op != SpvOpBranch)
                cue->visit = ++*visits;
            if (!at.line || rank == SB_NOT_CODE || cue->is_hidden)
                continue;
            enum sb_rank *best = best_of(s, &lines, function, at);
            *best = rank > *best ? rank : *best;
            if (!pass || rank < *best)
                continue;
            uint32_t *number =
                SB_MEMO(s->arena, &numbers, uint32_t, key_of_file(flow->module, at.file), at.line,
                        sb_copy_at(flow, inst));
            cue->visit = *number = *number ? *number : ++*visits;
        }
    }
}

static void index_records(struct sb_script_parts *s, const struct sb_trace_records *records)
{
    const struct sb_inst *insts = s->flow.module->insts.items;
    SB_EACH (record, *records)
        s->vectors += record->vectors;
    s->by_vector = sb_alloc(s->arena, s->vectors, sizeof(struct sb_trace_record *));
    SB_EACH (record, *records) {
        s->by_vector[record->first_vector] = s->cues[record->start - insts].record = record;
        SB_EACH (entry, record->entries) {
            struct sb_cue *cue = &s->cues[entry->at - insts];
            cue->entries = cue->entry_count++ ? cue->entries : entry;
        }
    }
}

static void index_instructions(struct sb_script_parts *s)
{
    const struct sb_module *module = s->flow.module;
    s->descriptions = sb_alloc_by_id(s->arena, module, sizeof(struct sb_inst *));
    SB_EACH (inst, module->insts) {
        s->cues[inst - module->insts.items].making =
            inst->id ? (uint8_t)sb_making_of(s->code, inst) : 0;
        uint32_t op = sb_debug_op(module, inst);
        uint32_t id = op == SB_DEBUG(GlobalVariable) ? sb_debug_operand(inst, 7)
                      : op == SB_DEBUG(Declare)      ? sb_debug_operand(inst, 1)
                                                     : 0;
        if (id && id < module->id_count && !s->descriptions[id])
            s->descriptions[id] = inst;
    }
}

struct sb_script_parts *sb_write_script(struct sb_arena *arena, const struct sb_shader *shader,
                                        const struct sb_plan *plan)
{
    const struct sb_module *module = &shader->module;
    struct sb_script_parts *s = sb_alloc(arena, 1, sizeof *s);
    s->arena = arena;
    sb_flow_init(&s->flow, arena, shader,
                 sb_evaluate_constants(arena, shader, plan->tracing.specialization,
                                       plan->tracing.constant_rule),
                 plan->entry);
    s->code = sb_new_traced_code(&s->flow, plan->entry->model, arena);
    s->viewer = sb_new_viewer(&s->flow, sb_new_set_flags(&s->flow, SB_TRACE_LIMITS), arena,
                              SB_TRACE_LIMITS, SB_SEE_VARIABLES);
    s->decorations = sb_index_decorations(arena, module);
    s->is_shown = sb_find_shown_values(s->code);
    s->cues = sb_alloc(arena, module->insts.count, sizeof *s->cues);
    index_instructions(s);
    index_records(s, &plan->tracing.records);
    uint32_t visits = 0;
    SB_EACH (function, s->flow.sorted)
        find_visits(s, *function, &visits);
    return s;
}
