#include "spirv/ir/findings.h"

static const struct {
    const char *name;
    enum sb_severity severity;
} rules[] = {
#define X(id, name, severity) {name, severity},
    SB_RULES(X)
#undef X
};

const char *sb_rule_name(enum sb_rule rule)
{
    return rules[rule].name;
}

enum sb_severity sb_rule_severity(enum sb_rule rule)
{
    return rules[rule].severity;
}

const char *sb_severity_name(enum sb_severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

bool sb_has_invalid_debug_info(const struct sb_findings *findings)
{
    return findings->first_shielded != NULL;
}

void sb_add_finding(struct sb_arena *arena, struct sb_findings *findings, enum sb_rule rule,
                    uint32_t word, const char *format, ...)
{
    if (++findings->seen[rule] > SB_FINDINGS_PER_RULE)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = sb_vformat(arena, format, arguments);
    va_end(arguments);
    SB_PUSH(arena, findings->list,
            (struct sb_finding){.rule = rule, .word = word, .message = message});
}

void sb_mention_omitted_findings(struct sb_arena *arena, struct sb_findings *findings)
{
    uint32_t listed[SB_RULE_COUNT] = {0};
    SB_EACH (finding, findings->list) {
        uint32_t seen = findings->seen[finding->rule];
        if (++listed[finding->rule] == SB_FINDINGS_PER_RULE && seen > SB_FINDINGS_PER_RULE)
            finding->message = sb_format(arena, "%s (and %u more of this rule)", finding->message,
                                         seen - SB_FINDINGS_PER_RULE);
    }
}
