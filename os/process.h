/* Runs a command in this process's environment, and passes signals on to it. */
#ifndef SB_CLI_RUN_PROCESS_H
#define SB_CLI_RUN_PROCESS_H

#include <stdbool.h>

struct sb_ending {
    int error;        /* an errno value if the command could not be started */
    int status;       /* the command's exit status, unless it has a signal */
    int signal;       /* that ended the command, or 0 */
    int interruption; /* the last signal that asked this process to end, or 0 */
    bool abandoned;   /* an interruption ended the wait for the processes that the command left */
};

/* With `follow`, it also waits for every process that the command leaves behind. Signals stay
 * blocked afterwards, so that a second one costs no summary. */
struct sb_ending sb_run_process(char *const *command, bool follow);

/* Ends this process by SIGINT if that ended the command, since only then does a shell stop its
 * script. */
void sb_share_interruption(struct sb_ending ending);

#endif
