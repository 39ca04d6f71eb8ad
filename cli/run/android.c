#include "cli/run/android.h"

#include "base/strings.h"
#include "cli/common/locate.h"
#include "cli/run/adb.h"
#include "os/os.h"
#include "os/streams.h"
#include "report/log_lines.h"

#include <ctype.h>
#include <string.h>

#define LIBRARY "libVkLayer_shaderbreak.so"
#define STAGED ("/data/local/tmp/" LIBRARY)
#define LOG "shaderbreak.jsonl"
#define PROPERTY_PREFIX "debug.vulkan.shaderbreak."
#define MAX_PROPERTY_BYTES 91
#define POLL_MS 500
#define POLLS_TO_START 60

struct setting {
    const char *property, *value;
};

struct session {
    struct sb_arena *arena;
    const struct sb_android_run *run;
    const char *library, *home;
    int signals;
    SB_ARRAY(struct setting) settings;
    SB_ARRAY(const char *const *) undoing; /* commands of the device's shell, the last first */
    bool has_failed;
};

static bool goes_on(const struct session *session)
{
    return !session->has_failed && !sb_os_is_interrupted();
}

static const char *expect(struct session *session, struct sb_adb_result result)
{
    if (!result.succeeded && !sb_os_is_interrupted())
        sb_complain("%s failed: %s", result.command, result.output);
    session->has_failed |= !result.succeeded;
    return result.output;
}

#define SHELL(session, ...)                                                                        \
    (goes_on(session) ? expect(session, SB_ADB_SHELL((session)->arena, __VA_ARGS__)) : "")

/* It comes before the change, which may be made even if adb then fails. */
static void plan_undo(struct session *session, const char *const *words, size_t size)
{
    if (goes_on(session))
        SB_PUSH(session->arena, session->undoing, sb_copy(session->arena, words, 1, size));
}

#define UNDO(session, ...)                                                                         \
    plan_undo(session, (const char *[]){__VA_ARGS__, NULL},                                        \
              sizeof(const char *[]){__VA_ARGS__, NULL})

static void add_setting(struct session *session, const char *key, size_t length, const char *value)
{
    char *property = sb_format(session->arena, PROPERTY_PREFIX "%.*s", (int)length, key);
    for (char *letter = property; *letter; letter++)
        *letter = (char)sb_lower_case(*letter);
    if (strlen(value) > MAX_PROPERTY_BYTES) {
        sb_complain("the setting %s has %zu bytes, and Android holds a property to %d",
                    property + strlen(PROPERTY_PREFIX), strlen(value), MAX_PROPERTY_BYTES);
        session->has_failed = true;
    }
    SB_PUSH(session->arena, session->settings, (struct setting){property, value});
}

static void take_settings(struct session *session)
{
    static const char prefix[] = "VK_SHADERBREAK_";
    static const char *const of_this_machine[] = {"LOG=", "ENABLE=", "DISABLE=", "CRASH_FOLDER="};
    for (char *const *variable = sb_os_environment(session->arena); *variable; variable++) {
        if (strncmp(*variable, prefix, strlen(prefix)) != 0)
            continue;
        const char *key = *variable + strlen(prefix);
        const char *equals = strchr(key, '=');
        bool is_ours = equals && equals[1];
        for (size_t i = 0; i < SB_COUNT(of_this_machine); i++)
            is_ours &= strncmp(key, of_this_machine[i], strlen(of_this_machine[i])) != 0;
        if (is_ours)
            add_setting(session, key, (size_t)(equals - key), equals + 1);
    }
}

static void find_library(struct session *session)
{
    struct sb_layer_files files = {0};
    session->library = session->run->library;
    if (!session->library) {
        const char *abi = SHELL(session, "getprop", "ro.product.cpu.abi");
        const char *fault = sb_find_layer_files(session->arena, &files);
        session->library = sb_format(session->arena, "%s/android/%s/" LIBRARY,
                                     fault ? "share/shaderbreak" : files.private_data, abi);
    }
    if (goes_on(session) && !sb_os_status(session->library).is_file) {
        sb_complain("there is no layer for the device at %s; build one with the NDK, and put it "
                    "there or name it with --android-layer",
                    session->library);
        session->has_failed = true;
    }
}

/* Changes nothing. */
static void inspect(struct session *session)
{
    take_settings(session);
    if (goes_on(session))
        expect(session, SB_ADB(session->arena, "get-state"));
    session->home = SHELL(session, "run-as", session->run->package, "pwd");
    const char *log = sb_format(session->arena, "%s/" LOG, session->home);
    if (goes_on(session))
        add_setting(session, "log", strlen("log"), log);
    find_library(session);
}

static void put_global(struct session *session, const char *name, const char *value)
{
    const char *before = SHELL(session, "settings", "get", "global", name);
    if (strcmp(before, "null") == 0)
        UNDO(session, "settings", "delete", "global", name);
    else
        UNDO(session, "settings", "put", "global", name, before);
    SHELL(session, "settings", "put", "global", name, value);
}

