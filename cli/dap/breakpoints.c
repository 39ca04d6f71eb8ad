/* The editor's breakpoints, and what the layer makes of them. */
#include "spirv/sites/breakpoints.h"
#include "cli/dap/stops.h"
#include "os/paths.h"
#include "report/strings.h"
#include "spirv/expr/expression.h"

#include <inttypes.h>
#include <string.h>

#define MAX_TEXT_BYTES 4000
#define MAX_PATH_BYTES 4096
#define MAX_OF_SOURCE 1024
#define MAX_LINE 999999999

static const char pending[] = "No pipeline has been made from this file yet. The shader needs "
                              "lines in its debug info, and a path that ends like this one.";

#define COMPILE_WITH_LINES "glslang -gVS, dxc -fspv-debug=vulkan-with-source or slangc -g2"

const char *sb_dap_under_root(struct sb_dap *dap, const char *path)
{
    if (!dap->root)
        return path;
    const char *roots[] = {dap->root, sb_os_real_path(&dap->wire.turn, dap->root)};
    for (size_t i = 0; i < SB_COUNT(roots) && roots[i]; i++) {
        const char *rest = sb_path_under(roots[i], path);
        /* All is under "/", and a path without it would match less exactly. */
        if (rest && roots[i][1])
            return rest;
    }
    return path;
}

static const char *text_of(struct sb_arena *arena, const struct sb_dap_breakpoint *breakpoint,
                           const char *file)
{
    return sb_format(arena, "%s%s:%" PRIu32 "%s%s%s", *breakpoint->log_message ? SB_LOGPOINT : "",
                     file, breakpoint->line, *breakpoint->condition ? " if " : "",
                     breakpoint->condition, sb_dap_show_clause(arena, breakpoint->log_message));
}

static void put_breakpoint(struct sb_dap *dap, struct sb_json to,
                           const struct sb_dap_breakpoint *breakpoint)
{
    sb_json_uint(to, "id", breakpoint->id);
    sb_json_bool(to, "verified", breakpoint->is_verified);
    if (breakpoint->line)
        sb_json_uint(to, "line",
                     sb_dap_client_line(dap, breakpoint->placed_line ? breakpoint->placed_line
                                                                     : breakpoint->line));
    if (breakpoint->message || !breakpoint->is_verified)
        sb_json_string(to, "message", breakpoint->message ? breakpoint->message : pending);
    if (!breakpoint->is_verified)
        sb_json_string(to, "reason", breakpoint->has_failed ? "failed" : "pending");
}

static void tell_if_changed(struct sb_dap *dap, const struct sb_dap_breakpoint *before,
                            const struct sb_dap_breakpoint *now)
{
    if (!now->is_wanted ||
        (before->is_verified == now->is_verified && before->placed_line == now->placed_line &&
         before->message == now->message))
        return;
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(body, "reason", "changed");
    put_breakpoint(dap, sb_json_object(body, "breakpoint"), now);
    sb_dap_send_event(&dap->wire, "breakpoint", body);
}

static void set_message(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint, const char *text)
{
    text = sb_printable(&dap->wire.turn, text);
    if (!breakpoint->message || strcmp(breakpoint->message, text) != 0)
        breakpoint->message = sb_copy_string(&dap->lasting, text);
}

/* Editors send the breakpoints of every file, and those of the host's code are no news. */
static bool is_in_shader(const struct sb_dap_breakpoint *breakpoint)
{
    static const char *const endings[] = {
        ".glsl", ".vert", ".tesc", ".tese",  ".geom",  ".frag",  ".comp",  ".task",
        ".mesh", ".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall", ".vs",
        ".vsh",  ".fsh",  ".hlsl", ".hlsli", ".fx",    ".slang", ".wgsl",
    };
    const char *ending = strrchr(breakpoint->path, '.');
    for (size_t i = 0; ending && i < SB_COUNT(endings); i++)
        if (sb_equal_in_any_case(ending, endings[i]))
            return true;
    return breakpoint->reference || breakpoint->is_matched;
}

