/* Coverage in the log. */
#ifndef SB_REPORT_COVERAGE_H
#define SB_REPORT_COVERAGE_H

#include "report/json_tree.h"
#include "spirv/sites/plan.h"

/* What one stage of a pipeline has reached so far in one file. */
struct sb_coverage_event {
    const char *shader;
    const struct sb_plan *plan;
    const bool *reached;   /* by point */
    struct sb_marks marks; /* the file's; none if the shader has no lines */
    const char *text;      /* NULL if it is not known, or has been logged */
    const char *text_hash; /* NULL if it is not known */
    bool is_from_disk;
};

void sb_put_coverage(struct sb_json to, const struct sb_coverage_event *event);

#endif
