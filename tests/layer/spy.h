/* A test layer that sits beneath shaderbreak. It records what comes down, and plays a device that
 * lacks features or fails. Tests link it, and share this state with the copy that the loader opens.
 */
#ifndef SB_TESTS_SPY_H
#define SB_TESTS_SPY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* PFN_vkVoidFunction, which cannot be included ahead of volk. */
typedef void (*spy_function)(void);

#define SPY_MAX_MODULES 512

struct spy_module {
    const void *pointer; /* as it came down; no longer valid */
    uint32_t *words;     /* a copy, which the test frees */
    size_t size;
};

struct spy {
    struct spy_module modules[SPY_MAX_MODULES];
    atomic_uint module_count;
    atomic_uint waits, barriers, submits, fences, allocations;
    bool addresses_enabled;

    /* Lets a test play a driver: it may put its own function in place of any device command. */
    spy_function (*replace)(const char *name, spy_function next);

    bool swallow_modules; /* keep them from the driver, which need not survive bad ones */
    bool swallow_labels;
    bool hide_addresses, hide_vertex_stores, hide_device_scope;
    bool refuse_addresses, refuse_memory, refuse_fences, refuse_address_constants;
    bool fences_lag; /* vkGetFenceStatus never sees a fence signalled */
    bool lose_device;
};

extern __attribute__((visibility("default"))) struct spy spy;

#endif
