/* An item of the setting `trace`: which invocations are to be traced. */
#ifndef SB_SPIRV_TRACE_REQUEST_H
#define SB_SPIRV_TRACE_REQUEST_H

#include "spirv/expr/expression.h"

#define SB_MAX_TRACE_REQUESTS 64 /* so a set of them is a mask */
#define SB_TRACE_HITS "hits"

struct sb_trace_request {
    const char *text; /* as the user wrote it */
    const char *glob; /* or NULL */
    const struct sb_expression *condition;
    bool is_of_pixel; /* only fragment shaders can meet it */
    bool needs_hit;   /* the layer made it, and keeps a trace only if the invocation hits a site */
};

/* Reads `[SHADER if ]CONDITION` into the arena. NULL, or what is wrong with it. */
const char *sb_parse_trace_request(struct sb_arena *arena, const char *text,
                                   struct sb_trace_request *request);

static inline bool sb_is_history(const struct sb_trace_request *request)
{
    return request->is_of_pixel && !request->glob;
}

#endif
