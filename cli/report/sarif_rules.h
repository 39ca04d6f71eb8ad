/* The rules that a SARIF report declares. */
#ifndef SB_CLI_REPORT_SARIF_RULES_H
#define SB_CLI_REPORT_SARIF_RULES_H

#include "cli/report/model.h"
#include "report/json_tree.h"

/* Adds every rule that a result of the report can name. */
void sb_put_sarif_rules(struct sb_json list, const struct sb_report *report);

#endif
