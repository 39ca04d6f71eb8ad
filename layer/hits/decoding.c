#include "layer/hits/decoding.h"

#include "os/os.h"
#include "report/printf.h"
#include "report/short_paths.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SOURCE_FILE_BYTES ((size_t)16 << 20)

struct sb_site_source {
    bool is_known, from_disk;
    char line[];
};

struct job {
    struct sb_arena *arena;
    struct sb_pending_event *pending;
};

static const char *text_on_disk(struct sb_arena *arena, const char *folder, const char *file)
{
    const char *text = NULL;
    if (folder && *file != '/')
        text =
            sb_os_read_file(arena, sb_format(arena, "%s/%s", folder, file), MAX_SOURCE_FILE_BYTES)
                .bytes;
    return text ? text : sb_os_read_file(arena, file, MAX_SOURCE_FILE_BYTES).bytes;
}

static void seek_source(void *context)
{
    const struct job *job = context;
    struct sb_watch *watch = job->pending->watch;
    const struct sb_shader *shader = watch->code->shader;
    const struct sb_position *position = &job->pending->event.hit.position;
    const char *text =
        sb_embedded_text(job->arena, &shader->module, &shader->sources, position->file);
    bool from_disk = !text && !sb_os_is_elevated();
    if (from_disk)
        text = text_on_disk(job->arena, shader->sources.working_directory, position->file);
    const char *line =
        text ? sb_source_line(job->arena, text, position->file, position->line) : NULL;
    size_t size = line ? strlen(line) + 1 : 0;
    struct sb_site_source *source = malloc(sizeof *source + size);
    if (!source)
        return;
    *source = (struct sb_site_source){line != NULL, from_disk && line};
    if (line)
        memcpy(source->line, line, size);
    /* Another thread may have been quicker. */
    struct sb_site_source *none = NULL;
    if (!atomic_compare_exchange_strong(&watch->sites[job->pending->site].source, &none, source))
        free(source);
}

static void decode(void *context)
{
    const struct job *job = context;
    struct sb_pending_event *pending = job->pending;
    const struct sb_watch *watch = pending->watch;
    const struct sb_planned_site *site = &watch->plan.sites.items[pending->site];
    struct sb_hit *hit = &pending->event.hit;
    if (!site->kind->prints && hit->position.file && !watch->sites[pending->site].source) {
        struct sb_arena scratch = {0};
        sb_arena_run(&scratch, seek_source, &(struct job){&scratch, pending});
        sb_arena_free(&scratch);
    }
    const struct sb_site_source *source = watch->sites[pending->site].source;
    if (source && source->is_known) {
        hit->source = sb_copy_string(job->arena, source->line);
        hit->source_from_disk = source->from_disk;
    }
    if (sb_is_whole_path(hit->position.file))
        hit->working_folder = sb_os_real_path(job->arena, ".");
    struct sb_sample *samples = sb_alloc(job->arena, hit->samples.count, sizeof *samples);
    for (size_t i = 0; i < hit->samples.count; i++) {
        samples[i] = sb_decode(job->arena, &watch->plan, site, pending->payloads[i]);
        samples[i].is_paused = i == 0 && pending->first_is_paused;
    }
    if (pending->event.kind == SB_EVENT_PRINTF)
        hit->text = sb_format_printf(job->arena, site->format, samples->stack.items->locals);
    hit->samples.items = samples;
}

/* The records have left the ring, so there is no later chance. The count goes out in any case. */
static bool decode_or_count(struct sb_arena *arena, struct sb_pending_event *pending)
{
    for (int tries = 0; tries < 2; tries++)
        if (sb_arena_run(arena, decode, &(struct job){arena, pending}))
            return true;
    pending->event.hit.samples.count = 0;
    if (pending->event.kind == SB_EVENT_PRINTF)
        pending->event.kind = SB_EVENT_DROPPED;
    return false;
}

static int in_order(const void *left, const void *right)
{
    const struct sb_pending_event *a = left;
    const struct sb_pending_event *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void sb_decode_events(struct sb_readback *readback)
{
    if (!readback->pending_events.count)
        return;
    sb_assert_may_be_slow("decoding");
    const struct sb_pending_event *first_line = NULL;
    SB_EACH (pending, readback->pending_events) {
        readback->ran_out_of_memory |= !decode_or_count(&readback->arena, pending);
        sb_release_watch(pending->watch);
        if (pending->event.kind != SB_EVENT_PRINTF)
            continue;
        if (!first_line || first_line->group != pending->group)
            first_line = pending;
        pending->place = (int32_t)(pending->event.hit.samples.items->sequence -
                                   first_line->event.hit.samples.items->sequence);
    }
    qsort(readback->pending_events.items, readback->pending_events.count,
          sizeof *readback->pending_events.items, in_order);
}
