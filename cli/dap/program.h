/* The program that the adapter launches: it has a session of its own and no input, and what it
 * writes becomes output events. */
#ifndef SB_CLI_DAP_PROGRAM_H
#define SB_CLI_DAP_PROGRAM_H

#include "cli/dap/wire.h"

struct sb_dap_stream {
    int pipe; /* -1 before the start and after its end */
    struct sb_dap_bytes input;
};

struct sb_dap_program {
    char **command;
    uint32_t pid; /* 0 until it starts */
    bool has_exited;
    struct sb_ending ending;
    struct sb_dap_stream streams[2]; /* stdout and stderr */
};

/* Passes on a piece of each stream's output, without waiting. False if there was none. */
bool sb_dap_relay_output(struct sb_dap_program *program, struct sb_dap_wire *wire);
/* Also collects the orphans that it has left to us. */
bool sb_dap_has_exited(struct sb_dap_program *program);
/* Once it and all that it started were asked to end: kills what is left after two seconds. */
void sb_dap_await_end(struct sb_dap_program *program, struct sb_dap_wire *wire);

#endif
