/* A trace in the log. */
#ifndef SB_REPORT_TRACE_H
#define SB_REPORT_TRACE_H

#include "report/json_tree.h"
#include "spirv/trace/trace.h"

/* As the log spells them. Narrow floats are written as "float". */
extern const char *const sb_role_names[SB_VALUE_ROLES];
extern const char *const sb_variable_kind_names[SB_VARIABLE_KINDS];
extern const char *const sb_form_names[SB_FORM_STRUCT + 1];
extern const char *const sb_scalar_kind_names[SB_DOUBLE + 1];

#define SB_HISTORY_NOTE                                                                            \
    "a pixel's history leaves out draws that an early depth or stencil test rejected, and shows "  \
    "outputs before blending"

/* The keys that it has beyond those of its site. */
void sb_put_trace(struct sb_json to, const struct sb_trace *trace);

#endif
