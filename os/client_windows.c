#include "cli/common/control_client.h"

#include "os/pipe.h"

#include <stdio.h>
#include <string.h>

static bool exists(uint32_t pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED;
    CloseHandle(process);
    return true;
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
