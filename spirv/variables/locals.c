/* Which parameters and local variables are in scope in a frame. */
#include "spirv/analysis/loops.h"
#include "spirv/variables/viewer.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static struct sb_inst_list *variables_of(struct sb_viewer *viewer, uint32_t scope)
{
    return SB_MEMO(viewer->scratch, &viewer->scope_variables, struct sb_inst_list, scope);
}

/* After an inlined call, Slang may have no scope, and gives the next variables the callee's. */
static void find_misplaced(struct sb_viewer *viewer, const struct sb_function *function)
{
    const struct sb_module *module = viewer->module;
    for (const struct sb_inst *inst = function->inst; inst < function->end; inst++) {
        const struct sb_inst *local =
            sb_debug_op(module, inst) == SB_DEBUG(Declare)
                ? sb_debug_definition(module, sb_debug_operand(inst, 0), SB_DEBUG(LocalVariable))
                : NULL;
        const struct sb_inst *parent =
            local ? sb_debug_function_of(module, sb_debug_operand(local, 5)) : NULL;
        if (!parent || sb_cursor_at(viewer->flow, inst)->scope ||
            sb_debug_operand(parent, 2) != sb_debug_operand(function->described, 2))
            continue;
        uint32_t line = sb_debug_number(module, local, 3);
        uint32_t own = sb_debug_number(module, function->described, 3);
        uint32_t other = sb_debug_number(module, parent, 3);
        if (own < line && (other < own || other > line))
            *SB_MEMO(viewer->scratch, &viewer->true_scopes, uint32_t, local->id) =
                function->described->id;
    }
}

uint32_t sb_scope_of_local(struct sb_viewer *viewer, const struct sb_inst *local)
{
    uint32_t scope = *SB_MEMO(viewer->scratch, &viewer->true_scopes, uint32_t, local->id);
    return scope ? scope : sb_debug_operand(local, 5);
}

struct declaration {
    uint32_t line, column;
    const struct sb_inst *inst;
};

static int in_source_order(const void *left, const void *right)
{
    const struct declaration *a = left;
    const struct declaration *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->inst > b->inst) - (a->inst < b->inst);
}

void sb_index_locals(struct sb_viewer *viewer)
{
    const struct sb_module *module = viewer->module;
    SB_ARRAY(struct declaration) all = {0};
    SB_EACH (inst, module->insts) {
        viewer->has_lexical_blocks |= sb_debug_op(module, inst) == SB_DEBUG(LexicalBlock);
        if (sb_debug_op(module, inst) == SB_DEBUG(LocalVariable))
            SB_PUSH(viewer->scratch, all,
                    (struct declaration){sb_debug_number(module, inst, 3),
                                         sb_debug_number(module, inst, 4), inst});
    }
    SB_EACH (function, viewer->flow->sorted)
        if (viewer->flow->language == SpvSourceLanguageSlang && (*function)->described)
            find_misplaced(viewer, *function);
    /* DXC lists them backwards. */
    if (all.count && viewer->flow->language == SpvSourceLanguageHLSL)
        qsort(all.items, all.count, sizeof *all.items, in_source_order);
    SB_EACH (declaration, all) {
        const struct sb_inst *inst = declaration->inst;
        /* Statics, and globals that an optimizer made local, are filed under 0. */
        uint32_t scope = sb_scope_of_local(viewer, inst);
        struct sb_inst_list *list =
            variables_of(viewer, sb_debug_function_of(module, scope) ? scope : 0);
        SB_PUSH(viewer->scratch, *list, inst);
        viewer->has_local_variables = true;
    }
}

/* glslang 12 gives a `for` no block, so its counter would outlive it. A counter is declared on the
 * loop's line, stepped where the loop continues, and not used after it. */
static bool has_ended_with_loop(struct sb_viewer *viewer, const struct sb_track *track,
                                uint32_t line)
{
    struct sb_flow *flow = viewer->flow;
    const struct sb_inst *start = sb_track_start(track);
    const struct sb_block *header = start ? sb_loop_after(flow, start) : NULL;
    struct sb_accesses accesses = sb_track_accesses(viewer, track);
    if (!header || !accesses.count || sb_line_at(flow, header->terminator) != line)
        return false;
    const struct sb_inst *scope = sb_cursor_at(flow, header->terminator)->scope;
    const struct sb_inst *last = accesses.items[accesses.count - 1].inst;
    return (!scope || sb_debug_operand(scope, 0) == sb_debug_operand(track->local, 5)) &&
           sb_block_of(flow->dominators, last)->label->id == header->terminator[-1].words[2] &&
           sb_dominates(flow->dominators, sb_loop_merge(flow, header)->label, viewer->before);
}

