/* What the page's scripts show, as JSON that is safe inside a script element. */
#ifndef SB_CLI_REPORT_PAGE_DATA_H
#define SB_CLI_REPORT_PAGE_DATA_H

#include "cli/report/model.h"

void sb_write_page_data(const struct sb_report *report, FILE *out);

#endif
