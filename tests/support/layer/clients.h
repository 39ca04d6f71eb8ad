/* Controls the test's own process as users and debuggers do. */
#ifndef SB_TESTS_LIVE_CLIENTS_H
#define SB_TESTS_LIVE_CLIENTS_H

#include "tests/support/layer/fixture.h"

/* Runs `shaderbreak ctl --json` and returns its exit status. Any thread may, with no `reply`. */
int run_ctl(const char *verb, json_object **reply);
/* The same, and it must succeed. Replies and events last until the next one. */
json_object *ctl(const char *verb);
json_object *ctl_on(const char *verb, const char *breakpoint);
/* Asks until an invocation is paused, and returns that status. */
json_object *await_pause(void);

/* A client that stays connected. `ask` keeps the events that come before the reply. */
void attach(void);
void hang_up(void);
json_object *ask(const char *request);
/* Skips those of other kinds. */
json_object *await_event(const char *kind);

/* A descriptor for the control socket, which does not block. */
int connect_to_self(void);
bool has_socket(void);

/* Submits with gpu.fence, and does not wait. */
void launch(VkCommandBuffer commands);
bool has_finished(void);
void finish(void);

#endif
