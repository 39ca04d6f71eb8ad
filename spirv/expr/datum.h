/* A value on the host, as a tree: a variable that a record held, or the result of an expression. */
#ifndef SB_SPIRV_EXPR_DATUM_H
#define SB_SPIRV_EXPR_DATUM_H

#include "spirv/analysis/value_types.h"

struct sb_datum {
    const char *name; /* of a variable, a member or an invocation's id */
    enum sb_form form;
    const char *type;        /* NULL for an invocation's ids */
    const char *unavailable; /* why there is no value; the rest is then empty */
    bool may_be_stale;       /* all of it; the value is then only the last that is known */
    bool is_shared;          /* other invocations, or the host, may have changed it */
    struct sb_number number;
    const char *enumerator;
    const char *text; /* only of one read back from a log: how it is shown, in place of the rest */
    struct sb_data {
        struct sb_datum *items;
        size_t count;
    } parts;
    uint32_t cut; /* how many parts are left out after those */
};

#endif
