/* What the files of a replay share. */
#ifndef SB_SPIRV_REPLAY_REPLAYER_H
#define SB_SPIRV_REPLAY_REPLAYER_H

#include "base/table.h"
#include "spirv/ir/decorations.h"
#include "spirv/replay/input.h"
#include "spirv/trace/trace.h"
#include "spirv/variables/viewer.h"

/* What is known of an instruction before it runs. */
struct sb_cue {
    const struct sb_trace_record *record; /* of the stretch that starts here */
    const struct sb_trace_entry *entries; /* the first of its own, in some record */
    uint32_t entry_count;
    uint32_t visit;  /* if it can start a step: the same for all of one line in one inlined copy */
    uint8_t making;  /* enum sb_making */
    bool is_hidden;  /* it is in our own header */
    bool only_tells; /* a DebugValue that is no assignment of its line, as where paths join */
    const struct sb_inst *scoped; /* itself, or the code nearby whose scope it is taken to have */
    const struct sb_view *view;
    struct sb_region *region; /* of a branch */
};

/* The variable of the source whose scalars, from `first` on, an OpVariable is a home of. */
struct sb_lodger {
    const struct sb_track *track;
    uint32_t first;
};

struct sb_script_parts {
    struct sb_arena *arena;
    struct sb_flow flow;
    struct sb_traced_code *code;
    struct sb_viewer *viewer;
    struct sb_decorations decorations;
    const bool *is_shown;
    struct sb_cue *cues;                 /* by instruction */
    const struct sb_inst **descriptions; /* by id: a DebugGlobalVariable, or a first DebugDeclare */
    const struct sb_trace_record **by_vector; /* for each that starts a record */
    struct sb_lodger *lodgers;                /* by id */
    uint32_t vectors;
    struct sb_inst_list described; /* the DebugFunctions */
    struct sb_memo functions_of_lines;
    struct sb_memo blocks; /* for branches.c */
    uint32_t mark;
};

/* Where a scalar came from: a scalar of a value of the trace, or two causes together. */
struct sb_cause {
    struct sb_cause *left, *right;
    const char *name; /* of that value */
    uint32_t id;
    uint32_t size, mark;
};

struct sb_cell {
    struct sb_number number;
    const char *unknown; /* why there is no number */
    struct sb_cause *cause;
    uint64_t time; /* of its store */
    bool is_named; /* it is a copy of a value of the trace */
};

/* A variable of the source, with what the trace has said of it. */
struct sb_followed {
    const char *name;
    const struct sb_value_type *type;
    uint32_t number;
    bool is_anonymous; /* a block whose members stand alone */
    bool has_value;
    bool is_unsaid;                     /* it has changed in steps that are cut out */
    const struct sb_function *function; /* or NULL */
    struct sb_cell *cells;
};

/* Some cells of an object hold a variable's scalars. */
struct sb_tie {
    struct sb_followed *variable;
    const struct sb_value_type *type; /* of the cells */
    uint32_t first_cell, first_scalar, count;
    bool only_tells; /* its stores may be assignments of another variable */
};

/* A branch that has ended, and whose other side would have assigned something. */
struct sb_omission {
    const struct sb_inst *branch;
    struct sb_cause *cause;
    uint64_t time;
};

/* A value, or a variable in the invocation's own memory. */
struct sb_object_state {
    const struct sb_value_type *type;
    struct sb_cell *cells;
    bool is_memory; /* sb_memory_of has set it up; sb_value_of may have made it before */
    SB_ARRAY(struct sb_tie) ties;
    SB_ARRAY(struct sb_omission) omissions;
};

struct sb_function_state {
    const struct sb_inst *call; /* that runs it now; NULL if none does, or that is not known */
    SB_ARRAY(struct sb_followed *) variables;
};

struct sb_running {
    const struct sb_function *function;
    uint64_t serial;
    uint32_t caller; /* the place of its call, plus one, once that is needed */
    size_t first_decision;
};

