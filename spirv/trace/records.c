#include "spirv/trace/records.h"

#include "spirv/catch/copies.h"
#include "spirv/variables/assigned.h"

struct planning {
    struct sb_traced_code *code;
    struct sb_arena *scratch, *lasting;
    const struct sb_function *entry;
    uint32_t most_words;
    bool *is_needed; /* by id */
    bool **is_used;  /* by id, and by scalar, of what is read from outside */
    SB_ARRAY(uint32_t) pending;
    struct sb_trace_records records;
    struct sb_trace_record open;
    struct sb_trace_record **carried; /* by label: the stretch that runs on into that block */
    uint32_t vectors;
    struct sb_decorations decorations;
};

#define EACH_INST(inst, flow)                                                                      \
    SB_EACH (each_function, (flow)->sorted)                                                        \
        for (const struct sb_inst *inst = (*each_function)->inst; inst <= (*each_function)->end;   \
             inst++)

const bool *sb_find_shown_values(struct sb_traced_code *code)
{
    const struct sb_flow *flow = code->flow;
    const struct sb_module *module = code->module;
    bool *is_shown = sb_alloc_by_id(flow->arena, module, sizeof *is_shown);
    if (code->has_variables && code->has_lines)
        return is_shown;
    EACH_INST (inst, flow) {
        bool has_value = sb_making_of(code, inst) && inst->op != SpvOpFunctionParameter &&
                         sb_traced_type_of(code, inst->id)->words;
        if (has_value && (!code->has_lines || sb_name(module, inst->id)))
            is_shown[inst->id] = true;
        /* What another line goes on to use was most likely a variable. */
        struct sb_uses uses = sb_operands_of(inst);
        for (uint32_t id; code->has_lines && sb_next_use(&uses, &id);) {
            const struct sb_inst *used = sb_definition(module, id);
            if (used && sb_function_at(flow, used) && sb_making_of(code, used) == SB_IS_COMPUTED &&
                sb_traced_type_of(code, id)->words && inst->op != SpvOpStore &&
                sb_line_at(flow, used) && sb_line_at(flow, used) != sb_line_at(flow, inst))
                is_shown[id] = true;
        }
    }
    return is_shown;
}

static void need(struct planning *p, uint32_t id)
{
    if (id >= p->code->module->id_count || p->is_needed[id])
        return;
    p->is_needed[id] = true;
    SB_PUSH(p->scratch, p->pending, id);
}

/* The host follows a chain that is only used as a pointer, and needs no address for it. */
static void need_operands(struct planning *p, const struct sb_inst *inst, uint32_t pointer)
{
    const struct sb_inst *chain = sb_definition(p->code->module, pointer);
    struct sb_uses uses = sb_operands_of(inst);
    for (uint32_t id; sb_next_use(&uses, &id);)
        if (id != pointer || !chain || !sb_chain_base(p->code->module, chain))
            need(p, id);
}

/* Compilers load a whole struct to take one member of it. */
static void note_use(struct planning *p, const struct sb_inst *user, uint32_t id)
{
    struct sb_traced_code *code = p->code;
    const struct sb_inst *used = sb_definition(code->module, id);
    if (used && !sb_function_at(code->flow, used) && used->op >= SpvOpSpecConstantTrue &&
        used->op <= SpvOpSpecConstantOp)
        need(p, id);
    if (!used || sb_making_of(code, used) != SB_IS_READ)
        return;
    const struct sb_value_type *type = sb_traced_type_of(code, id);
    if (!p->is_used[id])
        p->is_used[id] = sb_alloc(p->scratch, type->scalars, sizeof(bool));
    uint32_t first = 0;
    for (uint32_t word = 4; user->op == SpvOpCompositeExtract && word < user->length &&
                            user->words[word] < type->shown;
         word++) {
        struct sb_part part = sb_part(type, user->words[word]);
        first += part.first_scalar;
        type = part.value_type;
    }
    memset(p->is_used[id] + first, true, type->scalars);
}

