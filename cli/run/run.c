/* shaderbreak run */
#include "cli/common/cli.h"
#include "cli/common/locate.h"
#include "cli/run/android.h"
#include "cli/run/crashes.h"
#include "cli/run/log.h"
#include "os/process.h"
#include "spirv/sites/planner.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "VK_SHADERBREAK_"

/* Each fails on what the later ones fail on, too. */
enum fail_on {
    FAIL_ON_UNWATCHED,
    FAIL_ON_HIT,
    FAIL_ON_ERROR,
    FAIL_NEVER,
};

/* A setting that is a list, and has an option that adds to it. */
struct shorthand {
    const char *variable, *usage;
    const char *set;   /* the last --set of it, or NULL */
    const char *added; /* each option, with a comma before it; or NULL */
};

enum {
    BREAK,
    CATCH,
    TRACE,
    SHORTHANDS
};

struct job {
    struct sb_arena arena;
    int argc;
    char **argv;
    enum fail_on fail_on;
    bool no_wait;
    struct shorthand shorthands[SHORTHANDS];
    struct sb_android_run android; /* its package is NULL for a run on this machine */
    struct sb_run_log log;
    const char *kept_log;     /* the one that the user has named, or NULL */
    const char *crash_folder; /* or NULL */
    struct sb_ending ending;
    struct sb_missed_children missed;
    int status;
};

/* The layer judges keys and values, and the summary repeats what it says. */
static enum sb_status set(struct job *job, const char *assignment)
{
    size_t length = 0;
    while (isalnum((unsigned char)assignment[length]) || assignment[length] == '_')
        length++;
    if (!length || assignment[length] != '=')
        return sb_bad_usage(&sb_run_subcommand, "--set takes KEY=VALUE, not '%s'", assignment);
    const char *name =
        sb_setting_variable(&job->arena, sb_format(&job->arena, "%.*s", (int)length, assignment));
    if (strcmp(name, PREFIX "RUN_ID") == 0)
        return sb_bad_usage(&sb_run_subcommand, "run chooses run_id itself");
    if (strcmp(name, PREFIX "CRASH_FOLDER") == 0)
        return sb_bad_usage(&sb_run_subcommand, "run chooses crash_folder itself");
    for (size_t i = 0; i < SHORTHANDS; i++)
        if (strcmp(name, job->shorthands[i].variable) == 0)
            job->shorthands[i].set = assignment + length + 1;
    sb_set_variable(&job->arena, name, assignment + length + 1);
    return SB_STATUS_OK;
}

static enum sb_status add_to(struct job *job, struct shorthand *list, const char *text)
{
    if (!text[strspn(text, " \t\r\n,")])
        return sb_bad_usage(&sb_run_subcommand, "%s", list->usage);
    list->added = sb_format(&job->arena, "%s,%s", list->added ? list->added : "", text);
    return SB_STATUS_OK;
}

/* A misspelled check would let a run pass that has checked nothing. */
static enum sb_status add_checks(struct job *job, const char *text)
{
    const char *spaces = ", \t\r\n";
    for (const char *at = text; *(at += strspn(at, spaces)); at += strcspn(at, spaces)) {
        const char *name = sb_format(&job->arena, "%.*s", (int)strcspn(at, spaces), at);
        if (!sb_checks_named(name))
            return sb_bad_usage(&sb_run_subcommand, "there is no check '%s'; %s", name,
                                job->shorthands[CATCH].usage);
    }
    return add_to(job, &job->shorthands[CATCH], text);
}

static enum sb_status choose_failure(struct job *job, const char *word)
{
    static const char *const words[] = {"unwatched", "hit", "error", "never"};
    for (size_t i = 0; i < SB_COUNT(words); i++) {
        if (strcmp(word, words[i]) == 0) {
            job->fail_on = (enum fail_on)i;
            return SB_STATUS_OK;
        }
    }
    return sb_bad_usage(&sb_run_subcommand,
                        "--fail-on takes unwatched, hit, error or never, not '%s'", word);
}

static enum sb_status check_subject(const struct job *job)
{
    const struct sb_subcommand *self = &sb_run_subcommand;
    const char *package = job->android.package;
    if (!package && job->android.library)
        return sb_bad_usage(self, "--android-layer is only for --android");
    if (!package)
        return sb_optind == job->argc ? sb_bad_usage(self, "the command to run is missing")
                                      : SB_STATUS_OK;
    if (!isalpha((unsigned char)*package))
        return sb_bad_usage(self, "'%s' is no package's name", package);
    if (strstr(sb_variable_or(PREFIX "LOG", ""), "%p"))
        return sb_bad_usage(self, "with --android the log is one file, so it cannot have %%p");
    return SB_STATUS_OK;
}

