/* A watch is one instrumented stage of one pipeline, with its context. */
#ifndef SB_LAYER_CONTEXTS_WATCH_H
#define SB_LAYER_CONTEXTS_WATCH_H

#include "layer/common/named.h"
#include "layer/contexts/pushing.h"
#include "layer/device/memory.h"
#include "layer/shaders/code.h"

/* The device's part. */
struct sb_watches {
    struct sb_map pipelines, shader_objects;  /* struct sb_pipeline, for the watched ones */
    atomic_uint count;                        /* of both */
    struct sb_allocation *_Atomic trace_pool; /* NULL until a plan traces */
    /* The device's lock guards the rest, and the contents of the pipelines. */
    struct sb_pipeline *list;
    struct sb_watch *orphans; /* their pipelines got no record, but may yet write to them */
    struct sb_open_trace *open_traces; /* private to hits/traces.c */
    uint64_t readbacks;
    bool has_lost_counts; /* some watch has, and that is yet to be said */
};

struct sb_watched_site {
    struct sb_site_reader reader;
    uint64_t reads_with_hits;
    uint64_t held_back; /* hits that are in the log but have not been announced */
    struct sb_site_source *_Atomic source; /* one block of the heap, once a hit has been decoded */
};

struct sb_watch {
    struct sb_watch *next;
    atomic_uint references; /* a pending event keeps the code and the plan, but not the context */

    struct sb_code *code;
    struct sb_plan plan;
    struct sb_allocation *context; /* its counters, whose address the shader is given */
    struct sb_allocation *rings;
    struct sb_pushed_stage pushed;
    struct sb_allocation
        *table;           /* of its pipeline, if this is the first stage in that; see address.h */
    uint32_t crash_note;  /* the number of its file, or 0 */
    bool has_lost_counts; /* its counters were overwritten, so only records count from now on */
    uint64_t traces;      /* so far */
    uint32_t coverage_signal;            /* at the last read */
    uint64_t coverage_state;             /* a hash of the bits then */
    struct sb_script *_Atomic script;    /* NULL until a trace has been decoded, and while one is */
    struct sb_site_reader paused_reader; /* of the plan's channel for pauses */
    struct sb_watched_site sites[];      /* as many as the plan has */
};

/* Takes the plan's arena, so the caller's plan lasts as long as the watch. NULL if there is no
 * memory. */
struct sb_watch *sb_new_watch(struct sb_device *device, struct sb_code *code, struct sb_plan *plan);
void sb_release_watch(struct sb_watch *watch);
/* Frees a list, which may be empty. */
void sb_free_watches(struct sb_device *device, struct sb_watch *watches);
/* All of its plan's, but for the tallies that no fault has claimed. */
uint32_t sb_sites_in_use(const struct sb_watch *watch);

/* Whether the counters can be believed, given the new hits that one of them has just shown. The
 * memory of a lost device is undefined, even before a call has told of the loss. The caller holds
 * the device's lock. */
bool sb_counts_stand(struct sb_device *device, struct sb_watch *watch, uint64_t hits);

struct sb_pipeline {
    struct sb_named named;
    struct sb_pipeline *prev, *next; /* in the device's list */
    bool is_shader_object;           /* its handle is a VkShaderEXT */
    atomic_bool is_selectable;       /* it has been in an indirect execution set */
    struct sb_watch *watches;        /* none once the application has destroyed the pipeline */
    uint64_t readback;               /* the last readback that looked at it */
    struct sb_tally *tally;          /* that readback's, if it found hits */

    /* The libraries whose watches it runs too: each once, however deeply it is nested. */
    struct {
        struct sb_pipeline **items;
        size_t count;
    } libraries;
    /* A library keeps its watches until it is destroyed and no pipeline links it any more. */
    size_t links;
    bool is_destroyed;
    bool is_listed; /* only while a list of libraries is made */
};

/* The pipeline itself for 0, and then each of its libraries. */
static inline struct sb_pipeline *sb_part_of(struct sb_pipeline *pipeline, size_t n)
{
    return n ? pipeline->libraries.items[n - 1] : pipeline;
}

struct sb_pipeline_handles {
    const VkPipeline *items;
    uint32_t count;
};

/* Takes the watches in any case; without memory they become the device's orphans. The pipeline is
 * added only if it or one of its libraries has watches. */
void sb_add_linked_pipeline(struct sb_device *device, VkPipeline handle, struct sb_watch *watches,
                            struct sb_pipeline_handles libraries);
/* The same for a shader object, which counts as a pipeline of one stage. */
void sb_add_shader_object(struct sb_device *device, VkShaderEXT handle, struct sb_watch *watch);
/* For orphans: makes their pipeline a stray (pushing.h) if any of them takes an address. */
void sb_keep_pushing_for(struct sb_device *device, uint64_t pipeline, struct sb_watch *watches);
bool sb_any_is_watched(struct sb_device *device, struct sb_pipeline_handles pipelines);
/* With the device's lock held. True if `owner` is the pipeline or one of its libraries. */
bool sb_runs_watches_of(const struct sb_pipeline *pipeline, const struct sb_pipeline *owner);
/* For a pipeline that has been taken from the device's map. */
void sb_end_pipeline(struct sb_device *device, struct sb_pipeline *pipeline);

#endif
