#include "layer/shaders/folders.h"

#include "os/files.h"
#include "os/os.h"
#include <errno.h>
#include <xxhash.h>

#define DUMP_SEED 0xd09 /* keeps these keys of `said` apart from its others */

struct job {
    struct sb_arena arena;
    struct sb_device *device;
    const struct sb_shader *shader;
    const char *folder;
    const void *words;
    size_t bytes;
    struct sb_shader *replacement;
};

static const char *path_of(struct job *job)
{
    return sb_format(&job->arena, "%s/%s.spv", job->folder, job->shader->hash);
}

static void run_in_folder(struct job *job, enum sb_setting setting, void (*run)(void *))
{
    job->folder = job->device->instance->settings.values[setting].text;
    if (job->folder && !sb_arena_run(&job->arena, run, job))
        sb_report_lost_track(job->device);
    sb_arena_free(&job->arena);
}

static void dump(void *context)
{
    struct job *job = context;
    const struct sb_shader *shader = job->shader;
    if (!sb_map_first_time(&job->device->said,
                           XXH3_64bits_withSeed(shader->hash, sizeof shader->hash, DUMP_SEED)))
        return;
    const char *path = path_of(job);
    int error = sb_os_make_folder(&job->arena, job->folder);
    if (!error && sb_os_status(path).error)
        error = sb_os_create_file(&job->arena, path, job->words, job->bytes);
    if (error && error != EEXIST) {
        sb_report_setting_once(job->device,
                               sb_format(&job->arena, "dump: cannot save shaders in %s: %s",
                                         job->folder, strerror(error)));
        return;
    }
    const struct sb_entry_point *entry = shader->module.entry_points.items;
    struct sb_shader_event event = {shader, .stage = entry ? sb_stage(entry->model)->name : NULL,
                                    .entry = entry ? entry->name : NULL, .dump = path};
    sb_log_to_file(&job->device->instance->outlets, sb_now(job->device),
                   &(struct sb_event){SB_EVENT_SHADER, .shader = event});
}

void sb_dump(struct sb_device *device, const struct sb_shader *shader, const void *words,
             size_t bytes)
{
    run_in_folder(&(struct job){.device = device, shader, .words = words, bytes}, SB_SETTING_DUMP,
                  dump);
}

/* Why it cannot stand in, or NULL. */
static const char *find_fault(struct job *job, const struct sb_shader *other)
{
    if (!other)
        return strerror(ENOMEM);
    if (!other->readable)
        return other->findings.list.items->message;
    SB_EACH (entry, job->shader->module.entry_points)
        if (!sb_find_entry_point(&other->module, entry->model, entry->name))
            return sb_format(&job->arena, "it has no %s entry point \"%.200s\"",
                             sb_stage(entry->model)->name, entry->name);
    return NULL;
}

static void replace(void *context)
{
    struct job *job = context;
    struct sb_arena *arena = &job->arena;
    const char *hash = job->shader->hash;
    const char *path = path_of(job);
    struct sb_file file = sb_os_read_file(arena, path, SB_MAX_MODULE_BYTES);
    if (file.error == ENOENT || file.error == ENOTDIR) {
        if (!sb_os_is_folder(job->folder) &&
            !job->device->instance->settings.values[SB_SETTING_DUMP].text)
            sb_report_setting_once(job->device,
                                   sb_format(arena, "replace: %s is no folder", job->folder));
        return;
    }
    struct sb_shader *other = job->replacement =
        file.bytes ? sb_shader_read(file.bytes, file.size) : NULL;
    if (other && strcmp(other->hash, hash) == 0)
        return;
    const char *fault = file.error ? strerror(file.error) : find_fault(job, other);
    if (fault || !other) {
        sb_report_setting_once(
            job->device,
            sb_format(arena, "replace: shader %s stays, since %s cannot run in its place: %s", hash,
                      path, fault));
        return;
    }
    sb_report_setting_once(
        job->device, sb_format(arena, "replace: %s runs in the place of shader %s, as shader %s",
                               path, hash, other->hash));
    memcpy(other->replaced, hash, sizeof other->replaced);
    sb_dump(job->device, other, file.bytes, file.size);
}

struct sb_shader *sb_with_replacement(struct sb_device *device, struct sb_shader *shader)
{
    struct job job = {.device = device, .shader = shader};
    run_in_folder(&job, SB_SETTING_REPLACE, replace);
    bool is_replaced = job.replacement && *job.replacement->replaced;
    sb_shader_free(is_replaced ? shader : job.replacement);
    return is_replaced ? job.replacement : shader;
}
