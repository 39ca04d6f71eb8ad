/* What ctl does not reach of the control pipe: a debugger, long output, and idle clients. */
#include "os/windows/pipe.h"
#include "os/server.h"
#include "tests/layer/control/toy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVENTS 3000
#define CHECK(condition) check(condition, #condition)

static char name[64];

static void check(bool holds, const char *condition)
{
    if (holds)
        return;
    (void)fprintf(stderr, "failed: %s\n", condition);
    exit(1);
}

static HANDLE new_client(void)
{
    for (;; Sleep(1)) {
        HANDLE pipe =
            CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
        if (pipe != INVALID_HANDLE_VALUE)
            return pipe;
        check(GetLastError() == ERROR_PIPE_BUSY, "the pipe is only busy");
    }
}

/* Empty if the pipe has ended. */
static const char *hear(HANDLE pipe)
{
    static char line[1024];
    size_t used = 0;
    DWORD count = 0;
    while (used < sizeof line - 1 && ReadFile(pipe, line + used, 1, &count, NULL) &&
           line[used++] != '\n')
        continue;
    line[used] = 0;
    return line;
}

static bool is_granted(HANDLE pipe, const char *request)
{
    DWORD count = 0;
    return WriteFile(pipe, request, (DWORD)strlen(request), &count, NULL) &&
           strstr(hear(pipe), "\"ok\":true");
}

static const char *event(int number)
{
    static char line[64];
    (void)snprintf(line, sizeof line, "{\"event\":\"hit\",\"count\":%d}\n", number);
    return line;
}

int main(void)
{
    char fault[512];
    (void)snprintf(name, sizeof name, SB_PIPE_NAME, (unsigned)GetCurrentProcessId());
    CHECK(sb_start_control(&toy_handler, NULL, fault) && !*fault);
    HANDLE debugger = new_client();
    CHECK(is_granted(debugger, "attach\r\n"));
    for (int i = 0; i < EVENTS; i++)
        sb_tell_debugger(event(i), true);

    HANDLE oldest = new_client();
    for (int i = 0; i < 2 * SB_MAX_CLIENTS; i++)
        new_client();
    CloseHandle(new_client());
    CHECK(!*hear(oldest));
    HANDLE other = new_client();
    CHECK(!is_granted(other, "attach\n") && is_granted(other, "status\n"));
    unsigned ticks = toy.ticks;
    Sleep(100);
    CHECK(toy.ticks - ticks < 20);
    for (int i = 0; i < EVENTS; i++)
        CHECK(strcmp(hear(debugger), event(i)) == 0);

    CHECK(!toy.departures);
    CloseHandle(debugger);
    while (!toy.departures)
        Sleep(1);
    CHECK(is_granted(other, "attach\n"));
    sb_tell_debugger(event(0), true);
    sb_stop_control();
    CHECK(strcmp(hear(other), event(0)) == 0);
    CHECK(!*hear(other));
    return 0;
}
