/* shaderbreak check: the layer's findings, for files. */
#include "spirv/check.h"
#include "cli/cli.h"
#include "report/event.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef _WIN32
#include "layer/os.h"
#else
#include <fts.h>
#endif

struct checking {
    bool json;
    enum sb_severity least;
    enum sb_status status;
    size_t files;

    const char *path;
    struct sb_input input;
    struct sb_arena arena;
};

static void worsen(struct checking *checking, enum sb_status status)
{
    if (status > checking->status)
        checking->status = status;
}

static const char *current_time(struct sb_arena *arena)
{
    struct timespec now = {0};
    struct tm parts = {0};
    char seconds[32] = "";
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);
    (void)strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", &parts);
    return sb_format(arena, "%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

static void print_finding(struct checking *checking, const char *hash,
                          const struct sb_finding *finding)
{
    struct sb_arena *arena = &checking->arena;
    struct sb_event event = {.kind = SB_EVENT_FINDING, .finding = {hash, finding, checking->path}};
    if (checking->json) {
        struct sb_origin origin = {.time = current_time(arena), .pid = (uint32_t)getpid()};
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
    worsen(checking, sb_status_of(&shader));
    SB_EACH (finding, shader.findings.list)
        if (sb_rule_severity(finding->rule) >= checking->least)
            print_finding(checking, shader.hash, finding);
}

static void check_file(struct checking *checking, const char *path)
{
    checking->files++;
    checking->path = path;
    if (!sb_read_input(path, &checking->input)) {
        worsen(checking, SB_STATUS_TROUBLE);
        return;
    }
    if (!sb_arena_run(&checking->arena, check_input, checking))
        worsen(checking, sb_complain("out of memory while checking %s", path));
    sb_arena_free(&checking->arena);
    free(checking->input.data);
}

#ifdef _WIN32
static void check_if_module(const char *path, void *checking)
{
    const char *suffix = strrchr(path, '.');
    if (suffix && strcmp(suffix, ".spv") == 0)
        check_file(checking, path);
}

static void check_folder(struct checking *checking, const char *path)
{
    size_t files_before = checking->files;
    int error = sb_os_walk(path, check_if_module, checking);
    if (error)
        worsen(checking, sb_complain("cannot read all of %s: %s", path, strerror(error)));
    else if (checking->files == files_before)
        worsen(checking, sb_complain("there is no .spv file in %s", path));
}
#else
static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A pipe or a device that lies in a folder could block for ever, so only files count. */
static bool is_module_file(const FTSENT *entry)
{
    const char *suffix = strrchr(entry->fts_name, '.');
    struct stat status;
    return suffix && strcmp(suffix, ".spv") == 0 &&
           (stat(entry->fts_path, &status) || S_ISREG(status.st_mode));
}

static void check_folder(struct checking *checking, char *path)
{
    size_t files_before = checking->files;
    FTS *walk =
        fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk) {
        worsen(checking, sb_complain("cannot read %s: %s", path, strerror(errno)));
        return;
    }
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            worsen(checking,
                   sb_complain("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno)));
        else if (is_module_file(entry))
            check_file(checking, entry->fts_path);
    }
    if (errno)
        worsen(checking, sb_complain("cannot read all of %s: %s", path, strerror(errno)));
    else if (checking->files == files_before)
        worsen(checking, sb_complain("there is no .spv file in %s", path));
    fts_close(walk);
}
#endif

static enum sb_status run(int argc, char **argv)
{
    static const struct option options[] = {
        SB_HELP_OPTION,
        {"json", no_argument, NULL, 'j'},
        {"pedantic", no_argument, NULL, 'p'},
        {0},
    };
    struct checking checking = {.least = SB_WARNING};
    for (int option; (option = sb_next_option(&sb_check_subcommand, argc, argv, options)) != -1;) {
        if (option == 'j')
            checking.json = true;
        else
            checking.least = SB_NOTE;
    }
    if (optind == argc)
        return sb_bad_usage(&sb_check_subcommand, "name a file or a folder to check");
    for (int i = optind; i < argc; i++) {
        struct stat status;
        if (stat(argv[i], &status) == 0 && S_ISDIR(status.st_mode))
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