struct sb_replayer {
    struct sb_arena *arena, *scratch;
    struct sb_script_parts *script;
    const struct sb_shader *shader;
    const struct sb_plan *plan;
    const struct sb_module *module;
    struct sb_trace *trace;

    const struct sb_inst *inst;
    const uint32_t *record; /* its vectors */
    uint64_t time;
    SB_ARRAY(struct sb_running) stack;
    bool stack_is_cut;
    struct sb_object_state **objects;       /* by id */
    struct sb_function_state *functions;    /* by id */
    struct sb_table *shared;                /* what it has stored where others may too */
    SB_ARRAY(struct sb_omission) decisions; /* the branches that it is in */

    /* Steps from `mute_from` up to `mute_to` are only counted. */
    size_t steps, mute_from, mute_to, steps_before_gap;
    bool is_muted, must_step;
    uint32_t visit;
    uint64_t step_frame, step_time, *ran_at;
    size_t first_early; /* the values from here on wait for the next step; or SIZE_MAX */
    struct sb_numbers clears, ids;
    struct sb_cause *cut;
    uint32_t next_id, mark;
    SB_ARRAY(struct sb_cause *) causes;
    SB_ARRAY(struct sb_cell) incoming;
    SB_ARRAY(struct sb_followed *) variables;
    struct sb_memo places, shapes, followed;
    struct sb_table *names;
    struct {
        const struct sb_followed *variable;
        uint32_t first, id;
        uint64_t step_time;
    } last_set;
};

#define SB_POINTER_KEY(pointer)                                                                    \
    (uint32_t)(uintptr_t)(pointer), (uint32_t)((uint64_t)(uintptr_t)(pointer) >> 32)

static inline struct sb_cue *sb_cue_of(const struct sb_replayer *r, const struct sb_inst *inst)
{
    return &r->script->cues[inst - r->module->insts.items];
}

static inline struct sb_running *sb_running(const struct sb_replayer *r)
{
    return &r->stack.items[r->stack.count - 1];
}

/* script.c */
struct sb_script_parts *sb_write_script(struct sb_arena *arena, const struct sb_shader *shader,
                                        const struct sb_plan *plan);
bool sb_is_parameter(const struct sb_module *module, const struct sb_inst *event);

/* steps.c. The first is called for each instruction; the second before anything is noted. */
void sb_step_if_due(struct sb_replayer *r);
void sb_have_step(struct sb_replayer *r);
/* From here to the next step that is kept. */
void sb_start_cut(struct sb_replayer *r);

/* notes.c */
struct sb_cause *sb_join(struct sb_replayer *r, struct sb_cause *left, struct sb_cause *right);
struct sb_cause *sb_cause_of_all(struct sb_replayer *r, const struct sb_cell *cells,
                                 uint32_t count);
uint32_t sb_shape_of(struct sb_replayer *r, const struct sb_value_type *type);
/* A copy that the trace owns, made once. */
const char *sb_kept_name(struct sb_replayer *r, const char *name);

struct sb_noting {
    enum sb_value_role role;
    const char *name;
    const struct sb_value_type *type;
    struct sb_followed *variable; /* or NULL */
    uint32_t first;
    bool is_early; /* it belongs to the start of the next step */
};
/* Adds a value to the trace, which becomes the cause of the cells. */
void sb_note(struct sb_replayer *r, struct sb_noting noting, struct sb_cell *cells);
/* Notes the cells if their causes have piled up, as they may in a loop. */
void sb_settle(struct sb_replayer *r, uint32_t id, const struct sb_value_type *type,
               struct sb_cell *cells);

/* values.c */
struct sb_object_state *sb_value_of(struct sb_replayer *r, uint32_t id);
void sb_forget(struct sb_cell *cells, uint32_t count, const char *why, struct sb_cause *cause);
/* Takes the numbers that the record has for the instruction. */
void sb_take_recorded(struct sb_replayer *r, const struct sb_inst *inst, struct sb_cell *cells);
void sb_copy_value(struct sb_replayer *r, struct sb_object_state *to, uint32_t from);
void sb_make_value(struct sb_replayer *r, const struct sb_inst *inst);
/* Runs the phis of the block, with the branch that chose among them. */
void sb_run_phis(struct sb_replayer *r, const struct sb_inst *label, uint32_t from,
                 struct sb_cause *choice);
