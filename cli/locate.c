#include "cli/locate.h"

#include "report/strings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define LIST_SEPARATOR ";"
#else
#define LIST_SEPARATOR ":"
#endif

#define MANIFEST "VkLayer_shaderbreak.json"
#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"
#define EXPLICIT_FOLDER "vulkan/explicit_layer.d"

/* Absolute, with no links and no "..". NULL, with errno set, if nothing is there. */
static char *resolve(struct sb_arena *arena, const char *path)
{
    char *resolved = sb_alloc(arena, 4096, 1);
#ifdef _WIN32
    return access(path, F_OK) == 0 ? _fullpath(resolved, path, 4096) : NULL;
#else
    return realpath(path, resolved);
#endif
}

static const char *executable_folder(struct sb_arena *arena)
{
#ifdef _WIN32
    char *path = sb_alloc(arena, 4096, 1);
    char *slash = GetModuleFileNameA(NULL, path, 4095) ? strrchr(path, '\\') : NULL;
#else
    char *path = resolve(arena, "/proc/self/exe");
    char *slash = path ? strrchr(path, '/') : NULL;
#endif
    if (!slash)
        return NULL;
    *slash = '\0';
    return path;
}

static const char *find(struct sb_arena *arena, const char *folder, const char *name)
{
    return resolve(arena, sb_format(arena, "%s/%s", folder, name));
}

const char *sb_locate_layer(struct sb_arena *arena, struct sb_layer_files *files)
{
    *files = (struct sb_layer_files){0};
    const char *bin = executable_folder(arena);
    if (!bin)
        return sb_format(arena, "cannot tell where this program is: %s", strerror(errno));

    /* An installed tree may name its folders otherwise than the build tree does. */
    files->library = find(arena, bin, SB_INSTALLED_LIBRARY);
    if (!files->library)
        files->library = find(arena, bin, SB_BUILT_LIBRARY);
    if (!files->library)
        return sb_format(arena, "the layer's library is missing: %s/" SB_INSTALLED_LIBRARY, bin);

    files->private_data = find(arena, bin, SB_INSTALLED_DATA "/shaderbreak");
    if (!files->private_data)
        files->private_data = find(arena, bin, "../share/shaderbreak");
    if (files->private_data) {
        files->private_manifest = find(arena, files->private_data, EXPLICIT_FOLDER "/" MANIFEST);
        files->implicit_manifest =
            find(arena, files->private_data, "../vulkan/implicit_layer.d/" MANIFEST);
    }
    if (!files->private_data || !files->private_manifest)
        return sb_format(arena,
                         "the layer's manifest is missing: %s/" SB_INSTALLED_DATA
                         "/shaderbreak/" EXPLICIT_FOLDER "/" MANIFEST,
                         bin);
    if (strstr(files->private_data, LIST_SEPARATOR))
        return sb_format(arena,
                         "the Vulkan loader cannot search %s: its path holds '" LIST_SEPARATOR "'",
                         files->private_data);
    return NULL;
}

/* The list with `item` at its end and nowhere else, so that runs can nest. */
static const char *with_last(struct sb_arena *arena, const char *list, const char *item)
{
    struct sb_string result = {.arena = arena};
    while (list && *list) {
        size_t length = strcspn(list, LIST_SEPARATOR);
        if (length && (length != strlen(item) || strncmp(list, item, length) != 0))
            sb_append(&result, sb_format(arena, "%.*s" LIST_SEPARATOR, (int)length, list));
        list += length + (list[length] != '\0');
    }
    sb_append(&result, item);
    return result.bytes.items;
}

static struct sb_env_change appended(struct sb_arena *arena, const char *name, const char *item)
{
    return (struct sb_env_change){name, with_last(arena, getenv(name), item)};
}

/* Old loaders order layers as they find their manifests, so ours goes where they look last. */
static struct sb_env_change search_path(struct sb_arena *arena, const char *data)
{
    const char *folder = sb_format(arena, "%s/" EXPLICIT_FOLDER, data);
    if (getenv("VK_LAYER_PATH")) /* replaces every other place */
        return appended(arena, "VK_LAYER_PATH", folder);
#ifdef _WIN32
    return appended(arena, "VK_ADD_LAYER_PATH", folder);
#else
    const char *folders = getenv("XDG_DATA_DIRS");
    if (!folders || !*folders)
        folders = DEFAULT_DATA_DIRS;
    return (struct sb_env_change){"XDG_DATA_DIRS", with_last(arena, folders, data)};
#endif
}

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* Whether a loader on Linux finds the implicit manifest of another installation. */
static bool has_rival(struct sb_arena *arena, const char *ours)
{
    const char *home = variable_or("HOME", "");
    const char *folders =
        sb_format(arena, "%s:%s:/etc:/usr/local/etc:%s:%s",
                  variable_or("XDG_CONFIG_HOME", sb_format(arena, "%s/.config", home)),
                  variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
                  variable_or("XDG_DATA_HOME", sb_format(arena, "%s/.local/share", home)),
                  variable_or("XDG_DATA_DIRS", DEFAULT_DATA_DIRS));
    while (*folders) {
        size_t length = strcspn(folders, ":");
        const char *found = find(arena, sb_format(arena, "%.*s", (int)length, folders),
                                 "vulkan/implicit_layer.d/" MANIFEST);
        if (found && strcmp(found, ours) != 0)
            return true;
        folders += length + (folders[length] != '\0');
    }
    return false;
}

struct sb_env_changes sb_layer_environment(struct sb_arena *arena,
                                           const struct sb_layer_files *files)
{
    struct sb_env_changes changes = {0};
    changes.items[changes.count++] = search_path(arena, files->private_data);
    changes.items[changes.count++] = appended(arena, "VK_INSTANCE_LAYERS", SB_LOCATED_LAYER);
    /* As an implicit layer, ours would sit above every layer that is named. */
    changes.items[changes.count++] = (struct sb_env_change){"VK_SHADERBREAK_ENABLE", NULL};
    /* New loaders prefer any implicit manifest to our explicit one, and of those the first. They
     * warn of each duplicate, so ours is only offered where there is one already. */
    if (files->implicit_manifest && has_rival(arena, files->implicit_manifest)) {
        static const char name[] = "VK_ADD_IMPLICIT_LAYER_PATH";
        const char *rest = variable_or(name, NULL);
        changes.items[changes.count++] = (struct sb_env_change){
            name, rest ? sb_format(arena, "%s" LIST_SEPARATOR "%s", files->implicit_manifest, rest)
                       : files->implicit_manifest};
    }
    return changes;
}

bool sb_change_environment(struct sb_env_change change)
{
#ifdef _WIN32
    return _putenv_s(change.name, change.value ? change.value : "") == 0;
#else
    return (change.value ? setenv(change.name, change.value, 1) : unsetenv(change.name)) == 0;
#endif
}
