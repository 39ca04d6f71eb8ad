/* What a breakpoint does when it is reached: count, print a message, or stop. */
#include "base/paths.h"
#include "cli/dap/stops.h"
#include "report/strings.h"
#include "spirv/expr/expression.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COUNT_DIGITS 18

static const char *read_hit_condition(struct sb_dap_breakpoint *breakpoint)
{
    static const char *const tests[] = {">=", "<=", "==", ">", "<", "=", "%", ""};
    const char *text = breakpoint->hit_condition;
    if (!*text)
        return NULL;
    for (size_t i = 0; !breakpoint->count_test; i++)
        if (strncmp(text, tests[i], strlen(tests[i])) == 0)
            breakpoint->count_test = tests[i];
    text += strlen(breakpoint->count_test);
    text += strspn(text, " ");
    size_t digits = strspn(text, "0123456789");
    if (!digits || digits > MAX_COUNT_DIGITS || text[digits])
        return "a hit count is a number, which may follow ==, >, >=, <, <= or %";
    breakpoint->count = strtoull(text, NULL, 10);
    bool can_hold = sb_dap_meets_count(breakpoint, 1) || *breakpoint->count_test == '>' ||
                    (breakpoint->count && sb_dap_meets_count(breakpoint, breakpoint->count));
    return can_hold ? NULL : "that hit count is never reached, since the first hit is number 1";
}

bool sb_dap_meets_count(const struct sb_dap_breakpoint *breakpoint, uint64_t hits)
{
    const char *test = breakpoint->count_test;
    if (!test)
        return true;
    if (*test == '%')
        return breakpoint->count && hits % breakpoint->count == 0;
    if (hits == breakpoint->count)
        return !*test || strchr(test, '=');
    return *test == (hits < breakpoint->count ? '<' : '>');
}

struct piece {
    const char *text;
    const char *expression; /* that follows the text, or NULL */
};

/* Takes it off the message. False if a brace is not closed. */
static bool next_piece(struct sb_arena *arena, const char **message, struct piece *piece)
{
    size_t length = strcspn(*message, "{");
    *piece = (struct piece){sb_format(arena, "%.*s", (int)length, *message), NULL};
    *message += length;
    if (!**message)
        return true;
    const char *end = strchr(*message, '}');
    if (!end)
        return false;
    piece->expression = sb_format(arena, "%.*s", (int)(end - *message - 1), *message + 1);
    *message = end + 1;
    return true;
}

const char *sb_dap_prepare_actions(struct sb_arena *arena, struct sb_dap_breakpoint *breakpoint)
{
    for (const char *message = breakpoint->log_message; *message;) {
        struct piece piece;
        if (!next_piece(arena, &message, &piece))
            return "its message has a { with no }";
        const struct sb_expression *tree = NULL;
        const char *fault =
            piece.expression ? sb_parse_condition(arena, piece.expression, &tree) : NULL;
        if (fault)
            return sb_format(arena, "in {%s}, %s", piece.expression, fault);
    }
    return read_hit_condition(breakpoint);
}

static const char *text_of(struct sb_dap *dap, struct sb_dap_place at, const char *expression)
{
    struct sb_json arguments = sb_dap_body(&dap->wire);
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(arguments, "expression", expression);
    sb_json_uint(arguments, "frameId", at.frame->id);
    const char *fault = sb_dap_evaluate(dap, arguments.node, body);
    return fault ? sb_format(body.arena, "<%s>", fault) : sb_member_or(body.node, "result", "?");
}

void sb_dap_log(struct sb_dap *dap, const struct sb_dap_breakpoint *breakpoint,
                struct sb_dap_place at)
{
    struct sb_string line = {.arena = &dap->wire.turn};
    struct piece piece;
    for (const char *message = breakpoint->log_message;
         *message && next_piece(line.arena, &message, &piece);) {
        sb_append(&line, piece.text);
        if (piece.expression)
            sb_append(&line, text_of(dap, at, piece.expression));
    }
    sb_dap_say(&dap->wire, "console", "%s [%s]", line.bytes.items, at.thread->name);
}

static bool is_behind(const struct sb_dap_breakpoint *breakpoint, struct json_object *event)
{
    return breakpoint->is_on &&
           strcmp(breakpoint->text, sb_member_or(event, "breakpoint", "")) == 0;
}

/* The layer compares only names. */
static bool is_in_own_file(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event,
                           struct sb_dap_breakpoint *breakpoint)
{
    const char *shader = sb_member_or(event, "shader", "");
    const char *file = sb_member_or(event, "file", "");
    if (sb_dap_is_namesake(dap, peer, shader, file, breakpoint))
        return false;
    if (breakpoint->is_confirmed)
        return true;
    struct sb_dap_source source = sb_dap_find_source(dap, &dap->wire.turn, peer, shader, file);
    bool is_edited = !breakpoint->reference && !source.path && source.reference &&
                     dap->embedded.items[source.reference - 1].is_edited;
    sb_dap_confirm(dap, breakpoint, sb_member_uint(event, "line"),
                   is_edited ? "The file has changed since it was compiled, so this may be another "
                               "line than you mean."
                             : NULL);
    return true;
}

bool sb_dap_judge_pause(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event,
                        struct sb_dap_stop *stop)
{
    bool is_ours = false;
    SB_EACH (breakpoint, dap->breakpoints) {
        if (!is_behind(breakpoint, event))
            continue;
        is_ours = true;
        if (!*breakpoint->log_message && is_in_own_file(dap, peer, event, breakpoint) &&
            sb_dap_meets_count(breakpoint, ++breakpoint->hits))
            SB_PUSH(&stop->arena, stop->reached, breakpoint->id);
    }
    return !is_ours || stop->reached.count;
}

static void log_samples(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event,
                        struct sb_dap_breakpoint *breakpoint)
{
    struct sb_dap_stop *stop = sb_dap_new_stop(dap, peer, event, SB_DAP_SNAPSHOT);
    uint64_t samples = sb_array_length(sb_member(event, "samples"));
    if (samples)
        sb_dap_read_samples(dap, peer, stop, event);
    SB_EACH (thread, stop->threads)
        if (sb_dap_meets_count(breakpoint, ++breakpoint->hits))
            sb_dap_log(dap, breakpoint, (struct sb_dap_place){stop, thread, thread->frames.items});
    sb_dap_free_stop(dap, stop);
    uint64_t count = sb_member_uint(event, "count");
    if (count > samples && !breakpoint->count_test)
        sb_dap_say(&dap->wire, "console",
                   "%s:%" PRIu32 ": %" PRIu64
                   " more hits have no message; the setting `samples` limits them.",
                   sb_file_name(breakpoint->path), breakpoint->line, count - samples);
}

bool sb_dap_act_on_hit(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event)
{
    bool is_ours = false;
    bool wants_report = false;
    SB_EACH (breakpoint, dap->breakpoints) {
        if (!is_behind(breakpoint, event))
            continue;
        is_ours = true;
        if (!is_in_own_file(dap, peer, event, breakpoint))
            continue;
        if (*breakpoint->log_message)
            log_samples(dap, peer, event, breakpoint);
        else
            wants_report = true;
    }
    return !is_ours || wants_report;
}
