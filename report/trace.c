#include "report/trace.h"

const char *const sb_role_names[] = {"set",     "input", "return", "branch",
                                     "discard", "held",  "output"};
const char *const sb_variable_kind_names[] = {"local", "global", "input", "output"};
const char *const sb_form_names[] = {"opaque", "scalar", "vector", "array", "struct"};
const char *const sb_scalar_kind_names[] = {"bool", "uint", "int", "address", "float", "double"};