static void find_needs(struct planning *p)
{
    struct sb_traced_code *code = p->code;
    const struct sb_module *module = code->module;
    const bool *is_shown = sb_find_shown_values(code);
    EACH_INST (inst, code->flow) {
        uint32_t debug_op = sb_debug_op(module, inst);
        bool binds = debug_op == SB_DEBUG(Value) || debug_op == SB_DEBUG(Declare);
        if (debug_op != SB_NOT_DEBUG && !binds)
            continue;
        if (binds || inst->op == SpvOpFunctionCall || inst->op == SpvOpReturnValue ||
            inst->op == SpvOpImageWrite || inst->op == SpvOpCopyMemory)
            need_operands(p, inst, 0);
        else if (inst->op == SpvOpStore || inst->op == SpvOpLoad || sb_chain_base(module, inst))
            need_operands(p, inst, inst->words[inst->op == SpvOpStore ? 1 : 3]);
        else if (inst->op == SpvOpSelect)
            need(p, inst->words[3]);
        if (inst->id && is_shown[inst->id]) {
            need(p, inst->id);
            note_use(p, inst, inst->id);
        }
        struct sb_uses uses = sb_operands_of(inst);
        for (uint32_t id; sb_next_use(&uses, &id);)
            note_use(p, inst, id);
    }
    while (p->pending.count) {
        const struct sb_inst *inst = sb_definition(module, p->pending.items[--p->pending.count]);
        if (inst && (sb_making_of(code, inst) == SB_IS_MOVED || inst->op == SpvOpSpecConstantOp))
            need_operands(p, inst, 0);
    }
}

static void close_stretch(struct planning *p, const struct sb_inst *before,
                          const struct sb_inst *next)
{
    struct sb_trace_record *record = &p->open;
    if (record->words || record->is_last || record->follows_call) {
        record->before = before;
        record->first_vector = p->vectors;
        record->vectors =
            record->words ? (record->words + SB_VECTOR_PAYLOAD - 1) / SB_VECTOR_PAYLOAD : 1;
        p->vectors += record->vectors;
        if (record->vectors > SB_MAX_RECORD_VECTORS || p->vectors >= SB_TRACE_NUMBER_MASK)
            sb_arena_fail(p->scratch, "it has too many values to trace");
        SB_PUSH(p->lasting, p->records, *record);
    }
    *record = (struct sb_trace_record){.start = next};
}

/* A module that can only store a type may not take it out of a composite. */
static bool can_be_recorded(const struct sb_value_type *type)
{
    for (uint32_t i = 0; i < (type->element ? 1 : type->shown); i++) {
        const struct sb_value_type *part = sb_part(type, i).value_type;
        if (part->only_stored || (part->shown && !can_be_recorded(part)))
            return false;
    }
    return true;
}

/* With no `wanted`, all of its scalars. */
static void add_value(struct planning *p, const struct sb_inst *at, uint32_t id, const bool *wanted)
{
    bool copies = at->op == SpvOpCopyMemory;
    const struct sb_value_type *type =
        copies ? sb_traced_type(p->code, sb_pointee_of(p->code->module, id))
               : sb_traced_type_of(p->code, id);
    if (!type->words || !can_be_recorded(type))
        return;
    if ((at->id || copies) && sb_function_at(p->code->flow, at) &&
        p->open.words + type->words > p->most_words && p->open.words)
        close_stretch(p, at, at);
    for (uint32_t first = 0, end = 0; first < type->scalars; first = end + 1) {
        struct sb_trace_entry entry = {at, id, type, first, .word = p->open.words};
        for (end = first; end < type->scalars && (!wanted || wanted[end]); end++)
            p->open.words += sb_find_scalar(type, end).value_type->words;
        entry.end = end;
        if (end > first)
            SB_PUSH(p->lasting, p->open.entries, entry);
    }
}

