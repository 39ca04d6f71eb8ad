#include "layer/commands/recording.h"

#include "layer/commands/command_contexts.h"

#include <stdlib.h>

struct sb_recording *sb_start_recording(struct sb_recording **recording)
{
    if (!*recording && (*recording = calloc(1, sizeof **recording)))
        (*recording)->references = 1;
    return *recording;
}

bool sb_add_use(struct sb_recording **recording, const struct sb_use *use)
{
    struct sb_recording *to = sb_start_recording(recording);
    if (!to)
        return false;
    if (to->uses.count == to->uses.capacity) {
        size_t capacity = to->uses.capacity * 2 + 4;
        struct sb_use *items = realloc(to->uses.items, capacity * sizeof *items);
        if (!items)
            return false;
        to->uses.items = items;
        to->uses.capacity = capacity;
    }
    struct sb_use *added = &to->uses.items[to->uses.count++];
    *added = *use;
    added->labels = sb_share_labels(&use->labels);
    sb_retain_named(&added->pipeline->named);
    sb_retain_named(added->buffer);
    return true;
}

struct sb_recording *sb_retain_recording(struct sb_recording *recording)
{
    recording->references++;
    return recording;
}

void sb_release_recording(struct sb_recording *recording)
{
    if (!recording || --recording->references)
        return;
    SB_EACH (use, recording->uses) {
        sb_release_labels(&use->labels);
        sb_release_named(&use->pipeline->named);
        sb_release_named(use->buffer);
    }
    sb_free_command_contexts(recording->contexts);
    free(recording->uses.items);
    free(recording);
}
