/* locals=lazy: a value that is kept alive only for a site takes a register, and one that the site's
 * own line has just read is there anyway. */
#include "spirv/variables/viewer.h"

#define SEARCHED_INSTRUCTIONS 256

static const char not_yet[] = "locals=lazy records it once this has fired";

struct reads {
    struct sb_viewer *viewer;
    bool **by_holder; /* for each, by scalar; NULL if none is read */
};

/* Of a value, an extract reads only the part that its first index names. */
static void note_read(const struct reads *reads, const struct sb_inst *user, uint32_t id)
{
    struct sb_viewer *viewer = reads->viewer;
    struct sb_path path = sb_path_of(viewer->module, id);
    SB_EACH (holder, viewer->view.holders) {
        if (holder->id != (path.root ? path.root->id : id) || (path.root && user->op != SpvOpLoad))
            continue;
        uint32_t followed = 0;
        struct sb_part part = sb_follow_path(viewer->flow->constants, holder->value_type,
                                             path.indexes, path.depth, &followed);
        if (user->op == SpvOpCompositeExtract && sb_word(user, 4) < holder->value_type->shown)
            part = sb_part(holder->value_type, sb_word(user, 4));
        bool **read = &reads->by_holder[holder - viewer->view.holders.items];
        if (!*read)
            *read = sb_alloc(viewer->lasting, holder->value_type->scalars, sizeof **read);
        struct sb_scalar_range scalars = sb_scalars_of(part);
        for (uint32_t scalar = scalars.first; scalar < scalars.end; scalar++)
            (*read)[scalar] = !holder->readable || holder->readable[scalar];
    }
}

/* An assert's code comes before its site, and a breakpoint's after. */
static void find_reads(const struct reads *reads, uint32_t line)
{
    const struct sb_viewer *viewer = reads->viewer;
    const struct sb_function *function = viewer->function;
    const struct sb_inst *at = viewer->before;
    const struct sb_inst *first =
        at - function->inst > SEARCHED_INSTRUCTIONS ? at - SEARCHED_INSTRUCTIONS : function->inst;
    for (const struct sb_inst *inst = first;
         inst < function->end && inst - at < SEARCHED_INSTRUCTIONS; inst++) {
        if (sb_line_at(viewer->flow, inst) != line ||
            sb_debug_op(viewer->module, inst) != SB_NOT_DEBUG)
            continue;
        struct sb_uses uses = sb_uses_of(inst);
        for (uint32_t id; sb_next_use(&uses, &id);)
            note_read(reads, inst, id);
    }
}

/* The holder's place among those that are kept. `places` counts from 1. */
static uint32_t keep(const struct reads *reads, struct sb_view *kept, uint32_t *places,
                     uint32_t index)
{
    struct sb_holder holder = reads->viewer->view.holders.items[index];
    if (!holder.is_flags)
        holder.readable = reads->by_holder[index];
    if (!places[index])
        places[index] = 1 + (uint32_t)SB_PUSH(reads->viewer->lasting, kept->holders, holder);
    return places[index] - 1;
}

void sb_keep_line_reads(struct sb_viewer *viewer)
{
    struct sb_view *view = &viewer->view;
    struct reads reads = {viewer, sb_alloc(viewer->scratch, view->holders.count, sizeof(bool *))};
    if (view->frames.items->position.line)
        find_reads(&reads, view->frames.items->position.line);
    uint32_t *places = sb_alloc(viewer->scratch, view->holders.count, sizeof *places);
    struct sb_view kept = {0};
    SB_EACH (variable, view->frames.items->variables) {
        for (uint32_t i = 0; i < variable->value_type->scalars; i++) {
            struct sb_scalar_source *scalar = &variable->scalars[i];
            if (scalar->unavailable)
                continue;
            const bool *read = reads.by_holder[scalar->holder];
            if (!read || !read[scalar->scalar]) {
                *scalar = (struct sb_scalar_source){.unavailable = not_yet};
                continue;
            }
            scalar->holder = keep(&reads, &kept, places, scalar->holder);
            if (scalar->if_unset)
                scalar->flag_holder = keep(&reads, &kept, places, scalar->flag_holder);
        }
    }
    view->holders = kept.holders;
}
