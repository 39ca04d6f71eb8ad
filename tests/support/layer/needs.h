/* What keeps the suites right on any conformant device. A skip always prints its reason. */
#ifndef SB_TESTS_NEEDS_H
#define SB_TESTS_NEEDS_H

#include "tests/support/checks.h"
#include "tests/support/gpu.h"

/* These skip the test on a driver that lacks something. Call them before start. */
void need(uint32_t api_version, const char *const *extensions);
void need_instance_extension(const char *name);
/* For a shader that runs until the host lets it go. A GPU need not see the host's writes meanwhile,
 * and its watchdog may reset it, so there this takes SHADERBREAK_TEST_SPIN=1. */
void need_spinning(void);
/* Lavapipe 22 ends a shader's loops after 65,535 rounds in all. */
bool ends_long_loops(void);
void need_long_loops(void);
/* For a pause that lasts until the test ends it, which a GPU's watchdog forbids. */
void need_long_waits(void);
/* Call it after start. The layer keeps debug info above version 100 from SwiftShader. */
void need_new_debug_info(void);
/* For start, when it got no device: skips if the driver refuses it with no layer too, else fails.
 */
_Noreturn void explain_refusal(struct gpu_options options, VkResult result);

/* For counts that include a stage before the rasterizer, or an intersection shader, which Vulkan
 * lets a device run more than once. CPU drivers do not, so there the count must be exact. */
#define assert_repeatable(count, expected) check_repeatable(__FILE__, __LINE__, count, expected)
void check_repeatable(const char *file, int line, uint64_t count, uint64_t expected);

#endif
