#include "report/short_paths.h"

#include "base/paths.h"

bool sb_is_whole_path(const char *path)
{
    return path && (*path == '/' || (*path && path[1] == ':'));
}

const char *sb_short_path(struct sb_arena *arena, const char *folder, const char *path)
{
    /* From the root, a path would only lose its first slash. */
    const char *rest = sb_is_whole_path(path) && sb_is_whole_path(folder) && folder[1]
                           ? sb_path_under(folder, sb_forward_slashes(arena, path))
                           : NULL;
    return rest ? rest : path;
}

struct sb_hit sb_with_short_paths(struct sb_arena *arena, struct sb_hit hit)
{
    const char *file = hit.position.file;
    if (!sb_is_whole_path(file))
        return hit;
    const char *folder = hit.working_folder;
    hit.position.file = sb_short_path(arena, folder, file);
    if (hit.position.file == file)
        folder = sb_forward_slashes(
            arena, sb_format(arena, "%.*s", (int)(sb_file_name(file) - file), file));
    hit.samples.items =
        sb_copy(arena, hit.samples.items, hit.samples.count, sizeof *hit.samples.items);
    SB_EACH (sample, hit.samples) {
        sample->stack.items =
            sb_copy(arena, sample->stack.items, sample->stack.count, sizeof *sample->stack.items);
        SB_EACH (frame, sample->stack)
            frame->position.file = sb_short_path(arena, folder, frame->position.file);
    }
    return hit;
}
