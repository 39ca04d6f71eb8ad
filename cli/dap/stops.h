/* What the editor sees of a pause: threads, frames, variables and sources. */
#ifndef SB_CLI_DAP_STOPS_H
#define SB_CLI_DAP_STOPS_H

#include "cli/dap/dap.h"

/* All text is printable. */
struct sb_dap_value {
    const char *name, *text;
    const char *type;       /* or NULL */
    const char *expression; /* that evaluates to it, or NULL */
    bool is_vector, is_array, is_unavailable;
    enum {
        SB_DAP_UNTOLD,
        SB_DAP_INTEGER,
        SB_DAP_NO_INTEGER
    } kind;          /* older layers do not tell */
    int64_t integer; /* the nearest that fits */
    uint64_t cut;    /* how many parts are left out after these */
    SB_ARRAY(struct sb_dap_value) parts;
    unsigned handle; /* 0 until the editor has been given one */
};

/* A shader's text for one of its files. Its reference is its index plus 1. */
struct sb_dap_embedded {
    const char *shader, *file;
    const char *text, *folder; /* or NULL */
    bool lines_may_differ;
};

struct sb_dap_source {
    const char *file; /* as the shader names it; NULL if it does not */
    const char *path; /* on disk, or NULL */
    unsigned reference;
};

struct sb_dap_frame {
    unsigned id;
    const char *function;
    struct sb_dap_source source;
    uint64_t line;
    struct sb_dap_value locals;
};

struct sb_dap_thread {
    unsigned id;
    const char *name;
    bool waits, stack_is_cut;
    struct sb_dap_value ids, invocation; /* the second has the first's parts and the command */
    SB_ARRAY(struct sb_dap_frame) frames;
};

struct sb_dap_stop {
    struct sb_dap_stop *next;
    struct sb_arena arena; /* owns the rest */
    unsigned peer;
    uint32_t pid;
    uint64_t device, pause;
    const char *breakpoint; /* its text; NULL at a DebugBreak */
    bool is_snapshot;       /* the GPU has moved on */
    SB_ARRAY(struct sb_dap_thread) threads;
    SB_ARRAY(struct sb_dap_value *) shown; /* those with a handle */
};

/* stops.c */
sb_dap_handler sb_dap_threads, sb_dap_stack_trace, sb_dap_continue;
void sb_dap_take_pause(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event);
void sb_dap_take_resume(struct sb_dap *dap, const struct sb_dap_peer *peer,
                        struct json_object *event);
/* Ends every stop. Unless the editor asked to continue, it is told. */
void sb_dap_release(struct sb_dap *dap, bool was_asked);
/* Drops the stops of a peer that has ended, but not its snapshots. */
void sb_dap_forget_peer(struct sb_dap *dap, const struct sb_dap_peer *peer);
/* Tells the editor again that the thread has stopped, if anything has. */
void sb_dap_repeat_stop(struct sb_dap *dap, uint64_t thread);
void sb_dap_free_stops(struct sb_dap *dap);

struct sb_dap_place {
    struct sb_dap_stop *stop;
    struct sb_dap_thread *thread;
    struct sb_dap_frame *frame;
};
/* All NULL if there is none. */
struct sb_dap_place sb_dap_find_frame(const struct sb_dap *dap, uint64_t id);

/* values.c */
sb_dap_handler sb_dap_scopes, sb_dap_variables;
/* A value whose parts are a list of the layer's variables. */
struct sb_dap_value sb_dap_read_variables(struct sb_arena *arena, struct json_object *list,
                                          uint64_t omitted);
struct sb_dap_value sb_dap_read_invocation(struct sb_arena *arena, const struct sb_dap_value *ids,
                                           struct json_object *event);
/* Adds the keys that a variable and the result of `evaluate` share. */
void sb_dap_put_value(struct sb_dap *dap, struct sb_dap_stop *stop, struct sb_json to,
                      struct sb_dap_value *value);

/* evaluate.c */
sb_dap_handler sb_dap_evaluate;

/* sources.c */
sb_dap_handler sb_dap_source;
/* The result lives in the arena. */
struct sb_dap_source sb_dap_find_source(struct sb_dap *dap, struct sb_arena *arena,
                                        struct sb_dap_peer *peer, const char *shader,
                                        const char *file);
void sb_dap_put_source(struct sb_dap *dap, struct sb_json to, struct sb_dap_source source);
/* What the editor means by a path, for the turn. NULL for a URI that is not a file's. */
const char *sb_dap_local_path(struct sb_dap *dap, const char *path);

#endif
