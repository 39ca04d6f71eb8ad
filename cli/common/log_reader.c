#include "cli/common/log_reader.h"

#include "os/files.h"
#include "report/event.h"
#include "report/log_lines.h"
#include "spirv/sites/planner.h"

#include <errno.h>
#include <inttypes.h>
#include <json_object.h>
#include <json_tokener.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY ((size_t)64 << 10)
#define MAX_CAPACITY ((size_t)256 << 20)
#define MAX_COMPLAINTS 10

struct sb_log_reader {
    const char *path;
    struct sb_log_reading *reading;
    FILE *file;
    struct json_tokener *tokener;
    struct sb_arena arena;
    char *buffer;
    char *strings; /* as large as the buffer: a string's text lies where its spelling does there */
    size_t capacity;
    const char *event;
    size_t event_size;
    sb_json_members members;
    SB_ARRAY(struct json_object *) trees;
    uint64_t line, skipped_lines, bad_lines;
    bool stopped;
};

static const struct sb_json_member *find(const struct sb_log_reader *reader, const char *key)
{
    size_t size = strlen(key);
    SB_EACH (member, reader->members)
        if (member->key_size == size && memcmp(member->key, key, size) == 0)
            return member;
    return NULL;
}

const char *sb_log_spelling(const struct sb_log_event *event, const char *key, size_t *size)
{
    const struct sb_json_member *member = find(event->reader, key);
    *size = member ? member->value_size : 0;
    return member ? member->value : NULL;
}

const char *sb_log_line(const struct sb_log_event *event, size_t *size)
{
    *size = event->reader->event_size;
    return event->reader->event;
}

struct json_object *sb_log_tree(const struct sb_log_event *event, const char *key)
{
    struct sb_log_reader *reader = event->reader;
    const struct sb_json_member *member = find(reader, key);
    if (!member || *member->value == 'n')
        return NULL;
    SB_RESERVE(&reader->arena, reader->trees, 1);
    json_tokener_reset(reader->tokener);
    /* With the byte after it, which tells that a number has ended. */
    struct json_object *tree =
        json_tokener_parse_ex(reader->tokener, member->value, (int)member->value_size + 1);
    if (!tree)
        sb_arena_fail(&reader->arena, "out of memory");
    SB_PUSH(&reader->arena, reader->trees, tree);
    return tree;
}

const char *sb_log_string(const struct sb_log_event *event, const char *key)
{
    const struct sb_json_member *member = find(event->reader, key);
    if (!member || *member->value != '"')
        return NULL;
    if (memchr(member->value, '\\', member->value_size))
        return json_object_get_string(sb_log_tree(event, key));
    char *text = event->reader->strings + (member->value - event->reader->buffer);
    text[member->value_size - 2] = 0;
    return memcpy(text, member->value + 1, member->value_size - 2);
}

static bool read_uint(const struct sb_json_member *member, uint64_t *value)
{
    if (!member || *member->value < '0' || *member->value > '9')
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoull(member->value, &end, 10);
    /* Tools that rewrite JSON may spell 3 as 3.0. */
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    return !errno && end == member->value + member->value_size;
}

uint64_t sb_log_uint(const struct sb_log_event *event, const char *key)
{
    uint64_t value = 0;
    return read_uint(find(event->reader, key), &value) ? value : 0;
}

bool sb_log_bool(const struct sb_log_event *event, const char *key)
{
    const struct sb_json_member *member = find(event->reader, key);
    return member && *member->value == 't';
}

bool sb_is_hit_event(const struct sb_log_event *event)
{
    return strcmp(event->name, "hit") == 0 || strcmp(event->name, "catch") == 0;
}

const struct sb_site_kind *sb_kind_of_event(const struct sb_log_event *event)
{
    return strcmp(event->name, "catch") == 0 ? sb_fault_kind_named(sb_log_string(event, "check"))
                                             : sb_site_kind_named(sb_log_string(event, "kind"));
}

static void drop_trees(struct sb_log_reader *reader)
{
    while (reader->trees.count)
        json_object_put(reader->trees.items[--reader->trees.count]);
}

static void make_way(const struct sb_log_reader *reader)
{
    if (reader->reading->before_complaint)
        reader->reading->before_complaint(reader->reading->context);
}

/* Only a complaint is worth reading what the offset skipped. */
static uint64_t lines_before_offset(const struct sb_log_reader *reader)
{
    FILE *file = fopen(reader->path, "rb");
    if (!file)
        return 0;
    uint64_t lines = 0;
    for (uint64_t i = 0; i < reader->reading->offset; i++)
        lines += getc(file) == '\n';
    (void)fclose(file);
    return lines;
}

static void complain_of_line(struct sb_log_reader *reader, const char *what)
{
    if (reader->reading->offset && !reader->skipped_lines)
        reader->skipped_lines = lines_before_offset(reader);
    make_way(reader);
    sb_complain("%s:%" PRIu64 ": %s", reader->path, reader->skipped_lines + reader->line, what);
}

static void stop(struct sb_log_reader *reader, const char *why)
{
    complain_of_line(reader, why);
    reader->stopped = true;
}

static void skip_bad_line(struct sb_log_reader *reader, const char *why)
{
    if (++reader->bad_lines <= MAX_COMPLAINTS)
        complain_of_line(reader, why);
}

