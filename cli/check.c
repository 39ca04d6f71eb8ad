/* shaderbreak check: the layer's findings, for files. */
#include "spirv/check/check.h"
#include "cli/common/cli.h"
#include "os/files.h"
#include "os/os.h"
#include "report/event.h"
#include "spirv/check/generators.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct checking {
    bool json;
    enum sb_severity least;
    enum sb_status status;
    size_t files;

    const char *path;
    struct sb_input input;
    struct sb_arena arena;
};

static void print_finding(struct checking *checking, const char *hash,
                          const struct sb_finding *finding)
{
    struct sb_arena *arena = &checking->arena;
    struct sb_event event = {.kind = SB_EVENT_FINDING, .finding = {hash, finding, checking->path}};
    if (checking->json) {
        struct sb_origin origin = {.time = sb_os_time(arena), .pid = sb_os_pid()};
        (void)fputs(sb_event_json(arena, &event, &origin), stdout);
    } else {
        (void)puts(sb_event_text(arena, &event));
    }
}

/* sb_shader_read would also copy the code and find its sites, which takes time for nothing here. */
static void check_input(void *context)
{
    struct checking *checking = context;
    struct sb_arena *arena = &checking->arena;
    const struct sb_input *input = &checking->input;
    struct sb_shader shader = {0};
    sb_hash_code(shader.hash, input->data, input->size);
    if (sb_module_parse_in_place(arena, input->data, input->size, &shader.module, &shader.findings))
        sb_check(arena, &shader.module, &shader.findings);
    sb_name_generator(arena, shader.module.generator, &shader.findings);
    sb_worsen(&checking->status, sb_status_of(&shader));
    SB_EACH (finding, shader.findings.list)
        if (sb_rule_severity(finding->rule) >= checking->least)
            print_finding(checking, shader.hash, finding);
}

static void check_file(struct checking *checking, const char *path)
{
    checking->files++;
    checking->path = path;
    if (!sb_read_input(path, &checking->input)) {
        sb_worsen(&checking->status, SB_STATUS_TROUBLE);
        return;
    }
    if (!sb_arena_run(&checking->arena, check_input, checking))
        sb_worsen(&checking->status, sb_complain("out of memory while checking %s", path));
    sb_arena_free(&checking->arena);
    free(checking->input.data);
}

/* A pipe or a device that lies in a folder could block for ever, so only files count. */
static void check_if_module(const char *path, void *checking)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".spv") != 0)
        return;
    struct sb_file_status status = sb_os_status(path);
    if (status.error || status.is_file)
        check_file(checking, path);
}

static void check_folder(struct checking *checking, const char *path)
{
    size_t files_before = checking->files;
    int error = sb_os_walk(path, check_if_module, checking);
    if (error)
        sb_worsen(&checking->status,
                  sb_complain("cannot read all of %s: %s", path, strerror(error)));
    else if (checking->files == files_before)
        sb_worsen(&checking->status, sb_complain("there is no .spv file in %s", path));
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {
        SB_HELP_OPTION,
        {"json", 'j', false},
        {"pedantic", 'p', false},
        {0},
    };
    struct checking checking = {.least = SB_WARNING};
    for (int option; (option = sb_next_option(&sb_check_subcommand, argc, argv, options)) != -1;) {
        if (option == 'j')
            checking.json = true;
        else
            checking.least = SB_NOTE;
    }
    if (sb_optind == argc)
        return sb_bad_usage(&sb_check_subcommand, "name a file or a folder to check");
    for (int i = sb_optind; i < argc; i++) {
        if (sb_os_is_folder(argv[i]))
            check_folder(&checking, argv[i]);
        else
            check_file(&checking, argv[i]);
    }
    return checking.status;
}

const struct sb_subcommand sb_check_subcommand = {
    .name = "check",
    .arguments = "[--json] [--pedantic] PATH...",
    .summary = "Check the debug info of SPIR-V files, and of the .spv files in folders.",
    .details = "  --json      Print each finding as a line of JSON.\n"
               "  --pedantic  Print notes too.\n\n"
               "Exit status: 0; 1 if a finding is an error; 2 on unreadable input or bad usage.\n",
    .run = run,
};
