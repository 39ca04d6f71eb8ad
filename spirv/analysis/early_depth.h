/* A fragment shader that writes to memory runs even where the depth test will hide its fragment,
 * unless it asks for EarlyFragmentTests. So an instrumented one asks, where that changes no image.
 */
#ifndef SB_SPIRV_ANALYSIS_EARLY_DEPTH_H
#define SB_SPIRV_ANALYSIS_EARLY_DEPTH_H

#include "spirv/analysis/flow.h"

enum sb_depth_test {
    SB_DEPTH_AS_IT_WAS, /* the shader asks already, or is of another stage */
    SB_DEPTH_MADE_EARLY,
    SB_DEPTH_LATE, /* a site may fire for a hidden fragment */
};

/* `pipeline_allows` is false if the pipeline's state may be at odds with an early test. */
enum sb_depth_test sb_choose_depth_test(const struct sb_flow *flow,
                                        const struct sb_entry_point *entry, bool pipeline_allows);

#endif
