#include "cli/report/sarif_rules.h"

#include "base/table.h"

#include <string.h>

#define SITE_HELP                                                                                  \
    "The alert's code flows are the shader's call stacks, with values, on each device where it "   \
    "fired."
#define FAULT_HELP                                                                                 \
    "The alert is at the operation that went wrong, and its code flows have the operands. See "    \
    "catch.md in shaderbreak's manual; the setting ignore silences a known fault."
#define FINDING_HELP                                                                               \
    "The compiler wrote debug info that breaks this rule. See rules.md in shaderbreak's manual; "  \
    "shaderbreak check gives the same finding for a file."

struct rule {
    const char *id, *level, *meaning, *help;
};

static const struct rule of_runs[] = {
    {"device-lost", "error", "A run lost its device.",
     "Its last hits may be missing. The checks bounds and address of the setting catch find common "
     "causes."},
    {"unfinished", "error", "A run ended without destroying its device.",
     "The program crashed, was killed or did not clean up, so its quiet sites prove nothing."},
    {"never-ran", "warning", "An assert never ran on some device.",
     "Coverage shows that no invocation reached it there, so it has not passed. Add a test that "
     "reaches it."},
    {"unwatched", "warning", "A shader could not be watched.",
     "It ran as it is. The message gives the reason, and shaderbreak doctor checks the device."},
};

static void put_rule(struct sb_json list, struct sb_table **declared, struct rule rule)
{
    void **slot = sb_table_slot(list.arena, declared, rule.id, strlen(rule.id));
    if (*slot)
        return;
    *slot = declared;
    struct sb_json to = sb_json_object(list, NULL);
    sb_json_string(to, "id", rule.id);
    sb_json_string(sb_json_object(to, "shortDescription"), "text", rule.meaning);
    sb_json_string(sb_json_object(to, "fullDescription"), "text", rule.meaning);
    sb_json_string(sb_json_object(to, "help"), "text", rule.help);
    sb_json_string(sb_json_object(to, "defaultConfiguration"), "level", rule.level);
}

static struct rule rule_of(const struct sb_site_kind *kind, const char *help)
{
    return (struct rule){kind->name, kind->is_fault ? "error" : "note",
                         kind->meaning ? kind->meaning : "A site fired.", help};
}

void sb_put_sarif_rules(struct sb_json list, const struct sb_report *report)
{
    struct sb_table *declared = NULL;
    for (size_t i = 0; sb_site_kinds[i]; i++)
        if (!sb_site_kinds[i]->prints && sb_site_kinds[i]->meaning)
            put_rule(list, &declared, rule_of(sb_site_kinds[i], SITE_HELP));
    for (size_t i = 0; i < SB_CATCH_COUNT; i++)
        put_rule(list, &declared, rule_of(&sb_fault_kinds[i], FAULT_HELP));
    for (size_t i = 0; i < report->fired_sites; i++)
        put_rule(list, &declared, rule_of(report->sites.items[i]->kind, SITE_HELP));
    for (size_t i = 0; i < SB_COUNT(of_runs); i++)
        put_rule(list, &declared, of_runs[i]);
    SB_EACH (note, report->notes) {
        bool is_finding = strncmp((*note)->rule, "check-", strlen("check-")) == 0;
        put_rule(list, &declared,
                 (struct rule){(*note)->rule, (*note)->level,
                               is_finding ? "A shader's debug info has a fault."
                                          : "A run or its log has a message.",
                               is_finding
                                   ? FINDING_HELP
                                   : "It says what may be missing from the results, and why."});
    }
}
