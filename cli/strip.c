/* shaderbreak strip: a small module to ship, and its debug module in a symbol folder. */
#include "spirv/passes/strip.h"
#include "base/paths.h"
#include "cli/common/cli.h"
#include "os/files.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>

struct stripping {
    struct sb_arena arena;
    const char *input, *output, *symbols;
    const struct sb_shader *shader;
    enum sb_status status;
};

static size_t size_of(const struct sb_module *module)
{
    return module->word_count * sizeof *module->words;
}

static bool holds(const char *path, const struct sb_module *module)
{
    struct sb_file_status status = sb_os_status(path);
    if (sb_os_is_link(path) || !status.is_file || status.size != size_of(module))
        return false;
    struct sb_shader *filed = sb_load_shader(path);
    bool same = filed && filed->module.word_count == module->word_count &&
                memcmp(filed->module.words, module->words, size_of(module)) == 0;
    sb_shader_free(filed);
    return same;
}

static const char *debug_module_path(struct stripping *job, const char *identifier)
{
    return sb_format(&job->arena, "%s/" SB_SYMBOLS_SUBFOLDER "/%s.spv", job->symbols, identifier);
}

/* 0 also if the debug module is there already. EEXIST if another file has its name. */
static int file_debug_module_as(struct stripping *job, const char *identifier)
{
    const struct sb_module *module = &job->shader->module;
    const char *path = debug_module_path(job, identifier);
    if (holds(path, module))
        return 0;
    int error = sb_os_create_file(&job->arena, path, module->words, size_of(module));
    /* A parallel build may have filed it meanwhile. */
    return error == EEXIST && holds(path, module) ? 0 : error;
}

/* The compiler's identifier stays if it is unique. Returns the one to ship, or none on failure. */
static struct sb_build_id file_debug_module(struct stripping *job)
{
    struct sb_build_id build = sb_build_id_of(&job->shader->module);
    bool usable = sb_is_plain_identifier(build.identifier) &&
                  !(build.flags & NonSemanticShaderDebugInfo100IdentifierPossibleDuplicates);
    int error = usable ? file_debug_module_as(job, build.identifier) : EEXIST;
    if (error == EEXIST) {
        struct sb_digest contents = sb_content_identifier(&job->shader->module);
        build.identifier = sb_copy_string(&job->arena, contents.text);
        build.flags = 0;
        error = file_debug_module_as(job, build.identifier);
    }
    if (!error)
        return build;
    job->status = sb_complain(
        "cannot write the debug module %s: %s", debug_module_path(job, build.identifier),
        error == EEXIST ? "a different file has that name; move it away" : strerror(error));
    return (struct sb_build_id){0};
}

static bool lies_in(struct sb_arena *arena, const char *path, const char *folder)
{
    const char *real = sb_os_real_path(arena, path);
    path = real ? real : path;
    const char *parent = sb_format(arena, "%.*s.", (int)(sb_file_name(path) - path), path);
    return sb_is_same_file(sb_os_status(parent), sb_os_status(folder));
}

static bool prepare_folder(struct stripping *job)
{
    const char *folder = sb_format(&job->arena, "%s/" SB_SYMBOLS_SUBFOLDER, job->symbols);
    int error = sb_os_make_folder(&job->arena, folder);
    if (error)
        job->status = sb_complain("cannot make the folder %s: %s", folder, strerror(error));
    else if (lies_in(&job->arena, job->output, folder))
        job->status =
            sb_complain("will not write %s: %s is only for debug modules", job->output, folder);
    return job->status == SB_STATUS_OK;
}

static void write_output(struct stripping *job, const uint32_t *words, size_t count)
{
    int error = sb_os_replace_file(&job->arena, job->output, words, count * sizeof *words);
    if (error)
        job->status = sb_complain("cannot write %s: %s", job->output, strerror(error));
}

static void strip(void *context)
{
    struct stripping *job = context;
    struct sb_arena *arena = &job->arena;
    const struct sb_module *module = &job->shader->module;
    /* This also refuses, before anything is written, a module that cannot be stripped. */
    struct sb_module bare = sb_bare_module(arena, module);
    bool has_strings_to_lose =
        sb_section(&bare, SB_SECTION_DEBUG).count < sb_section(module, SB_SECTION_DEBUG).count;
    if (!prepare_folder(job))
        return;
    /* A new identifier would cut a module that was stripped before off from its real debug module.
     */
    if (sb_detail_of(module) == SB_DETAIL_NONE &&
        (sb_build_id_of(module).identifier || !has_strings_to_lose)) {
        write_output(job, module->words, module->word_count);
        if (job->status == SB_STATUS_OK)
            sb_complain(
                "%s has no debug info; it was copied as it is, and no debug module was filed",
                job->input);
        return;
    }

    /* The debug module goes first, since the output may take the input's place. */
    struct sb_build_id build = file_debug_module(job);
    if (!build.identifier)
        return;
    struct sb_words words = sb_strip(arena, job->shader, build);
    struct sb_module shipped = sb_reparse(arena, words);
    if (strcmp(sb_semantic_hash(arena, &shipped).code.text,
               sb_semantic_hash(arena, module).code.text) != 0)
        sb_arena_fail(arena, "the result would not match its debug module");
    write_output(job, words.items, words.count);
}

static enum sb_status strip_file(struct stripping *job)
{
    struct sb_shader *shader = sb_load_shader(job->input);
    if (!shader)
        return SB_STATUS_TROUBLE;
    job->shader = shader;
    if (!shader->readable) {
        sb_complain("cannot strip %s: %s", job->input, shader->findings.list.items->message);
        job->status = sb_status_of(shader);
    } else if (!sb_arena_run(&job->arena, strip, job)) {
        sb_complain("cannot strip %s: %s", job->input, job->arena.failure);
        job->status = SB_STATUS_FAILED;
    }
    sb_arena_free(&job->arena);
    sb_shader_free(shader);
    return job->status;
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {
        SB_HELP_OPTION,
        {"output", 'o', true},
        {"symbols", 's', true},
        {0},
    };
    struct stripping job = {0};
    for (int option; (option = sb_next_option(&sb_strip_subcommand, argc, argv, options)) != -1;)
        *(option == 'o' ? &job.output : &job.symbols) = sb_optarg;
    if (argc - sb_optind != 1)
        return sb_bad_usage(&sb_strip_subcommand, "name one file to strip");
    if (!job.output || !*job.output)
        return sb_bad_usage(&sb_strip_subcommand, "name the output with -o");
    if (!job.symbols || !*job.symbols)
        return sb_bad_usage(&sb_strip_subcommand,
                            "name the folder for the debug module with --symbols");
    job.input = argv[sb_optind];
    return strip_file(&job);
}

const struct sb_subcommand sb_strip_subcommand = {
    .name = "strip",
    .arguments = "FILE -o OUT --symbols DIR",
    .summary = "Split a module into a small one to ship and its debug module.",
    .details =
        "  -o, --output OUT  The module without debug info. It may be FILE itself.\n"
        "  --symbols DIR     Where the debug module is filed. Give the layer this folder in its\n"
        "                    setting `symbols`.\n\n"
        "Exit status: 0; 1 if the module cannot be stripped; 2 on unreadable input, a\n"
        "failed write or bad usage.\n",
    .short_options = ":ho:",
    .run = run,
};
