#include "layer/shaders/symbols.h"

#include "layer/settings/policy.h"
#include "layer/shaders/symbol_folders.h"
#include "spirv/passes/debug_module.h"
#include "spirv/passes/strip.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* With a wrong folder every shader lacks its debug module. Those with breaks are all named even so.
 */
#define MAX_MISSES_WITHOUT_SITES 10

struct sb_symbols {
    struct sb_arena arena;
    struct sb_outlets *outlets;
    struct sb_folders folders;
    atomic_uint misses_without_sites;

    struct sb_mutex lock; /* guards the building of the index */
    bool indexed;
    struct sb_symbol_index index;
};

static void find_folders(void *context)
{
    struct sb_symbols *symbols = context;
    struct sb_arena *arena = &symbols->arena;
    SB_EACH (name, symbols->outlets->settings->values[SB_SETTING_SYMBOLS].list) {
        /* Resolved now, since the application may change its working folder. */
        const char *folder = sb_os_real_path(arena, *name);
        int error = folder ? ENOTDIR : errno;
        if (folder && sb_os_is_folder(folder))
            SB_PUSH(arena, symbols->folders, folder);
        else
            sb_report_setting(
                symbols->outlets,
                sb_format(arena, "symbols: cannot use the folder %s: %s", *name, strerror(error)));
    }
}

struct sb_symbols *sb_open_symbols(struct sb_outlets *outlets)
{
    if (!outlets->settings->values[SB_SETTING_SYMBOLS].list.count)
        return NULL;
    /* A debug module becomes the code that runs, and the user may own the folder. */
    if (sb_os_is_elevated()) {
        sb_report_setting(outlets, "symbols: not used in a process with more rights than its user");
        return NULL;
    }
    struct sb_symbols *symbols = calloc(1, sizeof *symbols);
    if (symbols) {
        symbols->outlets = outlets;
        symbols->lock.rank = SB_RANK_SYMBOLS;
    }
    if (!symbols || !sb_arena_run(&symbols->arena, find_folders, symbols))
        sb_report_setting(outlets, "symbols: there was no memory to open the folders");
    if (symbols && symbols->folders.count)
        return symbols;
    sb_close_symbols(symbols);
    return NULL;
}

void sb_close_symbols(struct sb_symbols *symbols)
{
    if (!symbols)
        return;
    sb_arena_free(&symbols->index.arena);
    sb_arena_free(&symbols->arena);
    free(symbols);
}

static const struct sb_symbol_index *index_of(struct sb_symbols *symbols)
{
    sb_lock(&symbols->lock);
    if (!symbols->indexed)
        sb_build_symbol_index(&symbols->index, &symbols->folders);
    symbols->indexed = true;
    sb_unlock(&symbols->lock);
    return &symbols->index;
}

struct search {
    struct sb_arena arena;
    struct sb_device *device;
    struct sb_symbols *symbols;
    struct sb_shader *shader;
    struct sb_build_id build;
    enum sb_detail detail;
    struct sb_semantic_hash hash;

    struct sb_shader
        *debug_module; /* the file that was read last; it has been accepted if `path` is set */
    const char *path;
    const char *refusal; /* the first */
    bool nothing_to_gain;
};

SB_PRINTF(2, 3) static void refuse(struct search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!search->refusal)
        search->refusal = sb_vformat(&search->arena, format, arguments);
    va_end(arguments);
}

/* `vouched` is for the file that the module itself names, which needs no identifier of its own. */
static bool is_same_build(const struct search *search, bool vouched)
{
    const char *wanted = search->build.identifier;
    const char *own = sb_build_id_of(&search->debug_module->module).identifier;
    return !wanted || (own ? strcmp(own, wanted) == 0 : vouched) ||
           strcmp(sb_content_identifier(&search->debug_module->module).text, wanted) == 0;
}

static bool disagree(const struct sb_spec_constant *own, const struct sb_spec_constant *other)
{
    if (!own->name || !own->decoration || !other->decoration ||
        own->decoration->words[3] != other->decoration->words[3])
        return false;
    return !other->name || (strcmp(own->name, SB_CONSTANT_NAME) == 0) !=
                               (strcmp(other->name, SB_CONSTANT_NAME) == 0);
}