static void set_up(struct session *session)
{
    const char *package = session->run->package;
    SHELL(session, "am", "force-stop", package);
    UNDO(session, "rm", "-f", STAGED);
    UNDO(session, "run-as", package, "rm", "-f", LIBRARY);
    if (goes_on(session))
        expect(session, SB_ADB(session->arena, "push",
                               sb_os_real_path(session->arena, session->library), STAGED));
    SHELL(session, "run-as", package, "cp", STAGED, LIBRARY);
    /* It is empty, and not missing, if the layer never loads. */
    SHELL(session, "run-as", package, "cp", "/dev/null", LOG);
    put_global(session, "enable_gpu_debug_layers", "1");
    put_global(session, "gpu_debug_app", package);
    put_global(session, "gpu_debug_layers", "VK_LAYER_NSDI_shaderbreak");
    SB_EACH (setting, session->settings) {
        const char *before = SHELL(session, "getprop", setting->property);
        UNDO(session, "setprop", setting->property, before);
        SHELL(session, "setprop", setting->property, setting->value);
    }
}

static void nap(const struct session *session)
{
    char bytes[64];
    while (sb_os_read(session->signals, bytes, sizeof bytes) > 0)
        continue;
    if (!sb_os_is_interrupted())
        sb_os_wait(&(struct sb_wait){.stream = session->signals}, 1, POLL_MS);
}

/* pidof says nothing of a program that is not running. All else is adb's complaint. */
static bool is_running(struct session *session)
{
    struct sb_adb_result result = SB_ADB_SHELL(session->arena, "pidof", session->run->package);
    if (*result.output && !sb_os_is_interrupted())
        expect(session, result);
    return result.succeeded;
}

static void launch_and_wait(struct session *session)
{
    const char *package = session->run->package;
    SHELL(session, "monkey", "-p", package, "-c", "android.intent.category.LAUNCHER", "1");
    if (goes_on(session))
        sb_complain("%s is starting; close it or press Ctrl+C to end the run", package);
    for (int polls = 0; goes_on(session) && !is_running(session); polls++) {
        /* It may have come and gone between two looks. */
        if (polls == POLLS_TO_START || *SHELL(session, "run-as", package, "head", "-c", "1", LOG))
            return;
        nap(session);
    }
    while (goes_on(session) && is_running(session))
        nap(session);
}

/* A second Ctrl+C also reaches adb, so these get another try. */
static struct sb_adb_result insist(struct session *session, const char *const *words)
{
    struct sb_adb_result result = sb_adb_shell(session->arena, words);
    return result.succeeded ? result : sb_adb_shell(session->arena, words);
}

#define INSIST(session, ...) insist(session, (const char *const[]){__VA_ARGS__, NULL})

/* The device keeps the log unless it is safely here. */
static bool collect(struct session *session, const struct sb_run_log *log)
{
    const char *package = session->run->package;
    INSIST(session, "am", "force-stop", package);
    struct sb_adb_result events = INSIST(session, "run-as", package, "cat", LOG);
    const char *fault = events.succeeded ? NULL : events.output;
    if (!fault && *events.output) {
        int error = sb_os_write_log(&log->file, sb_format(session->arena, "%s\n", events.output),
                                    sb_is_torn_line);
        fault = error ? strerror(error) : NULL;
    }
    if (fault)
        sb_complain("the log stays on the device, as %s/" LOG ": %s", session->home, fault);
    else
        INSIST(session, "run-as", package, "rm", "-f", LOG);
    return !fault;
}

static bool restore(struct session *session)
{
    bool is_restored = true;
    for (size_t i = session->undoing.count; i--;) {
        struct sb_adb_result result = insist(session, session->undoing.items[i]);
        if (!result.succeeded)
            sb_complain("the device is not as it was; run: %s", result.command);
        is_restored &= result.succeeded;
    }
    return is_restored;
}

bool sb_run_on_android(struct sb_arena *arena, const struct sb_android_run *run,
                       const struct sb_run_log *log, struct sb_ending *ending)
{
    struct session session = {arena, run, .signals = sb_os_catch_signals()};
    inspect(&session);
    set_up(&session);
    bool is_ready = goes_on(&session);
    if (is_ready && run->command)
        *ending = sb_os_run(run->command, false, sb_say, (struct sb_ticker){0});
    else if (is_ready)
        launch_and_wait(&session);
    else if (sb_os_is_interrupted())
        sb_complain("interrupted before %s was started", run->package);
    if (!is_ready && session.undoing.count)
        INSIST(&session, "run-as", run->package, "rm", "-f", LOG);
    bool is_collected = is_ready && collect(&session, log);
    return restore(&session) && is_collected && (!session.has_failed || sb_os_is_interrupted());
}
