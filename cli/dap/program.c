#include "cli/dap/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 2000
#define STEP_MS 10

/* Waits for the adapter to end, however it does. Without a reader, the program's next line of
 * output would kill it. */
_Noreturn static void keep_pipes(int adapter, struct pollfd pipes[2],
                                 const struct sb_program_listener *listener)
{
    char bytes[4096];
    while (read(adapter, bytes, 1) < 0 && errno == EINTR)
        continue;
    if (listener->socket >= 0)
        sb_socket_remove(listener->address);
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (poll(pipes, 2, -1) < 0)
            break;
        for (int i = 0; i < 2; i++)
            if (pipes[i].revents && read(pipes[i].fd, bytes, sizeof bytes) <= 0)
                pipes[i].fd = -1;
    }
    _exit(0);
}

static int start_keeper(const int out[2], const int err[2],
                        const struct sb_program_listener *listener)
{
    int life[2];
    if (pipe2(life, O_CLOEXEC))
        return errno;
    pid_t keeper = fork();
    int error = keeper < 0 ? errno : 0;
    if (keeper == 0) {
        setsid();
        const int unused[] = {0, 1, 2, out[1], err[1], life[1], listener->socket};
        for (size_t i = 0; i < SB_COUNT(unused); i++)
            close(unused[i]);
        keep_pipes(life[0], (struct pollfd[]){{out[0], POLLIN, 0}, {err[0], POLLIN, 0}}, listener);
    }
    close(life[0]); /* the other end stays open for as long as we live */
    return error;
}

static int spawn(struct sb_dap_program *program, int out, int err)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t pid = 0;
    int error =
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
                posix_spawn_file_actions_adddup2(&files, out, STDOUT_FILENO) ||
                posix_spawn_file_actions_adddup2(&files, err, STDERR_FILENO)
            ? ENOMEM
            : posix_spawn(&pid, *program->command, &files, &attributes, program->command, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    program->pid = error ? 0 : pid;
    return error;
}

int sb_dap_start_program(struct sb_dap_program *program, const struct sb_program_listener *listener)
{
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    int error =
        pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC) ? errno : start_keeper(out, err, listener);
    if (!error)
        error = spawn(program, out[1], err[1]);
    close(out[1]);
    close(err[1]);
    program->streams[0].pipe = out[0];
    program->streams[1].pipe = err[0];
    return error;
}

/* How many bytes at the end are the start of a character. */
static size_t unfinished_bytes(const char *bytes, size_t size)
{
    for (size_t back = 1; back <= 3 && back <= size; back++) {
        unsigned char byte = (unsigned char)bytes[size - back];
        if (byte < 0x80)
            break;
        if (byte >= 0xc0)
            return back < 2U + (byte >= 0xe0) + (byte >= 0xf0) ? back : 0;
    }
    return 0;
}

static bool relay(struct sb_dap_stream *stream, struct sb_dap_wire *wire, const char *category)
{
    if (stream->pipe < 0 || poll(&(struct pollfd){stream->pipe, POLLIN, 0}, 1, 0) <= 0)
        return false;
    struct sb_dap_bytes *input = &stream->input;
    if (!sb_dap_read(&wire->turn, stream->pipe, input)) {
        close(stream->pipe);
        stream->pipe = -1;
    }
    const char *bytes = input->bytes + input->start;
    size_t size = input->end - input->start;
    if (stream->pipe >= 0)
        size -= unfinished_bytes(bytes, size);
    char *text = memcpy(sb_alloc(&wire->turn, size + 1, 1), bytes, size);
    for (size_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = '\xff'; /* becomes U+FFFD */
    input->start += size;
    if (size)
        sb_dap_output(wire, category, text);
    return true;
}

bool sb_dap_relay_output(struct sb_dap_program *program, struct sb_dap_wire *wire)
{
    bool had_output = relay(&program->streams[0], wire, "stdout");
    return relay(&program->streams[1], wire, "stderr") || had_output;
}

bool sb_dap_has_exited(struct sb_dap_program *program)
{
    siginfo_t info = {0};
    if (program->pid && !program->has_exited &&
        waitid(P_PID, (id_t)program->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid) {
        program->has_exited = true;
        program->signal = info.si_code == CLD_EXITED ? 0 : info.si_status;
        program->status = program->signal ? 128 + program->signal : info.si_status;
    }
    return program->has_exited;
}

void sb_dap_end_program(struct sb_dap_program *program, struct sb_dap_wire *wire)
{
    if (!program->pid)
        return;
    kill(-program->pid, SIGTERM);
    for (int waited = 0; waited < GRACE_MS; waited += STEP_MS) {
        sb_dap_relay_output(program, wire);
        /* A wrapper may end before the program does, but that holds the pipes. */
        if (sb_dap_has_exited(program) && program->streams[0].pipe < 0 &&
            program->streams[1].pipe < 0)
            break;
        poll(NULL, 0, STEP_MS);
    }
    kill(-program->pid, SIGKILL);
}