/* One pipeline that has it outweighs those that do not. */
static void fail(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint, const char *why)
{
    bool was_failed = breakpoint->has_failed;
    breakpoint->has_failed = !breakpoint->is_verified;
    set_message(dap, breakpoint, why);
    /* An editor shows the message only under the pointer, and only while the session lasts. */
    if (breakpoint->has_failed && !was_failed && !dap->no_debug && is_in_shader(breakpoint))
        sb_dap_say(&dap->wire, "important", "%s:%" PRIu32 ": %s", sb_file_name(breakpoint->path),
                   breakpoint->line, why);
}

static void place(struct sb_dap_breakpoint *breakpoint, uint64_t line)
{
    if (!breakpoint->is_verified) {
        breakpoint->message = NULL;
        breakpoint->placed_line = (uint32_t)line;
    }
    breakpoint->is_verified = true;
    breakpoint->has_failed = false;
}

/* Run to Cursor is a new breakpoint too, and looks no different from here. */
static void tell_of_rebuild(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint)
{
    set_message(
        dap, breakpoint,
        "Its pipelines are being built again, for the next frame that the program records.");
    if (sb_dap_is_paused(dap) && sb_dap_presence_of(dap, breakpoint) != SB_DAP_REACHED)
        sb_dap_say(&dap->wire, "important",
                   "%s:%" PRIu32
                   ": The paused invocation cannot stop there, since its pipeline was "
                   "made without that breakpoint. It stops there from the next frame on. To follow "
                   "one invocation, set `trace`.",
                   sb_file_name(breakpoint->path), breakpoint->line);
}

static bool is_unplaced(const struct sb_dap_breakpoint *breakpoint)
{
    return breakpoint->is_wanted && !breakpoint->is_verified && !breakpoint->has_failed &&
           is_in_shader(breakpoint);
}

static void suspect_debug_info(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint)
{
    if (!dap->has_seen_no_lines || breakpoint->message || !is_unplaced(breakpoint))
        return;
    set_message(
        dap, breakpoint,
        "No shader so far has lines of this file, and some have no debug info. If it is one of "
        "those, compile it with " COMPILE_WITH_LINES ", or set `symbols`.");
    sb_dap_say(&dap->wire, "console", "%s:%" PRIu32 ": %s", sb_file_name(breakpoint->path),
               breakpoint->line, breakpoint->message);
}

void sb_dap_take_module(struct sb_dap *dap, struct json_object *event)
{
    dap->has_seen_no_lines |= sb_member_is_false(event, "has_lines");
    SB_EACH (breakpoint, dap->breakpoints) {
        struct sb_dap_breakpoint before = *breakpoint;
        suspect_debug_info(dap, breakpoint);
        tell_if_changed(dap, &before, breakpoint);
    }
}

void sb_dap_tell_unplaced(struct sb_dap *dap)
{
    struct sb_string places = {.arena = &dap->wire.turn};
    bool is_any_placed = false;
    SB_EACH (breakpoint, dap->breakpoints) {
        is_any_placed |= breakpoint->is_verified;
        if (is_unplaced(breakpoint) && !breakpoint->is_matched)
            sb_append(&places,
                      sb_format(places.arena, "%s%s:%" PRIu32, places.bytes.items ? ", " : "",
                                sb_file_name(breakpoint->path), breakpoint->line));
    }
    if (places.bytes.items)
        sb_dap_say(&dap->wire, is_any_placed ? "console" : "important",
                   "No shader had code at %s. %s", places.bytes.items,
                   dap->has_seen_no_lines
                       ? "Some had no debug info: compile with " COMPILE_WITH_LINES "."
                       : "A shader needs debug info, and a path that ends like the file's below "
                         "`sourceRoot`.");
}