static void add_result(struct planning *p, const struct sb_inst *inst)
{
    enum sb_making making = inst->id ? sb_making_of(p->code, inst) : SB_HAS_NO_RESULT;
    bool is_constant = !sb_function_at(p->code->flow, inst);
    if (making == SB_IS_READ && p->is_used[inst->id] && !is_constant)
        add_value(p, inst, inst->id, p->is_used[inst->id]);
    else if (making >= SB_IS_COMPUTED && p->is_needed[inst->id])
        add_value(p, inst, inst->id, NULL);
}

/* The host knows what a copy takes from the invocation's own memory. */
static void add_copy(struct planning *p, const struct sb_inst *copy)
{
    const struct sb_module *module = p->code->module;
    if (sb_is_own_memory(p->code, sb_path_of(module, copy->words[2]).root))
        return;
    for (uint32_t word = 1; word <= 2; word++) {
        if (sb_can_load_again(module, p->decorations, p->code->model, copy->words[word])) {
            add_value(p, copy, copy->words[word], NULL);
            return;
        }
    }
}

static void end_block(struct planning *p, const struct sb_inst *end,
                      const struct sb_function *function)
{
    const struct sb_flow *flow = p->code->flow;
    const struct sb_inst *target =
        end->op == SpvOpBranch ? sb_definition(flow->module, end->words[1]) : NULL;
    const struct sb_block *next = target ? sb_block_of(flow->dominators, target) : NULL;
    if (next && target > end && next->predecessors && !next->predecessors->next_predecessor) {
        p->carried[target->id] = sb_copy(p->scratch, &p->open, 1, sizeof p->open);
        return;
    }
    if (end->op == SpvOpBranchConditional || end->op == SpvOpSwitch)
        add_value(p, end, end->words[1], NULL);
    p->open.is_last = sb_ends_invocation(end) || (function == p->entry && end->op == SpvOpReturn);
    const struct sb_inst *merge = end - 1;
    while (merge->op == SpvOpLine || merge->op == SpvOpNoLine ||
           sb_debug_op(flow->module, merge) != SB_NOT_DEBUG)
        merge--;
    close_stretch(p, merge->op == SpvOpSelectionMerge || merge->op == SpvOpLoopMerge ? merge : end,
                  NULL);
}

static void plan_block(struct planning *p, const struct sb_block *block,
                       const struct sb_function *function)
{
    const struct sb_inst *label = block->label;
    p->open =
        p->carried[label->id] ? *p->carried[label->id] : (struct sb_trace_record){.start = label};
    if (function == p->entry && !block->immediate->label) {
        struct sb_insts globals = sb_section(p->code->module, SB_SECTION_GLOBALS);
        SB_EACH (inst, globals)
            add_result(p, inst);
    }
    for (const struct sb_inst *inst = label + 1; inst < block->terminator; inst++) {
        const struct sb_function *callee =
            inst->op == SpvOpFunctionCall ? sb_callee(p->code->flow, inst) : NULL;
        if (callee || sb_ends_invocation(inst)) {
            p->open.is_last = !callee;
            close_stretch(p, inst, inst + 1);
            p->open.follows_call = callee && callee->callers.count > 1;
        }
        if (inst->op == SpvOpCopyMemory)
            add_copy(p, inst);
        add_result(p, inst);
    }
    end_block(p, block->terminator, function);
}

struct sb_trace_records sb_plan_trace_records(struct sb_traced_code *code,
                                              const struct sb_function *entry, uint32_t most_words)
{
    const struct sb_flow *flow = code->flow;
    struct planning p = {
        code,
        flow->arena,
        code->value_types.lasting,
        entry,
        most_words,
        sb_alloc_by_id(flow->arena, code->module, sizeof(bool)),
        sb_alloc_by_id(flow->arena, code->module, sizeof(bool *)),
        .carried = sb_alloc_by_id(flow->arena, code->module, sizeof(struct sb_trace_record *)),
        .decorations = sb_index_decorations(flow->arena, code->module)};
    find_needs(&p);
    EACH_INST (inst, flow) {
        const struct sb_block *block =
            inst->op == SpvOpLabel ? sb_block_of(flow->dominators, inst) : NULL;
        if (block && block->order && block->terminator)
            plan_block(&p, block, *each_function);
    }
    return p.records;
}
