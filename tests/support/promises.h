/* What the fuzz targets share. A broken promise aborts, which is how a fuzzer learns of it. */
#ifndef SB_TESTS_PROMISES_H
#define SB_TESTS_PROMISES_H

#include "spirv/sites/plan.h"

#define PROMISE(condition) ((condition) ? (void)0 : broken(#condition))
_Noreturn void broken(const char *promise);

/* The text that the layer makes of a payload. Its line of the log must read back as JSON. */
const char *report_of(struct sb_arena *arena, const struct sb_plan *plan,
                      const struct sb_planned_site *site, const uint32_t *payload);
bool is_safe_text(const char *report);

#endif
