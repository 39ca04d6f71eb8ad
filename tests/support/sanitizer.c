/* Lets the sanitizers tell the drivers' faults, which are not ours to fix, from the layer's. */
#include <dlfcn.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))
#define HOOK(name)                                                                                 \
    const char *__##name(void);                                                                    \
    EXPORTED const char *__##name(void)

HOOK(lsan_default_suppressions)
{
    return "leak:libLLVM\nleak:libvulkan_lvp\nleak:libvk_swiftshader\n";
}

/* GCC 12's sanitizers can guess a library's thread-local storage wrong, and crash. A driver's
 * compiler frees so much that a large quarantine only costs time. */
HOOK(asan_default_options)
{
    return "intercept_tls_get_addr=0:quarantine_size_mb=32";
}

HOOK(tsan_default_options)
{
    return "intercept_tls_get_addr=0";
}

/* The driver is not instrumented, so ThreadSanitizer sees only part of its synchronization. */
HOOK(tsan_default_suppressions)
{
    return "race:libvulkan_lvp\nrace:libLLVM\n";
}

/* The sanitizers watch host code, and lavapipe's optimizer would take half of their time. */
__attribute__((constructor)) static void compile_quickly(void)
{
    setenv("GALLIVM_PERF", "nopt", 0);
}

/* An unloaded library has no name to match, and its globals no longer hold their memory. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int dlclose(void *library)
{
    (void)library;
    return 0;
}
