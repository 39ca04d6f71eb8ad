/* Lets LeakSanitizer tell the drivers' leaks, which are not ours to fix, from the layer's. */
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's hook */
EXPORTED const char *__lsan_default_suppressions(void)
{
    return "leak:libLLVM\nleak:libvulkan_lvp\nleak:libvk_swiftshader\n";
}

/* An unloaded library has no name to match, and its globals no longer hold their memory. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int dlclose(void *library)
{
    (void)library;
    return 0;
}
