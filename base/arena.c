#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A block per allocation lets AddressSanitizer see overruns. */
#ifdef SB_SANITIZE
#define SHARED_BLOCK_BYTES 0
#else
#define SHARED_BLOCK_BYTES 4096
#endif

struct sb_arena_block {
    struct sb_arena_block *next;
    size_t used, size;
    alignas(sb_max_align) unsigned char bytes[];
};

static const char out_of_memory[] = "the layer ran out of memory";

bool sb_arena_run(struct sb_arena *arena, void (*job)(void *), void *context)
{
    jmp_buf escape;
    jmp_buf *outer = arena->escape;
    if (setjmp(escape)) {
        arena->escape = outer;
        return false;
    }
    arena->escape = &escape;
    job(context);
    arena->escape = outer;
    return true;
}

_Noreturn void sb_arena_fail(struct sb_arena *arena, const char *reason)
{
    if (arena->serves)
        arena = arena->serves;
    arena->failure = reason;
    longjmp(*arena->escape, 1);
}

void sb_arena_free(struct sb_arena *arena)
{
    while (arena->blocks) {
        struct sb_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

void *sb_alloc(struct sb_arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        sb_arena_fail(arena, out_of_memory);
    size_t bytes = count * size;
    struct sb_arena_block *head = arena->blocks;
    if (head) {
        size_t start = (head->used + alignof(sb_max_align) - 1) & ~(alignof(sb_max_align) - 1);
        if (start + bytes <= head->size) {
            head->used = start + bytes;
            return head->bytes + start;
        }
    }

    bool shared = bytes <= SHARED_BLOCK_BYTES / 4;
    size_t capacity = shared ? SHARED_BLOCK_BYTES : bytes;
    struct sb_arena_block *block = calloc(1, sizeof *block + capacity);
    if (!block)
        sb_arena_fail(arena, out_of_memory);
    block->used = bytes;
    block->size = capacity;
    /* A full block goes second, so that the room left in the first is not lost. */
    struct sb_arena_block **link = head && !shared ? &head->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block->bytes;
}

void *sb_copy(struct sb_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = sb_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

const char *sb_copy_string(struct sb_arena *arena, const char *text)
{
    return text ? sb_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

char *sb_vformat(struct sb_arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        sb_arena_fail(arena, out_of_memory);
    char *text = sb_alloc(arena, (size_t)length + 1, 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *sb_format(struct sb_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sb_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *sb_grow(struct sb_arena *arena, void *items, size_t count, size_t more, size_t *capacity,
              size_t size)
{
    if (items && more <= *capacity - count)
        return items;
    size_t wanted = count + (more > count ? more : count);
    if (wanted < 4)
        wanted = 4;
    void *grown = sb_alloc(arena, wanted, size);
    if (items)
        memcpy(grown, items, count * size);
    *capacity = wanted;
    return grown;
}
