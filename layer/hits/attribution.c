#include "layer/hits/attribution.h"

#include "layer/settings/filters.h"
#include <string.h>

/* Each of these takes the first candidate's value, and then keeps what the others share with it. */
static void merge_object(struct sb_arena *arena, bool first, struct sb_object *shared,
                         const struct sb_named *named)
{
    if (first)
        *shared = (struct sb_object){named->handle, sb_copy_string(arena, named->name)};
    else if (shared->handle != named->handle)
        *shared = (struct sb_object){0};
}

static void merge_labels(struct sb_arena *arena, bool first, struct sb_labels *shared,
                         const struct sb_label_stack *outer, const struct sb_label_stack *inner)
{
    if (!first && !shared->count)
        return;
    struct sb_label list[2 * SB_MAX_LABEL_DEPTH];
    size_t count = sb_list_labels(outer, inner, list);
    if (first) {
        *shared = (struct sb_labels){sb_copy(arena, list, count, sizeof *list), count};
        SB_EACH (label, *shared)
            label->name = sb_copy_string(arena, label->name);
        return;
    }
    size_t same = 0;
    while (same < count && same < shared->count &&
           strcmp(list[same].name, shared->items[same].name) == 0)
        same++;
    shared->count = same;
}

static bool is_wanted(const struct sb_settings *settings, const struct sb_place *place,
                      const struct sb_use *use)
{
    struct sb_label list[2 * SB_MAX_LABEL_DEPTH];
    return sb_wants_frame(settings, place->batch->frame) &&
           (sb_wants_labels(settings, list, 0) ||
            sb_wants_labels(settings, list,
                            sb_list_labels(&place->work->labels, &use->labels, list)) ||
            sb_wants_labels(settings, list,
                            sb_list_labels(&place->batch->queue_labels, NULL, list)));
}

void sb_merge_use(struct sb_arena *arena, const struct sb_device *device, struct sb_tally *tally,
                  const struct sb_place *place, const struct sb_use *use)
{
    struct sb_command *command = &tally->command;
    bool first = !tally->started;
    tally->started = true;
    merge_object(arena, first, &command->buffer, use->buffer);
    merge_object(arena, first, &command->queue, &place->queue->named);
    merge_labels(arena, first, &command->labels, &place->work->labels, &use->labels);
    merge_labels(arena, first, &command->queue_labels, &place->batch->queue_labels, NULL);
    command->index = use->first_index;
    const struct sb_batch *batch = place->batch;
    command->was_submitted = true;
    command->frame = first || batch->frame < command->frame ? batch->frame : command->frame;
    command->submit = first || batch->submit < command->submit ? batch->submit : command->submit;
    command->last_frame = batch->frame > command->last_frame ? batch->frame : command->last_frame;
    command->is_unwanted =
        (first || command->is_unwanted) && !is_wanted(&device->instance->settings, place, use);
}

bool sb_has_selecting_work(const struct sb_device *device, enum sb_progress least)
{
    SB_EACH_WORK (at, device, least)
        if (at.work->recording->selects_pipelines)
            return true;
    return false;
}

static void tally_work(struct sb_arena *arena, const struct sb_device *device,
                       const struct sb_place *place)
{
    struct sb_recording *recording = place->work->recording;
    /* A command that was submitted twice is still one command. */
    bool counted = recording->readback == device->watches->readbacks;
    recording->readback = device->watches->readbacks;
    bool uncertain = recording->has_unseen_commands || device->has_unknown_actions;

    SB_EACH (use, recording->uses)
        for (size_t n = 0; n <= use->pipeline->libraries.count; n++) {
            const struct sb_pipeline *owner =
                n ? use->pipeline->libraries.items[n - 1] : use->pipeline;
            struct sb_tally *tally =
                owner->readback == device->watches->readbacks ? owner->tally : NULL;
            if (!tally || (!use->count && !uncertain))
                continue;
            struct sb_command *command = &tally->command;
            tally->uncertain |= uncertain;
            if (n)
                merge_object(arena, !tally->started, &tally->linked, &use->pipeline->named);
            sb_merge_use(arena, device, tally, place, use);
            command->candidates += counted ? 0 : use->count;
            if (tally->uncertain)
                command->candidates = command->labels.count = 0;
        }
}

void sb_tally_commands(struct sb_arena *arena, struct sb_device *device)
{
    SB_EACH_WORK (at, device, SB_RUNNING)
        tally_work(arena, device, &at);
    if (!sb_has_selecting_work(device, SB_RUNNING))
        return;
    /* A hit may as well be from selected work, which no use shows. */
    for (struct sb_pipeline *pipeline = device->watches->list; pipeline; pipeline = pipeline->next)
        if (pipeline->is_selectable && pipeline->readback == device->watches->readbacks &&
            pipeline->tally)
            *pipeline->tally = (struct sb_tally){0};
}
