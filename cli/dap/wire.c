#include "cli/dap/wire.h"

#include "cli/common/cli.h"
#include "cli/dap/json_members.h"
#include "report/strings.h"

#include <stdlib.h>
#include <string.h>

#define LENGTH_FIELD "Content-Length:"
#define MAX_HEADER_BYTES 4096
#define MAX_BODY_BYTES (4 << 20)
#define MAX_JSON_DEPTH 128
#define READ_BYTES 65536

bool sb_dap_read(struct sb_arena *arena, int file, struct sb_dap_bytes *input)
{
    if (input->start) {
        input->end -= input->start;
        memmove(input->bytes, input->bytes + input->start, input->end);
        input->start = 0;
    }
    if (input->capacity - input->end < READ_BYTES) {
        size_t capacity = 2 * input->end + READ_BYTES;
        char *bytes = realloc(input->bytes, capacity);
        if (!bytes)
            sb_arena_fail(arena, "out of memory");
        input->bytes = bytes;
        input->capacity = capacity;
    }
    ptrdiff_t count = sb_os_read(file, input->bytes + input->end, READ_BYTES);
    if (count > 0)
        input->end += (size_t)count;
    return count != SB_STREAM_ENDED;
}

void sb_dap_end_turn(struct sb_dap_wire *wire)
{
    SB_EACH (tree, wire->trees)
        json_object_put(*tree);
    memset(&wire->trees, 0, sizeof wire->trees);
    struct sb_arena *served = wire->turn.serves;
    sb_arena_free(&wire->turn);
    wire->turn.serves = served;
}

struct json_object *sb_dap_parse(struct sb_dap_wire *wire, const char *text, size_t size)
{
    SB_RESERVE(&wire->turn, wire->trees, 1);
    struct json_tokener *tokener = json_tokener_new_ex(MAX_JSON_DEPTH);
    if (!tokener)
        sb_arena_fail(&wire->turn, "out of memory");
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    struct json_object *tree = json_tokener_parse_ex(tokener, text, (int)size);
    bool is_whole = json_tokener_get_parse_end(tokener) == size;
    json_tokener_free(tokener);
    SB_PUSH(&wire->turn, wire->trees, tree);
    return is_whole && json_object_is_type(tree, json_type_object) ? tree : NULL;
}

struct sb_json sb_dap_body(struct sb_dap_wire *wire)
{
    SB_RESERVE(&wire->turn, wire->trees, 1);
    struct json_object *tree = json_object_new_object();
    if (!tree)
        sb_arena_fail(&wire->turn, "out of memory");
    SB_PUSH(&wire->turn, wire->trees, tree);
    return (struct sb_json){&wire->turn, tree};
}

static void ignore(struct sb_dap_wire *wire, const char *fault)
{
    sb_complain("a message was ignored: %s", fault);
    sb_dap_say(wire, "important", "A message was ignored: %s.", fault);
}

static bool starts_with_length(const char *at, const char *end)
{
    return (size_t)(end - at) >= strlen(LENGTH_FIELD) && sb_starts_in_any_case(at, LENGTH_FIELD);
}

static bool find_header(struct sb_dap_bytes *input)
{
    for (; input->end - input->start >= strlen(LENGTH_FIELD); input->start++)
        if (starts_with_length(input->bytes + input->start, input->bytes + input->end))
            return true;
    return false;
}

struct header {
    size_t size; /* 0 if it is not whole yet */
    size_t body_size;
    const char *fault;
};

/* `at` is in a line that has its newline. */
static const char *read_length(const char *at, size_t *length)
{
    at += strspn(at, " \t");
    size_t digits = strspn(at, "0123456789");
    if (!digits || at[digits + strspn(at + digits, " \t\r")] != '\n')
        return "its Content-Length is not a number";
    unsigned long long number = strtoull(at, NULL, 10);
    *length = (size_t)number;
    return number > MAX_BODY_BYTES ? "it is longer than 4 MiB" : NULL;
}

static struct header read_header(const char *start, const char *end)
{
    struct header header = {0};
    bool has_length = false;
    bool is_long = end - start > MAX_HEADER_BYTES;
    if (is_long)
        end = start + MAX_HEADER_BYTES;
    for (const char *line = start, *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1) {
        if (line + (*line == '\r') == newline) {
            header.size = (size_t)(newline + 1 - start);
            header.fault = has_length ? NULL : "its header has no Content-Length";
            return header;
        }
        if (starts_with_length(line, newline)) {
            has_length = true;
            header.fault = read_length(line + strlen(LENGTH_FIELD), &header.body_size);
        } else if (*line == '{') {
            header.fault = "it does not start with a Content-Length header";
        }
        if (header.fault)
            return header;
    }
    header.fault = is_long ? "its header is longer than 4096 bytes" : NULL;
    return header;
}