/* Names decide which constant is frozen, so the debug module may not contradict those of the
 * module. */
static bool has_same_constants(const struct sb_shader *shader, const struct sb_shader *debug_module)
{
    SB_EACH (own, shader->spec_constants)
        SB_EACH (other, debug_module->spec_constants)
            if (disagree(own, other))
                return false;
    return true;
}

static void judge(struct search *search, const char *path, bool vouched)
{
    const struct sb_shader *debug_module = search->debug_module;
    if (!debug_module->readable)
        refuse(search, "%s is damaged: %s", path, debug_module->findings.list.items->message);
    else if (strcmp(sb_semantic_hash(&search->arena, &debug_module->module).code.text,
                    search->hash.code.text) != 0)
        refuse(search, "%s is stale: its instructions differ from the shader's", path);
    else if (!is_same_build(search, vouched) || !has_same_constants(search->shader, debug_module))
        refuse(search, "%s is stale: it is from another build, so its lines and names may differ",
               path);
    else if (sb_detail_of(&debug_module->module) <= search->detail)
        search->nothing_to_gain = true;
    else
        search->path = path;
}

static void try_file(struct search *search, const char *path, bool vouched)
{
    if (search->path)
        return;
    struct sb_file file = sb_read_in_folders(&search->arena, &search->symbols->folders, path);
    if (file.error == SB_OUTSIDE_FOLDER)
        refuse(search, "%s is a link out of the symbol folders", path);
    else if (file.error && file.error != ENOENT && file.error != ENOTDIR)
        refuse(search, "%s cannot be read: %s", path,
               file.error == EINVAL ? "it is not a regular file" : strerror(file.error));
    if (!file.bytes)
        return;
    sb_shader_free(search->debug_module);
    search->debug_module = sb_shader_read(file.bytes, file.size);
    if (!search->debug_module)
        sb_arena_fail(&search->arena, "the layer ran out of memory");
    judge(search, path, vouched);
}

static void try_by_identifier(struct search *search)
{
    const char *identifier = search->build.identifier;
    if (!sb_is_plain_identifier(identifier))
        return;
    struct sb_arena *arena = &search->arena;
    SB_EACH (folder, search->symbols->folders) {
        try_file(search,
                 sb_format(arena, "%s/" SB_SYMBOLS_SUBFOLDER "/%s.spv", *folder, identifier),
                 false);
        /* Slang's name for it. */
        try_file(search, sb_format(arena, "%s/%s.dbg.spv", *folder, identifier), false);
    }
}

static void try_by_storage_path(struct search *search)
{
    const char *wanted = search->build.storage_path;
    if (!wanted || !*wanted)
        return;
    bool any_inside = false;
    SB_EACH (folder, search->symbols->folders) {
        const char *path = sb_path_in_folder(&search->arena, *folder, wanted);
        any_inside |= path != NULL;
        if (path)
            try_file(search, path, true);
    }
    if (!any_inside)
        refuse(search, "its DebugStoragePath \"%.200s\" is not a path inside the symbol folders",
               wanted);
}

static void try_by_index(struct search *search)
{
    const struct sb_symbol_index *index = index_of(search->symbols);
    const char *identifier = search->build.identifier;
    struct sb_index_match match = sb_search_symbol_index(index, &search->hash.code, identifier);
    if (match.rival) {
        struct sb_index_match closer =
            sb_search_symbol_index(index, &search->hash.with_locals, identifier);
        match = closer.path ? closer : match;
    }
    if (match.rival) {
        refuse(search, "both %s and %s have its instructions, with different debug info",
               match.path, match.rival);
        return;
    }
    /* These two will be refused, which tells the user more than that nothing was found. */
    if (!match.path && identifier)
        match = sb_search_symbol_index(index, NULL, identifier);
    if (!match.path && identifier)
        match = sb_search_symbol_index(index, &search->hash.code, NULL);
    if (match.path)
        try_file(search, match.path, false);
}

/* False if this device has already said so about this shader. */
static bool is_news(const struct search *search, const char *topic)
{
    uint64_t hash = strtoull(search->shader->hash, NULL, 16);
    return sb_map_first_time(&search->device->said,
                             XXH3_64bits_withSeed(topic, strlen(topic), hash));
}

