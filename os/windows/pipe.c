/* Named pipes, and what the CLI does with them: pipe.h, and parts of client.h and log.h. */
#include "os/windows/pipe.h"
#include "os/client.h"
#include "os/log.h"

#include <stdio.h>
#include <string.h>

struct user {
    TOKEN_USER token;
    BYTE sid[SECURITY_MAX_SID_SIZE];
};

static bool user_of(HANDLE process, struct user *user)
{
    HANDLE token = NULL;
    if (!OpenProcessToken(process, TOKEN_QUERY, &token))
        return false;
    DWORD size = 0;
    bool found = GetTokenInformation(token, TokenUser, user, sizeof *user, &size);
    CloseHandle(token);
    return found;
}

static bool is_ours(ULONG pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return false;
    struct user we;
    struct user they;
    bool same = user_of(GetCurrentProcess(), &we) && user_of(process, &they) &&
                EqualSid(we.token.User.Sid, they.token.User.Sid);
    CloseHandle(process);
    return same;
}

HANDLE sb_pipe_create(const char *name, bool is_first)
{
    struct user user;
    union {
        ACL list;
        DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / 4];
    } access;
    SECURITY_DESCRIPTOR descriptor;
    if (!user_of(GetCurrentProcess(), &user) ||
        !InitializeAcl(&access.list, sizeof access, ACL_REVISION) ||
        !AddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS, user.token.User.Sid) ||
        !InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION) ||
        !SetSecurityDescriptorDacl(&descriptor, TRUE, &access.list, FALSE))
        return NULL;
    SECURITY_ATTRIBUTES security = {sizeof security, &descriptor, FALSE};
    HANDLE pipe = CreateNamedPipeA(name,
                                   PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED |
                                       (is_first ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0),
                                   PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                                   SB_PIPE_BYTES, SB_PIPE_BYTES, 0, &security);
    return pipe == INVALID_HANDLE_VALUE ? NULL : pipe;
}

bool sb_pipe_client_is_ours(HANDLE pipe)
{
    ULONG pid = 0;
    return GetNamedPipeClientProcessId(pipe, &pid) && is_ours(pid);
}

HANDLE sb_pipe_connect(const char *name, ULONG *server)
{
    static const char local[] = "\\\\.\\pipe\\";
    if (strncmp(name, local, strlen(local)) != 0 || strstr(name, "..")) {
        SetLastError(ERROR_INVALID_NAME);
        return NULL;
    }
    /* With these flags, a server that is not who it should be cannot act as us. */
    HANDLE pipe =
        CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                    FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
    if (pipe == INVALID_HANDLE_VALUE)
        return NULL;
    if (GetNamedPipeServerProcessId(pipe, server) && is_ours(*server))
        return pipe;
    CloseHandle(pipe);
    SetLastError(ERROR_ACCESS_DENIED);
    return NULL;
}

void sb_pipe_cancel(HANDLE pipe, OVERLAPPED *operation)
{
    DWORD count = 0;
    CancelIoEx(pipe, operation);
    GetOverlappedResult(pipe, operation, &count, TRUE);
}

static bool exists(uint32_t pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED;
    DWORD status = STILL_ACTIVE;
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return status == STILL_ACTIVE;
}

static void explain(uint32_t pid, DWORD error, char fault[512])
{
    if (error == ERROR_PIPE_BUSY || error == WAIT_TIMEOUT)
        (void)snprintf(fault, 512, SB_NO_ANSWER, pid);
    else if (error == ERROR_ACCESS_DENIED)
        (void)snprintf(fault, 512, "the pipe of process %u belongs to another user or process",
                       pid);
    else if (error == ERROR_BROKEN_PIPE || error == ERROR_NO_DATA)
        (void)snprintf(fault, 512, "process %u hung up without an answer", pid);
    else if (error == ERROR_INSUFFICIENT_BUFFER)
        (void)snprintf(fault, 512, "the answer of process %u is too long", pid);
    else if (error != ERROR_FILE_NOT_FOUND)
        (void)snprintf(fault, 512, "cannot talk to process %u: Windows error %lu", pid, error);
    else if (exists(pid))
        (void)snprintf(fault, 512, "process %u has no control pipe; " SB_HOW_TO_LISTEN, pid);
    else
        (void)snprintf(fault, 512, "there is no process %u", pid);
}

