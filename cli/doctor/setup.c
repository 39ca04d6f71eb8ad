/* The doctor's view of our manifests, and of the variables that keep the layer off. */
#include "base/paths.h"
#include "cli/doctor/doctor.h"
#include "os/library.h"
#include "os/os.h"
#include "os/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

/* From here on, VK_INSTANCE_LAYERS finds implicit layers too. */
#define FINDS_IMPLICIT_BY_NAME VK_MAKE_API_VERSION(0, 1, 3, 247)

struct manifest {
    const char *path, *library; /* the library's real path, where it has one */
    enum sb_manifest_kind kind;
    const char *fault; /* NULL if the layer can be loaded through it */
    bool foreign;      /* the fault is that it serves another architecture */
};

static const char *loading_fault(struct sb_doctor *doctor, const char *library)
{
    struct sb_arena *arena = &doctor->arena;
    const char *ending = sb_doctor_ask(doctor, sb_format(arena, SB_LIBRARY_JOB "%s", library));
    if (!ending && !*doctor->answer.trouble)
        return NULL;
    return sb_format(arena, "its library cannot be loaded: %s",
                     ending ? ending : doctor->answer.trouble);
}

static void examine_library(struct sb_doctor *doctor, struct manifest *manifest, const char *bits)
{
    struct sb_arena *arena = &doctor->arena;
    const char *path = manifest->library;
    /* A bare name is for the dynamic linker to find. */
    bool bare = sb_os_is_bare(path);
    if (bits && strcmp(bits, sizeof(void *) == 8 ? "32" : "64") == 0) {
        manifest->foreign = true;
        manifest->fault = sb_format(arena, "it is for another architecture, of %s bits", bits);
    } else if (!bare && sb_os_status(path).error) {
        manifest->fault = sb_format(arena, "its library is missing: %s", path);
    } else if (!bare && sb_os_is_foreign(manifest->library)) {
        manifest->foreign = true;
        manifest->fault =
            sb_format(arena, "its library is for another architecture: %s", manifest->library);
    } else {
        manifest->fault = loading_fault(doctor, manifest->library);
    }
}

/* False if it is some other layer's. */
static bool examine_manifest(struct sb_doctor *doctor, struct manifest *manifest)
{
    struct sb_layer_manifest said = sb_read_layer_manifest(&doctor->arena, manifest->path);
    if (!said.is_json) {
        manifest->fault = sb_os_status(manifest->path).error == ENOENT
                              ? "it is missing"
                              : "it cannot be read as JSON";
        return strstr(sb_file_name(manifest->path), "shaderbreak") != NULL;
    }
    if (!said.is_ours || said.is_32_bit)
        return false;
    manifest->library = said.library;
    if (!manifest->library)
        manifest->fault = "it has no library_path";
    else if (manifest->kind == SB_IMPLICIT_MANIFEST && !said.can_be_off)
        manifest->fault = "it has no disable_environment, so loaders skip it";
    else
        examine_library(doctor, manifest, said.bits);
    return true;
}

static void advise_on_counts(struct sb_doctor *doctor, unsigned implicit, unsigned explicit,
                             bool any_broken)
{
    const char *loader = sb_doctor_version(doctor, doctor->loader_version);
    bool old = doctor->loader_version < FINDS_IMPLICIT_BY_NAME;
    if (any_broken) {
        sb_doctor_say(doctor, SB_MARK_DETAIL,
                      "Mend or remove a broken manifest: it can hide a good one.");
    } else if (!implicit) {
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "the layer is not installed where applications look, so "
                      "VK_SHADERBREAK_ENABLE=1 does nothing");
        if (doctor->own.implicit_manifest)
            sb_doctor_say(doctor, SB_MARK_DETAIL,
                          "Run 'shaderbreak install', or use 'shaderbreak run'.");
    }
    if (implicit > 1 || explicit > 1) {
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "there are duplicate manifests, and the loader chooses among them");
        sb_doctor_say(doctor, SB_MARK_DETAIL, "Keep one installation of the layer.");
    }
    if (implicit && !explicit && old) {
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "loader %s needs an explicit manifest, or it ignores the layer's "
                      "name in VK_INSTANCE_LAYERS",
                      loader);
        sb_doctor_say(doctor, SB_MARK_DETAIL,
                      "Use VK_SHADERBREAK_ENABLE=1 or 'shaderbreak run', or build with "
                      "-DSHADERBREAK_EXPLICIT_MANIFEST=ON.");
    }
    if (implicit && explicit && !old) {
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "loader %s needs no explicit manifest, and warns every application of it",
                      loader);
        sb_doctor_say(doctor, SB_MARK_DETAIL,
                      "Remove the explicit manifest, unless an older loader is in use too.");
    }
}

static void examine_manifests(struct sb_doctor *doctor)
{
    static const char *const names[] = {
        [SB_IMPLICIT_MANIFEST] = "implicit", [SB_EXPLICIT_MANIFEST] = "explicit"};
    struct sb_arena *arena = &doctor->arena;
    SB_ARRAY(struct manifest) found = {0};
    unsigned usable[SB_COUNT(names)] = {0};
    for (enum sb_manifest_kind kind = 0; kind < SB_COUNT(names); kind++) {
        struct sb_paths paths = sb_find_manifests(arena, kind, doctor->loader_version);
        SB_EACH (path, paths.list) {
            struct manifest manifest = {.path = *path, .kind = kind};
            if (!examine_manifest(doctor, &manifest))
                continue;
            SB_PUSH(arena, found, manifest);
            usable[kind] += !manifest.fault;
        }
    }
    unsigned errors = doctor->errors;
    SB_EACH (manifest, found) {
        const char *title =
            sb_format(arena, "%s manifest %s", names[manifest->kind], manifest->path);
        /* A 32-bit layer beside a 64-bit one is as it should be. */
        if (manifest->foreign && usable[manifest->kind])
            sb_doctor_say(doctor, SB_MARK_OK, "%s: %s", title, manifest->fault);
        else if (manifest->fault)
            sb_doctor_say(doctor, SB_MARK_ERROR, "%s: %s", title, manifest->fault);
        else if (doctor->own.library && strcmp(manifest->library, doctor->own.library) != 0)
            sb_doctor_say(doctor, SB_MARK_WARNING, "%s: it names another copy of the layer: %s",
                          title, manifest->library);
        else if (sb_loader_may_miss(manifest->path))
            sb_doctor_say(doctor, SB_MARK_WARNING, "%s: " SB_LOADER_MAY_MISS, title);
        else
            sb_doctor_say(doctor, SB_MARK_OK, "%s", title);
    }
    advise_on_counts(doctor, usable[SB_IMPLICIT_MANIFEST], usable[SB_EXPLICIT_MANIFEST],
                     doctor->errors > errors);
}

void sb_doctor_examine_setup(struct sb_doctor *doctor)
{
    examine_manifests(doctor);
    if (getenv("VK_SHADERBREAK_DISABLE"))
        sb_doctor_say(
            doctor, SB_MARK_ERROR,
            "VK_SHADERBREAK_DISABLE is set, which keeps the layer off whatever its value");
    const char *filter = getenv("VK_LOADER_LAYERS_DISABLE");
    if (filter && *filter)
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "VK_LOADER_LAYERS_DISABLE is \"%s\", which may keep the layer off", filter);
}
