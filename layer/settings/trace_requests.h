/* The setting `trace`, and the requests that are added to it while the program runs. The list only
 * ever grows, so plans can point into it. Thread-safe. */
#ifndef SB_LAYER_SETTINGS_TRACE_REQUESTS_H
#define SB_LAYER_SETTINGS_TRACE_REQUESTS_H

#include "layer/common/locks.h"
#include "layer/settings/settings.h"
#include "spirv/trace/request.h"

struct sb_trace_requests {
    struct sb_mutex lock; /* guards the arena, and so all that is added */
    struct sb_arena arena;
    struct sb_trace_request items[SB_MAX_TRACE_REQUESTS];
    atomic_uint count;
    /* Masks. A request is settled once it has chosen an invocation, or was said not to have. */
    _Atomic uint64_t wanted, placed, settled;
    _Atomic(const char *)
        remarks[SB_MAX_TRACE_REQUESTS]; /* why it fits no shader, or never holds */
};

/* For each item of the setting; and after the last. Jobs of the settings' arena. */
const char *sb_parse_trace_item(struct sb_settings *settings, const char *text);
void sb_finish_trace_requests(struct sb_settings *settings);
void sb_free_trace_requests(struct sb_settings *settings);

/* NULL, or why it cannot be added (static). The text must be one that parses. With `needs_hit`, the
 * trace's event names the item `hits`. */
const char *sb_add_trace_request(const struct sb_settings *settings, const char *text,
                                 bool needs_hit);
/* False if no wanted request has that text. */
bool sb_drop_trace_request(const struct sb_settings *settings, const char *text);
/* Keeps the first for each request. */
void sb_remark_on_trace_request(const struct sb_settings *settings, uint32_t number,
                                const char *remark);

#endif