static enum sb_status read_options(struct job *job)
{
    static const struct sb_option options[] = {
        SB_HELP_OPTION,
        {"set", 's', true},
        {"break", 'b', true},
        {"catch", 'c', true},
        {"trace", 't', true},
        {"log", 'l', true},
        {"fail-on", 'f', true},
        {"android", 'a', true},
        {"android-layer", 'A', true},
        {"no-wait", 'n', false},
        {0},
    };
    enum sb_status status = SB_STATUS_OK;
    for (int option; !status && (option = sb_next_option(&sb_run_subcommand, job->argc, job->argv,
                                                         options)) != -1;) {
        if (option == 's')
            status = set(job, sb_optarg);
        else if (option == 'b')
            status = add_to(job, &job->shorthands[BREAK], sb_optarg);
        else if (option == 'c')
            status = add_checks(job, sb_optarg);
        else if (option == 't')
            status = add_to(job, &job->shorthands[TRACE], sb_optarg);
        else if (option == 'f')
            status = choose_failure(job, sb_optarg);
        else if (option == 'a')
            job->android.package = sb_optarg;
        else if (option == 'A')
            job->android.library = sb_optarg;
        else if (option == 'n')
            job->no_wait = true;
        else if (*sb_optarg)
            sb_set_variable(&job->arena, PREFIX "LOG", sb_optarg);
        else
            status = sb_bad_usage(&sb_run_subcommand, "--log needs a file's name");
    }
    for (const struct shorthand *list = job->shorthands; list < job->shorthands + SHORTHANDS;
         list++)
        if (list->added)
            sb_set_variable(&job->arena, list->variable,
                            list->set ? sb_format(&job->arena, "%s%s", list->set, list->added)
                                      : list->added + 1);
    return status ? status : check_subject(job);
}

static bool begin_log(struct job *job)
{
    const char *path =
        sb_variable_or(PREFIX "LOG", sb_variable_or("VK_NSDI_SHADERBREAK_LOG", NULL));
    job->kept_log = sb_copy_string(&job->arena, path);
    if (!sb_begin_run_log(&job->arena, path, &job->log))
        return false;
    sb_set_variable(&job->arena, PREFIX "LOG", job->log.path);
    sb_set_variable(&job->arena, PREFIX "RUN_ID", job->log.run_id);
    return true;
}

static bool run_here(struct job *job, char *const *command)
{
    struct sb_layer_files files;
    const char *fault = sb_locate_layer(&job->arena, &files);
    if (fault) {
        sb_complain("%s", fault);
        return false;
    }
    sb_turn_layer_on(&job->arena, &files);
    if (!begin_log(job))
        return false;
    job->crash_folder = sb_open_crash_folder(&job->arena);
    sb_set_variable(&job->arena, PREFIX "CRASH_FOLDER", job->crash_folder);
    struct sb_children children = {.files = &files};
    job->ending = sb_os_run(command, !job->no_wait, sb_say,
                            (struct sb_ticker){sb_look_at_children, &children});
    job->missed = sb_take_missed_children(&children, &job->arena);
    sb_report_last_hits(job->crash_folder, job->log.path, job->log.run_id);
    return true;
}

static bool run_on_android(struct job *job, char *const *command)
{
    job->android.command = *command ? command : NULL;
    return begin_log(job) && sb_run_on_android(&job->arena, &job->android, &job->log, &job->ending);
}

static void explain_absence(void)
{
    static const char *const obstacles[] = {PREFIX "DISABLE", "VK_LOADER_LAYERS_DISABLE"};
    sb_complain(
        "the layer never loaded, or the command made no Vulkan device: nothing was watched");
    for (size_t i = 0; i < SB_COUNT(obstacles); i++)
        if (sb_variable_or(obstacles[i], NULL))
            sb_complain("%s is set, which can keep the layer off", obstacles[i]);
    sb_complain("'shaderbreak doctor' checks this machine; VK_LOADER_DEBUG=layer shows what loads");
}

static int status_of(const struct job *job, const struct sb_run_summary *summary)
{
    const struct sb_ending *ending = &job->ending;
    if (ending->signal || ending->status)
        return ending->signal ? SB_STATUS_OF_SIGNAL(ending->signal) : ending->status;
    if (ending->abandoned)
        return SB_STATUS_OF_SIGNAL(ending->interruption);
    if (!summary->devices || summary->is_incomplete)
        return SB_STATUS_TROUBLE;
    bool failed = (job->fail_on <= FAIL_ON_UNWATCHED && sb_run_has_gaps(summary)) ||
                  (job->fail_on <= FAIL_ON_HIT && summary->hits) ||
                  (job->fail_on <= FAIL_ON_ERROR && (summary->errors.list.count || summary->lost));
    if (!failed && summary->may_lack_events)
        return SB_STATUS_TROUBLE;
    return failed ? SB_STATUS_FAILED : SB_STATUS_OK;
}

