#include "tests/layer/control/fuzz.h"

#include "layer/debugger/request.h"
#include "report/json_tree.h"
#include "spirv/sites/breakpoints.h"
#include "tests/support/promises.h"

#include <json.h>
#include <string.h>

struct job {
    struct sb_arena arena;
    const char *stream;
    size_t size, piece;
    size_t checked; /* how much of the stream the lines so far account for */
};

static void put_error(struct sb_json to, const void *error)
{
    sb_json_string(to, "error", error);
}

static void check_error(struct sb_arena *arena, const char *error)
{
    const char *line = sb_json_line(arena, put_error, error);
    struct json_object *tree = json_tokener_parse(line);
    PROMISE(*error && tree && strcmp(line + strcspn(line, "\n\r\x1b"), "\n") == 0);
    json_object_put(tree);
}

/* What the line means, as text that can be compared. */
static const char *meaning_of(struct sb_arena *arena, const char *line, size_t length)
{
    struct sb_request request;
    const char *error = sb_parse_request(arena, line, length, &request);
    if (error) {
        check_error(arena, error);
        return error;
    }
    const char *argument = request.argument;
    PROMISE(request.verb < SB_VERB_COUNT && request.name);
    PROMISE(!argument == (request.verb < SB_VERB_SET || request.verb > SB_VERB_SOURCE));
    if (!argument)
        return request.name;
    PROMISE(*argument && !strchr(" \t\r", *argument) &&
            !strchr(" \t\r", argument[strlen(argument) - 1]));
    if (request.verb == SB_VERB_BREAK) {
        struct sb_breakpoint breakpoint;
        error = sb_parse_breakpoint(arena, argument, &breakpoint);
        if (error)
            check_error(arena, error);
        else
            PROMISE((breakpoint.place.function ? *breakpoint.place.function
                                               : breakpoint.place.line && *breakpoint.place.file));
    }
    return sb_format(arena, "%s %s", request.name, argument);
}

/* The plain way, with the whole stream at hand. NULL at its end. */
static const char *next_meaning(struct job *job)
{
    while (job->checked < job->size) {
        const char *line = job->stream + job->checked;
        const char *newline = memchr(line, '\n', job->size - job->checked);
        size_t length = newline ? (size_t)(newline - line) : job->size - job->checked;
        job->checked += length + 1;
        if (length > SB_MAX_REQUEST_BYTES || strspn(line, " \t\r") < length)
            return meaning_of(&job->arena, line, length);
    }
    return NULL;
}

static void take_lines(struct job *job, struct sb_request_lines *lines, bool ended)
{
    const char *line = NULL;
    size_t length = 0;
    while (sb_next_request_line(lines, ended, &line, &length)) {
        const char *expected = next_meaning(job);
        PROMISE(expected && strcmp(expected, meaning_of(&job->arena, line, length)) == 0);
    }
}

static void try_stream(void *context)
{
    struct job *job = context;
    char *terminated = sb_alloc(&job->arena, job->size + 1, 1);
    job->stream = memcpy(terminated, job->stream, job->size);
    struct sb_request_lines *lines = sb_alloc(&job->arena, 1, sizeof *lines);
    for (size_t sent = 0; sent < job->size;) {
        size_t count = sizeof lines->bytes - lines->count;
        PROMISE(count > 0);
        count = count < job->piece ? count : job->piece;
        count = count < job->size - sent ? count : job->size - sent;
        memcpy(lines->bytes + lines->count, job->stream + sent, count);
        lines->count += count;
        sent += count;
        take_lines(job, lines, false);
    }
    take_lines(job, lines, true);
    PROMISE(!next_meaning(job));
}

void fuzz_control(const uint8_t *data, size_t size)
{
    if (!size)
        return;
    struct job job = {
        .stream = (const char *)data + 1, .size = size - 1, .piece = 1 + (size_t)*data * *data};
    PROMISE(sb_arena_run(&job.arena, try_stream, &job));
    sb_arena_free(&job.arena);
}
