/* Lets libFuzzer change whole instructions as well as bytes. */
#include "tests/spirv/check/mutate.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t random = seed;
    if (seed % 4 == 0 || size % sizeof(uint32_t))
        return LLVMFuzzerMutate(data, size, capacity);
    return sizeof(uint32_t) * mutate_instruction((void *)data, size / sizeof(uint32_t),
                                                 capacity / sizeof(uint32_t), &random);
}
