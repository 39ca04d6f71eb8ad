/* Hits, caught faults and traces that no invocation waits at: which are shown, and in what order.
 * They stay text until their turn, since a log may have more than an editor can list. */
#include "base/paths.h"
#include "base/table.h"
#include "cli/common/log_reader.h"
#include "cli/dap/stops.h"
#include "os/files.h"
#include "report/strings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define THREADS_ON_VIEW 32
#define BYTES_ON_VIEW ((size_t)4 << 20)
#define MAX_LIVE_RECORDS 64
#define MAX_RECORDS_OF_RANK 1000
#define MAX_BYTES_OF_RANK ((size_t)512 << 20)

static void append(struct sb_dap *dap, struct sb_dap_record **list, unsigned peer, bool is_trace,
                   const char *text, size_t size)
{
    struct sb_dap_record *record = malloc(sizeof *record + size + 1);
    if (!record)
        sb_arena_fail(&dap->lasting, "out of memory");
    record->peer = peer;
    record->is_trace = is_trace;
    record->size = size;
    memcpy(record->text, text, size);
    record->text[size] = '\0';
    DL_APPEND(*list, record);
}

static bool is_first_of_place(struct sb_dap *dap, const char *shader, uint64_t word,
                              const char *check)
{
    char key[128];
    (void)snprintf(key, sizeof key, "%.40s %" PRIu64 " %.40s", shader ? shader : "", word,
                   check ? check : "");
    void **slot = sb_table_slot(&dap->lasting, &dap->recorded_places, key, strlen(key));
    bool is_first = !*slot;
    *slot = dap;
    return is_first;
}

void sb_dap_take_record(struct sb_dap *dap, const struct sb_dap_peer *peer,
                        struct json_object *event, const char *line, size_t size)
{
    const char *check = sb_member_string(event, "check");
    if (check && !is_first_of_place(dap, sb_member_string(event, "shader"),
                                    sb_member_uint(event, "word"), check))
        return;
    size_t count = 0;
    size_t bytes = 0;
    const struct sb_dap_record *record;
    DL_FOREACH (dap->records, record) {
        count++;
        bytes += record->size;
    }
    if (check || (count < MAX_LIVE_RECORDS && bytes < MAX_BYTES_OF_RANK))
        append(dap, &dap->records, peer->number, !check, line, size);
    else if (!dap->passed_over++)
        sb_dap_say(&dap->wire, "important",
                   "Traces come faster than you go through them, so later ones are passed over. "
                   "Choose some with the settings `frames` and `labels`, or keep all with `log`.");
}

/* In the order in which they are shown. */
enum rank {
    TRACES,
    FIRST_OF_PLACES,
    LATER_HITS,
    RANKS
};

struct opening {
    struct sb_dap *dap;
    struct {
        struct sb_dap_record *list;
        size_t count, bytes;
    } ranks[RANKS];
    uint64_t hits, faults, traces, left_out;
    bool is_damaged;
};

static void take_logged(const struct sb_log_event *event, void *context)
{
    struct opening *opening = context;
    bool is_trace = strcmp(event->name, "trace") == 0;
    bool is_hit = strcmp(event->name, "hit") == 0;
    if (!is_trace && !is_hit && strcmp(event->name, "catch") != 0)
        return;
    enum rank rank = is_trace ? TRACES
                     : is_first_of_place(opening->dap, sb_log_string(event, "shader"),
                                         sb_log_uint(event, "word"), sb_log_string(event, "check"))
                         ? FIRST_OF_PLACES
                         : LATER_HITS;
    if (rank == LATER_HITS && !is_hit)
        return;
    ++*(is_trace ? &opening->traces : is_hit ? &opening->hits : &opening->faults);
    if (opening->ranks[rank].count == MAX_RECORDS_OF_RANK ||
        opening->ranks[rank].bytes > MAX_BYTES_OF_RANK) {
        opening->left_out++;
        return;
    }
    size_t size = 0;
    const char *line = sb_log_line(event, &size);
    append(opening->dap, &opening->ranks[rank].list, 0, is_trace, line, size);
    opening->ranks[rank].count++;
    opening->ranks[rank].bytes += size;
}

static void note_damage(void *context)
{
    ((struct opening *)context)->is_damaged = true;
}

