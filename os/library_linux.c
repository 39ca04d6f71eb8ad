#include "cli/doctor/system.h"

#include "cli/common/cli.h"
#include "cli/common/manifests.h"
#include "os/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THIS_PROGRAM "/proc/self/exe"
#define POLLS_PER_SECOND 200

struct sb_doctor_library sb_doctor_load(struct sb_arena *arena, const char *path,
                                        const char *function)
{
    struct sb_doctor_library result = {0};
    void *library = dlopen(path ? path : "libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, function) : NULL;
    if (!entry) {
        const char *error = dlerror();
        result.error = sb_copy_string(arena, error ? error : function);
        return result;
    }
    memcpy(&result.entry, &entry, sizeof entry);
    Dl_info info;
    const char *real = dladdr(entry, &info) ? sb_os_real_path(arena, info.dli_fname) : NULL;
    result.path = real ? real : "an unknown file";
    return result;
}

static int match_layer(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    const char *slash = strrchr(info->dlpi_name, '/');
    if (!slash || !strstr(slash, "VkLayer_shaderbreak"))
        return 0;
    *(const char **)found = info->dlpi_name;
    return 1;
}

const char *sb_doctor_loaded_layer(struct sb_arena *arena)
{
    const char *found = NULL;
    return dl_iterate_phdr(match_layer, &found) ? sb_os_real_path(arena, found) : NULL;
}

static bool read_elf_header(const char *path, Elf32_Ehdr *header)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool whole = read(file, header, sizeof *header) == sizeof *header;
    close(file);
    return whole && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

bool sb_doctor_is_foreign(const char *path)
{
    /* These two fields lie at the same offsets in both classes. */
    Elf32_Ehdr ours;
    Elf32_Ehdr theirs;
    return read_elf_header(THIS_PROGRAM, &ours) && read_elf_header(path, &theirs) &&
           (ours.e_ident[EI_CLASS] != theirs.e_ident[EI_CLASS] ||
            ours.e_machine != theirs.e_machine);
}

const char *sb_doctor_install_advice(struct sb_arena *arena, const char *implicit_manifest)
{
    size_t length = strlen(implicit_manifest);
    for (int slashes = 0; length && slashes < 3;)
        slashes += implicit_manifest[--length] == '/';
    /* Setting the variable drops its default, and the drivers with it. */
    return sb_format(arena, "Add %.*s to XDG_DATA_DIRS (if that is unset, add %s too).",
                     (int)length, implicit_manifest, SB_DEFAULT_DATA_DIRS);
}

void sb_doctor_unset_prefix(struct sb_arena *arena, const char *prefix)
{
    SB_ARRAY(const char *) names = {0};
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, prefix, strlen(prefix)) == 0)
            SB_PUSH(arena, names, sb_format(arena, "%.*s", (int)strcspn(*entry, "="), *entry));
    SB_EACH (name, names)
        unsetenv(*name);
}

/* What a signal handler has to clear away. */
static struct sb_doctor_scratch files;
static const char *scratch_folder;
static volatile sig_atomic_t worker;

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): all are async-signal-safe */
void sb_doctor_close_scratch(void)
{
    if (!scratch_folder)
        return;
    unlink(files.answer);
    unlink(files.log);
    unlink(files.output);
    rmdir(scratch_folder);
    scratch_folder = NULL;
}

static void end_by_signal(int number)
{
    if (worker)
        kill(worker, SIGKILL);
    sb_doctor_close_scratch();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */

bool sb_doctor_open_scratch(struct sb_arena *arena, struct sb_doctor_scratch *scratch)
{
    /* In the path of a log, the layer would expand %p. */
    const char *parent = sb_variable_or("TMPDIR", "/tmp");
    char *folder =
        sb_format(arena, "%s/shaderbreak-doctor-XXXXXX", strstr(parent, "%p") ? "/tmp" : parent);
    if (!mkdtemp(folder))
        return false;
    files.answer = sb_format(arena, "%s/answer", folder);
    files.log = sb_format(arena, "%s/log.jsonl", folder);
    files.output = sb_format(arena, "%s/output", folder);
    scratch_folder = folder;
    *scratch = files;
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < SB_COUNT(endings); i++)
        if (signal(endings[i], end_by_signal) == SIG_IGN)
            (void)signal(endings[i], SIG_IGN);
    /* If it were inherited as ignored, workers would leave no status. */
    (void)signal(SIGCHLD, SIG_DFL);
    return true;
}

static bool ends_within(pid_t child, unsigned seconds, int *status)
{
    for (uint64_t polls = 0; polls < (uint64_t)seconds * POLLS_PER_SECOND; polls++) {
        if (waitpid(child, status, WNOHANG) == child)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / POLLS_PER_SECOND}, NULL);
    }
    return false;
}

const char *sb_doctor_spawn(struct sb_arena *arena, const char *job, unsigned seconds)
{
    const char *arguments[] = {"shaderbreak", "doctor", "--worker", job, files.answer, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, files.output,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int error = posix_spawn(&child, THIS_PROGRAM, &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return sb_format(arena, "could not be started: %s", strerror(error));

    worker = child;
    int status = 0;
    bool ended = ends_within(child, seconds, &status);
    if (!ended) {
        kill(child, SIGKILL);
        /* A process that is stuck in a kernel driver does not die, and must not hold us. */
        ends_within(child, 5, &status);
    }
    worker = 0;
    if (!ended)
        return sb_format(arena, "did not finish in %u s", seconds);
    if (WIFSIGNALED(status))
        return sb_format(arena, "crashed: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) ? sb_format(arena, "ended with status %d", WEXITSTATUS(status))
                               : NULL;
}