struct call {
    HANDLE pipe;
    OVERLAPPED operation;
    ULONGLONG end;
};

/* These return a Windows error, or 0. */
static DWORD connect_to(struct call *call, uint32_t pid)
{
    char name[64];
    (void)snprintf(name, sizeof name, SB_PIPE_NAME, pid);
    ULONG server = 0;
    while (!(call->pipe = sb_pipe_connect(name, &server))) {
        DWORD error = GetLastError();
        if (error != ERROR_PIPE_BUSY || GetTickCount64() >= call->end)
            return error;
        Sleep(10);
    }
    return server == pid ? 0 : ERROR_ACCESS_DENIED;
}

HANDLE sb_pipe_call(uint32_t pid, char fault[512])
{
    struct call call = {.end = GetTickCount64() + SB_ANSWER_SECONDS * 1000ULL};
    DWORD error = connect_to(&call, pid);
    if (!error)
        return call.pipe;
    explain(pid, error, fault);
    if (call.pipe)
        CloseHandle(call.pipe);
    return NULL;
}

static DWORD finish(struct call *call, BOOL succeeded, DWORD *count)
{
    if (!succeeded && GetLastError() != ERROR_IO_PENDING)
        return GetLastError();
    ULONGLONG now = GetTickCount64();
    if (WaitForSingleObject(call->operation.hEvent,
                            now < call->end ? (DWORD)(call->end - now) : 0) != WAIT_OBJECT_0) {
        sb_pipe_cancel(call->pipe, &call->operation);
        return WAIT_TIMEOUT;
    }
    return GetOverlappedResult(call->pipe, &call->operation, count, FALSE) ? 0 : GetLastError();
}

static DWORD converse(struct call *call, const char *request, char *reply, size_t size)
{
    DWORD count = 0;
    DWORD error =
        finish(call, WriteFile(call->pipe, request, (DWORD)strlen(request), NULL, &call->operation),
               &count);
    for (size_t used = 0; !error && used < size; used += count) {
        error = finish(
            call, ReadFile(call->pipe, reply + used, (DWORD)(size - used), NULL, &call->operation),
            &count);
        char *newline = error ? NULL : memchr(reply + used, '\n', count);
        if (newline) {
            *newline = 0;
            return 0;
        }
    }
    return error ? error : ERROR_INSUFFICIENT_BUFFER;
}

bool sb_ask_program(uint32_t pid, const char *request, char *reply, size_t size, char fault[512])
{
    struct call call = {.end = GetTickCount64() + SB_ANSWER_SECONDS * 1000ULL};
    call.operation.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL);
    DWORD error = call.operation.hEvent ? connect_to(&call, pid) : ERROR_NOT_ENOUGH_MEMORY;
    if (!error)
        error = converse(&call, request, reply, size);
    if (error)
        explain(pid, error, fault);
    if (call.pipe)
        CloseHandle(call.pipe);
    if (call.operation.hEvent)
        CloseHandle(call.operation.hEvent);
    return !error;
}

/* The pipe is busy once anybody has called, and one message says enough. */
void sb_tell_run(const char *run_id, const char *message)
{
    char name[SB_ADDRESS_BYTES];
    (void)snprintf(name, sizeof name, SB_RUN_SOCKET_PREFIX "%.64s", run_id);
    ULONG server = 0;
    struct sb_link *link = sb_link_open(sb_pipe_connect(name, &server));
    if (!link)
        return;
    sb_link_write(link, message, strlen(message));
    sb_link_close(link);
}
