/* Memory that is freed all at once, and the way out of work that cannot go on.
 *
 * Allocation never returns NULL: it ends the job that sb_arena_run is running. A job therefore
 * keeps nothing outside the arena that would leak, and takes no lock. An arena starts zeroed and
 * belongs to one thread at a time. */
#ifndef SB_BASE_ARENA_H
#define SB_BASE_ARENA_H

#include "base/compiler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define SB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct sb_arena {
    struct sb_arena_block *blocks;
    jmp_buf *escape;
    const char *failure;     /* why the last job ended early; static, or owned by the arena */
    struct sb_arena *serves; /* while set, a failure here ends that arena's job */
};

/* False if the job ended early. Runs may nest. */
bool sb_arena_run(struct sb_arena *arena, void (*job)(void *), void *context);
_Noreturn void sb_arena_fail(struct sb_arena *arena, const char *reason);
void sb_arena_free(struct sb_arena *arena);

/* Zeroed, and aligned for any type. */
void *sb_alloc(struct sb_arena *arena, size_t count, size_t size);
void *sb_copy(struct sb_arena *arena, const void *items, size_t count, size_t size);
/* NULL stays NULL. */
const char *sb_copy_string(struct sb_arena *arena, const char *text);
char *sb_format(struct sb_arena *arena, const char *format, ...) SB_PRINTF(2, 3);
char *sb_vformat(struct sb_arena *arena, const char *format, va_list arguments) SB_PRINTF(2, 0);

/* A growing array, zeroed to start. Growth moves the items. */
#define SB_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define SB_RESERVE(arena, array, more)                                                             \
    ((array).items = sb_grow(arena, (array).items, (array).count, more, &(array).capacity,         \
                             sizeof *(array).items))
#define SB_PUSH(arena, array, ...)                                                                 \
    (SB_RESERVE(arena, array, 1), (array).items[(array).count] = (__VA_ARGS__), (array).count++)
#define SB_EACH(item, array)                                                                       \
    for (SB_TYPEOF(&*(array).items) item = (array).items;                                          \
         item && item < (array).items + (array).count; item++)

#define SB_SORT(array, compare)                                                                    \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

void *sb_grow(struct sb_arena *arena, void *items, size_t count, size_t more, size_t *capacity,
              size_t size);

#endif
