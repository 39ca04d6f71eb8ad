#include "tests/support/promises.h"

#include "report/event.h"
#include "report/printf.h"

#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void broken(const char *promise)
{
    (void)fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

const char *report_of(struct sb_arena *arena, const struct sb_plan *plan,
                      const struct sb_planned_site *site, const uint32_t *payload)
{
    struct sb_sample sample = sb_decode(arena, plan, site, payload);
    struct sb_event event = {SB_EVENT_HIT, .hit = {.kind = site->kind,
                                                   .shader = "0",
                                                   .stage = plan->stage,
                                                   .position = site->position,
                                                   .count = 1,
                                                   .samples = {&sample, 1}}};
    if (site->kind->prints) {
        event.kind = SB_EVENT_PRINTF;
        event.hit.text = sb_format_printf(arena, site->format, sample.stack.items->locals);
    }
    const char *line = sb_event_json(arena, &event, &(struct sb_origin){0});
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *again = json_tokener_parse_ex(tokener, line, (int)strlen(line));
    PROMISE(again && !strchr(line, '\n')[1]);
    json_object_put(again);
    json_tokener_free(tokener);
    return sb_event_text(arena, &event);
}

bool is_safe_text(const char *report)
{
    for (const char *end = report; (end = strchr(end, '\n')); end++)
        if (end[1] != ' ')
            return false;
    return !strpbrk(report, "\x1b\r\a\b");
}
