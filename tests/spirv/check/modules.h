/* Makes and judges modules for the checker's tests. Blobs from here live in the test's arena. */
#ifndef SB_TESTS_CHECK_MODULES_H
#define SB_TESTS_CHECK_MODULES_H

#include "spirv/passes/rewrite.h"
#include "tests/support/unit.h"

struct names {
    const char **items;
    size_t count, capacity;
};

/* The paths that match, sorted. There must be one at least. */
struct names paths_like(const char *pattern);
struct blob file_at(const char *path);
/* A module that the build compiled with add_shader. */
struct blob built(const char *name);
struct blob assemble(const char *assembly);
struct blob blob_of(struct sb_words words);

/* The shader lasts until the next call. */
const struct sb_shader *checked(struct blob code);
/* A line for each finding, as the layer words it. */
const char *listing(const struct sb_shader *shader);
/* NULL if there is no finding. */
const struct sb_finding *worst_finding(const struct sb_shader *shader);

/* What a driver that has every extension gets, with the first entry point watched or not. */
struct blob for_driver(const struct sb_shader *shader, bool watched);
struct blob without_debug_info(const struct sb_shader *shader);
/* NULL if spirv-val accepts the module, else what it says. */
const char *objection_to(struct blob code);
void assert_accepted(const char *label, struct blob code);

#endif
