/* What the editor sees of a pause, a snapshot or a recording: threads, frames, variables and
 * sources. */
#ifndef SB_CLI_DAP_STOPS_H
#define SB_CLI_DAP_STOPS_H

#include "cli/dap/dap.h"
#include "spirv/abi/decode.h"

/* All text is printable. */
struct sb_dap_value {
    const char *name, *text;
    const char *type;       /* or NULL */
    const char *expression; /* that evaluates to it, or NULL */
    bool is_vector, is_array, is_unavailable, is_shared;
    const char *number; /* the type of a scalar as it was recorded; older layers do not tell */
    uint64_t cut;       /* how many parts are left out after these */
    SB_ARRAY(struct sb_dap_value) parts;
    unsigned handle; /* 0 until the editor has been given one */
};

/* A shader's text for one of its files. Its reference is its index plus 1. */
struct sb_dap_embedded {
    const char *shader, *file;
    const char *text, *folder; /* or NULL */
    bool lines_may_differ;
    bool was_on_disk;  /* a trace has it, but the shader did not */
    bool is_excerpt;   /* one line, with blank ones before it */
    bool is_edited;    /* the file of that name has another text now */
    bool was_sought;   /* everywhere below the root */
    const char *found; /* there, or NULL */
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
    unsigned former_id; /* before its pause timed out, or 0 */
    const char *name;
    bool waits, stack_is_cut;
    struct sb_dap_value ids, invocation; /* the second has the first's parts and the command */
    struct sb_dap_value shown, globals;
    struct sb_dap_value effects; /* in a recording: what the step reads and makes */
    SB_ARRAY(struct sb_dap_frame) frames;
};

enum sb_dap_stop_kind {
    SB_DAP_PAUSED,
    SB_DAP_TIMED_OUT, /* a pause that has become a snapshot */
    SB_DAP_SNAPSHOT,  /* of a hit or a caught fault, where nothing waits */
    SB_DAP_RECORDING,
};

struct sb_dap_stop {
    struct sb_dap_stop *next;
    struct sb_arena arena; /* owns the rest */
    unsigned peer;
    uint32_t pid;
    uint64_t device, pause;
    const char *breakpoint; /* its text; NULL at a DebugBreak */
    enum sb_dap_stop_kind kind;
    const char *title;      /* tells a snapshot or a recording from the others; else NULL */
    const char *fault;      /* what was caught, or NULL */
    const char *place_note; /* of a recording: the label of its step */
    const char *reason;     /* the protocol's word for why it has stopped */
    size_t bytes;           /* of the event that a snapshot or a recording was made from */
    struct sb_dap_recording *recording; /* or NULL */
    SB_ARRAY(unsigned) reached;         /* the ids of the editor's breakpoints that stopped it */
    SB_ARRAY(struct sb_dap_thread) threads;
    SB_ARRAY(struct sb_dap_value *) shown; /* those with a handle */
};

/* stops.c */
sb_dap_handler sb_dap_threads, sb_dap_stack_trace, sb_dap_continue;
/* Adds a stop with no threads, of which the editor knows nothing yet. `peer` is NULL for a log. */
struct sb_dap_stop *sb_dap_new_stop(struct sb_dap *dap, const struct sb_dap_peer *peer,
                                    struct json_object *event, enum sb_dap_stop_kind kind);
/* Gives it a thread for each sample. */
void sb_dap_read_samples(struct sb_dap *dap, struct sb_dap_peer *peer, struct sb_dap_stop *stop,
                         struct json_object *event);
unsigned sb_dap_new_thread_id(struct sb_dap *dap);
/* With no frames yet. `ids` is a scope, which lives in the stop's arena. */
struct sb_dap_thread *sb_dap_add_thread(struct sb_dap_stop *stop, unsigned id,
                                        struct sb_dap_value ids, struct json_object *event);
void sb_dap_announce(struct sb_dap *dap, struct sb_dap_stop *stop);
/* VS Code keeps a thread's last description until it hears this, even if the thread has exited. */
void sb_dap_tell_continued(struct sb_dap *dap, const struct sb_dap_stop *stop);
/* After a response: VS Code ignores that a thread continued if its exit comes in the same breath.
 */
void sb_dap_tell_exited_threads(struct sb_dap *dap);
/* Only for one that was not announced. */
void sb_dap_free_stop(struct sb_dap *dap, struct sb_dap_stop *stop);
/* Ends a snapshot or a recording, at the editor's request. */
void sb_dap_dismiss(struct sb_dap *dap, struct sb_dap_stop *stop);
void sb_dap_take_pause(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event);
void sb_dap_take_resume(struct sb_dap *dap, const struct sb_dap_peer *peer,
                        struct json_object *event);
/* Whether an invocation waits on the GPU, or did until its time ran out. */
bool sb_dap_is_paused(const struct sb_dap *dap);
/* Ends every pause if the editor asked to continue. Else it ends every stop, and says so. */
void sb_dap_release(struct sb_dap *dap, bool was_asked);
/* Drops the stops of a peer that has ended, but not its snapshots. */
void sb_dap_forget_peer(struct sb_dap *dap, const struct sb_dap_peer *peer);
/* Tells the editor again that the thread has stopped, or else the first that has. */
void sb_dap_repeat_stop(struct sb_dap *dap, uint64_t thread);
void sb_dap_free_stops(struct sb_dap *dap);

