/* shaderbreak info: what the layer sees in a module. */
#include "cli/common/cli.h"
#include "cli/summary.h"
#include "report/event.h"
#include "report/json_tree.h"
#include "report/strings.h"
#include "spirv/check/check.h"

#include <inttypes.h>
#include <stdio.h>

struct telling {
    struct sb_arena arena;
    const char *path;
    const struct sb_shader *shader;
    bool json;
    struct sb_summary summary;
};

SB_PRINTF(3, 4)
static void print_row(struct sb_arena *arena, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *value = sb_vformat(arena, format, arguments);
    va_end(arguments);
    (void)printf("%-12s %s\n", label, sb_printable(arena, value));
}

static void print_if_known(struct sb_arena *arena, const char *label, const char *value)
{
    if (value && *value)
        print_row(arena, label, "%s", value);
}

static void print_sites(struct sb_arena *arena, const struct sb_shader *shader)
{
    SB_EACH (site, shader->sites) {
        const struct sb_position *position = &site->position;
        if (position->file)
            print_row(arena, "site", "%s:%u in %s()", position->file, position->line,
                      position->function);
        else
            print_row(arena, "site", "word %u in %s()", sb_offset(&shader->module, site->inst),
                      position->function);
    }
    if (!shader->sites.count)
        print_row(arena, "site", "none");
}

static void print_constants(struct sb_arena *arena, const struct sb_summary *summary)
{
    SB_EACH (constant, summary->constants)
        print_row(arena, "constant", "%s, %s, %s, default %u",
                  constant->name ? constant->name : "unnamed", constant->type,
                  constant->has_spec_id ? sb_format(arena, "SpecId %u", constant->spec_id)
                                        : "no SpecId",
                  constant->value);
    if (!summary->constants.count)
        print_row(arena, "constant", "none");
}

static void print_text(struct sb_arena *arena, const struct sb_summary *summary)
{
    const struct sb_shader *shader = summary->shader;
    print_row(arena, "shader", "%s", shader->hash);
    print_row(arena, "SPIR-V", "%s", summary->version);
    print_row(arena, "generator", "%s", summary->generator);
    print_if_known(arena, "compiler", summary->compiler);
    print_if_known(arena, "arguments", summary->arguments);
    print_if_known(arena, "directory", shader->sources.working_directory);
    print_if_known(arena, "build", summary->build_identifier);
    SB_EACH (import, shader->module.imports)
        print_row(arena, "import", "%s", import->name);
    SB_EACH (entry, shader->module.entry_points)
        print_row(arena, "entry point", "%s (%s)", entry->name, sb_stage(entry->model)->name);
    SB_EACH (source, summary->sources)
        print_row(arena, "source", "%s%s", source->file,
                  source->has_text ? " (text embedded)" : "");
    print_sites(arena, shader);
    print_constants(arena, summary);
    print_row(arena, "findings", "errors %" PRIu64 ", warnings %" PRIu64 ", notes %" PRIu64,
              summary->findings[SB_ERROR], summary->findings[SB_WARNING],
              summary->findings[SB_NOTE]);
    if (sb_has_invalid_debug_info(&shader->findings))
        print_row(arena, "shielded",
                  "the layer keeps this debug info from the driver, first for %s",
                  sb_shielding_cause(arena, &shader->module, &shader->findings));
}

static void put_uint_if(struct sb_json to, const char *key, bool is_known, uint32_t value)
{
    if (is_known)
        sb_json_uint(to, key, value);
    else
        sb_json_null(to, key);
}

