#include "tests/bench/footprint.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unlike getrusage's figure, this one does not start at the parent's. */
double peak_memory(void)
{
    static const char key[] = "VmHWM:";
    char line[256];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtod(line + strlen(key), NULL);
    if (!status || fclose(status) || kibibytes <= 0)
        die("cannot read %s from /proc/self/status", key);
    return kibibytes * 1024;
}

struct library {
    const char *name;
    size_t size;
};

static int add_segments(struct dl_phdr_info *info, size_t info_size, void *context)
{
    (void)info_size;
    struct library *library = context;
    if (!strstr(info->dlpi_name, library->name))
        return 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_LOAD)
            library->size += info->dlpi_phdr[i].p_filesz;
    return 1;
}

double library_size(const struct contender *contender)
{
    if (contender->layer == NO_LAYER)
        return 0;
    struct library library = {.name = contender->layer == OURS ? "libVkLayer_shaderbreak"
                                                               : "libVkLayer_khronos_validation"};
    if (!dl_iterate_phdr(add_segments, &library))
        die("%s is not loaded", library.name);
    return (double)library.size;
}
