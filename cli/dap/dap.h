/* What the parts of `shaderbreak dap` share. One thread serves the editor, the program's output and
 * the layer's connections in turns. All of it is one job of `lasting`, which the other arenas
 * serve, so running out of memory ends the session. */
#ifndef SB_CLI_DAP_DAP_H
#define SB_CLI_DAP_DAP_H

#include "cli/dap/json_members.h"
#include "cli/dap/program.h"
#include "cli/dap/wire.h"

#define SB_DAP_MAX_PEERS 64

/* A process that has the layer. */
struct sb_dap_peer {
    int socket;      /* -1 once it has ended */
    unsigned number; /* never used again, unlike its place and its process id */
    uint32_t pid;
    bool is_attached;
    unsigned late_replies;     /* that nobody waits for any more */
    struct sb_dap_bytes input; /* lines that are not handled yet */
};

struct sb_dap_breakpoint {
    unsigned id;
    const char *path;   /* on this machine, or else the shader's name for an embedded source */
    unsigned reference; /* of that source, or 0 */
    uint32_t line, placed_line;
    const char *condition, *hit_condition, *log_message; /* or "" */
    const char *count_test;                              /* the hit condition's operator, or NULL */
    uint64_t count, hits;
    const char *text;    /* by which the layer knows it; NULL until then */
    const char *message; /* or NULL */
    bool is_wanted, is_on, is_malformed, is_verified, has_failed;
    bool is_matched;   /* a shader has a file of its name */
    bool is_confirmed; /* it was reached in its own file */
};

/* An event that waits its turn to be shown as a snapshot or a recording. */
struct sb_dap_record {
    struct sb_dap_record *prev, *next;
    unsigned peer; /* 0 for a log */
    bool is_trace;
    size_t size;
    char text[];
};

struct sb_dap {
    struct sb_arena lasting;
    struct sb_dap_wire wire; /* its `turn` is the arena for what is soon forgotten */
    int signals;             /* from sb_os_catch_signals */

    bool is_initialized, is_configured, has_started, has_ended, is_over;
    bool lines_start_at_0, columns_start_at_0, uses_uris, shows_types;

    enum {
        SB_DAP_UNDECIDED,
        SB_DAP_LAUNCH,
        SB_DAP_ATTACH,
        SB_DAP_LOG
    } mode;
    bool no_debug, was_asked_to_end, has_told_exit, has_told_of_rest, has_seen_no_lines;
    const char *root; /* of the user's shaders: absolute, or NULL */
    struct sb_dap_program program;
    struct sb_program_listener listener;
    const char *application; /* of an attached process */

    struct sb_dap_peer peers[SB_DAP_MAX_PEERS];
    size_t peer_count;
    unsigned peers_seen;

    SB_ARRAY(struct sb_dap_breakpoint) breakpoints; /* with those that were removed */
    SB_ARRAY(struct sb_dap_embedded) embedded;
    struct sb_table *full_reports; /* by site: an unsigned */
    struct sb_table *namesakes;    /* by shader and breakpoint path: see sb_dap_is_namesake */
    struct sb_dap_stop *stops;     /* oldest first */
    struct sb_dap_record *records;
    struct sb_table *recorded_places;
    uint64_t passed_over; /* records for which there was no room */
    const char *log_summary;
    uint64_t thread_to_show; /* after the response; any other number gives the first; 0 for none */
    unsigned last_thread, last_handle, snapshots;
};

/* Answers a request by filling `body`. Returns NULL, or a sentence that says why it cannot. */
typedef const char *sb_dap_handler(struct sb_dap *dap, struct json_object *arguments,
                                   struct sb_json body);

/* requests.c */
void sb_dap_serve(struct sb_dap *dap, struct json_object *request);

/* launch.c. These return NULL, or a sentence; then nothing has changed that matters. */
const char *sb_dap_prepare_launch(struct sb_dap *dap, struct json_object *arguments);
const char *sb_dap_prepare_log(struct sb_dap *dap, struct json_object *arguments);
/* An absolute, lasting path. If the key is missing, `*folder` stays, or NULL becomes our own. */
const char *sb_dap_read_folder(struct sb_dap *dap, struct json_object *arguments, const char *key,
                               const char **folder);

/* session.c */
sb_dap_handler sb_dap_launch, sb_dap_attach, sb_dap_configuration_done, sb_dap_terminate,
    sb_dap_disconnect;
/* Starts the session once it is configured, and ends it once nothing is left to debug or show. */
void sb_dap_advance(struct sb_dap *dap);

/* peers.c. A peer keeps its place until sb_dap_hear_peers finds that it has ended. */
void sb_dap_accept_peer(struct sb_dap *dap);
/* Takes the socket. NULL if there are too many. */
struct sb_dap_peer *sb_dap_add_peer(struct sb_dap *dap, int socket, uint32_t pid);
/* Becomes the peer's debugger, and gives it the breakpoints. NULL, or why not. */
const char *sb_dap_greet(struct sb_dap *dap, struct sb_dap_peer *peer);
/* Waits a few seconds for the reply, which lasts for the turn; events stay queued. NULL if none
 * came. */
struct json_object *sb_dap_ask(struct sb_dap *dap, struct sb_dap_peer *peer, const char *request);
/* NULL if the reply, which may be NULL, tells of success. */
const char *sb_dap_refusal(struct json_object *reply);
/* Handles one queued event of each peer, or its end. */
void sb_dap_hear_peers(struct sb_dap *dap);
/* Whether sb_dap_hear_peers has something to do for it. */
bool sb_dap_is_due(const struct sb_dap_peer *peer);
void sb_dap_read_peer(struct sb_dap *dap, struct sb_dap_peer *peer);
/* The layer releases the GPU when a connection ends. */
void sb_dap_close_peers(struct sb_dap *dap);

/* events.c */
void sb_dap_take_event(struct sb_dap *dap, struct sb_dap_peer *peer, const char *line, size_t size);

/* records.c. The first returns NULL, or a sentence. */
const char *sb_dap_open_log(struct sb_dap *dap, const char *path);
/* Queues a live program's trace, or the first fault that was caught at a place. */
void sb_dap_take_record(struct sb_dap *dap, const struct sb_dap_peer *peer,
                        struct json_object *event, const char *line, size_t size);
/* Makes stops of the first in the queue, as far as there is room on view. */
void sb_dap_show_records(struct sb_dap *dap);
void sb_dap_free_records(struct sb_dap *dap);

/* breakpoints.c */
sb_dap_handler sb_dap_set_breakpoints;
void sb_dap_give_breakpoints(struct sb_dap *dap, struct sb_dap_peer *peer);
void sb_dap_take_breakpoint_event(struct sb_dap *dap, struct json_object *event);
void sb_dap_take_module(struct sb_dap *dap, struct json_object *event);
/* It was reached at that line. `caution` may be NULL. */
void sb_dap_confirm(struct sb_dap *dap, struct sb_dap_breakpoint *breakpoint, uint64_t line,
                    const char *caution);
/* After a recording has come on view. */
void sb_dap_review_breakpoints(struct sb_dap *dap);
/* For the end of a program. */
void sb_dap_tell_unplaced(struct sb_dap *dap);
/* The end of a path that must agree with a shader's. */
const char *sb_dap_under_root(struct sb_dap *dap, const char *path);

static inline uint64_t sb_dap_client_line(const struct sb_dap *dap, uint64_t line)
{
    return line && dap->lines_start_at_0 ? line - 1 : line;
}

#endif
