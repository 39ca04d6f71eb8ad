/* `shaderbreak doctor`: its options, its output, and the round of drivers and devices. */
#include "cli/doctor/doctor.h"

#include "cli/common/cli.h"
#include "os/paths.h"
#include "os/process.h"
#include "report/strings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define DEFAULT_TIMEOUT 60
#define MAX_TIMEOUT 86400
#define MAX_OUTPUT_LINES 20

void sb_doctor_say(struct sb_doctor *doctor, enum sb_doctor_mark mark, const char *format, ...)
{
    static const char *const margins[] = {
        [SB_MARK_HEADING] = "",          [SB_MARK_DETAIL] = "           ",
        [SB_MARK_OK] = "  ok       ",    [SB_MARK_WARNING] = "  warning  ",
        [SB_MARK_ERROR] = "  error    ",
    };
    va_list arguments;
    va_start(arguments, format);
    const char *text = sb_vformat(&doctor->arena, format, arguments);
    va_end(arguments);
    doctor->errors += mark == SB_MARK_ERROR;
    doctor->warnings += mark == SB_MARK_WARNING;
    (void)printf("%s%s\n", margins[mark], sb_printable(&doctor->arena, text));
    /* If a driver takes the machine down, the output shows which. */
    (void)fflush(stdout);
}

