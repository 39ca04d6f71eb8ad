/* Everything that shaderbreak tells anyone, as data. An event owns nothing: whoever makes it keeps
 * what it points to alive. Its strings are raw bytes from shaders and users; the text and JSON
 * forms make them safe. */
#ifndef SB_REPORT_EVENT_H
#define SB_REPORT_EVENT_H

#include "report/json_tree.h"
#include "spirv/catch/faults.h"
#include "spirv/sites/plan.h"

#define SB_LOG_FORMAT 1
#define SB_CONTROL_PROTOCOL 1
#define SB_UNMATCHED_GLOB_FORMAT                                                                   \
    "the glob \"%s\" of the setting shaders has matched no shader's hash, entry point or file"

struct sb_texts {
    const char *const *items;
    size_t count;
};

/* What goes with a count wherever it is shown. */
#define SB_MAY_REPEAT_NOTE                                                                         \
    "a GPU may shade a vertex more than once, as tiling GPUs do, and each time counts"
#define SB_MINIMUM_NOTE "the counter was lost, so only the hits that left a record are counted"

struct sb_object {
    uint64_t handle;  /* 0 if there is no such object, or it is not known which */
    const char *name; /* or NULL */
};

struct sb_label {
    const char *name;
    float color[4];
};

/* Oldest first. */
struct sb_labels {
    struct sb_label *items;
    size_t count;
};

/* What all the commands that could have caused a hit have in common. */
struct sb_command {
    uint64_t candidates; /* 0 if not known */
    uint32_t index;      /* when there is one candidate */
    const char *kind;    /* "draw", "dispatch" or "trace" */
    bool by_command;     /* the setting attribution=command is on */
    bool could_be_exact; /* it is not, and nothing is known that would make it fall back */
    struct sb_object buffer, queue;
    struct sb_labels labels, queue_labels;
    bool was_submitted; /* the next three are known: those of the first candidate, and the last */
    uint64_t frame, submit, last_frame;
    uint64_t order;   /* of one command, among those of a readback that share its submission */
    bool is_unwanted; /* the settings `frames` and `labels` leave them all out */
};

/* Also one printed line, which has one sample, or the count of a printf's dropped lines. */
struct sb_hit {
    const struct sb_site_kind *kind;
    const char *breakpoint; /* as the user wrote it; NULL for any other site */
    const char *text;       /* of a printed line, or of a fault that was read back from a log */
    const struct sb_trace *trace; /* of a trace, whose `text` is its request */
    uint64_t matched;             /* the invocations that met a trace's condition with it */
    bool is_history;
    struct sb_fault *fault; /* of an automatic check; else NULL */
    const char *shader, *entry;
    const struct sb_stage *stage;
    struct sb_position position;
    uint32_t word;
    const char *source;         /* the line's text, or NULL */
    struct sb_excerpt excerpt;  /* only with `source` */
    struct sb_texts listing;    /* if it has no line: the instruction among its neighbours */
    const char *working_folder; /* or NULL */
    bool source_from_disk;
    bool needs_symbols; /* the module has no source positions, and `symbols` is not set */
    bool may_be_hidden; /* a fragment's depth is tested after the shader */
    bool best_effort;
    bool unfinished;    /* why it is best effort, unless the device was lost */
    bool is_posthumous; /* it was read after its process had died */
    uint64_t count;
    bool is_minimum;        /* the counter was lost, so `count` is that of the records */
    uint64_t held_back;     /* how many of `count` were read earlier and not yet announced */
    uint64_t more_commands; /* those that `count` adds up, having no message of their own */
    struct sb_object pipeline;
    bool in_shader_object; /* which `pipeline` then names */
    struct sb_command command;
    struct {
        struct sb_sample *items;
        size_t count;
    } samples;
    struct {
        uint32_t number, timeout_ms, pid;
        bool cannot_wait; /* so it has ended already */
    } pause;              /* of a pause, whose first sample is the invocation that waits */
};

struct sb_device_event {
    const char *application, *name, *driver;
    uint32_t vendor_id, device_id, api_version;
    struct sb_texts break_at, shaders; /* the settings, as they were written */
    struct sb_breakpoints breakpoints; /* those of `break_at` that were taken */
    bool survives_crash;               /* its hits are kept in `crash_folder` */
};

