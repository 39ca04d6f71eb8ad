/* A blocking client of a control socket. What takes 20 seconds counts as never. */
#ifndef SB_TESTS_CONTROL_CLIENT_H
#define SB_TESTS_CONTROL_CLIENT_H

#include "tests/layer/control/toy.h"
#include "tests/support/unit.h"

#define PATIENCE_SECONDS 20
#define EVENTUALLY(condition)                                                                      \
    for (int waited = 0; !(condition); sleep_ms(1))                                                \
        if (waited++ == PATIENCE_SECONDS * 1000)                                                   \
    FAIL("never: %s", #condition)

/* Of this user and that process. From text(). */
const char *address_of(int pid);
/* With none of the CLI's checks. */
int connect_to(const char *address);
int make_blocking(int client);
void say(int client, const char *bytes);
/* The next line, in the arena and without its newline; NULL if the connection has ended. */
const char *hear(int client);
/* Sends a line, and returns the next. */
const char *ask(int client, const char *request);
/* Sends the bytes over and over, for as long as that does not block. Returns how often. */
size_t flood(int client, const char *bytes, size_t most);

#endif
