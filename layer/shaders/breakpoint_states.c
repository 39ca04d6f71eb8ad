#include "layer/shaders/breakpoint_states.h"

#include "layer/device/device.h"

#include <string.h>
#include <xxhash.h>

#define FILE_SEED 0xf11e /* keeps these keys of `said` apart from its others */

struct noting {
    struct sb_breakpoint_states *states;
    struct sb_seen_file file;
};

static void add_file(void *context)
{
    const struct noting *noting = context;
    struct sb_breakpoint_states *states = noting->states;
    struct sb_seen_file copy = {sb_copy_string(&states->arena, noting->file.name),
                                noting->file.unrebuildable};
    SB_PUSH(&states->arena, states->files, copy);
}

void sb_note_source_files(struct sb_device *device, const struct sb_shader *shader,
                          const char *unrebuildable)
{
    struct sb_breakpoint_states *states = device->instance->breakpoints;
    if (!device->control_block)
        return;
    sb_lock(&states->lock);
    SB_EACH (source, shader->sources.list)
        if (sb_map_first_time(&device->said,
                              XXH3_64bits_withSeed(source->file, strlen(source->file),
                                                   FILE_SEED + !unrebuildable)))
            sb_arena_run(&states->arena, add_file,
                         &(struct noting){states, {source->file, unrebuildable}});
    sb_unlock(&states->lock);
}

void sb_note_placement(struct sb_instance *instance, size_t number, uint32_t line)
{
    sb_lock(&instance->breakpoints->lock);
    instance->breakpoints->items[number].line = line;
    sb_unlock(&instance->breakpoints->lock);
}

struct sb_breakpoint_state sb_breakpoint_state(struct sb_instance *instance, size_t number)
{
    sb_lock(&instance->breakpoints->lock);
    struct sb_breakpoint_state state = instance->breakpoints->items[number];
    sb_unlock(&instance->breakpoints->lock);
    return state;
}

/* The count if there is no such breakpoint. */
static size_t find(struct sb_breakpoints breakpoints, const char *text)
{
    size_t number = 0;
    while (number < breakpoints.count && strcmp(breakpoints.items[number].text, text) != 0)
        number++;
    return number;
}

struct adding {
    struct sb_instance *instance;
    const char *text;
    size_t number;
};

static void add(void *context)
{
    const struct adding *adding = context;
    struct sb_settings *settings = &adding->instance->settings;
    struct sb_breakpoint_states *states = adding->instance->breakpoints;
    struct sb_breakpoint *added = &settings->breakpoints.items[adding->number];
    sb_parse_breakpoint(&states->arena, adding->text, added);
    struct sb_breakpoint_state *state = &states->items[adding->number];
    SB_EACH (file, states->files) {
        if (added->place.function || !sb_paths_match(added->place.file, file->name))
            continue;
        state->rebuilds |= !file->unrebuildable;
        state->needs_restart = file->unrebuildable ? file->unrebuildable : state->needs_restart;
    }
    settings->added_breakpoints++;
}

/* With the lock held. One of `break_at` is wanted until somebody says otherwise. */
static void change_owners(struct sb_instance *instance, size_t number, unsigned added,
                          unsigned removed)
{
    struct sb_breakpoint_state *state = &instance->breakpoints->items[number];
    if (!state->owners && !state->muted && number < instance->settings.breakpoints.count)
        state->owners = SB_OF_SETTING;
    state->owners = (state->owners & ~removed) | added;
    state->muted = !state->owners;
}

const char *sb_set_breakpoint(struct sb_instance *instance, const char *text,
                              enum sb_breakpoint_owner owner, size_t *number)
{
    struct sb_breakpoint_states *states = instance->breakpoints;
    struct sb_breakpoints breakpoints = sb_breakpoints_of(&instance->settings);
    *number = find(breakpoints, text);
    if (*number == SB_MAX_BREAKPOINTS)
        return "256 different breakpoints have been set, which is the limit; restart the program";
    sb_lock(&states->lock);
    bool is_set = *number < breakpoints.count ||
                  (*number < breakpoints.capacity &&
                   sb_arena_run(&states->arena, add, &(struct adding){instance, text, *number}));
    if (is_set)
        change_owners(instance, *number, owner, 0);
    sb_unlock(&states->lock);
    return is_set ? NULL : "there is no memory for another breakpoint";
}

const char *sb_unset_breakpoint(struct sb_instance *instance, const char *text,
                                enum sb_breakpoint_owner owner)
{
    struct sb_breakpoints breakpoints = sb_breakpoints_of(&instance->settings);
    size_t number = find(breakpoints, text);
    if (number == breakpoints.count)
        return "there is no breakpoint with that text";
    sb_lock(&instance->breakpoints->lock);
    instance->breakpoints->items[number].is_dropped |= owner == SB_OF_CTL;
    change_owners(instance, number, 0, owner | SB_OF_SETTING);
    sb_unlock(&instance->breakpoints->lock);
    return NULL;
}

void sb_reset_breakpoints(struct sb_instance *instance)
{
    sb_lock(&instance->breakpoints->lock);
    for (size_t i = 0; i < sb_breakpoints_of(&instance->settings).count; i++) {
        bool is_set =
            i < instance->settings.breakpoints.count && !instance->breakpoints->items[i].is_dropped;
        change_owners(instance, i, is_set ? SB_OF_SETTING : 0, SB_OF_DEBUGGER);
    }
    sb_unlock(&instance->breakpoints->lock);
}
