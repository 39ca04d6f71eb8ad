/* Lavapipe has neither module identifiers nor pipeline binaries, so this plays them over it. It
 * remembers, across devices, what each compute pipeline was made of. */
#ifndef SB_TESTS_CACHE_MOCK_H
#define SB_TESTS_CACHE_MOCK_H

#include "tests/support/layer/fixture.h"

#define FAIL_TO_COMPILE VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT

/* A VkPipelineBinaryKHR of the mock points to one of these. */
struct compiled {
    uint64_t identifier;
    bool has_address;
};

struct cache_mock {
    struct {
        VkPipeline handle;
        struct compiled compiled;
    } pipelines[16];
    size_t count, live;
    VkPipelineCache last_cache;
    bool refuses_plain_code, identifiers_collide;
};

extern struct cache_mock mock;

/* Forgets everything and starts a device. A later START keeps the mock and what it remembers. */
void start_mock(enum activation activation);

#endif
