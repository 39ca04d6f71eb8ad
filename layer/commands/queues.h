/* Queues, and the watched work that is in flight on them. The device's lock guards it all. */
#ifndef SB_LAYER_COMMANDS_QUEUES_H
#define SB_LAYER_COMMANDS_QUEUES_H

#include "layer/commands/recording.h"

/* A fence of the layer's own. */
struct sb_fence {
    struct sb_fence *prev, *next;
    VkFence handle;
    uint32_t waiters; /* threads that wait for it with no lock held; it is not reset under them */
};

struct sb_work {
    struct sb_recording *recording;
    struct sb_label_stack labels; /* those that earlier command buffers left open */
};

struct sb_signal {
    VkSemaphore semaphore;
    uint64_t value;
    bool covers_all_stages;
};

enum sb_progress {
    SB_RUNNING,
    SB_MAYBE_DONE, /* the application may know more than we do, so read it but keep it */
    SB_DONE,
};

/* One VkSubmitInfo. The last batch of a call has that call's fences. */
struct sb_batch {
    struct sb_batch *prev, *next;
    enum sb_progress progress;
    bool submitted; /* until then the submitting thread still uses it */
    bool ends_call;
    bool may_have_paused;
    uint64_t frame, submit; /* how many of each came before it */
    uint64_t submitted_at;
    uint64_t hung_reads, hung_at; /* how often it has been read as hung, and when last */
    struct sb_fence *fence;       /* NULL if none could be had */
    VkFence application_fence;
    struct sb_label_stack queue_labels;
    struct {
        struct sb_work *items;
        size_t count;
    } works;
    struct {
        struct sb_signal *items;
        size_t count;
    } signals;
};

struct sb_queue {
    struct sb_named named;
    struct sb_queue *next;
    struct sb_mutex order; /* keeps `batches` in submission order; taken before the device's lock */
    struct sb_label_stack labels, command_labels;
    struct sb_batch *batches; /* oldest first */
};

/* The device's part. */
struct sb_queues {
    struct sb_queue *list;
    bool has_several; /* the device was made with more than one */
    struct sb_fence *spare_fences;
    uint64_t hangs;              /* how many batches have been found hung */
    struct sb_map command_pools; /* private to command_buffers.c */
};

/* Takes the device's lock, and makes the record on first use. NULL when out of memory. */
struct sb_queue *sb_queue_of(struct sb_device *device, uint64_t handle);
/* Waits for the layer's own fences, which trail the application's finished work. */
void sb_free_queues(struct sb_device *device);

/* The caller holds the device's lock for these. */
struct sb_batch *sb_new_batch(struct sb_queue *queue, size_t works, size_t signals);
void sb_retire_batch(struct sb_device *device, struct sb_queue *queue, struct sb_batch *batch);
/* An unsignalled fence, or NULL. */
struct sb_fence *sb_take_fence(struct sb_device *device);
/* For a fence that is not pending. Takes NULL. */
void sb_destroy_fence(struct sb_device *device, struct sb_fence *fence);

#endif
