/* Random compute shaders that write down their own variables.
 *
 * Invocation N breaks at the Nth break that it passes. Up to then, before each call and at that
 * break, a function writes a snapshot to its own area of the buffer: the line, then the leaves of
 * the variables in scope. Compiled with QUIET, it writes none, so an optimizer may drop what it
 * likes.
 * With NO_BREAKS its breaks are plain lines for breakpoints; spirv-opt does more to such a module.
 */
#ifndef SB_TESTS_GENERATOR_H
#define SB_TESTS_GENERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GENERATED_INVOCATIONS 32
#define GENERATED_FUNCTIONS 4 /* f0 to f2, and main */
#define SNAPSHOT_WORDS 128
#define MAX_GENERATED_VARIABLES 32
#define MAX_GENERATED_LINES 512

struct generated_leaf {
    char scalar;         /* f, i, u or b; 0 ends the list */
    const char *access;  /* in GLSL */
    const char *pointer; /* in JSON */
};

struct generated_type {
    const char *name;
    const char *constructor; /* each $ is the next leaf */
    struct generated_leaf leaves[8];
};

struct generated_variable {
    char name[8];
    const struct generated_type *type;
    bool is_global, is_constant;
    bool is_unset; /* it is never given a value, and has no words in a snapshot */
};

struct snapshot {
    int callee; /* -1 at a break */
    size_t count;
    struct generated_variable variables[MAX_GENERATED_VARIABLES];
};

struct generated_shader {
    char *text;                                     /* the caller frees it */
    struct snapshot snapshots[MAX_GENERATED_LINES]; /* by line */
};

void generate_shader(uint64_t seed, struct generated_shader *shader);

#endif
