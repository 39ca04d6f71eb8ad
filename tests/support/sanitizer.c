/* Lets the sanitizers tell the drivers' faults, which are not ours to fix, from the layer's. */
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's hook */
EXPORTED const char *__lsan_default_suppressions(void)
{
    return "leak:libLLVM\nleak:libvulkan_lvp\nleak:libvk_swiftshader\n";
}

/* GCC 12's LeakSanitizer can guess a driver's thread-local storage wrong, and crash at exit. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's hook */
EXPORTED const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}

/* The driver is not instrumented, so ThreadSanitizer sees only part of its synchronization. */
const char *__tsan_default_suppressions(void); /* NOLINT(bugprone-reserved-identifier) */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's hook */
EXPORTED const char *__tsan_default_suppressions(void)
{
    return "race:libvulkan_lvp\nrace:libLLVM\n";
}

/* An unloaded library has no name to match, and its globals no longer hold their memory. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int dlclose(void *library)
{
    (void)library;
    return 0;
}