struct json_object *sb_dap_next_message(struct sb_dap_wire *wire)
{
    struct sb_dap_bytes *input = &wire->input;
    while (input->start < input->end && (!wire->is_lost || find_header(input))) {
        wire->is_lost = false;
        const char *start = input->bytes + input->start;
        if (*start == '\r' || *start == '\n') {
            input->start++;
            continue;
        }
        struct header header = read_header(start, input->bytes + input->end);
        if (header.fault) {
            ignore(wire, header.fault);
            wire->is_lost = true;
            input->start++;
            continue;
        }
        if (!header.size || input->end - input->start < header.size + header.body_size)
            break;
        input->start += header.size + header.body_size;
        struct json_object *message = sb_dap_parse(wire, start + header.size, header.body_size);
        if (json_object_is_type(sb_member(message, "seq"), json_type_int))
            return message;
        ignore(wire, message ? "it has no `seq`" : "it is not a JSON object");
        /* Its length may have been wrong. */
        wire->is_lost = !message;
    }
    return NULL;
}

struct envelope {
    uint64_t sequence;
    const char *event;
    struct json_object *request, *body;
    const char *error;
};

static void put_envelope(struct sb_json to, const void *context)
{
    const struct envelope *envelope = context;
    sb_json_uint(to, "seq", envelope->sequence);
    sb_json_string(to, "type", envelope->event ? "event" : "response");
    if (envelope->event) {
        sb_json_string(to, "event", envelope->event);
    } else {
        sb_json_uint(to, "request_seq", sb_member_uint(envelope->request, "seq"));
        sb_json_string(to, "command", sb_member_or(envelope->request, "command", ""));
        sb_json_bool(to, "success", !envelope->error);
    }
    if (envelope->error)
        sb_json_string(to, "message", envelope->error);
    if (json_object_object_add(to.node, "body", json_object_get(envelope->body)))
        sb_arena_fail(to.arena, "out of memory");
}

static void send_envelope(struct sb_dap_wire *wire, struct envelope envelope)
{
    envelope.sequence = ++wire->sequence;
    const char *line = sb_json_line(&wire->turn, put_envelope, &envelope);
    size_t size = strlen(line) - 1;
    const char *at = sb_format(&wire->turn, LENGTH_FIELD " %zu\r\n\r\n%s", size, line);
    for (size_t left = strlen(at) - 1; left && !wire->is_broken;) {
        ptrdiff_t count = sb_os_write(SB_STDOUT, at, left);
        if (count > 0) {
            at += count;
            left -= (size_t)count;
        } else if (!count && !sb_os_is_interrupted()) {
            sb_os_wait(&(struct sb_wait){SB_STDOUT, .to_write = true}, 1, -1);
        } else {
            wire->is_broken = true;
        }
        wire->is_broken |= left && sb_os_is_interrupted();
    }
}

void sb_dap_send_event(struct sb_dap_wire *wire, const char *name, struct sb_json body)
{
    send_envelope(wire, (struct envelope){.event = name, .body = body.node});
}

void sb_dap_respond(struct sb_dap_wire *wire, struct json_object *request, struct sb_json body,
                    const char *error, bool is_loud)
{
    if (error) {
        error = sb_printable(&wire->turn, error);
        body = sb_dap_body(wire);
        struct sb_json message = sb_json_object(body, "error");
        sb_json_uint(message, "id", 1);
        /* In a format, braces enclose a variable's name. The underscore says that it may be shown.
         */
        bool has_braces = strchr(error, '{');
        sb_json_string(message, "format", has_braces ? "{_text}" : error);
        if (has_braces)
            sb_json_string(sb_json_object(message, "variables"), "_text", error);
        sb_json_bool(message, "showUser", is_loud);
    }
    send_envelope(wire, (struct envelope){.request = request, .body = body.node, .error = error});
}

void sb_dap_output(struct sb_dap_wire *wire, const char *category, const char *text)
{
    struct sb_json body = sb_dap_body(wire);
    sb_json_string(body, "category", category);
    sb_json_string(body, "output", text);
    sb_dap_send_event(wire, "output", body);
}

void sb_dap_say(struct sb_dap_wire *wire, const char *category, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sb_vformat(&wire->turn, format, arguments);
    va_end(arguments);
    sb_dap_output(wire, category, sb_format(&wire->turn, "%s\n", sb_printable(&wire->turn, text)));
}
