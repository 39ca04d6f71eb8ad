/* What tests/support/gpu.c needs, on Windows. Shaders are in the working folder. */
#include "tests/support/gpu.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
    exit(1);
}

struct blob read_file(const char *path)
{
    enum {
        CAPACITY = 1 << 20
    };
    FILE *file = fopen(path, "rb");
    struct blob blob = {calloc(CAPACITY, 1), 0};
    if (!file || !blob.data)
        die("cannot read %s", path);
    blob.size = fread(blob.data, 1, CAPACITY - 1, file);
    (void)fclose(file);
    return blob;
}

struct blob load_shader(const char *name)
{
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%s.spv", name);
    return read_file(path);
}

void gpu_load_vulkan(const char *loader)
{
    (void)loader;
    VK_OK(volkInitialize());
}