static void warn(struct search *search, const char *problem)
{
    const char *message =
        sb_format(&search->arena, "symbols: shader %s %s", search->shader->hash, problem);
    sb_report(search->symbols->outlets, sb_now(search->device),
              &(struct sb_event){SB_EVENT_SETTING, .setting = message});
}

static void report_miss(struct search *search)
{
    struct sb_arena *arena = &search->arena;
    const char *identifier = search->build.identifier;
    bool has_sites = search->shader->sites.count;
    /* Most shaders with neither a break nor a sign of a debug module are some library's. */
    bool expected =
        (has_sites || identifier || search->build.storage_path) && !search->nothing_to_gain;
    if ((!expected && !search->refusal) || !is_news(search, "no debug module"))
        return;
    unsigned misses = has_sites ? 0 : ++search->symbols->misses_without_sites;
    if (misses > MAX_MISSES_WITHOUT_SITES)
        return;

    const char *reason = search->refusal;
    if (!reason) {
        reason = identifier ? sb_format(arena, "the build identifier %.128s", identifier)
                            : "the same instructions";
        reason = sb_format(arena, "no file in the symbol folders has %s", reason);
        if (search->symbols->index.trouble)
            reason = sb_format(arena, "%s; %s", reason, search->symbols->index.trouble);
    }
    warn(search, sb_format(arena, "has no source positions: %s%s", reason,
                           misses == MAX_MISSES_WITHOUT_SITES
                               ? "; from now on only shaders with breaks are named"
                               : ""));
}

static void report_debug_module(struct search *search)
{
    const struct sb_device *device = search->device;
    const struct sb_settings *settings = &device->instance->settings;
    const struct sb_shader *debug_module = search->debug_module;
    if (!is_news(search, search->path))
        return;
    /* With the path, since a finding's word is one of that file. Formats were judged in the module.
     */
    SB_EACH (finding, debug_module->findings.list)
        if (sb_is_reported(settings, sb_rule_severity(finding->rule)) &&
            finding->rule != SB_RULE_PRINTF_FORMAT)
            sb_report(search->symbols->outlets, sb_now(device),
                      &(struct sb_event){SB_EVENT_FINDING,
                                         .finding = {debug_module->hash, finding, search->path}});
    if (sb_injects_debug_module(settings, debug_module) &&
        sb_removes_debug_info(settings, device->traits, debug_module))
        warn(search, sb_format(&search->arena,
                               "goes down with only the names and OpLine of %s: the rest of that "
                               "debug info is invalid, or this device cannot take it",
                               search->path));
}

static void find_debug_module(void *context)
{
    struct search *search = context;
    search->build = sb_build_id_of(&search->shader->module);
    search->hash = sb_semantic_hash(&search->arena, &search->shader->module);
    try_by_identifier(search);
    try_by_storage_path(search);
    if (!search->path)
        try_by_index(search);
    if (!search->path) {
        report_miss(search);
        return;
    }
    sb_adopt_stripped(&search->arena, search->debug_module, search->path, search->shader);
    report_debug_module(search);
}

static void report_failure(void *context)
{
    struct search *search = context;
    if (is_news(search, "no debug module"))
        warn(search,
             sb_format(&search->arena, "could not be looked up: %s", search->arena.failure));
}

struct sb_shader *sb_with_symbols(struct sb_device *device, struct sb_shader *shader)
{
    struct search search = {
        .device = device, .symbols = device->instance->symbols, .shader = shader};
    if (!search.symbols || !shader->readable)
        return shader;
    /* A module's own lines are beyond doubt, and a debug module's are not. */
    search.detail = sb_detail_of(&shader->module);
    if (search.detail >= SB_DETAIL_LINES)
        return shader;
    if (!sb_arena_run(&search.arena, find_debug_module, &search) &&
        !sb_arena_run(&search.arena, report_failure, &search))
        sb_report_lost_track(device);
    sb_arena_free(&search.arena);
    if (search.debug_module && search.debug_module->stripped)
        return search.debug_module;
    sb_shader_free(search.debug_module);
    return shader;
}
