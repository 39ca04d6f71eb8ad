/* What the parser and the checker have to say about a module. */
#ifndef SB_SPIRV_IR_FINDINGS_H
#define SB_SPIRV_IR_FINDINGS_H

#include "base/arena.h"

#include <stdint.h>

#define SB_FINDINGS_PER_RULE 10

struct sb_inst;

enum sb_severity {
    SB_NOTE,
    SB_WARNING,
    SB_ERROR,
};

/* Users filter by these names, so a name never changes. docs/rules.md explains each. */
#define SB_RULES(X)                                                                                \
    X(NOT_SPIRV, "not-spirv", SB_ERROR)                                                            \
    X(MALFORMED, "malformed", SB_ERROR)                                                            \
    X(DUPLICATE_ID, "duplicate-id", SB_ERROR)                                                      \
    X(LIMIT, "limit", SB_ERROR)                                                                    \
    X(VERSION_INVALID, "version-invalid", SB_ERROR)                                                \
    X(VERSION_MISSING, "version-missing", SB_WARNING)                                              \
    X(VERSION_NEWER, "version-newer", SB_WARNING)                                                  \
    X(VERSION_MISMATCH, "version-mismatch", SB_ERROR)                                              \
    X(EXTENSION_MISSING, "extension-missing", SB_ERROR)                                            \
    X(EXTENSION_BOGUS, "extension-bogus", SB_NOTE)                                                 \
    X(INSTRUCTION_UNKNOWN, "instruction-unknown", SB_ERROR)                                        \
    X(RESULT_TYPE, "result-type", SB_ERROR)                                                        \
    X(OPERAND_COUNT, "operand-count", SB_ERROR)                                                    \
    X(OPERAND_KIND, "operand-kind", SB_ERROR)                                                      \
    X(OPERAND_RANGE, "operand-range", SB_ERROR)                                                    \
    X(OPERAND_UNKNOWN, "operand-unknown", SB_NOTE)                                                 \
    X(UNDEFINED_ID, "undefined-id", SB_ERROR)                                                      \
    X(FORWARD_REFERENCE, "forward-reference", SB_ERROR)                                            \
    X(FORWARD_MISUSE, "forward-misuse", SB_ERROR)                                                  \
    X(CROSS_IMPORT, "cross-import", SB_WARNING)                                                    \
    X(OUT_OF_REACH, "out-of-reach", SB_ERROR)                                                      \
    X(SEMANTIC_USE, "semantic-use", SB_ERROR)                                                      \
    X(CYCLE, "cycle", SB_ERROR)                                                                    \
    X(PLACEMENT, "placement", SB_ERROR)                                                            \
    X(STRAY_RESET, "stray-reset", SB_NOTE)                                                         \
    X(BREAK_UNREACHABLE, "break-unreachable", SB_WARNING)                                          \
    X(FUNCTION_DEFINITION, "function-definition", SB_ERROR)                                        \
    X(ENTRY_POINT_UNDEFINED, "entry-point-undefined", SB_NOTE)                                     \
    X(SOURCE_CONTINUED, "source-continued", SB_ERROR)                                              \
    X(BUILD_IDENTIFIER, "build-identifier", SB_ERROR)                                              \
    X(FP_ENCODING, "fp-encoding", SB_ERROR)                                                        \
    X(LINE_ORDER, "line-order", SB_ERROR)                                                          \
    X(LINE_PAST_TEXT, "line-past-text", SB_WARNING)                                                \
    X(POSITION_INEXACT, "position-inexact", SB_NOTE)                                               \
    X(SIGNED_DIMENSION, "signed-dimension", SB_WARNING)                                            \
    X(MATRIX_MAJOR_INTEGER, "matrix-major-integer", SB_NOTE)                                       \
    X(SIZE_ZERO, "size-zero", SB_NOTE)                                                             \
    X(DECLARE_PARAMETER, "declare-parameter", SB_NOTE)                                             \
    X(VALUE_INDEX, "value-index", SB_WARNING)                                                      \
    X(VALUE_TYPE, "value-type", SB_WARNING)                                                        \
    X(PRINTF_FORMAT, "printf-format", SB_WARNING)

enum sb_rule {
#define X(id, name, severity) SB_RULE_##id,
    SB_RULES(X)
#undef X
    SB_RULE_COUNT,
};

struct sb_finding {
    enum sb_rule rule;
    uint32_t word;
    const char *message; /* may quote the module's strings as they are */
    const char *file;    /* with the line: the source position, where one is known */
    uint32_t line;
};

/* Zeroed to start. Findings past the cap of their rule are only counted. */
struct sb_findings {
    SB_ARRAY(struct sb_finding) list;
    uint32_t seen[SB_RULE_COUNT];
    /* The first instruction or import for which a driver should not see the debug info. */
    const struct sb_inst *first_shielded;
    bool invalid_breaks;   /* a driver should not see them */
    bool misplaced_breaks; /* one stands where no call may take its place */
};

const char *sb_rule_name(enum sb_rule rule);
enum sb_severity sb_rule_severity(enum sb_rule rule);
const char *sb_severity_name(enum sb_severity severity);

/* True if a driver should not see the debug info: it is invalid, or spirv-val would reject it.
 * That can be so with only notes to show for it, or no finding at all. */
bool sb_has_invalid_debug_info(const struct sb_findings *findings);

void sb_add_finding(struct sb_arena *arena, struct sb_findings *findings, enum sb_rule rule,
                    uint32_t word, const char *format, ...) SB_PRINTF(5, 6);
/* Makes the last finding of each capped rule say how many more there were. Call it once. */
void sb_mention_omitted_findings(struct sb_arena *arena, struct sb_findings *findings);

#endif
