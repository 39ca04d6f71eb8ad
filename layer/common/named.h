/* The head of the layer's record of an object that a hit can name. The record outlives the object
 * while recorded commands refer to it. */
#ifndef SB_LAYER_COMMON_NAMED_H
#define SB_LAYER_COMMON_NAMED_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct sb_named {
    atomic_uint references;
    uint64_t handle;
    char *name; /* guarded by the device's lock */
};

/* A zeroed record that starts with a struct sb_named and has one reference, or NULL. */
void *sb_new_named(size_t size, uint64_t handle);
/* Copies the name. It has none if that is NULL or empty, or there is no memory. */
void sb_rename(struct sb_named *named, const char *name);
void sb_retain_named(struct sb_named *named);
/* The last release frees the whole record, but nothing that it points to besides the name. */
void sb_release_named(struct sb_named *named);

#endif
