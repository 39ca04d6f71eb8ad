#include "cli/common/manifests.h"

#include "base/paths.h"
#include "base/strings.h"
#include "cli/common/cli.h"
#include "cli/common/json_read.h"
#include "os/os.h"
#include "os/paths.h"
#include "os/registry.h"

#include <json_util.h>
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
    for (const char *item; (item = sb_os_next_item(arena, &list));) {
        const char *path = sb_os_own_path(arena, sb_format(arena, "%s%s", item, suffix));
        if (is_manifest_name(path))
            add_file(arena, paths, path);
        else if (*item)
            add_folder(arena, paths, path);
    }
}

static const char *in_home(struct sb_arena *arena, const char *folder)
{
    const char *home = sb_variable_or("HOME", NULL);
    return home ? sb_format(arena, "%s/%s", home, folder) : NULL;
}

const char *sb_user_data_folder(struct sb_arena *arena)
{
    return sb_variable_or("XDG_DATA_HOME", in_home(arena, ".local/share"));
}

static const struct {
    const char *folder, *key, *replacing, *adding;
    uint32_t since; /* the first loader that reads those two variables */
} kinds[] = {
    [SB_IMPLICIT_MANIFEST] = {"/vulkan/implicit_layer.d", SB_IMPLICIT_LAYERS_KEY,
                              "VK_IMPLICIT_LAYER_PATH", "VK_ADD_IMPLICIT_LAYER_PATH",
                              VK_MAKE_API_VERSION(0, 1, 3, 296)},
    [SB_EXPLICIT_MANIFEST] = {"/vulkan/explicit_layer.d", "ExplicitLayers", "VK_LAYER_PATH",
                              "VK_ADD_LAYER_PATH", 0},
    [SB_DRIVER_MANIFEST] = {"/vulkan/icd.d", NULL, "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES", 0},
};

static void add_registered(struct sb_arena *arena, struct sb_paths *paths, const char *key)
{
    struct sb_registration entry;
    for (enum sb_hive hive = 0; hive < sb_os_trusted_hives(); hive++)
        for (uint32_t i = 0; (entry = sb_os_registered(arena, hive, key, i)).path; i++)
            if (entry.is_on)
                add_list(arena, paths, entry.path, "");
}

static void add_standing(struct sb_arena *arena, struct sb_paths *paths, enum sb_manifest_kind kind)
{
    if (SB_ON_WINDOWS) {
        /* Windows keeps drivers with their devices, and a part of the list would hide the rest. */
        if (kinds[kind].key)
            add_registered(arena, paths, kinds[kind].key);
        else
            paths->list.count = 0;
        return;
    }
    const char *roots[] = {
        sb_variable_or("XDG_CONFIG_HOME", in_home(arena, ".config")),
        sb_variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
        "/etc",
        sb_user_data_folder(arena),
        sb_variable_or("XDG_DATA_DIRS", SB_DEFAULT_DATA_DIRS),
    };
    for (size_t i = 0; i < SB_COUNT(roots); i++)
        add_list(arena, paths, roots[i], kinds[kind].folder);
}

bool sb_loader_may_miss(const char *path)
{
    return SB_ON_WINDOWS && !sb_is_ascii(path);
}

const char *sb_path_for_loader(struct sb_arena *arena, const char *path)
{
    return sb_format(arena, "%s%s", sb_os_plain_folder(arena, sb_folder_of(arena, path)),
                     sb_file_name(path));
}

struct sb_paths sb_find_standing_manifests(struct sb_arena *arena, enum sb_manifest_kind kind)
{
    struct sb_paths paths = {0};
    add_standing(arena, &paths, kind);
    return paths;
}

struct sb_paths sb_find_manifests(struct sb_arena *arena, enum sb_manifest_kind kind,
                                  uint32_t loader_version)
{
    struct sb_paths paths = {0};
    if (loader_version >= kinds[kind].since && !sb_os_is_administrator()) {
        const char *older =
            kind == SB_DRIVER_MANIFEST ? sb_variable_or("VK_ICD_FILENAMES", NULL) : NULL;
        const char *only = sb_variable_or(kinds[kind].replacing, older);
        add_list(arena, &paths, only ? only : getenv(kinds[kind].adding), "");
        if (only)
            return paths;
    }
    add_standing(arena, &paths, kind);
    return paths;
}

static bool is_named(struct json_object *layer, const char *wanted)
{
    const char *name = sb_member_string(layer, "name");
    return name && strcmp(name, wanted) == 0;
}

/* A manifest has one "layer" or a list of "layers". */
static struct json_object *our_layer_in(struct json_object *root)
{
    struct json_object *list = json_object_object_get(root, "layers");
    bool listed = json_object_is_type(list, json_type_array);
    for (size_t i = 0; i < (listed ? json_object_array_length(list) : 1); i++) {
        struct json_object *layer =
            listed ? json_object_array_get_idx(list, i) : json_object_object_get(root, "layer");
        if (is_named(layer, SB_LOCATED_LAYER) || is_named(layer, SB_LOCATED_LAYER SB_32_BIT_SUFFIX))
            return layer;
    }
    return NULL;
}

struct sb_layer_manifest sb_read_layer_manifest(struct sb_arena *arena, const char *path)
{
    struct json_object *root = sb_os_status(path).is_file ? json_object_from_file(path) : NULL;
    struct json_object *layer = our_layer_in(root);
    struct sb_layer_manifest manifest = {
        .is_json = root != NULL,
        .is_ours = layer != NULL,
        .is_32_bit = is_named(layer, SB_LOCATED_LAYER SB_32_BIT_SUFFIX),
        .can_be_off = json_object_object_get(layer, "disable_environment") != NULL,
        .bits = sb_copy_string(arena, sb_member_string(layer, "library_arch")),
        .library = sb_copy_string(arena, sb_member_string(layer, "library_path"))};
    json_object_put(root);
    if (!manifest.library || sb_os_is_bare(manifest.library))
        return manifest;
    manifest.is_relative = !sb_os_is_absolute(manifest.library);
    if (manifest.is_relative)
        manifest.library = sb_format(arena, "%s%s", sb_folder_of(arena, path), manifest.library);
    const char *real = sb_os_real_path(arena, manifest.library);
    manifest.library = real ? real : manifest.library;
    return manifest;
}