const char *sb_doctor_version(struct sb_doctor *doctor, uint32_t version)
{
    return sb_format(&doctor->arena, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
                     VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
}

/* NULL if it ended with status 0, else how it ended, as in "crashed: Aborted". */
static const char *run_worker(struct sb_doctor *doctor, const char *job)
{
    struct sb_arena *arena = &doctor->arena;
    const char *arguments[] = {
        "shaderbreak", "doctor", "--worker", job, doctor->scratch[SB_SCRATCH_ANSWER], NULL};
    struct sb_ending ending =
        sb_os_run_worker((char **)arguments, doctor->scratch[SB_SCRATCH_OUTPUT], doctor->timeout);
    if (ending.error == ETIMEDOUT)
        return sb_format(arena, "did not finish in %u s", doctor->timeout);
    if (ending.error)
        return sb_format(arena, "could not be started: %s", strerror(ending.error));
    if (ending.signal)
        return sb_format(arena, "crashed: %s", sb_os_signal_name(ending.signal));
    return ending.status ? sb_format(arena, "ended with status %d", ending.status) : NULL;
}

const char *sb_doctor_ask(struct sb_doctor *doctor, const char *job)
{
    (void)remove(doctor->scratch[SB_SCRATCH_ANSWER]);
    (void)remove(doctor->scratch[SB_SCRATCH_LOG]);
    const char *ending = run_worker(doctor, job);
    FILE *file = ending ? NULL : fopen(doctor->scratch[SB_SCRATCH_ANSWER], "rb");
    bool answered = file && fread(&doctor->answer, sizeof doctor->answer, 1, file) == 1;
    if (file)
        (void)fclose(file);
    if (answered)
        return NULL;
    memset(&doctor->answer, 0, sizeof doctor->answer);
    return ending ? ending : "ended with no answer";
}

/* What the loader, layers and driver printed in the last worker. */
static void show_output(struct sb_doctor *doctor)
{
    FILE *file = fopen(doctor->scratch[SB_SCRATCH_OUTPUT], "r");
    if (!file)
        return;
    char line[1024];
    for (int i = 0; i < MAX_OUTPUT_LINES && fgets(line, sizeof line, file); i++)
        sb_doctor_say(doctor, SB_MARK_DETAIL, "| %.*s", (int)strcspn(line, "\r\n"), line);
    (void)fclose(file);
}

static void unset_prefix(struct sb_arena *arena, const char *prefix)
{
    SB_ARRAY(const char *) names = {0};
    for (char *const *entry = sb_os_environment(arena); *entry; entry++)
        if (strncmp(*entry, prefix, strlen(prefix)) == 0)
            SB_PUSH(arena, names, sb_format(arena, "%.*s", (int)strcspn(*entry, "="), *entry));
    SB_EACH (name, names)
        sb_set_variable(arena, *name, NULL);
}

/* The environment outranks a settings file, so each setting that bears on a trial is given, here or
 * in run_trial. An empty value would count as none, but a lone comma is an empty list. */
static void prepare_environment(struct sb_doctor *doctor)
{
    static const char *const settings[][2] = {
        {"SHADERS", "*"},        {"LOCALS", "true"},
        {"BREAK_AT", ","},       {"CONSTANT_ID", "2039"},
        {"HANG_MS", "0"},        {"CHECK", "warning"},
        {"PRINTF", "true"},      {"PRINTF_LINES", "1"},
        {"SYMBOLS", ","},        {"DRIVER_DEBUG_INFO", "auto"},
        {"STDERR", "never"},     {"IGNORE_TOOLS", ","},
        {"ADDRESSING", "baked"}, {"CATCH", ","},
        {"IGNORE", ","},         {"FRAMES", ","},
        {"LABELS", ","},
    };
    struct sb_arena *arena = &doctor->arena;
    unset_prefix(arena, "VK_SHADERBREAK_");
    unset_prefix(arena, "VK_NSDI_SHADERBREAK_");
    for (size_t i = 0; i < SB_COUNT(settings); i++)
        sb_set_variable(arena, sb_format(arena, "VK_SHADERBREAK_%s", settings[i][0]),
                        settings[i][1]);
    sb_set_variable(arena, "VK_SHADERBREAK_SAMPLES", sb_format(arena, "%u", SB_TRIAL_SAMPLES));
    sb_set_variable(arena, "VK_SHADERBREAK_LOG", doctor->scratch[SB_SCRATCH_LOG]);
    if (!getenv("VK_LOADER_DEBUG"))
        sb_set_variable(arena, "VK_LOADER_DEBUG", "error");
    sb_turn_layer_on(arena, &doctor->own);
}

enum trial {
    BY_PIPELINE,
    BY_COMMAND,
    CONTROLLED,
};

static void run_trial(struct sb_doctor *doctor, enum trial trial, uint32_t index,
                      const struct sb_doctor_device *device)
{
    static const char *const titles[] = {"by pipeline", "by command", "debugger control"};
    struct sb_arena *arena = &doctor->arena;
    bool controls = trial == CONTROLLED;
    sb_set_variable(arena, "VK_SHADERBREAK_ATTRIBUTION",
                    trial == BY_COMMAND ? "command" : "pipeline");
    sb_set_variable(arena, "VK_SHADERBREAK_DEBUGGING", controls ? "live" : "on");
    sb_set_variable(arena, "VK_SHADERBREAK_BREAKS", controls ? "always" : "auto");
    sb_set_variable(arena, "VK_SHADERBREAK_ON_HIT", controls ? "pause" : "report");
    /* Within any GPU's watchdog. */
    sb_set_variable(arena, "VK_SHADERBREAK_PAUSE_TIMEOUT", device->is_cpu ? "20" : "0.1");

    unsigned errors = doctor->errors;
    sb_set_variable(arena, "VK_SHADERBREAK_CRASH_FOLDER",
                    trial == BY_PIPELINE ? doctor->folder : NULL);
    const char *ending =
        sb_doctor_ask(doctor, sb_format(arena, "%s%u", controls ? SB_CONTROL_JOB : "", index));
    if (ending)
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s: the trial %s", titles[trial], ending);
    else if (*doctor->answer.trouble)
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s: %s", titles[trial], doctor->answer.trouble);
    else if (strcmp(doctor->answer.devices[index].name, device->name) != 0)
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s: the devices changed their order", titles[trial]);
    else if (controls)
        sb_doctor_judge_control(doctor);
    else
        sb_doctor_judge_trial(doctor, trial == BY_COMMAND, device->draws);
    if (doctor->errors > errors)
        show_output(doctor);
}

static void try_device(struct sb_doctor *doctor, uint32_t index,
                       const struct sb_doctor_device *device)
{
    sb_doctor_say(doctor, SB_MARK_HEADING, "Device %s (%s%sVulkan %s)", device->name,
                  device->driver, *device->driver ? ", " : "",
                  sb_doctor_version(doctor, device->api_version));
    if (!device->draws)
        sb_doctor_say(doctor, SB_MARK_DETAIL, "It has no graphics queue, so only compute is run.");
    unsigned errors = doctor->errors;
    run_trial(doctor, BY_PIPELINE, index, device);
    run_trial(doctor, BY_COMMAND, index, device);
    /* A device that fails at less is not made to spin. */
    if (doctor->errors == errors)
        run_trial(doctor, CONTROLLED, index, device);
    const char *loaded = doctor->answer.layer_path;
    if (*loaded && strcmp(loaded, doctor->own.library) != 0)
        sb_doctor_say(doctor, SB_MARK_WARNING, "the loader chose another copy of the layer: %s",
                      loaded);
}

struct round {
    struct sb_doctor *doctor;
    unsigned devices, passed;
    enum sb_status status;
};

/* Each driver is loaded alone, so that one that crashes as it starts hides no other. NULL leaves
 * the choice to the loader. */
static void try_driver(struct round *round, const char *manifest)
{
    struct sb_doctor *doctor = round->doctor;
    sb_doctor_say(doctor, SB_MARK_HEADING, "%s", "");
    sb_doctor_say(doctor, SB_MARK_HEADING, "Driver %s",
                  manifest ? manifest : "of the loader's choice");
    if (manifest) {
        manifest = sb_os_native_path(&doctor->arena, manifest);
        sb_set_variable(&doctor->arena, "VK_DRIVER_FILES", manifest);
        sb_set_variable(&doctor->arena, "VK_ICD_FILENAMES", manifest);
        sb_set_variable(&doctor->arena, "VK_ADD_DRIVER_FILES", NULL);
    }
    const char *ending = sb_doctor_ask(doctor, "devices");
    const struct sb_worker_answer *listing =
        sb_copy(&doctor->arena, &doctor->answer, 1, sizeof *listing);
    if (ending) {
        sb_doctor_say(doctor, SB_MARK_ERROR, "listing its devices %s", ending);
        show_output(doctor);
    } else if (!listing->had_instance) {
        sb_doctor_say(doctor, SB_MARK_WARNING, "it does not start: %s", listing->trouble);
        show_output(doctor);
    } else if (!listing->device_count) {
        sb_doctor_say(doctor, SB_MARK_DETAIL, "It has no device here.");
    }
    for (uint32_t i = 0; i < listing->device_count; i++) {
        unsigned errors = doctor->errors;
        try_device(doctor, i, &listing->devices[i]);
        round->devices++;
        round->passed += doctor->errors == errors;
    }
}

static bool find_loader(struct sb_doctor *doctor)
{
    const char *ending = sb_doctor_ask(doctor, "loader");
    if (ending || *doctor->answer.trouble) {
        sb_doctor_say(doctor, SB_MARK_ERROR, "no Vulkan loader can be used: %s",
                      ending ? ending : doctor->answer.trouble);
        show_output(doctor);
        return false;
    }
    doctor->loader_version = doctor->answer.loader_version;
    sb_doctor_say(doctor, SB_MARK_OK, "loader %s: %s",
                  sb_doctor_version(doctor, doctor->loader_version), doctor->answer.loader_path);
    return true;
}

static int open_scratch(struct sb_doctor *doctor)
{
    static const char *const names[SB_SCRATCH_COUNT] = {"answer", "log.jsonl", "output"};
    /* In the path of a log, the layer would expand %p. */
    const char *parent = sb_os_temporary_folder(&doctor->arena);
    char *folder = sb_format(&doctor->arena, "%s/shaderbreak-doctor-XXXXXX",
                             strstr(parent, "%p") ? "/tmp" : parent);
    int error = sb_os_open_scratch(folder);
    doctor->folder = folder;
    for (size_t i = 0; i < SB_SCRATCH_COUNT; i++)
        doctor->scratch[i] = sb_format(&doctor->arena, "%s/%s", folder, names[i]);
    return error;
}

static void examine(void *context)
{
    struct round *round = context;
    struct sb_doctor *doctor = round->doctor;
    int error = open_scratch(doctor);
    if (error) {
        sb_complain("cannot make a temporary folder: %s", strerror(error));
        return;
    }
    sb_doctor_say(doctor, SB_MARK_HEADING, "Installation of shaderbreak " SB_VERSION);
    const char *missing = sb_locate_layer(&doctor->arena, &doctor->own);
    if (missing)
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s", missing);
    else
        sb_doctor_say(doctor, SB_MARK_OK, "layer: %s", doctor->own.library);
    if (!find_loader(doctor))
        return;
    sb_doctor_examine_setup(doctor);
    if (missing)
        return;

    struct sb_paths drivers =
        sb_find_manifests(&doctor->arena, SB_DRIVER_MANIFEST, doctor->loader_version);
    prepare_environment(doctor);
    SB_EACH (manifest, drivers.list)
        try_driver(round, *manifest);
    if (!drivers.list.count)
        try_driver(round, NULL);

    sb_doctor_say(doctor, SB_MARK_HEADING, "%s", "");
    const char *outcome = round->devices
                              ? sb_format(&doctor->arena, "%u of %u device%s passed", round->passed,
                                          round->devices, sb_plural(round->devices))
                              : "No device was found";
    sb_doctor_say(doctor, SB_MARK_HEADING, "%s; %u error%s, %u warning%s.", outcome, doctor->errors,
                  sb_plural(doctor->errors), doctor->warnings, sb_plural(doctor->warnings));
    if (round->devices)
        round->status = doctor->errors ? SB_STATUS_FAILED : SB_STATUS_OK;
}

static enum sb_status run(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "--worker") == 0)
        return sb_doctor_work(argv[2], argv[3]) ? SB_STATUS_OK : SB_STATUS_TROUBLE;

    static const struct sb_option options[] = {SB_HELP_OPTION, {"timeout", 't', true}, {0}};
    struct sb_doctor doctor = {.timeout = DEFAULT_TIMEOUT};
    while (sb_next_option(&sb_doctor_subcommand, argc, argv, options) != -1) {
        char *end = NULL;
        long seconds = strtol(sb_optarg, &end, 10);
        if (*end || seconds < 1 || seconds > MAX_TIMEOUT)
            return sb_bad_usage(&sb_doctor_subcommand,
                                "--timeout takes whole seconds from 1 to %d, not '%s'", MAX_TIMEOUT,
                                sb_optarg);
        doctor.timeout = (unsigned)seconds;
    }
    if (sb_optind < argc)
        return sb_bad_usage(&sb_doctor_subcommand, "unexpected argument '%s'", argv[sb_optind]);

    struct round round = {.doctor = &doctor, .status = SB_STATUS_TROUBLE};
    if (!sb_arena_run(&doctor.arena, examine, &round))
        round.status = sb_complain("%s", doctor.arena.failure);
    sb_os_close_scratch();
    sb_arena_free(&doctor.arena);
    return round.status;
}

const struct sb_subcommand sb_doctor_subcommand = {
    .name = "doctor",
    .arguments = "[--timeout SECONDS]",
    .summary = "Check the installation, and try real shaders on every device.",
    .details = "Options:\n"
               "  --timeout SECONDS  Give up on a driver's step after this long (default 60).\n"
               "\n"
               "Exit status: 0 if every device passed, even with warnings; 1 after an error;\n"
               "2 if no device could be tried, or on bad usage.\n",
    .run = run,
};
