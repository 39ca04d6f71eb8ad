/* A trace in the log. */
#ifndef SB_REPORT_TRACE_H
#define SB_REPORT_TRACE_H

#include "spirv/trace/trace.h"

/* As the log spells them. Narrow floats are written as "float". */
extern const char *const sb_role_names[SB_VALUE_ROLES];
extern const char *const sb_variable_kind_names[SB_VARIABLE_KINDS];
extern const char *const sb_form_names[SB_FORM_STRUCT + 1];
extern const char *const sb_scalar_kind_names[SB_DOUBLE + 1];

#endif