struct sb_dap_place {
    struct sb_dap_stop *stop;
    struct sb_dap_thread *thread;
    struct sb_dap_frame *frame;
};
/* All NULL if there is none. */
struct sb_dap_place sb_dap_find_frame(const struct sb_dap *dap, uint64_t id);
struct sb_dap_place sb_dap_find_thread(const struct sb_dap *dap, uint64_t id);

/* values.c */
sb_dap_handler sb_dap_scopes, sb_dap_variables;
/* A value whose parts are a list of the layer's variables. */
struct sb_dap_value sb_dap_read_variables(struct sb_arena *arena, struct json_object *list,
                                          uint64_t omitted);
/* The same, from values that were read from a log. */
struct sb_dap_value sb_dap_read_data(struct sb_arena *arena, struct sb_data data, uint64_t omitted);
struct sb_dap_value sb_dap_read_invocation(struct sb_arena *arena, const struct sb_dap_value *ids,
                                           struct json_object *event);
/* Adds the keys that a variable and the result of `evaluate` share. */
void sb_dap_put_value(struct sb_dap *dap, struct sb_dap_stop *stop, struct sb_json to,
                      struct sb_dap_value *value);

/* steps.c */
/* Makes the stop a trace's, at its first step. NULL, or why the line is no trace. */
const char *sb_dap_open_recording(struct sb_dap *dap, struct sb_dap_stop *stop, const char *line,
                                  size_t size);
/* It may be NULL. */
void sb_dap_free_recording(struct sb_dap_recording *recording);
enum sb_dap_stride {
    SB_DAP_IN,
    SB_DAP_OVER,
    SB_DAP_OUT,
    SB_DAP_ALL_THE_WAY
};
/* Moves a recording, but not past a breakpoint. False if it was at that end already. */
bool sb_dap_step(struct sb_dap *dap, struct sb_dap_stop *stop, enum sb_dap_stride stride,
                 bool goes_back);
enum sb_dap_presence {
    SB_DAP_NO_FILE,
    SB_DAP_NOT_REACHED,
    SB_DAP_REACHED
};
/* Of the breakpoint's line, in the recordings on view. */
enum sb_dap_presence sb_dap_presence_of(struct sb_dap *dap,
                                        const struct sb_dap_breakpoint *breakpoint);

/* actions.c: what a breakpoint does when it is reached. */
/* Reads `hit_condition` and checks `log_message`. NULL, or what is wrong with them. */
const char *sb_dap_prepare_actions(struct sb_arena *arena, struct sb_dap_breakpoint *breakpoint);
bool sb_dap_meets_count(const struct sb_dap_breakpoint *breakpoint, uint64_t hits);
/* The end of a logpoint's text, by which the GPU records what a sample alone may lack. */
const char *sb_dap_show_clause(struct sb_arena *arena, const char *message);
/* Prints a logpoint's message, with the values of that frame. */
void sb_dap_log(struct sb_dap *dap, const struct sb_dap_breakpoint *breakpoint,
                struct sb_dap_place at);
/* Counts the pause, and fills the stop's `reached`. False if no breakpoint wants to stop. */
bool sb_dap_judge_pause(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event,
                        struct sb_dap_stop *stop);
/* Prints the messages of logpoints. False if nobody wants the hit's own report. */
bool sb_dap_act_on_hit(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event);

/* evaluate.c */
sb_dap_handler sb_dap_evaluate;
/* Sets `value`, which lasts as long as the stop; or else returns a sentence. */
const char *sb_dap_value_at(struct sb_arena *turn, struct sb_dap_place at, const char *text,
                            struct sb_dap_value **value);

/* sources.c */
sb_dap_handler sb_dap_source;
/* The result lives in the arena. `peer` is NULL for a log. */
struct sb_dap_source sb_dap_find_source(struct sb_dap *dap, struct sb_arena *arena,
                                        struct sb_dap_peer *peer, const char *shader,
                                        const char *file);
/* Keeps a text that has its lines at the right numbers, unless the shader's file has one. The
 * result is valid until the next call. */
struct sb_dap_embedded *sb_dap_embed(struct sb_dap *dap, const char *shader, const char *file,
                                     const char *text, const char *folder);
/* For a file with no embedded text, where an event has the text of one line. */
void sb_dap_use_excerpt(struct sb_dap *dap, struct sb_dap_source *source, uint64_t line,
                        const char *text);
/* Another file of its name below the root, for the turn; or NULL. */
const char *sb_dap_find_namesake(struct sb_dap *dap, const char *path);
/* Whether the shader's file only has the same name as the breakpoint's. That is said once. */
bool sb_dap_is_namesake(struct sb_dap *dap, struct sb_dap_peer *peer, const char *shader,
                        const char *file, const struct sb_dap_breakpoint *breakpoint);
void sb_dap_put_source(struct sb_dap *dap, struct sb_json to, struct sb_dap_source source);
/* What the editor means by a path, for the turn. NULL for a URI that is not a file's. */
const char *sb_dap_local_path(struct sb_dap *dap, const char *path);

#endif
