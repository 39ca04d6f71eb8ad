/* control_program live|paused [DEBUGGER]: prints its process id and any fault, and serves the
 * control socket until its input ends. Then it exits without a stop, as many programs do. */
#include "os/os.h"
#include "tests/layer/control/toy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    toy.live = strcmp(argv[1], "live") == 0;
    toy.paused = !toy.live;
    char fault[512];
    bool runs = sb_start_control(&toy_handler, argv[2], fault);
    if (printf("%u %s\n", sb_os_pid(), fault) < 0 || fflush(stdout) || atexit(sb_abandon_control))
        return 1;
    while (getchar() != EOF)
        continue;
    return !runs;
}
