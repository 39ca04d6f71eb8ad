#include "tests/support/files.h"

#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static char *root;

/* Before any change of folder. /proc/self/exe may be a dynamic linker that was asked to run us. */
__attribute__((constructor)) static void find_root(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    char *program = realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (!program)
        die("cannot find this program");
    root = dirname(dirname(program));
}

const char *tree_path(const char *relative)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *paths[256];
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (paths[i] && strcmp(paths[i] + strlen(root) + 1, relative) != 0)
        i++;
    if (i + 1 == sizeof paths / sizeof *paths ||
        (!paths[i] && asprintf(&paths[i], "%s/%s", root, relative) < 0))
        die("no room for the path of %s", relative);
    pthread_mutex_unlock(&lock);
    return paths[i];
}