const char *sb_dap_open_log(struct sb_dap *dap, const char *path)
{
    struct sb_arena *turn = &dap->wire.turn;
    struct sb_file_status status = sb_os_status(path);
    if (!status.is_file)
        return sb_format(turn, "Cannot read the log %s: %s.", path,
                         status.error ? strerror(status.error) : "it is not a plain file");
    struct opening opening = {.dap = dap};
    struct sb_log_reading reading = {take_logged, note_damage, &opening, .jobs = &dap->lasting};
    sb_read_log(path, &reading);
    for (int rank = 0; rank < RANKS; rank++)
        DL_CONCAT(dap->records, opening.ranks[rank].list);
    const char *damage = opening.is_damaged || reading.torn_lines
                             ? " Some of it could not be read; `shaderbreak report` says where."
                             : "";
    if (!dap->records)
        return sb_format(turn, "%s has no hits, caught faults or traces.%s", path, damage);
    if (*damage)
        sb_dap_say(&dap->wire, "important", "%s is damaged.%s", path, damage);
    if (opening.left_out)
        sb_dap_say(&dap->wire, "important",
                   "%s has too many events, and the last %" PRIu64 " are left out.", path,
                   opening.left_out);
    dap->log_summary =
        sb_format(&dap->lasting,
                  "%s has %" PRIu64 " trace%s, %" PRIu64 " report%s of hits, and faults at %" PRIu64
                  " place%s. Nothing is running. Continue goes from one to the next.",
                  path, opening.traces, sb_plural(opening.traces), opening.hits,
                  sb_plural(opening.hits), opening.faults, sb_plural(opening.faults));
    return NULL;
}

static const char *place_of(struct sb_arena *arena, struct json_object *place, const char *shader)
{
    const char *file = sb_member_string(place, "file");
    return file ? sb_format(arena, "%s:%" PRIu64, sb_file_name(file), sb_member_uint(place, "line"))
                : sb_format(arena, "%.8s:%" PRIu64, shader, sb_member_uint(place, "word"));
}

static void show_snapshot(struct sb_dap *dap, struct sb_dap_peer *peer, struct sb_dap_stop *stop,
                          struct json_object *event)
{
    struct sb_arena *arena = &stop->arena;
    const char *shader = sb_member_or(event, "shader", "?");
    const char *check = sb_member_string(event, "check");
    stop->title = sb_printable(
        arena, sb_format(arena, "%s at %s", check ? check : "hit", place_of(arena, event, shader)));
    if (check) {
        stop->reason = "exception";
        stop->fault =
            sb_printable(arena, sb_format(arena, "%s. This is a snapshot: nothing waits here.",
                                          sb_member_or(event, "message", check)));
    }
    sb_dap_read_samples(dap, peer, stop, event);
}

static void show(struct sb_dap *dap, const struct sb_dap_record *record)
{
    struct sb_dap_peer *peer = NULL;
    for (size_t i = 0; i < dap->peer_count; i++)
        if (dap->peers[i].number == record->peer)
            peer = &dap->peers[i];
    struct json_object *event =
        record->is_trace ? NULL : sb_dap_parse(&dap->wire, record->text, record->size);
    struct sb_dap_stop *stop =
        sb_dap_new_stop(dap, peer, event, record->is_trace ? SB_DAP_RECORDING : SB_DAP_SNAPSHOT);
    stop->peer = record->peer;
    stop->bytes = record->size;
    const char *fault = record->is_trace
                            ? sb_dap_open_recording(dap, stop, record->text, record->size)
                        : event ? NULL
                                : "it is not valid JSON";
    if (fault) {
        sb_dap_say(&dap->wire, "important", "A %s is passed over, since %s.",
                   record->is_trace ? "trace" : "hit", fault);
        sb_dap_free_stop(dap, stop);
        return;
    }
    if (event)
        show_snapshot(dap, peer, stop, event);
    sb_dap_announce(dap, stop);
}

static bool has_room(const struct sb_dap *dap, size_t bytes)
{
    size_t threads = 0;
    const struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop) {
        threads += stop->threads.count;
        bytes += stop->bytes;
    }
    return !dap->stops || (threads < THREADS_ON_VIEW && bytes <= BYTES_ON_VIEW);
}

static void drop_first(struct sb_dap *dap)
{
    struct sb_dap_record *record = dap->records;
    DL_DELETE(dap->records, record);
    free(record);
}

void sb_dap_show_records(struct sb_dap *dap)
{
    bool has_shown = false;
    for (; dap->records && has_room(dap, dap->records->size); drop_first(dap)) {
        show(dap, dap->records);
        has_shown = true;
    }
    if (has_shown)
        sb_dap_review_breakpoints(dap);
}

void sb_dap_free_records(struct sb_dap *dap)
{
    while (dap->records)
        drop_first(dap);
}