static void put_module_lists(struct sb_json to, const struct sb_shader *shader)
{
    struct sb_json imports = sb_json_array(to, "imports");
    SB_EACH (import, shader->module.imports) {
        struct sb_json item = sb_json_object(imports, NULL);
        sb_json_string(item, "name", import->name);
        put_uint_if(item, "version", import->set == SB_SET_SHADER_DEBUG_INFO, import->version);
    }
    struct sb_json entry_points = sb_json_array(to, "entry_points");
    SB_EACH (entry, shader->module.entry_points) {
        struct sb_json item = sb_json_object(entry_points, NULL);
        sb_json_string(item, "name", entry->name);
        sb_json_string(item, "stage", sb_stage(entry->model)->name);
    }
    struct sb_json sites = sb_json_array(to, "sites");
    SB_EACH (site, shader->sites) {
        struct sb_json item = sb_json_object(sites, NULL);
        sb_json_string(item, "function", site->position.function);
        sb_json_string(item, "file", site->position.file);
        put_uint_if(item, "line", site->position.file != NULL, site->position.line);
        sb_json_uint(item, "word", sb_offset(&shader->module, site->inst));
    }
}

static void put_summary(struct sb_json to, const void *context)
{
    const struct telling *telling = context;
    const struct sb_summary *summary = &telling->summary;
    sb_json_uint(to, "format", SB_LOG_FORMAT);
    sb_json_string(to, "event", "info");
    sb_json_string(to, "path", telling->path);
    sb_json_string(to, "shader", telling->shader->hash);
    sb_json_string(to, "spirv_version", summary->version);
    sb_json_string(to, "generator", summary->generator);
    sb_json_string(to, "compiler", summary->compiler);
    sb_json_string(to, "arguments", summary->arguments);
    sb_json_string(to, "directory", telling->shader->sources.working_directory);
    sb_json_string(to, "build_identifier", summary->build_identifier);
    put_module_lists(to, telling->shader);
    struct sb_json sources = sb_json_array(to, "sources");
    SB_EACH (source, summary->sources) {
        struct sb_json item = sb_json_object(sources, NULL);
        sb_json_string(item, "file", source->file);
        sb_json_bool(item, "embedded", source->has_text);
    }
    struct sb_json constants = sb_json_array(to, "constants");
    SB_EACH (constant, summary->constants) {
        struct sb_json item = sb_json_object(constants, NULL);
        sb_json_string(item, "name", constant->name);
        sb_json_string(item, "type", constant->type);
        put_uint_if(item, "spec_id", constant->has_spec_id, constant->spec_id);
        sb_json_uint(item, "default", constant->value);
    }
    struct sb_json findings = sb_json_object(to, "findings");
    for (int severity = SB_ERROR; severity >= SB_NOTE; severity--)
        sb_json_uint(findings, sb_severity_name(severity), summary->findings[severity]);
    sb_json_bool(to, "shielded", sb_has_invalid_debug_info(&telling->shader->findings));
}

static void tell(void *context)
{
    struct telling *telling = context;
    telling->summary = sb_summarize(&telling->arena, telling->shader);
    if (telling->json)
        (void)fputs(sb_json_line(&telling->arena, put_summary, telling), stdout);
    else
        print_text(&telling->arena, &telling->summary);
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {SB_HELP_OPTION, {"json", 'j', false}, {0}};
    struct telling telling = {0};
    while (sb_next_option(&sb_info_subcommand, argc, argv, options) != -1)
        telling.json = true;
    if (argc - sb_optind != 1)
        return sb_bad_usage(&sb_info_subcommand, "name one file");
    telling.path = argv[sb_optind];
    struct sb_shader *shader = sb_load_shader(telling.path);
    if (!shader)
        return SB_STATUS_TROUBLE;

    enum sb_status status = SB_STATUS_OK;
    telling.shader = shader;
    if (!shader->readable)
        status = sb_complain("%s: %s", telling.path, shader->findings.list.items[0].message);
    else if (!sb_arena_run(&telling.arena, tell, &telling))
        status = sb_complain("out of memory while describing %s", telling.path);
    sb_arena_free(&telling.arena);
    sb_shader_free(shader);
    return status;
}

const struct sb_subcommand sb_info_subcommand = {
    .name = "info",
    .arguments = "[--json] FILE",
    .summary = "Show a module's versions, compiler, sources, sites and constant.",
    .details = "  --json  Print one line of JSON.\n\n"
               "Exit status: 0; 2 on unreadable input or bad usage.\n",
    .run = run,
};
