/* libFuzzer's entry point, for the function that the build names as TARGET. */
#include "tests/spirv/variables/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); /* NOLINT(readability-*) */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    TARGET(data, size);
    return 0;
}
