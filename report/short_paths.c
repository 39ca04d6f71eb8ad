#include "report/short_paths.h"

#include "base/paths.h"
#include "os/os.h"

static bool is_whole(const char *path)
{
    return path && (*path == '/' || (*path && path[1] == ':'));
}

/* From the root, a path would only lose its first slash. */
static const char *from_folder(struct sb_arena *arena, const char *folder, const char *path)
{
    const char *rest = is_whole(path) && is_whole(folder) && folder[1]
                           ? sb_path_under(folder, sb_forward_slashes(arena, path))
                           : NULL;
    return rest ? rest : path;
}

const char *sb_short_path(struct sb_arena *arena, const char *path)
{
    return is_whole(path) ? from_folder(arena, sb_os_real_path(arena, "."), path) : path;
}

struct sb_hit sb_with_short_paths(struct sb_arena *arena, struct sb_hit hit)
{
    const char *file = hit.position.file;
    if (!is_whole(file))
        return hit;
    const char *folder = sb_os_real_path(arena, ".");
    hit.position.file = from_folder(arena, folder, file);
    if (hit.position.file == file)
        folder = sb_forward_slashes(
            arena, sb_format(arena, "%.*s", (int)(sb_file_name(file) - file), file));
    hit.samples.items =
        sb_copy(arena, hit.samples.items, hit.samples.count, sizeof *hit.samples.items);
    SB_EACH (sample, hit.samples) {
        sample->stack.items =
            sb_copy(arena, sample->stack.items, sample->stack.count, sizeof *sample->stack.items);
        SB_EACH (frame, sample->stack)
            frame->position.file = from_folder(arena, folder, frame->position.file);
    }
    return hit;
}
