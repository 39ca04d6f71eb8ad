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

enum spy_target {
    SPY_NOTHING,
    SPY_DRIVER_CALLS,     /* those that shaderbreak makes for itself */
    SPY_HOST_ALLOCATIONS, /* see spy_heap.c */
};

/* Counts the target's calls, and fails one of them. */
struct spy_fault {
    enum spy_target target;
    unsigned number; /* from 1; 0 fails none */
    bool lasts;      /* all later ones fail too */
    atomic_uint calls;
    const void *application_code, *application_fence; /* calls with these are not shaderbreak's */
};

struct spy {
    struct spy_module modules[SPY_MAX_MODULES];
    atomic_uint module_count;
    atomic_uint waits, barriers, submits, fences, allocations;
    atomic_long live_memories, live_buffers, live_fences, live_host_blocks, live_host_bytes;
    atomic_uint_fast64_t last_timeout;
    struct spy_mapping {
        void *start;
        size_t size;
    } mappings[8]; /* the first ones, which may have been freed since */
    atomic_uint mapping_count;
    bool addresses_enabled, coherent_memory_enabled;
    atomic_uint coherent_allocations;

    /* Lets a test play a driver: it may put its own function in place of any device command. */
    spy_function (*replace)(const char *name, spy_function next);

    bool swallow_modules; /* keep them from the driver, which need not survive bad ones */
    bool swallow_labels;
    bool swallow_pipelines; /* with their binds and dispatches; modules are not even recorded */
    bool hide_addresses, hide_vertex_stores, hide_device_scope;
    bool refuse_addresses, refuse_memory, refuse_fences, refuse_address_constants;
    atomic_bool fences_lag;         /* vkGetFenceStatus never sees a fence signalled */
    atomic_bool fence_status_hangs; /* vkGetFenceStatus does not return until this is cleared */
    bool lose_device;
    bool pose_as_gpu, pose_as_integrated; /* the first alone is a discrete one */
    bool offer_coherent_memory; /* VK_AMD_device_coherent_memory, with a copy of memory type 0 */
    bool exit_in_create_fence;
    void *false_mapping; /* what vkMapMemory gives, if set */
    struct spy_fault fault;

    /* A device that asks for two queues gets a second, whose work runs on the first. While it is
     * held, it takes only vkQueueSubmit, of at most one command buffer and no semaphore. */
    bool hold_second_queue;
};

#define SPY_EXPORT __attribute__((visibility("default")))
extern SPY_EXPORT struct spy spy;

/* Waits for the latest device, without shaderbreak's knowledge. */
SPY_EXPORT void spy_finish_work(void);
SPY_EXPORT void spy_release_second_queue(void);
/* Counts a call, and says whether it is to fail. */
bool spy_fails(enum spy_target target);

#endif
