/* shaderbreak install and uninstall: on Windows in the registry, elsewhere in the user's folder. */
#include "base/paths.h"
#include "base/strings.h"
#include "cli/common/cli.h"
#include "cli/common/locate.h"
#include "cli/common/manifests.h"
#include "os/os.h"
#include "os/paths.h"
#include "os/registry.h"
#include "report/strings.h"

#include <errno.h>
#include <json.h>
#include <string.h>

struct job {
    struct sb_arena arena;
    bool installs, has_changed;
    struct sb_paths manifests; /* of this tree; none for `uninstall` */
    enum sb_status status;
};

static void tell(struct job *job, const char *deed, const char *path)
{
    struct sb_arena *arena = &job->arena;
    (void)printf("%s %s\n", deed, sb_printable(arena, sb_os_native_path(arena, path)));
}

static void conclude(struct job *job, int error, const char *deed, const char *path)
{
    job->has_changed = true;
    if (error)
        job->status = sb_complain("cannot change the entry %s: %s", path, strerror(error));
    else
        tell(job, deed, path);
}

/* What a loader cannot read, or is gone, goes by its name. */
static bool is_ours(struct sb_arena *arena, const char *path)
{
    if (!sb_os_glob_matches(SB_MANIFEST_GLOB, sb_file_name(path)))
        return false;
    struct sb_layer_manifest manifest = sb_read_layer_manifest(arena, path);
    return manifest.is_ours || !manifest.is_json;
}

static bool is_among(const struct sb_paths *paths, const char *path)
{
    SB_EACH (each, paths->list)
        if (sb_is_same_file(sb_os_status(*each), sb_os_status(path)))
            return true;
    return false;
}

/* Removes our entries from the hive, if this process may, but for one of each of `kept`. Returns
 * those that stay. */
static struct sb_paths clear_hive(struct job *job, enum sb_hive hive, const struct sb_paths *kept)
{
    struct sb_arena *arena = &job->arena;
    struct sb_paths stale = {0};
    struct sb_paths staying = {0};
    struct sb_registration entry;
    for (uint32_t i = 0; (entry = sb_os_registered(arena, hive, SB_IMPLICIT_LAYERS_KEY, i)).path;
         i++) {
        bool stays = entry.is_on && !sb_loader_may_miss(entry.path) && is_among(kept, entry.path) &&
                     !is_among(&staying, entry.path);
        if (is_ours(arena, entry.path))
            SB_PUSH(arena, (stays ? &staying : &stale)->list, entry.path);
    }
    SB_EACH (path, stale.list) {
        if (hive == SB_HIVE_USER || sb_os_is_administrator()) {
            conclude(job, sb_os_unregister(hive, SB_IMPLICIT_LAYERS_KEY, *path), "Unregistered",
                     *path);
            continue;
        }
        job->status = sb_complain("%s is registered for all users; to remove that, run this "
                                  "command as an administrator",
                                  *path);
    }
    return staying;
}

static void caution(struct job *job, const char *path, bool for_all)
{
    const char *programs = sb_variable_or("ProgramFiles", "C:\\Program Files");
    if (for_all && !sb_starts_in_any_case(path, sb_format(&job->arena, "%s\\", programs)))
        sb_complain("administrators' programs can now load the layer, so let no other user change "
                    "its folder; those in %s are safe",
                    programs);
    if (sb_loader_may_miss(path))
        sb_complain("%s; move the folder, and install again", SB_LOADER_MAY_MISS);
}

static void change_registry(struct job *job)
{
    bool for_all = sb_os_is_administrator();
    struct sb_paths shared = clear_hive(job, SB_HIVE_MACHINE, &job->manifests);
    /* A second entry would make the loader warn every application. */
    bool needs_own = !for_all && !shared.list.count;
    struct sb_paths own =
        clear_hive(job, SB_HIVE_USER, needs_own ? &job->manifests : &(struct sb_paths){0});
    SB_EACH (manifest, job->manifests.list) {
        const char *path = sb_path_for_loader(&job->arena, *manifest);
        if (is_among(&shared, path))
            tell(job, "Already registered for all users:", path);
        else if (is_among(&own, path))
            tell(job, "Already registered for this user:", path);
        else
            conclude(job,
                     sb_os_register(for_all ? SB_HIVE_MACHINE : SB_HIVE_USER,
                                    SB_IMPLICIT_LAYERS_KEY, path),
                     for_all ? "Registered for all users:" : "Registered for this user:", path);
        caution(job, path, for_all);
    }
}

/* The manifest's text, as it must be in any other folder. */
static const char *copy_of(struct sb_arena *arena, const char *path)
{
    const char *library = sb_read_layer_manifest(arena, path).library;
    if (!library)
        sb_arena_fail(arena, sb_format(arena, "%s is damaged", path));
    struct json_object *root = json_object_from_file(path);
    struct json_object *layer = json_object_object_get(root, "layer");
    const char *text =
        layer && !json_object_object_add(layer, "library_path", json_object_new_string(library))
            ? json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
                                                       JSON_C_TO_STRING_NOSLASHESCAPE)
            : NULL;
    text = text ? sb_format(arena, "%s\n", text) : NULL;
    json_object_put(root);
    if (!text)
        sb_arena_fail(arena, sb_format(arena, "%s cannot be copied", path));
    return text;
}

