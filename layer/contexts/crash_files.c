#include "layer/contexts/crash_files.h"

#include "layer/device/lasting_memory.h"
#include "os/os.h"
#include "report/crash_notes.h"

#include <errno.h>
#include <stdlib.h>

struct job {
    struct sb_arena arena;
    struct sb_device *device;
    struct sb_watch *watch;
    struct sb_crash_note note;
};

static void save(struct job *job, uint64_t number, const char *suffix, const void *bytes,
                 size_t size)
{
    char path[SB_MAX_PATH_BYTES];
    int error = sb_crash_file(job->device, number, suffix, path)
                    ? sb_os_write_new_file(path, bytes, size)
                    : ENAMETOOLONG;
    /* Pipelines share their modules. */
    if (error && error != EEXIST)
        sb_arena_fail(&job->arena, "it cannot be written");
}

static void leave_note(void *context)
{
    struct job *job = context;
    struct sb_watch *watch = job->watch;
    const struct sb_shader *shader = watch->code->shader;
    if (!watch->context->file || !watch->rings->file)
        sb_arena_fail(&job->arena, "its memory is in no file");
    /* What reads the note plans no trace. */
    SB_EACH (site, watch->plan.sites)
        if (site != sb_trace_site(&watch->plan))
            SB_PUSH(&job->arena, job->note.sites,
                    (struct sb_crash_site){site->channel, sb_own_offset(shader, site->inst)});
    struct sb_string note = sb_write_crash_note(&job->arena, &job->note);
    save(job, job->note.shader, SB_CRASH_MODULE, shader->module.words,
         shader->module.word_count * sizeof *shader->module.words);
    watch->crash_note = ++job->device->memory->files;
    save(job, watch->crash_note, SB_CRASH_NOTE, note.bytes.items, note.bytes.count);
}

void sb_leave_crash_note(struct sb_device *device, struct sb_watch *watch,
                         const struct sb_plan_options *options, uint64_t pipeline,
                         bool is_shader_object)
{
    if (!device->abilities.import_alignment || watch->plan.sites.count == watch->plan.tracing.is_on)
        return;
    const struct sb_shader *shader = watch->code->shader;
    struct job job = {.device = device,
                      watch,
                      {device->instance->pid,
                       device->number,
                       strtoull(shader->hash, NULL, 16),
                       pipeline,
                       is_shader_object,
                       (uint32_t)(watch->plan.entry - shader->module.entry_points.items),
                       {[SB_PART_COUNTERS] = {watch->context->file, watch->context->file_word},
                        [SB_PART_RINGS] = {watch->rings->file, watch->rings->file_word}},
                       .options = *options}};
    if (!sb_arena_run(&job.arena, leave_note, &job))
        sb_report_setting_once(device, "crash_folder cannot be used for some shaders, so their "
                                       "last hits are lost if the process dies");
    sb_arena_free(&job.arena);
}
