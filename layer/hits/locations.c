#include "layer/hits/locations.h"

#include "os/os.h"
#include <stdlib.h>
#include <xxhash.h>

#define MAX_SOURCE_FILE_BYTES ((size_t)16 << 20)

struct kept {
    struct sb_arena arena;
    struct sb_location location;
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

const char *sb_find_source_text(struct sb_arena *arena, const struct sb_shader *shader,
                                const char *file, bool *from_disk)
{
    const char *text = sb_embedded_text(arena, &shader->module, &shader->sources, file);
    *from_disk = !text && !sb_os_is_elevated();
    return *from_disk ? text_on_disk(arena, shader->sources.working_directory, file) : text;
}

const char *sb_find_source_line(struct sb_arena *arena, const struct sb_shader *shader,
                                const struct sb_position *position, struct sb_excerpt *excerpt,
                                bool *from_disk)
{
    const char *text = sb_find_source_text(arena, shader, position->file, from_disk);
    const char *line = text ? sb_source_line(arena, text, position->file, position->line) : NULL;
    *excerpt = sb_find_excerpt(arena, line ? text : NULL, position->file, position->line);
    *from_disk &= line != NULL;
    return line;
}

/* Leaves the texts of whole files behind. */
static void copy_location(void *context)
{
    struct kept *kept = context;
    struct sb_arena *arena = &kept->arena;
    struct sb_location *at = &kept->location;
    at->source = sb_copy_string(arena, at->source);
    at->excerpt.text = sb_copy_string(arena, at->excerpt.text);
    at->listing.items =
        sb_copy(arena, at->listing.items, at->listing.count, sizeof *at->listing.items);
    SB_EACH (line, at->listing)
        *line = sb_copy_string(arena, *line);
    at->callers.stack.items = sb_copy(arena, at->callers.stack.items, at->callers.stack.count,
                                      sizeof *at->callers.stack.items);
    SB_EACH (frame, at->callers.stack) {
        frame->position.file = sb_copy_string(arena, frame->position.file);
        frame->position.function = sb_copy_string(arena, frame->position.function);
    }
    at->position = at->callers.stack.items->position;
}

static void free_kept(struct kept *kept)
{
    if (kept)
        sb_arena_free(&kept->arena);
    free(kept);
}

const struct sb_location *sb_location_of(struct sb_arena *arena, struct sb_device *device,
                                         const struct sb_shader *shader, const struct sb_inst *inst)
{
    uint64_t key =
        XXH3_64bits_withSeed(shader->hash, sizeof shader->hash, sb_offset(&shader->module, inst));
    struct kept *kept = sb_map_get(&device->locations, key);
    if (kept)
        return &kept->location;
    struct sb_location location = sb_locate(arena, shader, inst);
    if (location.position.file && !location.source)
        location.source = sb_find_source_line(arena, shader, &location.position, &location.excerpt,
                                              &location.source_from_disk);
    kept = calloc(1, sizeof *kept);
    if (kept)
        kept->location = location;
    if (kept && sb_arena_run(&kept->arena, copy_location, kept) &&
        sb_map_put(&device->locations, key, kept))
        return &kept->location;
    free_kept(kept);
    return sb_copy(arena, &location, 1, sizeof location);
}

void sb_free_locations(struct sb_device *device)
{
    for (struct kept *kept; (kept = sb_map_take_any(&device->locations));)
        free_kept(kept);
}