/* A tree with the prefix ~/.local has its own manifests in the user's folder. */
static bool belongs_to_a_tree(struct sb_arena *arena, const char *path)
{
    struct sb_layer_manifest manifest = sb_read_layer_manifest(arena, path);
    return manifest.is_relative && sb_os_status(manifest.library).is_file && !sb_os_is_link(path);
}

static void place(struct job *job, const char *manifest, const char *folder, const char *path)
{
    struct sb_arena *arena = &job->arena;
    const char *text = copy_of(arena, manifest);
    const char *before = sb_os_read_file(arena, path, strlen(text)).bytes;
    if (before && strcmp(before, text) == 0) {
        tell(job, "Already registered for this user:", path);
    } else if (belongs_to_a_tree(arena, path)) {
        job->status = sb_complain("%s is part of another installation; remove that first", path);
    } else if (!is_ours(arena, path)) {
        job->status = sb_complain("%s is another layer's, so it is left as it is", path);
    } else {
        /* What a link leads to is not ours to write. */
        int error = sb_os_is_link(path) ? sb_os_remove(path) : sb_os_make_folder(arena, folder);
        conclude(job, error ? error : sb_os_replace_file(arena, path, text, strlen(text)),
                 "Registered for this user:", path);
    }
}

static void change_folder(struct job *job)
{
    struct sb_arena *arena = &job->arena;
    const char *data = sb_user_data_folder(arena);
    if (!data || !sb_os_is_absolute(data))
        sb_arena_fail(arena, "neither XDG_DATA_HOME nor HOME is the whole path of a folder");
    const char *folder = sb_format(arena, "%s/vulkan/implicit_layer.d", data);
    struct sb_paths found = sb_find_standing_manifests(arena, SB_IMPLICIT_MANIFEST);
    struct sb_paths placed = {0};
    SB_EACH (manifest, job->manifests.list) {
        const char *path = sb_os_join(arena, folder, sb_file_name(*manifest));
        if (is_among(&found, *manifest) && !sb_os_is_link(path)) {
            tell(job, "Applications already find", *manifest);
            continue;
        }
        place(job, *manifest, folder, path);
        SB_PUSH(arena, placed.list, path);
    }
    struct sb_paths inside = {0};
    sb_os_list_folder(arena, folder, &inside);
    SB_EACH (path, inside.list)
        if (is_ours(arena, *path) && !is_among(&placed, *path) && !belongs_to_a_tree(arena, *path))
            conclude(job, sb_os_remove(*path), "Unregistered", *path);
    SB_EACH (path, found.list)
        if (sb_os_status(*path).is_file && is_ours(arena, *path) && !is_among(&placed, *path) &&
            !is_among(&job->manifests, *path))
            sb_complain("applications also find %s, which goes with its own installation", *path);
}

static void list_manifests(struct job *job)
{
    struct sb_arena *arena = &job->arena;
    struct sb_layer_files files;
    const char *fault = sb_find_layer_files(arena, &files);
    if (fault || !files.implicit_manifest)
        sb_arena_fail(arena, fault ? fault : "the layer's implicit manifest is missing");
    struct sb_paths inside = {0};
    sb_os_list_folder(arena, sb_folder_of(arena, files.implicit_manifest), &inside);
    SB_EACH (path, inside.list)
        if (is_ours(arena, *path))
            SB_PUSH(arena, job->manifests.list, *path);
}

static void work(void *context)
{
    struct job *job = context;
    if (job->installs)
        list_manifests(job);
    (SB_ON_WINDOWS ? change_registry : change_folder)(job);
    if (job->installs && !job->status)
        (void)puts("The layer stays off until a program has VK_SHADERBREAK_ENABLE=1.");
    else if (!job->has_changed && !job->status)
        (void)puts("Nothing was registered for this user.");
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {SB_HELP_OPTION, {0}};
    struct job job = {.installs = strcmp(*argv, sb_install_subcommand.name) == 0};
    const struct sb_subcommand *self =
        job.installs ? &sb_install_subcommand : &sb_uninstall_subcommand;
    sb_next_option(self, argc, argv, options);
    if (sb_optind < argc)
        return sb_bad_usage(self, "unexpected argument '%s'", argv[sb_optind]);
    if (!sb_arena_run(&job.arena, work, &job))
        job.status = sb_complain("%s", job.arena.failure);
    sb_arena_free(&job.arena);
    return job.status;
}

const struct sb_subcommand sb_install_subcommand = {
    .name = "install",
    .arguments = "",
    .summary = "Register the layer for this user, so that any program can use it.",
    .details =
        "It takes the place of any copy that was registered before. The layer's files stay\n"
        "where they are, so run it again after you move them.\n"
        "On Linux it writes to vulkan/implicit_layer.d in $XDG_DATA_HOME or ~/.local/share.\n"
        "On Windows it writes to the registry. An administrator's programs ignore a user's\n"
        "layers, so from an administrator's prompt it registers the layer for all users.\n\n"
        "Exit status: 0; 2 if something could not be changed, or on bad usage.\n",
    .run = run,
};

const struct sb_subcommand sb_uninstall_subcommand = {
    .name = "uninstall",
    .arguments = "",
    .summary = "Undo what install did, for any copy of the layer.",
    .details = "The layer's own files stay, and 'shaderbreak run' still works.\n"
               "On Windows, only an administrator can remove what was registered for all users.\n\n"
               "Exit status: 0, also if nothing was registered; 2 if something could not be\n"
               "removed, or on bad usage.\n",
    .run = run,
};