static bool is_declared(struct sb_viewer *viewer, const struct sb_frame *frame,
                        const struct sb_inst *local, const struct sb_track *track)
{
    const struct sb_module *module = viewer->module;
    if (sb_debug_operand(local, SB_ARG_NUMBER))
        return true;
    const char *file = sb_debug_file(module, sb_debug_operand(local, 2));
    uint32_t line = sb_debug_number(module, local, 3);
    if (has_ended_with_loop(viewer, track, line))
        return false;
    /* An optimizer moves and drops declarations, so lines decide where they can. */
    if (file && frame->position.file && strcmp(file, frame->position.file) == 0 && line &&
        line != frame->position.line)
        return line < frame->position.line;
    const struct sb_inst *last = NULL;
    SB_EACH (event, track->events)
        last = *event < viewer->before ? *event : last;
    return last && !sb_starts_over(viewer, track, last);
}

static void reverse_from(struct sb_frame *frame, size_t first)
{
    for (size_t end = frame->variables.count; first + 1 < end; first++, end--) {
        struct sb_variable variable = frame->variables.items[first];
        frame->variables.items[first] = frame->variables.items[end - 1];
        frame->variables.items[end - 1] = variable;
    }
}

static bool is_after_frame(const struct sb_viewer *viewer, const struct sb_frame *frame,
                           const struct sb_track *track, const struct sb_inst *inst)
{
    uint32_t line = sb_line_at(viewer->flow, inst);
    return inst >= viewer->before && line >= frame->position.line &&
           sb_copy_at(viewer->flow, inst) == track->copy;
}

/* A variable that is used again is still in scope, whatever the debug info leaves out. */
static bool is_used_again(const struct sb_viewer *viewer, const struct sb_frame *frame,
                          const struct sb_track *track)
{
    struct sb_accesses accesses = sb_track_accesses(viewer, track);
    SB_EACH (access, accesses)
        if (is_after_frame(viewer, frame, track, access->inst))
            return true;
    SB_EACH (event, track->events)
        if (is_after_frame(viewer, frame, track, *event))
            return true;
    return false;
}

static const char *name_of(const struct sb_viewer *viewer, const struct sb_track *track)
{
    const char *name = sb_debug_string(viewer->module, track->local, 0);
    return name ? name : "";
}

/* 0 unless the embedded text of the frame's file says where its scope ends. */
static uint32_t end_in_source(struct sb_viewer *viewer, const struct sb_frame *frame,
                              struct sb_track *track)
{
    const char *file = sb_debug_file(viewer->module, sb_debug_operand(track->local, 2));
    return file && frame->position.file && strcmp(file, frame->position.file) == 0
               ? sb_mentions_of(viewer, track)->block_end
               : 0;
}

/* With no lexical blocks, a declaration that was passed may belong to a block that has ended. */
static bool may_have_ended(struct sb_viewer *viewer, const struct sb_frame *frame,
                           struct sb_track *track, const struct sb_track *namesake)
{
    bool shares_scope =
        namesake && sb_debug_operand(namesake->local, 5) == sb_debug_operand(track->local, 5);
    return (shares_scope || !viewer->has_lexical_blocks) &&
           !sb_debug_operand(track->local, SB_ARG_NUMBER) && !is_used_again(viewer, frame, track) &&
           end_in_source(viewer, frame, track) <= frame->position.line;
}

static bool has_ended(struct sb_viewer *viewer, const struct sb_frame *frame,
                      struct sb_track *track)
{
    /* DXC gives a `for` no block. */
    bool has_block = viewer->has_lexical_blocks && viewer->flow->language != SpvSourceLanguageHLSL;
    uint32_t end = has_block ? 0 : end_in_source(viewer, frame, track);
    return end && end < frame->position.line && !is_used_again(viewer, frame, track);
}

struct candidate {
    struct sb_track *track;
    struct candidate *namesake; /* the next one outwards */
    bool is_hidden, is_ambiguous;
};

struct candidates {
    SB_ARRAY(struct candidate *) list; /* from the latest declaration outwards */
    struct sb_memo last_by_name;
};

static void add_candidate(struct sb_viewer *viewer, struct candidates *all, struct sb_track *track)
{
    const char *name = name_of(viewer, track);
    struct candidate *candidate = sb_alloc(viewer->scratch, 1, sizeof *candidate);
    candidate->track = track;
    XXH64_hash_t hash = XXH3_64bits(name, strlen(name));
    struct candidate **last = SB_MEMO(viewer->scratch, &all->last_by_name, struct candidate *,
                                      (uint32_t)hash, (uint32_t)(hash >> 32));
    if (*last)
        (*last)->namesake = candidate;
    *last = candidate;
    SB_PUSH(viewer->scratch, all->list, candidate);
}

