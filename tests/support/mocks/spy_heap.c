/* Counts shaderbreak's host allocations, and fails them. They come here from a copy of the layer
 * that is linked with --wrap, so that the driver's and the sanitizers' allocators are left alone.
 */
#include "tests/support/mocks/spy.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
SPY_EXPORT void *__wrap_malloc(size_t size);
SPY_EXPORT void *__wrap_calloc(size_t count, size_t size);
SPY_EXPORT void *__wrap_realloc(void *block, size_t size);
SPY_EXPORT char *__wrap_strdup(const char *text);
SPY_EXPORT void __wrap_free(void *block);

static bool fails(void)
{
    if (!spy_fails(SPY_HOST_ALLOCATIONS))
        return false;
    errno = ENOMEM;
    return true;
}

static void *tally(void *block, long sign)
{
    if (block) {
        spy.live_host_blocks += sign;
        spy.live_host_bytes += sign * (long)malloc_usable_size(block);
    }
    return block;
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : tally(malloc(size), 1);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : tally(calloc(count, size), 1);
}

void *__wrap_realloc(void *block, size_t size)
{
    if (fails())
        return NULL;
    void *grown = realloc(tally(block, -1), size);
    if (!grown)
        abort();
    return tally(grown, 1);
}

char *__wrap_strdup(const char *text)
{
    return fails() ? NULL : tally(strdup(text), 1);
}

void __wrap_free(void *block)
{
    free(tally(block, -1));
}
/* NOLINTEND(bugprone-reserved-identifier) */