static void run_job(void *context)
{
    struct job *job = context;
    if (read_options(job))
        return;
    char *const *command = job->argv + sb_optind;
    if (!(job->android.package ? run_on_android : run_here)(job, command))
        return;
    if (job->ending.error) {
        sb_complain("cannot run %s: %s", *command, strerror(job->ending.error));
        job->status = job->ending.error == ENOENT ? 127 : 126;
        return;
    }

    struct sb_run_summary summary = {.arena = &job->arena, .run_id = job->log.run_id};
    summary.kept_log = job->kept_log;
    summary.missed = job->missed;
    summary.misses.arena = &job->arena;
    sb_sum_up_run(&job->log, &summary);
    sb_finish_run_summary(&summary);
    if (!summary.devices && job->android.package)
        sb_complain("the layer never loaded, or the application made no Vulkan device; 'adb logcat "
                    "-s vulkan shaderbreak' may say why");
    else if (!summary.devices && !summary.may_lack_events)
        explain_absence();
    sb_print_run_summary(&summary);
    if (job->ending.signal)
        sb_complain("%s was ended by " SB_SIGNAL_FORMAT, *command, job->ending.signal,
                    sb_os_signal_name(job->ending.signal));
    else if (job->ending.status)
        sb_complain("%s exited with status %d", *command, job->ending.status);
    else if (job->ending.abandoned)
        sb_complain("interrupted while processes of %s were running", *command);
    job->status = status_of(job, &summary);
}

static enum sb_status run(int argc, char **argv)
{
    struct job job = {
        .argc = argc,
        .argv = argv,
        .fail_on = FAIL_ON_HIT,
        .shorthands = {[BREAK] = {PREFIX "BREAK_AT",
                                  .usage = "--break takes FILE:LINE[ if CONDITION]"},
                       [CATCH] = {PREFIX "CATCH", .usage = "--catch takes " SB_CHECK_NAMES},
                       [TRACE] = {PREFIX "TRACE",
                                  .usage = "--trace takes [SHADER if ]CONDITION, or hits"}},
        .status = SB_STATUS_TROUBLE};
    if (!sb_arena_run(&job.arena, run_job, &job))
        sb_complain("%s", job.arena.failure);
    sb_close_crash_folder(job.crash_folder);
    sb_end_run_log(&job.log);
    sb_arena_free(&job.arena);
    sb_os_share_interruption(job.ending);
    /* The command's own status is none of the three that subcommands return. */
    if ((unsigned)job.status > SB_STATUS_TROUBLE)
        exit(job.status);
    return (enum sb_status)job.status;
}

const struct sb_subcommand sb_run_subcommand = {
    .name = "run",
    .arguments = "[OPTION]... -- COMMAND [ARGUMENT]...",
    .summary = "Run a program under the layer, and sum up its hits.",
    .details =
        "  --set KEY=VALUE  Change a setting of the layer. May be repeated.\n"
        "  --break TEXT     Add a breakpoint: FILE:LINE[ if CONDITION][ show EXPRESSION; ...].\n"
        "                   May be repeated.\n"
        "  --catch LIST     Check every shader for nan, inf, any-nan, bounds, address, div,\n"
        "                   undefined, or all. May be repeated.\n"
        "  --trace TEXT     Record every step of an invocation: [SHADER if ]CONDITION,\n"
        "                   such as 'pixel(10, 20)', or hits. May be repeated.\n"
        "  --log FILE       Append the events to FILE; %p stands for the process id.\n"
        "  --fail-on WHAT   error: an error in debug info, or a lost device.\n"
        "                   hit (the default): those, or a hit or a caught fault.\n"
        "                   unwatched: those, or a shader or breakpoint that could not\n"
        "                   be watched or matched nothing. never: nothing.\n"
        "  --no-wait        Do not wait for processes that outlive the command.\n"
        "  --android PACKAGE\n"
        "                   Run this application on a device, through adb. With no\n"
        "                   command it is launched, and runs until it ends or Ctrl+C.\n"
        "  --android-layer FILE\n"
        "                   The layer, built for that device.\n\n"
        "Exit status: the command's if that is not 0; else 2 if the layer never loaded\n"
        "or the usage is wrong; else 1 as --fail-on says; else 0.\n",
    .short_options = "+:h", /* what follows the command's name is the command's */
    .keeps_wildcards = true,
    .run = run,
};
