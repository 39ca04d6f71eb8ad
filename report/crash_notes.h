/* What the layer leaves in `crash_folder`, so that `shaderbreak run` can report the hits of a
 * process that has died: each context's memory, each module, and for each watch a note from which
 * its plan can be made again. They last for one run, so only the same build needs to read them. */
#ifndef SB_REPORT_CRASH_NOTES_H
#define SB_REPORT_CRASH_NOTES_H

#include "base/strings.h"
#include "spirv/sites/plan.h"

#include <inttypes.h>

/* Takes the folder, the process, the device, a number and one of the suffixes. */
#define SB_CRASH_FILE_FORMAT "%s/%" PRIu32 "-%" PRIu32 "-%" PRIx64 "%s"
#define SB_CRASH_MEMORY ".memory"
#define SB_CRASH_MODULE ".spv" /* numbered by its hash */
#define SB_CRASH_NOTE ".note"

struct sb_crash_note {
    uint32_t pid, device;
    uint64_t shader, pipeline;
    bool is_shader_object;
    uint32_t entry; /* its place in the module */
    struct sb_crash_place {
        uint32_t file, word;
    } parts[SB_PART_COUNT];
    struct sb_plan_options options;
    SB_ARRAY(struct sb_crash_site) sites;
};

struct sb_crash_site {
    struct sb_channel channel;
    uint32_t word; /* in the application's module */
};

/* Both are jobs of the arena, which owns the results. The second ends it if the bytes are no note.
 */
struct sb_string sb_write_crash_note(struct sb_arena *arena, const struct sb_crash_note *note);
struct sb_crash_note sb_read_crash_note(struct sb_arena *arena, const char *bytes, size_t size);

#endif
