#include "cli/common/manifests.h"

#include "base/strings.h"
#include "cli/common/cli.h"
#include "os/os.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

static bool is_manifest_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".json") == 0;
}

static void add_file(struct sb_arena *arena, struct sb_paths *paths, const char *path)
{
    const char *real = sb_os_real_path(arena, path);
    SB_EACH (earlier, paths->list) {
        const char *other = sb_os_real_path(arena, *earlier);
        if (real && other && strcmp(real, other) == 0)
            return;
    }
    SB_PUSH(arena, paths->list, path);
}

static void add_folder(struct sb_arena *arena, struct sb_paths *paths, const char *folder)
{
    struct sb_paths inside = {0};
    sb_os_list_folder(arena, folder, &inside);
    SB_EACH (path, inside.list)
        if (is_manifest_name(*path))
            add_file(arena, paths, *path);
}

/* Each item of the list, with the suffix, is a manifest or a folder of them. */
static void add_list(struct sb_arena *arena, struct sb_paths *paths, const char *list,
                     const char *suffix)
{
    for (const char *item; (item = sb_next_item(arena, &list));) {
        const char *path = sb_format(arena, "%s%s", item, suffix);
        if (is_manifest_name(path))
            add_file(arena, paths, path);
        else if (*item)
            add_folder(arena, paths, path);
    }
}

static const char *in_home(struct sb_arena *arena, const char *folder)
{
    const char *home = getenv("HOME");
    return home ? sb_format(arena, "%s/%s", home, folder) : NULL;
}

struct sb_paths sb_find_manifests(struct sb_arena *arena, enum sb_manifest_kind kind,
                                  uint32_t loader_version)
{
    static const struct {
        const char *folder, *replacing, *adding;
        uint32_t since; /* the first loader that reads those two variables */
    } kinds[] = {
        [SB_IMPLICIT_MANIFEST] = {"/vulkan/implicit_layer.d", "VK_IMPLICIT_LAYER_PATH",
                                  "VK_ADD_IMPLICIT_LAYER_PATH", VK_MAKE_API_VERSION(0, 1, 3, 296)},
        [SB_EXPLICIT_MANIFEST] = {"/vulkan/explicit_layer.d", "VK_LAYER_PATH", "VK_ADD_LAYER_PATH",
                                  0},
        [SB_DRIVER_MANIFEST] = {"/vulkan/icd.d", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES", 0},
    };
    struct sb_paths paths = {0};
    if (loader_version >= kinds[kind].since) {
        const char *older =
            kind == SB_DRIVER_MANIFEST ? sb_variable_or("VK_ICD_FILENAMES", NULL) : NULL;
        const char *only = sb_variable_or(kinds[kind].replacing, older);
        add_list(arena, &paths, only ? only : getenv(kinds[kind].adding), "");
        if (only)
            return paths;
    }
    const char *roots[] = {
        sb_variable_or("XDG_CONFIG_HOME", in_home(arena, ".config")),
        sb_variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
        "/etc",
        sb_variable_or("XDG_DATA_HOME", in_home(arena, ".local/share")),
        sb_variable_or("XDG_DATA_DIRS", SB_DEFAULT_DATA_DIRS),
    };
    for (size_t i = 0; i < SB_COUNT(roots); i++)
        add_list(arena, &paths, roots[i], kinds[kind].folder);
    return paths;
}
