#include "cli/common/locate.h"

#include "base/paths.h"
#include "base/strings.h"
#include "cli/common/cli.h"
#include "cli/common/manifests.h"
#include "os/os.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/registry.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define MANIFEST "VkLayer_shaderbreak.json"
#define MANIFEST_32 "VkLayer_shaderbreak" SB_32_BIT_SUFFIX ".json"
#define EXPLICIT_FOLDER "vulkan/explicit_layer.d"

static const char *find(struct sb_arena *arena, const char *folder, const char *name)
{
    return sb_os_real_path(arena, sb_format(arena, "%s/%s", folder, name));
}

const char *sb_find_layer_files(struct sb_arena *arena, struct sb_layer_files *files)
{
    *files = (struct sb_layer_files){0};
    const char *program = sb_os_this_program(arena);
    if (!program)
        return sb_format(arena, "cannot tell where this program is: %s", strerror(errno));
    const char *bin = sb_format(arena, "%.*s", (int)(strrchr(program, '/') - program), program);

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
        files->has_32_bit_layer = find(arena, files->private_data, EXPLICIT_FOLDER "/" MANIFEST_32);
        files->implicit_manifest =
            find(arena, files->private_data, "../vulkan/implicit_layer.d/" MANIFEST);
    }
    if (!files->private_data || !files->private_manifest)
        return sb_format(arena,
                         "the layer's manifest is missing: %s/" SB_INSTALLED_DATA
                         "/shaderbreak/" EXPLICIT_FOLDER "/" MANIFEST,
                         bin);
    if (strchr(files->private_data, *SB_LIST_SEPARATOR))
        return sb_format(arena, "the Vulkan loader cannot search %s: its path holds '%s'",
                         files->private_data, SB_LIST_SEPARATOR);
    return NULL;
}

/* How many implicit manifests that every loader finds are of this library, or else of another. */
static unsigned count_installed(struct sb_arena *arena, const char *library, bool is_same)
{
    unsigned count = 0;
    struct sb_paths manifests = sb_find_standing_manifests(arena, SB_IMPLICIT_MANIFEST);
    SB_EACH (path, manifests.list) {
        if (strcmp(sb_file_name(*path), MANIFEST) != 0 || sb_os_status(*path).error)
            continue;
        const char *named = sb_read_layer_manifest(arena, *path).library;
        count += (named && strcmp(named, library) == 0) == is_same;
    }
    return count;
}

const char *sb_locate_layer(struct sb_arena *arena, struct sb_layer_files *files)
{
    const char *fault = sb_find_layer_files(arena, files);
    if (!fault && sb_loader_may_miss(sb_os_plain_folder(arena, files->private_data)))
        return SB_LOADER_MAY_MISS "; move shaderbreak's folder";
    if (fault || !sb_os_is_administrator())
        return fault;
    if (sb_os_is_elevated())
        return "this prompt is elevated, and there the layer takes no settings from the "
               "environment; use one that was not opened with 'Run as administrator'";
    return count_installed(arena, files->library, true)
               ? NULL
               : "this account has an administrator's rights, so the Vulkan loader takes only "
                 "layers that are registered for all users; run 'shaderbreak install' first";
}

const char *sb_setting_variable(struct sb_arena *arena, const char *key)
{
    char *name = sb_format(arena, "VK_SHADERBREAK_%s", key);
    for (char *at = name; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return name;
}

void sb_set_variable(struct sb_arena *arena, const char *name, const char *value)
{
    if (!sb_os_set_variable(name, value))
        sb_arena_fail(arena, "out of memory");
}

/* Leaves `item` at the end of the variable's list and nowhere else, so that runs can nest. */
static void put_last(struct sb_arena *arena, const char *name, const char *initial,
                     const char *item)
{
    const char *list = sb_variable_or(name, initial);
    struct sb_string result = {.arena = arena};
    for (const char *other; (other = sb_os_next_item(arena, &list));)
        if (*other && strcmp(other, item) != 0)
            sb_append(&result, sb_format(arena, "%s" SB_LIST_SEPARATOR, other));
    sb_append(&result, item);
    sb_set_variable(arena, name, result.bytes.items);
}

void sb_turn_layer_on(struct sb_arena *arena, const struct sb_layer_files *files)
{
    /* New loaders prefer any implicit manifest to our explicit one, and of those the first. They
     * warn of each duplicate, so ours is only offered where there is one already. */
    const char *ours = files->implicit_manifest;
    if (ours && count_installed(arena, files->library, false)) {
        ours = sb_path_for_loader(arena, ours);
        if (files->has_32_bit_layer)
            ours = sb_format(arena, "%s" SB_LIST_SEPARATOR "%s" MANIFEST_32, ours,
                             sb_folder_of(arena, ours));
        static const char name[] = "VK_ADD_IMPLICIT_LAYER_PATH";
        const char *rest = sb_variable_or(name, NULL);
        sb_set_variable(arena, name,
                        rest ? sb_format(arena, "%s" SB_LIST_SEPARATOR "%s", ours, rest) : ours);
    }
    /* Old loaders order layers as they find their manifests, so ours goes where they look last. */
    const char *folder =
        sb_os_plain_folder(arena, sb_format(arena, "%s/" EXPLICIT_FOLDER, files->private_data));
    if (getenv("VK_LAYER_PATH")) /* replaces every other place */
        put_last(arena, "VK_LAYER_PATH", "", folder);
    else if (SB_ON_WINDOWS)
        put_last(arena, "VK_ADD_LAYER_PATH", "", folder);
    else
        put_last(arena, "XDG_DATA_DIRS", SB_DEFAULT_DATA_DIRS, files->private_data);
    put_last(arena, "VK_INSTANCE_LAYERS", "", SB_LOCATED_LAYER);
    if (files->has_32_bit_layer)
        put_last(arena, "VK_INSTANCE_LAYERS", "", SB_LOCATED_LAYER SB_32_BIT_SUFFIX);
    /* As an implicit layer, ours would sit above every layer that is named. But an administrator's
     * loader finds no other manifest. */
    sb_set_variable(arena, "VK_SHADERBREAK_ENABLE", sb_os_is_administrator() ? "1" : NULL);
}
