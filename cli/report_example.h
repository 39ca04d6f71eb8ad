/* The parts of a hit event that a report keeps. Strings go into the report's arena. */
#ifndef SB_CLI_REPORT_EXAMPLE_H
#define SB_CLI_REPORT_EXAMPLE_H

#include "cli/report_model.h"

/* sb_printable, without the two characters that XML forbids. It wastes none of the arena. */
const char *sb_report_string(struct sb_report *report, const char *raw);
/* The path by which sites are grouped: with forward slashes, and without a root or "./". It is
 * written to `buffer`, which has room for the raw path. */
const char *sb_report_path(const struct sb_report *report, const char *raw, char *buffer);

/* NULL or 0 unless `object` is an object with such a member. */
const char *sb_member_string(struct json_object *object, const char *key);
uint64_t sb_member_uint(struct json_object *object, const char *key);
/* 0 for what is not an array. */
size_t sb_array_length(struct json_object *array);

/* Takes an example and points from the hit, if the cell and the report still have room. */
void sb_keep_example(struct sb_report *report, struct sb_report_cell *cell,
                     const struct sb_log_event *hit, const char *log);

#endif
