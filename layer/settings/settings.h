/* The settings: one table that defines them, and their values for one instance. */
#ifndef SB_LAYER_SETTINGS_SETTINGS_H
#define SB_LAYER_SETTINGS_SETTINGS_H

#include "spirv/sites/breakpoints.h"

#include <stdatomic.h>
#include <stdint.h>

#define SB_LAYER_NAME "VK_LAYER_NSDI_shaderbreak"

enum sb_setting {
    SB_SETTING_DEBUGGING,
    SB_SETTING_BREAKS,
    SB_SETTING_SHADERS,
    SB_SETTING_CONSTANT_ID,
    SB_SETTING_SAMPLES,
    SB_SETTING_LOCALS,
    SB_SETTING_BREAK_AT,
    SB_SETTING_CATCH,
    SB_SETTING_ORIGINS,
    SB_SETTING_IGNORE,
    SB_SETTING_FRAMES,
    SB_SETTING_LABELS,
    SB_SETTING_TRACE,
    SB_SETTING_TRACE_STEPS,
    SB_SETTING_COVERAGE,
    SB_SETTING_DUMP,
    SB_SETTING_REPLACE,
    SB_SETTING_PRINTF,
    SB_SETTING_PRINTF_LINES,
    SB_SETTING_ATTRIBUTION,
    SB_SETTING_ADDRESSING,
    SB_SETTING_ON_HIT,
    SB_SETTING_PAUSE_TIMEOUT,
    SB_SETTING_DEBUGGER,
    SB_SETTING_CHECK,
    SB_SETTING_HANG_MS,
    SB_SETTING_SYMBOLS,
    SB_SETTING_DRIVER_DEBUG_INFO,
    SB_SETTING_IGNORE_TOOLS,
    SB_SETTING_LOG,
    SB_SETTING_RUN_ID,
    SB_SETTING_CRASH_FOLDER,
    SB_SETTING_STDERR,
    SB_SETTING_COUNT,
};

/* The values of the keyword settings, in the order of their choices. */
enum {
    SB_DEBUGGING_ON,
    SB_DEBUGGING_OFF,
    SB_DEBUGGING_APP,
    SB_DEBUGGING_LIVE
};
enum {
    SB_AUTO,
    SB_ALWAYS,
    SB_NEVER
};
enum {
    SB_LOCALS_TRUE,
    SB_LOCALS_FALSE,
    SB_LOCALS_LAZY
};
enum {
    SB_BAKED,
    SB_PUSHED
};
enum {
    SB_BY_PIPELINE,
    SB_BY_COMMAND
};
enum {
    SB_ON_HIT_REPORT,
    SB_ON_HIT_TRAP,
    SB_ON_HIT_ABORT,
    SB_ON_HIT_PAUSE,
    SB_ON_HIT_ONCE
};
enum {
    SB_ORIGINS_AUTO,
    SB_ORIGINS_ALL
};
enum {
    SB_CHECK_WARNING,
    SB_CHECK_ERROR,
    SB_CHECK_NOTE,
    SB_CHECK_OFF
};

enum {
    SB_DEBUG_INFO_AUTO,
    SB_DEBUG_INFO_KEEP,
    SB_DEBUG_INFO_STRIP,
    SB_DEBUG_INFO_INJECT
};

enum sb_setting_type {
    SB_KEYWORD,
    SB_SWITCH,
    SB_NUMBER,
    SB_SECONDS, /* kept as milliseconds; 0 if not given */
    SB_TEXT,
    SB_LIST,
};

struct sb_setting_definition {
    const char *key;
    enum sb_setting_type type;
    bool is_optional;       /* a number that means more when it is given, so its default is empty */
    const char *choices[6]; /* of a keyword: the default first, ended by NULL */
    uint32_t initial, most; /* of a number or a switch */
};

extern const struct sb_setting_definition sb_setting_table[SB_SETTING_COUNT];

struct sb_setting_value {
    bool offered;    /* some source had the key, so later sources are not asked */
    bool given;      /* and its value was understood */
    uint32_t number; /* a number, or the index of a keyword */
    const char *text;
    SB_ARRAY(const char *) list;
    const char *origin; /* for warnings */
};

struct sb_ignored {
    uint32_t checks; /* as in the settings; 0 for any site */
    struct sb_named_place place;
};

struct sb_frame_range {
    uint64_t first, last;
};

/* Zeroed, then sb_settings_init. Functions that take settings run as jobs of their arena. */
struct sb_settings {
    struct sb_arena arena;
    struct sb_setting_value values[SB_SETTING_COUNT];
    struct sb_breakpoints breakpoints; /* those of `break_at` that were understood */
    atomic_size_t added_breakpoints;   /* a debugger's, which follow those in the same array */
    atomic_bool *settled_globs; /* of `shaders`: each has matched, or was said not to. Or NULL. */
    uint32_t checks;            /* of `catch`: a bit for each enum sb_catch */
    SB_ARRAY(struct sb_ignored) ignored;
    SB_ARRAY(struct sb_frame_range) frames;
    struct sb_trace_requests *traces; /* trace_requests.h; NULL if there can be none */
    bool traces_hits;
    SB_ARRAY(const char *) warnings;
};

void sb_settings_init(struct sb_settings *settings);
/* SB_SETTING_COUNT if there is no such key. Letter case does not matter. */
enum sb_setting sb_find_setting(const char *key);
/* The first value that is offered for a key wins; an empty one is no offer. `origin` is for
 * warnings. */
void sb_offer_setting(struct sb_settings *settings, const char *key, const char *value,
                      const char *origin);
/* The same for an array. In a list, no bracket reaches from one value into the next. */
void sb_offer_values(struct sb_settings *settings, const char *key, const char *const *values,
                     size_t count, const char *origin);
/* After the last offer. */
void sb_finish_settings(struct sb_settings *settings);
void sb_warn_of_setting(struct sb_settings *settings, const char *format, ...) SB_PRINTF(2, 3);
/* A copy without surrounding white space. */
char *sb_trimmed(struct sb_arena *arena, const char *text, size_t length);

static inline uint32_t sb_setting(const struct sb_settings *settings, enum sb_setting setting)
{
    return settings->values[setting].number;
}

static inline bool sb_is_live(const struct sb_settings *settings)
{
    return sb_setting(settings, SB_SETTING_DEBUGGING) == SB_DEBUGGING_LIVE;
}

/* True if there is to be a control socket. */
static inline bool sb_is_controlled(const struct sb_settings *settings)
{
    return sb_is_live(settings) || sb_setting(settings, SB_SETTING_ON_HIT) == SB_ON_HIT_PAUSE;
}

/* True if pipelines may have to be built again. */
static inline bool sb_wants_variants(const struct sb_settings *settings)
{
    return sb_is_controlled(settings) ||
           sb_setting(settings, SB_SETTING_LOCALS) == SB_LOCALS_LAZY || settings->traces_hits;
}

static inline struct sb_breakpoints sb_breakpoints_of(const struct sb_settings *settings)
{
    struct sb_breakpoints all = settings->breakpoints;
    all.count += settings->added_breakpoints;
    return all;
}

#endif
