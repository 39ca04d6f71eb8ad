/* What the parser and the checker have to say about a module. */
#ifndef SB_SPIRV_FINDINGS_H
#define SB_SPIRV_FINDINGS_H

#include "spirv/arena.h"

#include <stdint.h>

#define SB_FINDINGS_PER_RULE 10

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
    X(VERSION_NEWER, "version-newer", SB_WARNING)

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
};

const char *sb_rule_name(enum sb_rule rule);
enum sb_severity sb_rule_severity(enum sb_rule rule);
const char *sb_severity_name(enum sb_severity severity);

/* True if the debug info is so broken that a driver should not see it. */
bool sb_has_invalid_debug_info(const struct sb_findings *findings);

void sb_add_finding(struct sb_arena *arena, struct sb_findings *findings, enum sb_rule rule,
                    uint32_t word, const char *format, ...) SB_PRINTF(5, 6);

#endif
