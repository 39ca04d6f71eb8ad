#include "layer/watch.h"

#include "layer/os.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define MAX_SOURCE_FILE_BYTES ((size_t)16 << 20)

struct sb_watch *sb_new_watch(struct sb_device *device, struct sb_code *code,
                              struct sb_probe *probe)
{
    struct sb_watch *watch = calloc(1, sizeof *watch + probe->sites.count * sizeof *watch->sites);
    struct sb_allocation *context =
        watch ? sb_allocate(device, probe->layout.words * sizeof(uint32_t)) : NULL;
    if (!context) {
        free(watch);
        return NULL;
    }
    watch->code = sb_retain_code(code);
    watch->context = context;
    watch->probe = *probe;
    probe->arena = (struct sb_arena){0};
    return watch;
}

void sb_free_watches(struct sb_device *device, struct sb_watch *watches)
{
    struct sb_watch *watch;
    struct sb_watch *later;
    LL_FOREACH_SAFE (watches, watch, later) {
        sb_release_allocation(device, watch->context);
        sb_release_code(watch->code);
        sb_arena_free(&watch->probe.arena);
        free(watch);
    }
}

struct search {
    struct sb_arena scratch;
    struct sb_watch *watch;
    const struct sb_position *position;
    struct sb_watched_site *site;
    const char *line;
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

static void find_line(void *context)
{
    struct search *search = context;
    const struct sb_shader *shader = search->watch->code->shader;
    const char *file = search->position->file;
    const char *text = sb_embedded_text(&search->scratch, &shader->module, &shader->sources, file);
    bool from_disk = !text && !sb_os_is_elevated();
    if (from_disk)
        text = text_on_disk(&search->scratch, shader->sources.working_directory, file);
    if (text)
        search->line = sb_source_line(&search->scratch, text, file, search->position->line);
    search->site->source_from_disk = from_disk && search->line;
}

static void keep_line(void *context)
{
    struct search *search = context;
    search->site->source = sb_copy_string(&search->watch->probe.arena, search->line);
}

void sb_seek_source(struct sb_watch *watch, uint32_t site)
{
    struct search search = {.watch = watch,
                            .position = &watch->probe.sites.items[site].position,
                            .site = &watch->sites[site]};
    if (search.site->source_sought || !search.position->file)
        return;
    search.site->source_sought = sb_arena_run(&search.scratch, find_line, &search) &&
                                 sb_arena_run(&watch->probe.arena, keep_line, &search);
    sb_arena_free(&search.scratch);
}

void sb_add_pipeline(struct sb_device *device, VkPipeline handle, struct sb_watch *watches)
{
    struct sb_pipeline *pipeline = sb_new_named(sizeof *pipeline, SB_KEY(handle));
    if (!pipeline || !sb_map_put(&device->pipelines, SB_KEY(handle), pipeline)) {
        free(pipeline);
        pthread_mutex_lock(&device->lock);
        LL_CONCAT(device->orphans, watches);
        pthread_mutex_unlock(&device->lock);
        sb_report_lost_track(device);
        return;
    }
    device->pipeline_count++;
    pthread_mutex_lock(&device->lock);
    pipeline->watches = watches;
    DL_APPEND(device->watched, pipeline);
    pthread_mutex_unlock(&device->lock);
}

void sb_end_pipeline(struct sb_device *device, struct sb_pipeline *pipeline)
{
    pthread_mutex_lock(&device->lock);
    struct sb_watch *watches = pipeline->watches;
    pipeline->watches = NULL;
    DL_DELETE(device->watched, pipeline);
    pthread_mutex_unlock(&device->lock);
    device->pipeline_count--;
    sb_free_watches(device, watches);
    sb_release_named(&pipeline->named);
}
