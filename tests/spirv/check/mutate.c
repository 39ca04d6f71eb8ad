#include "tests/spirv/check/mutate.h"

#include "spirv/ir/module.h"
#include "tests/support/files.h"

#include <string.h>

#define ONE_WORD (1U << SpvWordCountShift)
#define LONGEST_MOVED 32

/* The first word of a random instruction, or 0 if there is none. Extended ones are favored. */
static size_t choose(const uint32_t *words, size_t count, uint64_t *random)
{
    size_t chosen = 0;
    size_t total = 0;
    for (size_t at = SB_HEADER_WORDS; at < count; at += words[at] >> SpvWordCountShift) {
        size_t length = words[at] >> SpvWordCountShift;
        if (!length || length > count - at)
            break;
        size_t weight = (words[at] & SpvOpCodeMask) == SpvOpExtInst ? 4 : 1;
        total += weight;
        if (next_random(random) % total < weight)
            chosen = at;
    }
    return chosen;
}

static size_t erase(uint32_t *words, size_t count, size_t at, size_t length)
{
    memmove(words + at, words + at + length, (count - at - length) * sizeof *words);
    return count - length;
}

static size_t insert(uint32_t *words, size_t count, size_t at, const uint32_t *added, size_t length)
{
    memmove(words + at + length, words + at, (count - at) * sizeof *words);
    memcpy(words + at, added, length * sizeof *words);
    return count + length;
}

static size_t move(uint32_t *words, size_t count, size_t at, size_t length, uint64_t *random)
{
    uint32_t moved[LONGEST_MOVED];
    if (length > LONGEST_MOVED)
        return count;
    memcpy(moved, words + at, length * sizeof *words);
    count = erase(words, count, at, length);
    size_t to = choose(words, count, random);
    return insert(words, count, to ? to : at, moved, length);
}

size_t mutate_instruction(uint32_t *words, size_t count, size_t capacity, uint64_t *random)
{
    size_t at = choose(words, count, random);
    if (!at)
        return count;
    size_t length = words[at] >> SpvWordCountShift;
    uint32_t id = next_random(random) % (words[3] | 1);
    switch (next_random(random) % 10) {
    case 0:
        return erase(words, count, at, length);
    case 1:
        return move(words, count, at, length, random);
    case 2:
        words[at] -= ONE_WORD;
        return erase(words, count, at + length - 1, 1);
    case 3:
        if (count == capacity)
            return count;
        words[at] += ONE_WORD;
        return insert(words, count, at + length, &id, 1);
    case 4:
        if ((words[at] & SpvOpCodeMask) == SpvOpExtInst)
            words[at] ^= SpvOpExtInst ^ SpvOpExtInstWithForwardRefsKHR;
        break;
    case 5:
        id = next_random(random) % 112;
        break;
    default:
        break;
    }
    /* Changing a result or a type mostly gives a module that the parser refuses. */
    size_t first = length > 4 && next_random(random) % 8 ? 4 : 1;
    if (length > first)
        words[at + first + next_random(random) % (length - first)] = id;
    return count;
}
