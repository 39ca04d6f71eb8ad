/* Checks a line of JSON and finds the members of its outermost object, without building anything.
 * json-c allocates for each value, and most of a log is samples that no reader keeps: it alone
 * takes twice the time that a report may (docs/performance.md). */
#ifndef SB_REPORT_JSON_SCAN_H
#define SB_REPORT_JSON_SCAN_H

#include "base/arena.h"

#define SB_JSON_MAX_DEPTH 256

/* These point into the line. The key is without its quotes, and the value is as it is spelled. */
struct sb_json_member {
    const char *key, *value;
    size_t key_size, value_size;
};
typedef SB_ARRAY(struct sb_json_member) sb_json_members;

enum sb_json_scan {
    SB_JSON_WHOLE,
    SB_JSON_CUT, /* it could be the start of an object */
    SB_JSON_WRONG,
};

/* `*end` must be a zero byte. The members, unless NULL, are replaced and grow in the arena. */
enum sb_json_scan sb_scan_json(struct sb_arena *arena, const char *start, const char *end,
                               sb_json_members *members);

#endif