static void give(struct sb_dap *dap, struct sb_dap_peer *peer, struct sb_dap_breakpoint *breakpoint)
{
    if (!breakpoint->text)
        breakpoint->text = text_of(
            &dap->lasting, breakpoint,
            breakpoint->reference ? breakpoint->path : sb_dap_under_root(dap, breakpoint->path));
    breakpoint->is_on = true;
    struct json_object *reply =
        sb_dap_ask(dap, peer, sb_format(&dap->wire.turn, "break %s", breakpoint->text));
    if (!reply)
        return;
    if (sb_dap_refusal(reply))
        fail(dap, breakpoint, sb_dap_refusal(reply));
    if (sb_member_bool(reply, "placed"))
        place(breakpoint, sb_member_uint(reply, "line"));
    breakpoint->is_matched |=
        sb_member_bool(reply, "rebuilds") || sb_member_bool(reply, "needs_restart");
    if (sb_member_bool(reply, "needs_restart") && !breakpoint->has_failed)
        fail(dap, breakpoint,
             sb_format(
                 &dap->wire.turn,
                 "A pipeline was made from this file before the breakpoint was set, and cannot be "
                 "built again: %s. Have the program make it again, or restart the program%s.",
                 sb_member_or(reply, "reason", "its layer is too old"),
                 dap->mode == SB_DAP_LAUNCH ? "" : " from the editor"));
    else if (sb_member_bool(reply, "rebuilds") && !breakpoint->is_verified &&
             !breakpoint->has_failed)
        tell_of_rebuild(dap, breakpoint);
    else
        suspect_debug_info(dap, breakpoint);
}

void sb_dap_give_breakpoints(struct sb_dap *dap, struct sb_dap_peer *peer)
{
    SB_EACH (breakpoint, dap->breakpoints) {
        if (!breakpoint->is_wanted || breakpoint->is_malformed)
            continue;
        struct sb_dap_breakpoint before = *breakpoint;
        give(dap, peer, breakpoint);
        tell_if_changed(dap, &before, breakpoint);
    }
}

/* The layer does not say from which of two files with one name its shader came. */
static void take_remark(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint,
                        const char *remark)
{
    struct sb_arena *turn = &dap->wire.turn;
    bool is_news = !breakpoint->is_verified && !breakpoint->has_failed && breakpoint->is_matched &&
                   !breakpoint->reference;
    const char *other = is_news ? sb_dap_find_namesake(dap, breakpoint->path) : NULL;
    breakpoint->has_failed |= other != NULL; /* so it is not announced */
    fail(dap, breakpoint,
         other ? sb_format(turn, "In a shader from this file or from %s, the breakpoint %s.",
                           sb_dap_under_root(dap, other), remark)
               : sb_format(turn, "The breakpoint %s.", remark));
}

void sb_dap_take_breakpoint_event(struct sb_dap *dap, struct json_object *event)
{
    const char *message = sb_member_string(event, "message");
    SB_EACH (breakpoint, dap->breakpoints) {
        if (!breakpoint->text ||
            strcmp(breakpoint->text, sb_member_or(event, "breakpoint", "")) != 0)
            continue;
        struct sb_dap_breakpoint before = *breakpoint;
        breakpoint->is_matched |= sb_member_string(event, "shader") != NULL;
        if (sb_member_bool(event, "watched"))
            place(breakpoint, sb_member_uint(event, "line"));
        if (message)
            take_remark(dap, breakpoint, message);
        tell_if_changed(dap, &before, breakpoint);
    }
}

void sb_dap_confirm(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint, uint64_t line,
                    const char *caution)
{
    struct sb_dap_breakpoint before = *breakpoint;
    /* What was heard before may have been of another file with the same name. */
    breakpoint->is_verified &= breakpoint->placed_line == line || breakpoint->is_confirmed;
    breakpoint->is_confirmed = true;
    place(breakpoint, line);
    if (caution)
        set_message(dap, breakpoint, caution);
    tell_if_changed(dap, &before, breakpoint);
}