struct sb_module_event {
    const struct sb_shader *shader;
    struct sb_texts globs; /* those of the setting `shaders` that match it */
    bool is_chosen;
};

struct sb_shader_event {
    const struct sb_shader *shader; /* with the plan, NULL if the code was never seen */
    const struct sb_plan *plan;
    const char *stage, *entry;
    const char *reason; /* why it is not watched; NULL if it is */
    bool by_choice;     /* the settings say so, which needs no warning */
    const char *dump;   /* the path, if the event only says that the module was saved */
};

struct sb_finding_event {
    const char *shader;
    const struct sb_finding *finding;
    const char *path; /* of the module's file; NULL in the layer */
};

struct sb_breakpoint_event {
    const char *breakpoint, *message;
    const char *shader; /* or NULL */
    uint32_t line;      /* where it was placed, if that has one */
    bool is_placed;
};

enum sb_resume_reason {
    SB_NOT_RESUMED,
    SB_RESUMED_BY_CONTINUE,
    SB_RESUMED_BY_DETACH,
    SB_RESUMED_BY_TIMEOUT,
    SB_RESUMED_BY_STALL,
    SB_RESUMED_BY_DRIVER,
    SB_RESUMED_AT_ONCE, /* since the driver would end it */
};

struct sb_resume_event {
    enum sb_resume_reason reason;
    uint32_t pause, timeout_ms;
};

enum sb_event_kind {
    SB_EVENT_DEVICE,
    SB_EVENT_MODULE,
    SB_EVENT_SHADER,
    SB_EVENT_FINDING,
    SB_EVENT_HIT,
    SB_EVENT_CATCH,
    SB_EVENT_IGNORED, /* a hit or a fault, which only the log takes */
    SB_EVENT_TRACE,
    SB_EVENT_COVERAGE,
    SB_EVENT_PRINTF,
    SB_EVENT_DROPPED,
    SB_EVENT_PAUSE,
    SB_EVENT_RESUME,
    SB_EVENT_BREAKPOINT,
    SB_EVENT_SETTING,
    SB_EVENT_SETTING_NOTE, /* the same, of what is nobody's mistake */
    SB_EVENT_UNMATCHED_GLOB,
    SB_EVENT_IDLE_TRACE,
    SB_EVENT_DEVICE_LOST,
    SB_EVENT_END,
};

struct sb_event {
    enum sb_event_kind kind;
    union {
        struct sb_device_event device;
        struct sb_module_event module;
        struct sb_shader_event shader;
        struct sb_finding_event finding;
        struct sb_hit hit;
        const struct sb_coverage_event *coverage;
        struct sb_resume_event resume;
        struct sb_breakpoint_event breakpoint;
        const char *setting; /* the whole message */
        const char *glob;
        struct {
            const char *request, *message;
        } idle_trace;
    };
};

/* True if the event's data is `hit`. */
static inline bool sb_is_from_site(const struct sb_event *event)
{
    return event->kind == SB_EVENT_HIT || event->kind == SB_EVENT_CATCH ||
           event->kind == SB_EVENT_IGNORED || event->kind == SB_EVENT_PRINTF ||
           event->kind == SB_EVENT_DROPPED || event->kind == SB_EVENT_PAUSE ||
           event->kind == SB_EVENT_TRACE;
}

/* Valid UTF-8 that is safe on a terminal, with no final newline. NULL for an event that only the
 * log takes. */
const char *sb_event_text(struct sb_arena *arena, const struct sb_event *event);
/* The same for a hit that was read back from a `place` in a log, without its site and count. Its
 * own `stage` is NULL. */
const char *sb_logged_hit_text(struct sb_arena *arena, const struct sb_hit *hit, const char *stage,
                               const char *place);

/* Zeroed for an event of no device. */
struct sb_moment {
    uint32_t device; /* counted from 1 within the process */
    bool is_timed;
    uint64_t frame, submit; /* how many of each came before */
};

struct sb_origin {
    const char *time;
    uint32_t pid;
    struct sb_moment moment;
    const char *run_id; /* or NULL */
    bool for_debugger;  /* adds `report`, and to a pause `ids` and `variables` */
};

/* One line of the log, with its newline. */
const char *sb_event_json(struct sb_arena *arena, const struct sb_event *event,
                          const struct sb_origin *origin);

/* The keys `function`, `file` and `line`. */
void sb_put_position(struct sb_json to, const struct sb_position *position);

#endif
