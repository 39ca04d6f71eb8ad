/* Cheap proofs that spare a check. A proof that is not found only costs time. */
#ifndef SB_SPIRV_CATCH_RANGES_H
#define SB_SPIRV_CATCH_RANGES_H

#include "spirv/catch/finder.h"
#include "spirv/catch/operations.h"

/* No component of the integer is above this, taken as unsigned, where `at` runs. */
uint64_t sb_upper_bound(struct sb_finder *finder, uint32_t id, const struct sb_inst *at);

/* Of a float, or of each in a vector. */
bool sb_is_nonzero_constant(const struct sb_module *module, uint32_t id);

bool sb_stays_in_domain(struct sb_finder *finder, const struct sb_inst *inst,
                        enum sb_domain domain);

#endif