/* While a program runs, the layer has the last word on a line that no recording has reached. */
static void look_in_recordings(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint)
{
    if (!breakpoint->is_wanted || breakpoint->is_malformed || breakpoint->is_verified)
        return;
    enum sb_dap_presence presence = sb_dap_presence_of(dap, breakpoint);
    breakpoint->is_matched |= presence != SB_DAP_NO_FILE;
    if (presence == SB_DAP_REACHED)
        place(breakpoint, breakpoint->line);
    else if (presence == SB_DAP_NOT_REACHED && !dap->peer_count)
        fail(dap, breakpoint,
             "No recording on view has a step on this line: it has no code, or did not run.");
    else if (dap->mode == SB_DAP_LOG)
        set_message(dap, breakpoint, "No recording on view has this file.");
}

void sb_dap_review_breakpoints(struct sb_dap *dap)
{
    SB_EACH (breakpoint, dap->breakpoints) {
        struct sb_dap_breakpoint before = *breakpoint;
        look_in_recordings(dap, breakpoint);
        tell_if_changed(dap, &before, breakpoint);
    }
}

static const char *fault_of(struct sb_arena *arena, const struct sb_dap_breakpoint *breakpoint)
{
    if (!breakpoint->line)
        return "its line is missing or out of range";
    const char *text = text_of(arena, breakpoint, breakpoint->path);
    const struct sb_expression *condition = NULL;
    const char *fault = *breakpoint->condition
                            ? sb_parse_condition(arena, breakpoint->condition, &condition)
                            : NULL;
    if (fault)
        return fault;
    struct sb_breakpoint parsed;
    if (strlen(text) > MAX_TEXT_BYTES || strcmp(sb_printable(arena, text), text) != 0 ||
        sb_parse_breakpoint(arena, text, &parsed) ||
        strcmp(parsed.place.file, breakpoint->path) != 0)
        return "its file's name is too long, or would not be read back as it is";
    return NULL;
}

/* On one line, with no space around it. */
static const char *line_of_text(struct sb_arena *arena, struct json_object *request,
                                const char *key)
{
    char *text = sb_format(arena, "%s", sb_member_or(request, key, ""));
    for (char *at = text; (at = strpbrk(at, "\t\r\n"));)
        *at = ' ';
    for (size_t end = strlen(text); end && text[end - 1] == ' ';)
        text[--end] = '\0';
    return text + strspn(text, " ");
}

static bool is_of_source(const struct sb_dap_breakpoint *breakpoint,
                         const struct sb_dap_breakpoint *source)
{
    return breakpoint->reference == source->reference &&
           strcmp(breakpoint->path, source->path) == 0;
}

static bool asks_the_same(const struct sb_dap_breakpoint *left,
                          const struct sb_dap_breakpoint *right)
{
    return is_of_source(left, right) && left->line == right->line &&
           strcmp(left->condition, right->condition) == 0 &&
           strcmp(left->hit_condition, right->hit_condition) == 0 &&
           strcmp(left->log_message, right->log_message) == 0 &&
           left->is_malformed == right->is_malformed;
}

/* Returns its index. One that comes again keeps its id, and what is known of it. */
static size_t want(struct sb_dap *dap, struct sb_dap_breakpoint wanted, struct json_object *request)
{
    struct sb_arena *turn = &dap->wire.turn;
    /* The older form is a list of lines. */
    struct json_object *number =
        json_object_is_type(request, json_type_int) ? request : sb_member(request, "line");
    int64_t line = json_object_is_type(number, json_type_int) ? json_object_get_int64(number) : -1;
    wanted.line = line >= 0 && line < MAX_LINE ? (uint32_t)line + dap->lines_start_at_0 : 0;
    wanted.condition = line_of_text(turn, request, "condition");
    wanted.hit_condition = line_of_text(turn, request, "hitCondition");
    wanted.log_message = line_of_text(turn, request, "logMessage");
    const char *fault = dap->no_debug ? "the program runs without debugging"
                                      : sb_dap_prepare_actions(turn, &wanted);
    fault = fault ? fault : fault_of(turn, &wanted);
    wanted.is_malformed = fault != NULL;
    struct sb_dap_breakpoint *found = NULL;
    SB_EACH (known, dap->breakpoints)
        if (!found && !known->is_wanted && asks_the_same(known, &wanted))
            found = known;
    if (!found) {
        wanted.id = (unsigned)dap->breakpoints.count + 1;
        wanted.path = sb_copy_string(&dap->lasting, wanted.path);
        wanted.condition = sb_copy_string(&dap->lasting, wanted.condition);
        wanted.hit_condition = sb_copy_string(&dap->lasting, wanted.hit_condition);
        wanted.log_message = sb_copy_string(&dap->lasting, wanted.log_message);
        SB_PUSH(&dap->lasting, dap->breakpoints, wanted);
        found = &dap->breakpoints.items[wanted.id - 1];
    }
    found->is_wanted = true;
    if (fault)
        fail(dap, found, sb_format(turn, "The breakpoint is not set: %s.", fault));
    return found->id - 1;
}

