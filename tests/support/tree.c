#include "tests/support/files.h"

#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *tree_path(const char *relative)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *root;
    static char *paths[256];
    pthread_mutex_lock(&lock);
    if (!root) {
        char *program = realpath("/proc/self/exe", NULL);
        if (!program)
            die("cannot find this program: is /proc mounted?");
        root = dirname(dirname(program));
    }
    size_t i = 0;
    while (paths[i] && strcmp(paths[i] + strlen(root) + 1, relative) != 0)
        i++;
    if (i + 1 == sizeof paths / sizeof *paths ||
        (!paths[i] && asprintf(&paths[i], "%s/%s", root, relative) < 0))
        die("no room for the path of %s", relative);
    pthread_mutex_unlock(&lock);
    return paths[i];
}
