#include "layer/commands/recording.h"

#include <stdlib.h>
#include <utlist.h>

/* A recording's blocks double in size between these. */
#define FIRST_BLOCK_WORDS 64U
#define LARGEST_BLOCK_WORDS 16384U
#define MAX_BYTES_OF_A_DEVICE ((size_t)64 << 20)

struct sb_context_block {
    struct sb_context_block *next;
    struct sb_allocation *memory;
    uint32_t words, used;
    uint64_t counted[];
};

/* Makes room for one more item. NULL when out of memory, with the array as it was. */
static void *with_room(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    void *grown = realloc(items, (*capacity * 2 + 4) * size);
    if (grown)
        *capacity = *capacity * 2 + 4;
    return grown;
}
#define WITH_ROOM(array)                                                                           \
    with_room((array).items, (array).count, &(array).capacity, sizeof *(array).items)

struct sb_recording *sb_start_recording(struct sb_recording **recording)
{
    if (!*recording && (*recording = calloc(1, sizeof **recording)))
        (*recording)->references = 1;
    return *recording;
}

bool sb_add_use(struct sb_recording **recording, const struct sb_use *use)
{
    struct sb_recording *to = sb_start_recording(recording);
    struct sb_use *items = to ? WITH_ROOM(to->uses) : NULL;
    if (!items)
        return false;
    to->uses.items = items;
    struct sb_use *added = &to->uses.items[to->uses.count++];
    *added = *use;
    added->labels = sb_share_labels(&use->labels);
    sb_retain_named(&added->pipeline->named);
    sb_retain_named(added->buffer);
    return true;
}

static struct sb_command_contexts *contexts_of(struct sb_device *device,
                                               struct sb_recording *recording)
{
    if (!recording->contexts && (recording->contexts = calloc(1, sizeof *recording->contexts)))
        recording->contexts->device = device;
    return recording->contexts;
}

static struct sb_context_block *block_with_room(struct sb_command_contexts *contexts,
                                                uint32_t words)
{
    struct sb_context_block *block = contexts->blocks;
    if (block && block->words - block->used >= words)
        return block;
    uint32_t size = block ? block->words * 2 : FIRST_BLOCK_WORDS;
    size = size < LARGEST_BLOCK_WORDS ? size : LARGEST_BLOCK_WORDS;
    size = size > words ? size : words;
    size_t bytes = size * sizeof(uint32_t);

    struct sb_device *device = contexts->device;
    size_t taken = atomic_fetch_add(&device->pushing->context_bytes, bytes);
    bool is_allowed = taken + bytes <= MAX_BYTES_OF_A_DEVICE;
    block = is_allowed ? calloc(1, sizeof *block + size / SB_COMMAND_WORDS * sizeof *block->counted)
                       : NULL;
    if (!block || !(block->memory = sb_allocate(device, bytes))) {
        device->pushing->context_bytes -= bytes;
        contexts->is_out_of_memory = true;
        free(block);
        return NULL;
    }
    block->words = size;
    LL_PREPEND(contexts->blocks, block);
    return block;
}

static inline struct sb_command_context *cut_context(struct sb_command_contexts *contexts,
                                                     uint32_t use, uint32_t index, uint32_t words)
{
    struct sb_context_block *block = contexts->blocks;
    VkDeviceAddress address = block->memory->address + block->used * sizeof(uint32_t);
    contexts->commands.items[contexts->commands.count++] =
        (struct sb_command_context){use, index, address, block->memory->words + block->used,
                                    block->counted + block->used / SB_COMMAND_WORDS};
    block->used += words;
    return &contexts->commands.items[contexts->commands.count - 1];
}

/* Out of line, so that the commands which find room save no registers. */
static SB_NOINLINE struct sb_command_context *grow_and_cut(struct sb_device *device,
                                                           struct sb_recording *recording,
                                                           uint32_t use, uint32_t index,
                                                           uint32_t words)
{
    struct sb_command_contexts *contexts = contexts_of(device, recording);
    struct sb_command_context *items =
        contexts && !contexts->is_out_of_memory ? WITH_ROOM(contexts->commands) : NULL;
    if (!items)
        return NULL;
    contexts->commands.items = items;
    return block_with_room(contexts, words) ? cut_context(contexts, use, index, words) : NULL;
}

struct sb_command_context *sb_add_command_context(struct sb_device *device,
                                                  struct sb_recording *recording, uint32_t use,
                                                  uint32_t index, uint32_t words)
{
    struct sb_command_contexts *contexts = recording->contexts;
    const struct sb_context_block *block = contexts ? contexts->blocks : NULL;
    bool has_room = block && block->words - block->used >= words &&
                    contexts->commands.count < contexts->commands.capacity;
    return has_room ? cut_context(contexts, use, index, words)
                    : grow_and_cut(device, recording, use, index, words);
}

struct sb_command_context *sb_share_command_context(struct sb_recording *recording, uint32_t use,
                                                    uint32_t word)
{
    struct sb_command_contexts *contexts = recording->contexts;
    struct sb_command_context *items = WITH_ROOM(contexts->commands);
    if (!items)
        return NULL;
    contexts->commands.items = items;
    struct sb_command_context *added = &items[contexts->commands.count++];
    *added =
        (struct sb_command_context){use, added[-1].index, added[-1].address, added[-1].words + word,
                                    added[-1].counted + word / SB_COMMAND_WORDS};
    return added;
}

static bool add_execution(struct sb_command_contexts *contexts, struct sb_recording *recording,
                          uint32_t first_use)
{
    struct sb_execution *items = WITH_ROOM(contexts->executions);
    if (!items)
        return false;
    contexts->executions.items = items;
    items[contexts->executions.count++] =
        (struct sb_execution){sb_retain_recording(recording), first_use};
    return true;
}

bool sb_add_execution(struct sb_recording *primary, uint32_t first_use,
                      struct sb_recording *secondary)
{
    if (!secondary->contexts)
        return true;
    struct sb_command_contexts *contexts = contexts_of(secondary->contexts->device, primary);
    bool added = contexts && add_execution(contexts, secondary, first_use);
    SB_EACH (nested, secondary->contexts->executions)
        added = added && add_execution(contexts, nested->recording, first_use + nested->first_use);
    return added;
}

static void free_contexts(struct sb_command_contexts *contexts)
{
    if (!contexts)
        return;
    SB_EACH (execution, contexts->executions)
        sb_release_recording(execution->recording);
    struct sb_context_block *block;
    struct sb_context_block *later;
    LL_FOREACH_SAFE (contexts->blocks, block, later) {
        contexts->device->pushing->context_bytes -= block->words * sizeof(uint32_t);
        sb_release_allocation(contexts->device, block->memory);
        free(block);
    }
    free(contexts->commands.items);
    free(contexts->executions.items);
    free(contexts);
}

struct sb_recording *sb_retain_recording(struct sb_recording *recording)
{
    recording->references++;
    return recording;
}

void sb_release_recording(struct sb_recording *recording)
{
    if (!recording || --recording->references)
        return;
    SB_EACH (use, recording->uses) {
        sb_release_labels(&use->labels);
        sb_release_named(&use->pipeline->named);
        sb_release_named(use->buffer);
    }
    free_contexts(recording->contexts);
    free(recording->uses.items);
    free(recording);
}
