#include "cli/common/locate.h"

#include "base/strings.h"
#include "cli/common/cli.h"
#include "cli/common/manifests.h"
#include "os/os.h"
#include "os/process.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define MANIFEST "VkLayer_shaderbreak.json"
#define EXPLICIT_FOLDER "vulkan/explicit_layer.d"

static const char *find(struct sb_arena *arena, const char *folder, const char *name)
{
    return sb_os_real_path(arena, sb_format(arena, "%s/%s", folder, name));
}

const char *sb_locate_layer(struct sb_arena *arena, struct sb_layer_files *files)
{
    *files = (struct sb_layer_files){0};
    const char *program = sb_os_real_path(arena, SB_THIS_PROGRAM);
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
        files->implicit_manifest =
            find(arena, files->private_data, "../vulkan/implicit_layer.d/" MANIFEST);
    }
    if (!files->private_data || !files->private_manifest)
        return sb_format(arena,
                         "the layer's manifest is missing: %s/" SB_INSTALLED_DATA
                         "/shaderbreak/" EXPLICIT_FOLDER "/" MANIFEST,
                         bin);
    if (strchr(files->private_data, ':'))
        return sb_format(arena, "the Vulkan loader cannot search %s: its path holds ':'",
                         files->private_data);
    return NULL;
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
    for (const char *other; (other = sb_next_item(arena, &list));)
        if (*other && strcmp(other, item) != 0)
            sb_append(&result, sb_format(arena, "%s:", other));
    sb_append(&result, item);
    sb_set_variable(arena, name, result.bytes.items);
}

/* Whether every loader finds the implicit manifest of another installation. */
static bool has_rival(struct sb_arena *arena, const char *ours)
{
    struct sb_paths manifests = sb_find_manifests(arena, SB_IMPLICIT_MANIFEST, 0);
    SB_EACH (path, manifests.list) {
        const char *real = strstr(*path, "/" MANIFEST) ? sb_os_real_path(arena, *path) : NULL;
        if (real && strcmp(real, ours) != 0)
            return true;
    }
    return false;
}

void sb_turn_layer_on(struct sb_arena *arena, const struct sb_layer_files *files)
{
    /* New loaders prefer any implicit manifest to our explicit one, and of those the first. They
     * warn of each duplicate, so ours is only offered where there is one already. */
    const char *ours = files->implicit_manifest;
    if (ours && has_rival(arena, ours)) {
        static const char name[] = "VK_ADD_IMPLICIT_LAYER_PATH";
        const char *rest = sb_variable_or(name, NULL);
        sb_set_variable(arena, name, rest ? sb_format(arena, "%s:%s", ours, rest) : ours);
    }
    /* Old loaders order layers as they find their manifests, so ours goes where they look last. */
    if (getenv("VK_LAYER_PATH")) /* replaces every other place */
        put_last(arena, "VK_LAYER_PATH", "",
                 sb_format(arena, "%s/" EXPLICIT_FOLDER, files->private_data));
    else
        put_last(arena, "XDG_DATA_DIRS", SB_DEFAULT_DATA_DIRS, files->private_data);
    put_last(arena, "VK_INSTANCE_LAYERS", "", SB_LOCATED_LAYER);
    /* As an implicit layer, ours would sit above every layer that is named. */
    sb_set_variable(arena, "VK_SHADERBREAK_ENABLE", NULL);
}