/* A variable hides its namesakes. If it may have ended, they all are shown with their lines. */
static void add_visible(struct sb_viewer *viewer, struct sb_frame *frame,
                        struct sb_activation activation, struct candidate *candidate)
{
    struct sb_track *track = candidate->track;
    struct candidate *namesake = candidate->namesake;
    const char *name = name_of(viewer, track);
    bool is_unsure = !candidate->is_hidden &&
                     (namesake || sb_uses_global(viewer, activation, name)) &&
                     may_have_ended(viewer, frame, track, namesake ? namesake->track : NULL);
    if (namesake) {
        namesake->is_hidden = !is_unsure;
        namesake->is_ambiguous = is_unsure;
    }
    if (candidate->is_hidden || !sb_has_room_for(frame, name))
        return;
    struct sb_variable variable = sb_tracked_variable(viewer, track, frame->position.line);
    if (is_unsure || candidate->is_ambiguous)
        variable.name = sb_format(viewer->lasting, "%s (line %u)", name,
                                  sb_debug_number(viewer->module, track->local, 3));
    SB_PUSH(viewer->lasting, frame->variables, variable);
}

void sb_add_locals(struct sb_viewer *viewer, struct sb_frame *frame,
                   struct sb_activation activation)
{
    struct candidates all = {0};
    for (const struct sb_inst *scope = activation.scope; scope;
         scope = sb_enclosing_scope(viewer->module, scope)) {
        const struct sb_inst_list *list = variables_of(viewer, scope->id);
        for (size_t i = list->count; i--;) {
            struct sb_track *track = sb_track_of(viewer, list->items[i], activation.copy);
            if (is_declared(viewer, frame, list->items[i], track) &&
                !has_ended(viewer, frame, track))
                add_candidate(viewer, &all, track);
        }
    }
    SB_EACH (candidate, all.list)
        add_visible(viewer, frame, activation, *candidate);
    reverse_from(frame, 0);
    if (frame != viewer->view.frames.items)
        return;
    const struct sb_inst_list *statics = variables_of(viewer, 0);
    SB_EACH (local, *statics) {
        struct sb_track *track = sb_track_of(viewer, *local, 0);
        if (sb_track_start(track) && sb_has_room_for(frame, name_of(viewer, track)))
            SB_PUSH(viewer->lasting, frame->variables,
                    sb_tracked_variable(viewer, track, frame->position.line));
    }
}

static bool is_temporary(const char *name)
{
    /* glslang's two, naga's and DXC's. */
    return strcmp(name, "param") == 0 || strcmp(name, "indexable") == 0 ||
           strcmp(name, "loop_bound") == 0 || strchr(name, '.');
}

const char *sb_source_name(const struct sb_module *module, uint32_t id)
{
    const char *name = sb_name(module, id);
    if (name && strcmp(name, "param.this") == 0)
        return "this";
    return name && !is_temporary(name) ? name : NULL;
}

/* Names have no scopes. Of namesakes, the latest is the one in scope if it is used again. */
static void add_named(struct sb_viewer *viewer, struct sb_frame *frame, const struct sb_inst *inst)
{
    const char *name = sb_source_name(viewer->module, inst->id);
    struct sb_accesses uses = sb_accesses_of(viewer->flow, inst->id);
    struct sb_holder holder;
    if (!name || !sb_describe_holder(viewer, inst->id, &holder))
        return;
    if (inst->op == SpvOpVariable &&
        (!uses.count || uses.items->inst >= viewer->before ||
         (!sb_precedes(viewer->flow->dominators, uses.items->inst, viewer->before) &&
          sb_why_unset(&viewer->assignments, inst, 0, viewer->before))))
        return;
    struct sb_variable *namesake = sb_variable_named(frame, name);
    if (!namesake && !sb_has_room_for(frame, name))
        return;
    struct sb_variable variable =
        namesake && (!uses.count || uses.items[uses.count - 1].inst < viewer->before)
            ? sb_new_variable(viewer, name, holder.value_type, "several variables have this name")
            : sb_held_variable(viewer, name, holder.value_type, &holder,
                               (struct sb_part){.value_type = holder.value_type});
    variable.named = inst->id;
    /* Slang computes with values, and stores to a named variable only where it has to. */
    for (uint32_t i = 0;
         viewer->flow->language == SpvSourceLanguageSlang && i < holder.value_type->scalars; i++)
        variable.scalars[i].currency = SB_MAY_BE_STALE;
    if (namesake)
        *namesake = variable;
    else
        SB_PUSH(viewer->lasting, frame->variables, variable);
}

void sb_add_named_locals(struct sb_viewer *viewer, struct sb_frame *frame)
{
    const struct sb_function *function = viewer->function;
    for (const struct sb_inst *inst = function->inst; inst < function->end && !sb_ends_block(inst);
         inst++)
        if (inst->op == SpvOpFunctionParameter || inst->op == SpvOpVariable)
            add_named(viewer, frame, inst);
}
