/* A device with no layer, with shaderbreak or with the validation layer, and the checks
 * that it is what it claims to be. What fails ends the process. */
#ifndef SB_BENCH_CONTENDER_H
#define SB_BENCH_CONTENDER_H

#include "tests/support/canvas.h"

/* Values for the shaders' push constant `limit`. */
#define ALWAYS_HIT 0
#define NEVER_HIT 0x80000000U
#define MOST_PIPELINES 1000

enum layer {
    NO_LAYER,
    OURS,
    PEER,
};

struct contender {
    enum layer layer;
    bool is_catching;    /* it is to find faults: the peer has GPU-assisted checks, not printf */
    bool is_muted;       /* the setting stops all reports */
    bool allows_remarks; /* any message of ours but that a shader is not watched */
    const char *key, *value; /* a setting of ours, as VK_SHADERBREAK_<key>; or NULL */
    void (*shape_device)(const struct gpu *gpu, struct gpu_options *options); /* or NULL */

    struct gpu gpu;
    VkDebugUtilsMessengerEXT messenger;
    uint64_t messages, hits_reported, traces;
    bool showed_variables;

    /* The work keeps these up, and close_contender compares the hits with the reports. */
    bool hits_are_inexact; /* Vulkan leaves the number of fragment invocations open */
    uint32_t modules_salted;
    uint64_t hits_made;

    /* The work fills these in as it needs, and close_contender destroys them. */
    struct canvas canvas;
    VkCommandBuffer commands;
    VkPipeline pipelines[MOST_PIPELINES];
};

/* Chooses the driver, turns its caches off, and loads Vulkan. */
void prepare_process(void);
/* Leaves it selected. */
void open_contender(struct contender *contender);
void close_contender(struct contender *contender);
/* From text(). */
const char *contender_name(const struct contender *contender);
const char *device_description(const struct contender *contender);

/* The shader bench-<name>, or its printf form if `has_sites` and this is the peer. No two that a
 * contender loads are alike, if the shader uses SALT. The caller frees `data`. */
struct blob load_salted(struct contender *contender, const char *name, bool has_sites);
/* Starts `commands` anew, with the set bound for compute and the push constants set. */
void begin_commands(const struct contender *contender, uint32_t rounds, uint32_t limit);
/* Numbers from 0.1 to 0.9, which rise along each light, so that its cone is the right way round. */
void fill_with_lights(const struct contender *contender);

#endif
