/* The layer's events, as the editor's. */
#include "base/table.h"
#include "cli/dap/stops.h"

#include <inttypes.h>
#include <string.h>

#define FULL_REPORTS_OF_SITE 10

/* A site that fires in every frame would bury all else. */
static bool is_worth_detail(struct sb_dap *dap, struct json_object *hit)
{
    const char *key = sb_format(&dap->wire.turn, "%s %" PRIu64, sb_member_or(hit, "shader", ""),
                                sb_member_uint(hit, "word"));
    void **slot = sb_table_slot(&dap->lasting, &dap->full_reports, key, strlen(key));
    if (!*slot)
        *slot = sb_alloc(&dap->lasting, 1, sizeof(unsigned));
    unsigned *reports = *slot;
    if (*reports == FULL_REPORTS_OF_SITE)
        return false;
    ++*reports;
    return true;
}

void sb_dap_take_event(struct sb_dap *dap, struct sb_dap_peer *peer, const char *line, size_t size)
{
    struct json_object *event = sb_dap_parse(&dap->wire, line, size);
    if (!event)
        sb_dap_say(&dap->wire, "important", "Process %u sent a line that is not JSON.", peer->pid);
    const char *name = sb_member_or(event, "event", "");
    const char *report = sb_member_string(event, "report"); /* printable, but for its newlines */
    bool is_hit = strcmp(name, "hit") == 0;
    bool is_catch = strcmp(name, "catch") == 0;
    if (is_catch || strcmp(name, "trace") == 0)
        sb_dap_take_record(dap, peer, event, line, size);
    if (is_hit && !sb_dap_act_on_hit(dap, peer, event))
        return;
    if (strcmp(name, "module") == 0) {
        sb_dap_take_module(dap, event);
    } else if (strcmp(name, "pause") == 0) {
        sb_dap_take_pause(dap, peer, event);
    } else if (strcmp(name, "resume") == 0) {
        sb_dap_take_resume(dap, peer, event);
    } else if (strcmp(name, "lagged") == 0) {
        sb_dap_say(&dap->wire, "console",
                   "%" PRIu64 " reports came faster than they could be shown, and were dropped.",
                   sb_member_uint(event, "count"));
    } else if (strcmp(name, "device_lost") == 0) {
        sb_dap_say(&dap->wire, "important", "Device %" PRIu64 " of process %u was lost.",
                   sb_member_uint(event, "device"), peer->pid);
    } else if (report) {
        bool is_whole = (!is_hit && !is_catch) || is_worth_detail(dap, event);
        sb_dap_output(&dap->wire, strcmp(name, "printf") == 0 ? "stdout" : "console",
                      sb_format(&dap->wire.turn, "%.*s\n",
                                (int)strcspn(report, is_whole ? "" : "\n"), report));
    }
    if (strcmp(name, "breakpoint") == 0)
        sb_dap_take_breakpoint_event(dap, event);
}