static void deliver(struct sb_log_reader *reader)
{
    struct sb_log_event event = {.line = reader->line, .reader = reader};
    uint64_t format = sb_log_uint(&event, "format");
    event.name = sb_log_string(&event, "event");
    event.pid = sb_log_uint(&event, "pid");
    event.device = sb_log_uint(&event, "device");
    if (format > SB_LOG_FORMAT) {
        stop(reader, sb_format(&reader->arena,
                               "the log has format %" PRIu64 ", and this shaderbreak reads only "
                               "format %d; use a newer shaderbreak",
                               format, SB_LOG_FORMAT));
    } else if (!format || !event.name) {
        skip_bad_line(reader, "not an event: it needs a number \"format\" and a string \"event\"");
    } else if (sb_is_hit_event(&event) && !read_uint(find(reader, "count"), &format)) {
        skip_bad_line(reader, "the \"count\" of this hit is not a whole number");
    } else {
        reader->reading->on_event(&event, reader->reading->context);
    }
    drop_trees(reader);
}

static void skip_torn_line(struct sb_log_reader *reader, bool is_last)
{
    reader->reading->torn_lines++;
    if (!is_last)
        complain_of_line(reader, "warning: skipped an event that was cut short");
}

static void read_line(struct sb_log_reader *reader, char *start, char *end, bool is_last)
{
    reader->line++;
    while (end > start && end[-1] == '\r')
        end--;
    *end = 0;
    /* On any line, since logs get concatenated. */
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    start += strspn(start, " \t");
    if (reader->line == 1 && (!strncmp(start, "\xff\xfe", 2) || !strncmp(start, "\xfe\xff", 2)))
        stop(reader, "the log is in UTF-16; convert it to UTF-8");
    while (start < end && !reader->stopped) {
        struct sb_log_piece piece =
            sb_first_log_piece(&reader->arena, start, end, &reader->members);
        reader->event = start;
        reader->event_size = (size_t)(piece.end - start);
        bool is_followed = piece.end < end;
        /* A brace on a line of its own starts JSON that was laid out for people. */
        bool is_torn = piece.is_torn && (piece.end > start + 1 || is_followed);
        if (piece.scan == SB_JSON_WHOLE)
            deliver(reader);
        else if (is_torn || (piece.scan == SB_JSON_CUT && is_last))
            skip_torn_line(reader, is_last && !is_followed);
        else
            skip_bad_line(reader, "not valid JSON, or not one object on one line");
        start = piece.end;
    }
}

static void grow(struct sb_log_reader *reader, size_t kept)
{
    reader->capacity = reader->capacity ? reader->capacity * 2 : FIRST_CAPACITY;
    char *buffer = sb_alloc(&reader->arena, reader->capacity + 1, 1);
    reader->buffer = kept ? memcpy(buffer, reader->buffer, kept) : buffer;
    reader->strings = sb_alloc(&reader->arena, reader->capacity + 1, 1);
}

static void read_lines(void *context)
{
    struct sb_log_reader *reader = context;
    size_t kept = 0;
    while (!reader->stopped) {
        if (kept == MAX_CAPACITY) {
            reader->line++;
            stop(reader, "the line is longer than 256 MiB");
            return;
        }
        if (kept == reader->capacity)
            grow(reader, kept);
        char *start = reader->buffer;
        size_t got = fread(start + kept, 1, reader->capacity - kept, reader->file);
        char *end = start + kept + got;
        if (ferror(reader->file)) {
            reader->line++;
            stop(reader, sb_format(&reader->arena, "cannot read: %s", strerror(errno)));
            return;
        }
        if (!got) {
            read_line(reader, start, end, true);
            return;
        }
        for (char *stop_at; !reader->stopped && (stop_at = memchr(start, '\n', end - start));
             start = stop_at + 1)
            read_line(reader, start, stop_at, false);
        kept = (size_t)(end - start);
        memmove(reader->buffer, start, kept);
    }
}

/* One job covers both arenas, so that the file is closed whichever of them runs out. */
static bool read_as_job(struct sb_log_reader *reader)
{
    reader->arena.serves = reader->reading->jobs;
    return sb_arena_run(reader->arena.serves ? reader->arena.serves : &reader->arena, read_lines,
                        reader);
}

/* A writer may have been half way through a line when the offset was taken. */
static bool seek_event(FILE *file, uint64_t *offset)
{
    char next[sizeof SB_EVENT_START] = "";
    bool starts_event = sb_os_seek(file, *offset) == 0 && fgets(next, sizeof next, file) &&
                        strcmp(next, SB_EVENT_START) == 0;
    if (!starts_event && sb_os_seek(file, *offset - 1) == 0)
        for (int byte; (byte = getc(file)) != '\n' && byte != EOF;)
            ++*offset;
    return sb_os_seek(file, *offset) == 0;
}

enum sb_status sb_read_log(const char *path, struct sb_log_reading *reading)
{
    struct sb_log_reader reader = {.path = path, .reading = reading, .file = fopen(path, "rb")};
    if (!reader.file || (reading->offset && !seek_event(reader.file, &reading->offset))) {
        int error = errno;
        if (reader.file)
            (void)fclose(reader.file);
        make_way(&reader);
        return sb_complain("cannot read %s: %s", path, strerror(error));
    }
    reader.tokener = json_tokener_new_ex(SB_JSON_MAX_DEPTH);
    if (!reader.tokener || !read_as_job(&reader))
        stop(&reader, "out of memory");
    if (reader.bad_lines > MAX_COMPLAINTS) {
        make_way(&reader);
        sb_complain("%s: %" PRIu64 " more lines could not be read", path,
                    reader.bad_lines - MAX_COMPLAINTS);
    }
    drop_trees(&reader);
    if (reader.tokener)
        json_tokener_free(reader.tokener);
    sb_arena_free(&reader.arena);
    (void)fclose(reader.file);
    return reader.stopped || reader.bad_lines ? SB_STATUS_TROUBLE : SB_STATUS_OK;
}