static void switch_off(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint)
{
    breakpoint->is_on = false;
    breakpoint->hits = 0;
    SB_EACH (other, dap->breakpoints)
        if (other->is_on && strcmp(other->text, breakpoint->text) == 0)
            return;
    for (size_t i = 0; i < dap->peer_count; i++)
        if (dap->peers[i].is_attached)
            sb_dap_ask(dap, &dap->peers[i],
                       sb_format(&dap->wire.turn, "unbreak %s", breakpoint->text));
}

static void update_peers(struct sb_dap *dap)
{
    SB_EACH (breakpoint, dap->breakpoints)
        if (breakpoint->is_on && !breakpoint->is_wanted)
            switch_off(dap, breakpoint);
    SB_EACH (breakpoint, dap->breakpoints) {
        if (breakpoint->is_on || !breakpoint->is_wanted || breakpoint->is_malformed)
            continue;
        for (size_t i = 0; i < dap->peer_count; i++)
            if (dap->peers[i].is_attached)
                give(dap, &dap->peers[i], breakpoint);
    }
}

static const char *path_of(struct sb_dap *dap, struct json_object *source, unsigned *reference)
{
    uint64_t number = sb_member_uint(source, "sourceReference");
    const char *path = sb_member_or(source, "path", "");
    /* So VS Code sends a source of an earlier session, whose reference means nothing now. */
    bool is_bare_name = *path && sb_os_is_bare(path);
    if (number && number <= dap->embedded.count && !is_bare_name) {
        *reference = (unsigned)number;
        return dap->embedded.items[number - 1].file;
    }
    return *path ? sb_dap_local_path(dap, path) : NULL;
}

const char *sb_dap_set_breakpoints(struct sb_dap *dap, struct json_object *arguments,
                                   struct sb_json body)
{
    struct sb_dap_breakpoint source = {0};
    source.path = path_of(dap, sb_member(arguments, "source"), &source.reference);
    if (!source.path)
        return "`source` needs the `path` of a file, or a `sourceReference` of this session.";
    struct json_object *requests = sb_member(arguments, "breakpoints");
    if (!requests)
        requests = sb_member(arguments, "lines");
    if (requests && !json_object_is_type(requests, json_type_array))
        return "`breakpoints` must be a list.";
    size_t count = sb_array_length(requests);
    if (count > MAX_OF_SOURCE || strlen(source.path) > MAX_PATH_BYTES)
        return "A file may have at most 1024 breakpoints, and a path of at most 4096 bytes.";

    SB_EACH (breakpoint, dap->breakpoints)
        if (is_of_source(breakpoint, &source))
            breakpoint->is_wanted = false;
    size_t *indexes = sb_alloc(body.arena, count, sizeof *indexes);
    for (size_t i = 0; i < count; i++)
        indexes[i] = want(dap, source, json_object_array_get_idx(requests, i));
    update_peers(dap);
    for (size_t i = 0; i < count; i++)
        look_in_recordings(dap, &dap->breakpoints.items[indexes[i]]);
    struct sb_json list = sb_json_array(body, "breakpoints");
    for (size_t i = 0; i < count; i++)
        put_breakpoint(dap, sb_json_object(list, NULL), &dap->breakpoints.items[indexes[i]]);
    return NULL;
}