/* False if it is not known. */
bool sb_index_of(struct sb_replayer *r, uint32_t id, uint32_t *index, struct sb_cause **cause);

/* memory.c */
struct sb_pointer {
    const struct sb_inst *root; /* a variable, or a value that is an address; or NULL */
    uint32_t element, depth, indexes[SB_MAX_PATH_DEPTH];
    bool is_lost; /* an index is not known */
    struct sb_cause *cause;
    struct sb_part part; /* of the variable; with no value type if that is not known */
};
struct sb_pointer sb_resolve(struct sb_replayer *r, uint32_t id);
bool sb_is_logical_pointer(const struct sb_module *module, uint32_t id);
/* NULL unless the pointer leads into the invocation's own memory. */
struct sb_object_state *sb_memory_of(struct sb_replayer *r, const struct sb_inst *root);
void sb_start_variable(struct sb_replayer *r, const struct sb_inst *variable);
void sb_start_globals(struct sb_replayer *r);
void sb_load(struct sb_replayer *r, const struct sb_inst *inst);
void sb_read_outside(struct sb_replayer *r, const struct sb_inst *inst);
/* For any instruction that may write through a pointer, or to an image. */
void sb_write(struct sb_replayer *r, const struct sb_inst *inst);
void sb_note_outputs(struct sb_replayer *r);

/* names.c */
const char *sb_name_of_global(struct sb_replayer *r, const struct sb_inst *variable);
const char *sb_name_of_value(struct sb_replayer *r, uint32_t id);
const char *sb_name_of_pointee(struct sb_replayer *r, const struct sb_pointer *pointer);
const char *sb_name_of_result(struct sb_replayer *r, const struct sb_inst *inst);
const char *sb_name_of_image(struct sb_replayer *r, uint32_t id);
/* Of some scalars of a variable, whose type it gives too; NULL if they are no one part. */
const char *sb_name_of_part(struct sb_replayer *r, const struct sb_followed *variable,
                            uint32_t first, const struct sb_value_type **type);

/* variables.c */
struct sb_followed *sb_follow_track(struct sb_replayer *r, const struct sb_track *track);
/* By the id of a variable or a parameter with a name of its own. NULL if it has none. */
struct sb_followed *sb_follow_named(struct sb_replayer *r, uint32_t id);
/* Ties the variables of the running function, which has just started unless it `resumes`. */
void sb_enter_variables(struct sb_replayer *r, const struct sb_function *function, bool resumes);
void sb_leave_variables(struct sb_replayer *r, const struct sb_function *function);
/* For a DebugDeclare or a DebugValue. */
void sb_run_binding(struct sb_replayer *r, const struct sb_inst *event);
/* Says what a store of the value `source`, or 0, has done to variables. False if they are none. */
bool sb_assign_tied(struct sb_replayer *r, struct sb_object_state *object, struct sb_part part,
                    uint32_t source);
/* After a cut: what the variables have come to hold in it. */
void sb_say_unsaid(struct sb_replayer *r);

/* branches.c */
/* The label of the block that it goes to. */
uint32_t sb_take_branch(struct sb_replayer *r, const struct sb_inst *branch);
/* Ends the branches that end at the label; with NULL, all of the running function's. Returns the
 * last one's cause. */
struct sb_cause *sb_leave_branches(struct sb_replayer *r, const struct sb_inst *label);
struct sb_cause *sb_deciding_cause(const struct sb_replayer *r);
/* Adds the variables and pointer parameters that the code may write to. */
void sb_list_written(struct sb_replayer *r, const struct sb_inst *first, const struct sb_inst *last,
                     struct sb_numbers *roots);

/* gap.c */
/* Forgets what may have changed between two instructions of the entry point, or all for NULL. */
void sb_forget_between(struct sb_replayer *r, const struct sb_inst *from, const struct sb_inst *to);

#endif
